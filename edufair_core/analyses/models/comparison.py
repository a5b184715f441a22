"""The six learners on the same folds, beside a model that always guesses the commoner outcome."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.auditing.decisions import decide
from edufair_core.auditing.measures.catalogue import AUC, FIGURES
from edufair_core.auditing.measures.distances import redraws_of
from edufair_core.auditing.measures.replicates import Replicates
from edufair_core.auditing.ranking import rank, scored_sample
from edufair_core.auditing.result import Audit, GroupAudit
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.inputs.feature_choice import choose_features
from edufair_core.cohort.inputs.score_source import TrainedLearner
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError, listed
from edufair_core.modelling.folds import FOLDS, splits_of, study_splits
from edufair_core.modelling.scores import CrossFit, Scores, baseline_scores
from edufair_core.runtime.progress import Progress
from edufair_core.stats.roc import roc_curve
from edufair_core.stats.uncertainty.estimate import Estimate, exact, margin
from edufair_core.study import Study
from edufair_core.vocabulary import LEARNERS

SUPPLIED = "supplied"


@dataclass(frozen=True, eq=False)
class ModelRow:
    """`behind` is its AUC less the best one's, with an interval that holds for all rows at once."""

    id: str
    name: str
    audit: Audit
    behind: Estimate | None = None

    @property
    def auc(self) -> Estimate:
        return self.audit.overall.figures["auc"]


@dataclass(frozen=True, eq=False)
class ModelComparison:
    rows: tuple[ModelRow, ...]
    skipped: dict[str, str]
    majority: GroupAudit
    recipe: Recipe
    cross_validated: tuple[float, ...] = ()
    """After a hold-out, the best learner's AUC in each of five folds."""

    @property
    def best(self) -> ModelRow:
        return max((row for row in self.rows if row.id != SUPPLIED), key=lambda row: row.auc.value)

    @property
    def weighted_random(self) -> dict[str, Estimate]:
        """What flagging by lot, as often as the outcome occurs, gives on average."""
        rate = self.majority.figures["outcome_rate"].value
        found = dict.fromkeys(("pr_auc", "precision", "tpr", "fpr", "f1"), rate)
        found |= {"auc": 0.5, "accuracy": rate**2 + (1 - rate) ** 2}
        return {name: exact(value) for name, value in found.items()}

    @property
    def sentences(self) -> list[str]:
        best, accuracy = self.best, self.majority.figures["accuracy"].value
        close = [
            r.name[0].lower() + r.name[1:] if r.id == SUPPLIED else r.name
            for r in self.rows
            if r is not best and r.behind and r.behind.high >= 0 >= r.behind.low
        ]
        found = [
            f"{best.name} has the highest AUC of the trained models, "
            f"{FIGURES['auc'].text(best.auc)}. "
            + (f"Its lead over {listed(close)} could be chance." if close else "")
        ]
        if scores := self.cross_validated:
            found.append(
                f"Over five folds its AUC is {np.mean(scores):.3f}, from {min(scores):.3f} to "
                f"{max(scores):.3f}."
            )
        found.append(
            f"Always guessing the commoner outcome is right {accuracy:.1%} of the time, and "
            f"guessing in proportion {self.weighted_random['accuracy'].value:.1%}, so accuracy "
            "alone says little."
        )
        if self.recipe.steps:
            found.append(f"Every trained model has {self.recipe.name} applied.")
        return [
            *map(str.strip, found),
            *(
                f"{listed([name for name in self.skipped if self.skipped[name] == why])} did not "
                f"run. {why}"
                for why in dict.fromkeys(self.skipped.values())
            ),
        ]


def compare_models(
    cohort: Cohort,
    study: Study,
    progress: Progress,
    on_row: Callable[[ModelComparison], object] = lambda _: None,
) -> ModelComparison:
    cohort.outcome.require(
        "This step", "Training models needs outcomes, so it must wait until they are known."
    )
    rows, skipped = list[ModelRow](), dict[str, str]()
    inner, majority = progress.inner(), None
    if not cohort.score_source.is_trained:
        given = _audited(cohort, baseline_scores(cohort, study, inner), study, inner)
        rows.append(ModelRow(SUPPLIED, cohort.score_source.title(study), given))
        cohort, study = _for_training(given)
    splits, recipe = study_splits(cohort, study), Recipe.of(study)
    for index, (learner, name) in enumerate(LEARNERS.items()):
        progress.report(f"Training {name}", index, len(LEARNERS) + 1)
        own = study.updated(model=learner)
        if (trained := recipe.learner(own)) != learner:
            skipped[name] = f"{recipe.name} always gives {LEARNERS[trained].lower()}."
            continue
        try:
            scores = CrossFit(cohort, own, splits, inner).scores(recipe)
        except InputError as error:
            skipped[name] = str(error)
            continue
        rows.append(ModelRow(learner, name, _audited(cohort, scores, own, inner)))
        majority = majority or _majority(rows[-1].audit)
        result = _with_leads(ModelComparison(tuple(rows), skipped, majority, recipe))
        on_row(result)
    if len(skipped) == len(LEARNERS):
        raise InputError(next(iter(skipped.values())))
    if len(splits) == 1:
        progress.report(f"Cross-validating {result.best.name}", len(LEARNERS), len(LEARNERS) + 1)
        return replace(result, cross_validated=_fold_aucs(result.best, recipe, inner))
    return result


def _audited(cohort: Cohort, scores: Scores, study: Study, progress: Progress) -> Audit:
    return decide(cohort, rank(cohort, scores, study, progress), study)


def _for_training(given: Audit) -> tuple[Cohort, Study]:
    """The same rows for trained models, which then flag as many students as the given scores do."""
    choice = choose_features(given.cohort, given.study)
    if choice.features.empty:
        raise InputError("The table has no other columns for a model to learn from.")
    share = float(np.clip(given.flagged_share, 1e-6, 1 - 1e-6))
    study = given.study.updated(model="logistic", flag_share=share, validation="folds", debias=())
    return replace(given.cohort, **vars(choice), score_source=TrainedLearner()), study


def _majority(like: Audit) -> GroupAudit:
    rate, rows = like.overall.figures["outcome_rate"].value, like.scores.rows
    cohort = replace(like.cohort, groupings=())
    scores = Scores(rows, np.full(len(rows), rate))
    found = _audited(cohort, scores, like.study.updated(cutoff=0.5), Progress()).overall
    # One score for everybody has these areas in any sample.
    fixed = {"auc": exact(0.5), "pr_auc": found.figures["outcome_rate"]}
    return replace(found, figures={**found.figures, **fixed})


def _with_leads(result: ModelComparison) -> ModelComparison:
    best = result.best
    redraws = redraws_of(best.audit.overall.sample, best.audit.overall.rows, best.audit.study)

    def redrawn(row: ModelRow) -> Floats:
        return AUC.redrawn(Replicates(redraws, row.audit.overall.sample, row.audit.flagged))

    top = redrawn(best)
    behind = _all_at_once({row: redrawn(row) - top for row in result.rows if row.auc.defined})
    return replace(result, rows=tuple(replace(r, behind=behind.get(r)) for r in result.rows))


def _all_at_once(redrawn: Mapping[ModelRow, Floats]) -> dict[ModelRow, Estimate]:
    """Return intervals that hold for all rows at once, from the largest studentised error."""
    errors = {row: np.abs(own[1:] - own[0]) for row, own in redrawn.items()}
    # These have an entry for each way of redrawing. The widest interval counts.
    spreads = {row: np.sqrt(np.nanmean(error**2, axis=0)) for row, error in errors.items()}
    studentised = [
        errors[row] / np.maximum(own, 1e-12) for row, own in spreads.items() if own[0] > 1e-12
    ]
    factors = [margin(way) for way in np.fmax.reduce(studentised).T] if studentised else [0.0]
    found = {}
    for row, own in redrawn.items():
        value, half = float(own[0, 0]), float(np.max(np.multiply(factors, spreads[row])))
        found[row] = Estimate(value, value - half, value + half)
    return found


def _fold_aucs(best: ModelRow, recipe: Recipe, progress: Progress) -> tuple[float, ...]:
    """The hold-out is the first of the five folds, so only four are left to fit."""
    cohort, study = best.audit.cohort, best.audit.study
    found = [best.auc.value]
    for split in splits_of(cohort, np.arange(len(cohort)), FOLDS, study.seed)[1:]:
        scores = CrossFit(cohort, study, [split], progress).scores(recipe)
        found.append(roc_curve(scored_sample(cohort, scores)).auc)
    return tuple(found)
