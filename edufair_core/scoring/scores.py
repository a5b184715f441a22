"""`Scores`: one for each student, from a model that did not see that student."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.metrics.round_numbers import nobodys_cutoff
from edufair_core.progress import Progress
from edufair_core.scoring.encoding import Encodings
from edufair_core.scoring.folds import Split, study_splits
from edufair_core.scoring.pipeline import Pipeline
from edufair_core.scoring.trainer import Training
from edufair_core.study import Study


@dataclass(frozen=True, eq=False)
class Scores:
    """`rows` are the cohort's rows that were scored: all of them, or those held out."""

    rows: Ints
    score: Floats
    own_cutoff: Floats | None = None
    """Where it is not NaN, a row's own cut-off takes the place of the study's."""
    folds: tuple[tuple[Split, Pipeline], ...] = ()
    notes: tuple[str, ...] = ()
    ties: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """By group: the range over the folds of a score that one model would give to many alike."""
    encodings: tuple[Encodings, ...] = ()
    """The first phase of each fold."""

    def model_of(self, split: Split) -> Pipeline | None:
        same = (model for own, model in self.folds if np.array_equal(own.train, split.train))
        return next(same, None)

    def same_as(self, other: "Scores") -> bool:
        return self.own_cutoff is None and np.allclose(self.score, other.score, rtol=0, atol=1e-9)

    def decide(self, cohort: Cohort, study: Study) -> tuple[float, Bools]:
        """The cut-off that the study's rule gives for these scores, and who is flagged."""
        rows, tied = self.rows, self.score
        for low, high in sorted(self.ties.values(), reverse=True):
            tied = np.where((low <= tied) & (tied <= high), low, tied)
        rule = cohort.rule(study)
        cutoff = rule.resolve(tied, cohort.outcome[rows], cohort.weight[rows])
        if rule.cutoff is None and not cohort.scale.bands:
            # Reports state the cut-off, and the rule's own is the last flagged student's score.
            cutoff = nobodys_cutoff(cutoff, np.concatenate([self.score, tied]))
        return cutoff, flags(self.score, self.own_cutoff, cutoff)


def flags(score: Floats, own_cutoff: Floats | None, cutoff: float) -> Bools:
    return score >= (cutoff if own_cutoff is None else np.nan_to_num(own_cutoff, nan=cutoff))


def baseline_scores(cohort: Cohort, study: Study, progress: Progress) -> Scores:
    cohort.need_two_classes("This step")
    if cohort.supplied is not None:
        return Scores(np.arange(len(cohort)), cohort.supplied)
    plain = study.without("debias_for")
    return CrossFit(cohort, plain, study_splits(cohort, study), progress).scores(Recipe())


def debiased_scores(cohort: Cohort, study: Study, baseline: Scores, progress: Progress) -> Scores:
    """The study's recipe, on the baseline's folds so that the two can be compared."""
    splits = [split for split, _ in baseline.folds] or study_splits(cohort, study)
    return CrossFit(cohort, study, splits, progress, baseline).scores(Recipe.of(study))


class CrossFit:
    """Recipes on fixed splits. Those that only post-process share one model and its inner folds."""

    def __init__(
        self,
        cohort: Cohort,
        study: Study,
        splits: Sequence[Split],
        progress: Progress,
        baseline: Scores | None = None,
    ) -> None:
        """A model of the `baseline` is not fitted again for the same training rows."""
        self._cohort, self._study, self._splits, self._progress = cohort, study, splits, progress
        self._plain = [
            Training(
                cohort,
                study,
                (),
                split.train,
                progress,
                baseline.model_of(split) if baseline else None,
            )
            for split in splits
        ]

    def scores(self, recipe: Recipe) -> Scores:
        cohort, splits = self._cohort, self._splits
        if recipe.steps and (obstacle := recipe.obstacle(cohort, self._study)):
            raise InputError(obstacle)
        grouping = cohort.grouping(self._study.debias_for)
        score, own_cutoff = np.empty((2, len(cohort)))
        folds, encodings, notes = [], [], Counter[str]()
        for index, (split, training) in enumerate(zip(splits, self._plain, strict=True)):
            self._progress.report(
                f"Training on fold {index + 1} of {len(splits)}", index, len(splits)
            )
            if steps := recipe.training_steps:
                training = Training(cohort, self._study, steps, split.train, self._progress)
            pipeline, said = training.finished(recipe)
            inputs = training.inputs(split.test)
            score[split.test], own_cutoff[split.test] = pipeline.predict(inputs)
            folds.append((split, pipeline))
            encodings.append(training.encodings)
            if recipe.needs_group:
                said += [
                    f"{grouping.labels[code]} was not seen in fitting and passed through unadjusted"
                    for code in np.unique(inputs.group[pipeline.groups(inputs) < 0])
                ]
            notes.update(list(dict.fromkeys(said)))
        rows = np.sort(np.concatenate([split.test for split in splits]))
        sentences = tuple(
            f"{note}." if times == len(splits) else f"{note} (in {times} of {len(splits)} folds)."
            for note, times in notes.items()
        )
        own = None if np.isnan(own_cutoff[rows]).all() else own_cutoff[rows]
        shared = pd.DataFrame([pipeline.shared_scores for _, pipeline in folds])
        ties = {str(key): (values.min(), values.max()) for key, values in shared.items()}
        return Scores(rows, score[rows], own, tuple(folds), sentences, ties, tuple(encodings))
