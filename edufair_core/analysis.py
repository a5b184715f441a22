"""The pipeline that turns a table and a study into a cohort, scores, a ranking and an audit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Self, TypeVar

import pandas as pd

from edufair_core.auditing.change import BeforeAfter, before_and_after
from edufair_core.auditing.disclosure.groupings import shareable_groupings
from edufair_core.auditing.pooling import decide_pooled
from edufair_core.auditing.ranking import Ranking, rank
from edufair_core.auditing.result import Audit
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.inputs.supplied import with_band_as_cutoff
from edufair_core.cohort.inputs.two_phase import with_activity
from edufair_core.data.profile import respelled
from edufair_core.data.table import Table
from edufair_core.data.values.missing_codes import without_codes
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.modelling.encoding import tracer_of
from edufair_core.modelling.fitted.contract import FittedModel
from edufair_core.modelling.fitted.opening import fitted_models, with_places_for
from edufair_core.modelling.fitted.running import SuppliedModels
from edufair_core.modelling.scores import FittedFolds, Scores, baseline_scores, fitted_folds
from edufair_core.prepare.handover import build_draws
from edufair_core.prepare.survey import with_column_choice
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import InPlace, Keeper, Task
from edufair_core.study import Study
from edufair_core.study.choices import Key
from edufair_core.study.steps import Step

T = TypeVar("T")

DEBIASED_MODELS = "debiased models"


class DebiasingKey(NamedTuple):
    fit: Key
    cutoff: Key = ()
    """It is given only for a recipe whose training follows the cut-off."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """Each step is worked out when it is first asked for, and again if a choice of its own changes.

    The `keeper` holds the results. A script's works in place, and the dashboard's runs jobs. An
    outcome with several plausible values has a cohort, scores and a ranking for each of them.
    """

    table: Table
    study: Study
    keeper: Keeper = field(default_factory=InPlace)
    model: FittedModel | None = None
    """It is audited if the study's `fitted` is set."""
    rival_models: Sequence[FittedModel] = ()
    """There is one for each of the study's `rival_models`."""

    @classmethod
    def of_frame(
        cls,
        frame: pd.DataFrame,
        study: Study,
        progress: Progress | None = None,
        *,
        model: object = None,
        as_rivals: bool = False,
        **further: pd.DataFrame | None,
    ) -> Self:
        """Start an analysis of a data frame, filling in the choices that the study leaves open.

        The `further` tables are `activity` and `pool`. A `model` is a fitted object or a path, or
        several of them. With `as_rivals`, those that the study has no place for become its rivals.
        """
        models = fitted_models(model)
        study = with_places_for(models, study, as_rivals)
        fitted = models.pop(0) if models and study.fitted is not None else None
        table = Table(without_codes(frame, study.reading.missing)).along_with(**further)
        study = with_column_choice(respelled(study, table), list(table.columns))
        study = with_band_as_cutoff(study, table)
        if "activity" in further and (spec := (study := with_activity(table, study)).activity):
            study = study.updated(activity=spec.model_copy(update={"tracer": tracer_of(study)}))
        return cls(table, study, InPlace(progress or Progress()), fitted, models)

    def with_study(self, study: Study) -> Self:
        """Return an analysis of the same table under another study, reusing unaffected steps."""
        return replace(self, study=study)

    def branch(self, study: Study) -> Self:
        """Like `with_study`, but with a keeper of its own, so that threads can share this one."""
        assert isinstance(self.keeper, InPlace)
        return replace(self, study=study, keeper=self.keeper.copy())

    def run(self, task: Task[T]) -> T:
        return self.keeper.run(task)

    @lazy
    def audited_study(self) -> Study:
        """The study less the parts that no audit reads."""
        return self.study.without("report", "drivers")

    @property
    def supplied_models(self) -> SuppliedModels:
        return SuppliedModels(self.model, self.rival_models, self.table, self.study, self.keeper)

    @lazy
    def cohorts(self) -> list[Cohort]:
        table, study, models = self.table, self.audited_study, self.supplied_models.outputs()
        key = study.read_by(Step.COHORT)
        return self.run(Task("cohort", key, lambda _: build_draws(table, study, models), True))

    @property
    def cohort(self) -> Cohort:
        return self.cohorts[0]

    @property
    def shareable_groupings(self) -> Sequence[Grouping]:
        """The cohort's groupings, in which groups too small to be shown are merged."""
        return shareable_groupings(self.cohort, self.study.min_group_size)

    @property
    def scores_key(self) -> Key:
        """The choices that the scores depend on. Groups count only if some were set aside."""
        if self.cohort.set_aside:
            return (*self.study.read_by(Step.SCORES, Step.GROUPS), ("set aside", True))
        return self.study.read_by(Step.SCORES)

    @property
    def scoring(self) -> Task[list[Scores]]:
        cohorts, study = self.cohorts, self.audited_study

        def score(progress: Progress) -> list[Scores]:
            return [baseline_scores(cohort, study, progress) for cohort in cohorts]

        return Task("scores", self.scores_key, score)

    @property
    def scores(self) -> Scores:
        return self.run(self.scoring)[0]

    @property
    def audit(self) -> Audit:
        """The audit of the model before any debiasing."""
        return self._audit("", self.scoring)

    def check_recipe(self) -> None:
        """Raises an `InputError` if the study's debiasers cannot run. It trains nothing."""
        self.cohort.grouping(self.study.debias_for)
        if not self.cohort.outcome.takes_recipes:
            return
        recipe = Recipe.of(self.study)
        if recipe.steps and (obstacle := recipe.obstacle(self.cohort, self.study)):
            raise InputError(obstacle)

    @property
    def debias_fitting(self) -> Task[list[FittedFolds]]:
        """The task that trains the debiased models. Post-processing is left to `debiasing`."""
        cohorts, baselines, study = self.cohorts, self.run(self.scoring), self.audited_study
        recipe = Recipe.of(study)
        # Checked here, since a fit that is at hand from before the limit was set would not be.
        if forbidden := recipe.why_not_allowed(study):
            raise InputError(forbidden)
        fit_key = study.without("debias_settings").read_by(Step.DEBIASING)
        fit_key += (("settings", recipe.slow_settings),)
        if any(card.uses_cutoff for card in recipe.cards):
            fit_key += (("use", study.use), ("within", study.within))
        follows = any(step.described().uses_cutoff for step in recipe.training_steps)
        key = DebiasingKey(fit_key, study.read_by(Step.CUTOFF) if follows else ())

        def fit(progress: Progress) -> list[FittedFolds]:
            pairs = zip(cohorts, baselines, strict=True)
            return [fitted_folds(cohort, study, scores, progress) for cohort, scores in pairs]

        return Task(DEBIASED_MODELS, key, fit)

    @property
    def debiasing(self) -> Task[list[Scores]]:
        fitting, study = self.debias_fitting, self.audited_study
        pairs, recipe = list(zip(self.cohorts, self.run(fitting), strict=True)), Recipe.of(study)
        follows = any(card.uses_cutoff for card in recipe.cards)
        key = fitting.key, study.debias_settings, study.read_by(Step.CUTOFF) if follows else ()

        def solve(progress: Progress) -> list[Scores]:
            return [folds.scores(recipe, cohort.rule(study), progress) for cohort, folds in pairs]

        return Task("debiased scores", key, solve, quick=True)

    @property
    def debiased(self) -> BeforeAfter | None:
        """The audits before and after debiasing, or None if the study has no debiaser."""
        return self.run(self.before_and_after) if self.study.debias else None

    @property
    def debiased_audit(self) -> Audit:
        return self._audit("debiased ", self.debiasing)

    @property
    def before_and_after(self) -> Task[BeforeAfter]:
        both = self.audit, self.debiased_audit
        return Task("change", both, partial(before_and_after, *both))

    def _audit(self, prefix: str, scoring: Task[list[Scores]]) -> Audit:
        cohorts, study = self.cohorts, self.audited_study
        rank_all = partial(_rank_each, cohorts, self.run(scoring), study)
        key = scoring.key, study.read_by(Step.RANKING)
        rankings = self.run(Task(f"{prefix}ranking", key, rank_all))

        def decide(_: Progress) -> Audit:
            return decide_pooled(cohorts, rankings, study)

        # An audit records its study, so any change of that makes a new one.
        return self.run(Task(f"{prefix}audit", study, decide, quick=True))


def _rank_each(
    cohorts: Sequence[Cohort], scores: Sequence[Scores], study: Study, progress: Progress
) -> list[Ranking]:
    return [rank(*pair, study, progress) for pair in zip(cohorts, scores, strict=True)]
