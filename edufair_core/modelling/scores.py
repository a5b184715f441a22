"""Cross-fitting gives each student a score from a model that did not see that student."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.inputs.feature_choice import with_other_columns
from edufair_core.debias.base import Applicants
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.modelling.encoding import Encodings
from edufair_core.modelling.folds import Split, cross_fit, report_fold, study_splits
from edufair_core.modelling.pipeline import Pipeline
from edufair_core.modelling.trainer import Training, Unsolved
from edufair_core.runtime.progress import Progress
from edufair_core.stats.cutoffs import CutoffRule
from edufair_core.stats.round_numbers import nobodys_cutoff
from edufair_core.study import Study

# Later decimals of a trained score are noise, by which a cut-off could split equal students.
_DECIMALS = 12


@dataclass(frozen=True, eq=False)
class Scores:
    """The scores of the cohort's `rows`, which are all of its rows or those held out."""

    rows: Ints
    score: Floats
    own_cutoff: Floats | None = None
    """Where it is not NaN, a row's own cut-off takes the place of the study's."""
    folds: tuple[tuple[Split, Pipeline], ...] = ()
    notes: tuple[str, ...] = ()
    ties: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """For each group, this is the range over the folds of a score that many students share."""
    encodings: tuple[Encodings, ...] = ()
    """These are the results of each fold's first phase."""

    @property
    def has_one_cutoff(self) -> bool:
        """Say whether one cut-off on the model's or the supplied score decides everyone."""
        adjusted = [pipeline for _, pipeline in self.folds if pipeline.adjustment]
        return not adjusted or (self.own_cutoff is None and adjusted[0].model is not None)

    def model_of(self, split: Split) -> Pipeline | None:
        same = (model for own, model in self.folds if np.array_equal(own.train, split.train))
        return next(same, None)

    def same_as(self, other: "Scores") -> bool:
        return self.own_cutoff is None and np.allclose(self.score, other.score, rtol=0, atol=1e-9)

    def decide(self, cohort: Cohort, study: Study) -> tuple[float, Bools]:
        """Return the cut-off that the study's rule gives for these scores, and who is flagged."""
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
    if not (source := cohort.score_source).is_trained:
        return Scores(np.arange(len(cohort)), source.scores, source.own_cutoffs)
    plain = study.without("debias_for")
    return CrossFit(cohort, plain, study_splits(cohort, study), progress).scores(Recipe())


@dataclass(frozen=True, eq=False)
class _Fold:
    """One fold's fit, which has either `predictions` or a post-processor that is `unsolved`."""

    pipeline: Pipeline
    encodings: Encodings
    notes: list[str]
    predictions: tuple[Floats, Floats] | None = None
    unsolved: tuple[Unsolved, Floats, Applicants] | None = None
    """It comes with the held-out rows' scores so far, and what else it reads of them."""

    def solved(self, recipe: Recipe, rule: CutoffRule, progress: Progress) -> "_Fold":
        if self.unsolved is None or (method := recipe.post_processor) is None:
            return self
        (unsolved, score, applicants), notes = self.unsolved, list(self.notes)
        pipeline = unsolved.solved(method, rule, progress, notes)
        return _Fold(pipeline, self.encodings, notes, pipeline.adjusted(score, applicants))


@dataclass(frozen=True, eq=False)
class FittedFolds:
    """All the models of a recipe on each split. A post-processor for a cut-off is left unsolved."""

    folds: Mapping[Split, _Fold]

    def scores(self, recipe: Recipe, rule: CutoffRule, progress: Progress) -> Scores:
        """Return the scores under this rule. The `recipe` may differ in its instant settings."""

        def solve(split: Split) -> tuple[Floats, _Fold]:
            progress.check()
            fold = self.folds[split].solved(recipe, rule, progress)
            assert fold.predictions is not None
            return np.column_stack(fold.predictions), fold

        rows, predictions, folds = cross_fit(list(self.folds), solve)
        score, own_cutoff = predictions.T.copy()
        if folds[0].pipeline.model is not None:
            score = score.round(_DECIMALS)
        notes = Counter(note for fold in folds for note in dict.fromkeys(fold.notes))
        sentences = tuple(
            f"{note}." if times == len(folds) else f"{note} (in {times} of {len(folds)} folds)."
            for note, times in notes.items()
        )
        own = None if np.isnan(own_cutoff).all() else own_cutoff
        shared = pd.DataFrame([fold.pipeline.shared_scores for fold in folds])
        ties = {str(key): (values.min(), values.max()) for key, values in shared.items()}
        pipelines = tuple(zip(self.folds, (fold.pipeline for fold in folds), strict=True))
        encodings = tuple(fold.encodings for fold in folds)
        return Scores(rows, score, own, pipelines, sentences, ties, encodings)


def fitted_folds(cohort: Cohort, study: Study, baseline: Scores, progress: Progress) -> FittedFolds:
    """Fit the study's recipe on the baseline's folds, so that the two can be compared."""
    splits = [split for split, _ in baseline.folds] or study_splits(cohort, study)
    return CrossFit(cohort, study, splits, progress, baseline).fitted(Recipe.of(study))


class CrossFit:
    """Fits recipes on fixed splits. Post-processors share one model and its inner folds."""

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
        self.plain = {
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
        return self.fitted(recipe).scores(recipe, self._cohort.rule(self._study), self._progress)

    def fitted(self, recipe: Recipe) -> FittedFolds:
        cohort, study, folds = self._cohort, self._study, {}
        if recipe.steps and (obstacle := recipe.obstacle(cohort, study)):
            raise InputError(obstacle)
        if recipe.guesses_groups:
            cohort = with_other_columns(cohort, study)
        for index, split in enumerate(self._splits):
            report_fold(self._progress, index, len(self._splits))
            training = self.plain[split]
            if recipe.training_steps or cohort is not self._cohort:
                same_features = cohort is self._cohort and not recipe.slow_step
                training = Training(
                    cohort,
                    study,
                    recipe.training_steps,
                    split.train,
                    self._progress,
                    plain=training if same_features else None,
                )
            folds[split] = _fit_fold(training, recipe, split)
        return FittedFolds(folds)


def _fit_fold(training: Training, recipe: Recipe, split: Split) -> _Fold:
    inputs, method = training.inputs(split.test), recipe.post_processor
    if method and method.described().uses_cutoff:
        unsolved, notes = training.unsolved(recipe)
        score, applicants = unsolved.pipeline.applicants(inputs)
        if not unsolved.pipeline.guesses:
            applicants = replace(applicants, x=np.empty((len(score), 0)))
        fold = _Fold(
            unsolved.pipeline, training.encodings, notes, None, (unsolved, score, applicants)
        )
    else:
        pipeline, notes = training.finished(recipe)
        fold = _Fold(pipeline, training.encodings, notes, pipeline.predict(inputs))
    if recipe.needs_target_group:
        labels = training.grouping.labels
        notes += [
            f"{labels[code]} was not seen in fitting and passed through unadjusted"
            for code in np.unique(inputs.group[fold.pipeline.groups(inputs) < 0])
        ]
    return fold
