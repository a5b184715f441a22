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
from edufair_core.modelling.encoding import Encodings
from edufair_core.modelling.folds import Split, cross_fit, study_splits
from edufair_core.modelling.pipeline import Pipeline
from edufair_core.modelling.trainer import Training
from edufair_core.runtime.progress import Progress
from edufair_core.stats.round_numbers import nobodys_cutoff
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
        cutoff = rule.resolve(tied, cohort.outcome.positives_among(rows), cohort.weight[rows])
        if rule.cutoff is None and not cohort.scale.bands:
            # Reports state the cut-off, and the rule's own is the last flagged student's score.
            cutoff = nobodys_cutoff(cutoff, np.concatenate([self.score, tied]))
        return cutoff, flags(self.score, self.own_cutoff, cutoff)


def flags(score: Floats, own_cutoff: Floats | None, cutoff: float) -> Bools:
    return score >= (cutoff if own_cutoff is None else np.nan_to_num(own_cutoff, nan=cutoff))


def baseline_scores(cohort: Cohort, study: Study, progress: Progress) -> Scores:
    cohort.outcome.require("This step")
    if not cohort.score_source.is_trained:
        return Scores(np.arange(len(cohort)), cohort.score_source.scores)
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
        self._plain = {
            split: Training(
                cohort,
                study,
                (),
                split.train,
                progress,
                baseline.model_of(split) if baseline else None,
            )
            for split in splits
        }

    def scores(self, recipe: Recipe) -> Scores:
        cohort, splits = self._cohort, self._splits
        if recipe.steps and (obstacle := recipe.obstacle(cohort, self._study)):
            raise InputError(obstacle)
        grouping = cohort.grouping(self._study.debias_for)
        notes = Counter[str]()

        def fit(split: Split) -> tuple[Floats, tuple[Pipeline, Encodings]]:
            training = self._plain[split]
            if steps := recipe.training_steps:
                training = Training(cohort, self._study, steps, split.train, self._progress)
            pipeline, said = training.finished(recipe)
            inputs = training.inputs(split.test)
            if recipe.needs_group:
                said += [
                    f"{grouping.labels[code]} was not seen in fitting and passed through unadjusted"
                    for code in np.unique(inputs.group[pipeline.groups(inputs) < 0])
                ]
            notes.update(list(dict.fromkeys(said)))
            return np.column_stack(pipeline.predict(inputs)), (pipeline, training.encodings)

        rows, predictions, fitted = cross_fit(splits, fit, self._progress)
        score, own_cutoff = predictions.T.copy()
        pipelines, encodings = zip(*fitted, strict=True)
        sentences = tuple(
            f"{note}." if times == len(splits) else f"{note} (in {times} of {len(splits)} folds)."
            for note, times in notes.items()
        )
        own = None if np.isnan(own_cutoff).all() else own_cutoff
        shared = pd.DataFrame([pipeline.shared_scores for pipeline in pipelines])
        ties = {str(key): (values.min(), values.max()) for key, values in shared.items()}
        folds = tuple(zip(splits, pipelines, strict=True))
        return Scores(rows, score, own, folds, sentences, ties, encodings)
