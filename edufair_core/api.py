"""The whole audit in one call. The pages run the same steps one at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from edufair_core.auditing.change import before_and_after
from edufair_core.auditing.disclosure import shareable_groupings
from edufair_core.auditing.pooling import decide_pooled
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.result import Audit
from edufair_core.classes.audit import decide_classes, rank_classes
from edufair_core.classes.explanation import explain_classes
from edufair_core.classes.models import compare_class_models
from edufair_core.classes.scores import class_scores
from edufair_core.cohort.build import build_cohort, build_draws
from edufair_core.cohort.classes import has_classes
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.supplied import with_band_as_cutoff
from edufair_core.cohort.two_phase import with_activity
from edufair_core.comparing import models as model_comparison
from edufair_core.comparing.comparison import compare_recipes
from edufair_core.comparing.leaderboard import Comparison
from edufair_core.debias.recipe import Recipe
from edufair_core.diagnosis.diagnose import diagnose
from edufair_core.diagnosis.first_phase import first_phase, probe_change
from edufair_core.diagnosis.resilience import summarise
from edufair_core.drivers.estimation import estimate
from edufair_core.drivers.observations import observe
from edufair_core.drivers.protection import rows_to_screen
from edufair_core.drivers.screening import screen
from edufair_core.errors import InputError
from edufair_core.explain import explanation as shap
from edufair_core.prepare.survey import with_column_choice
from edufair_core.progress import Progress
from edufair_core.report.audit_result import AuditResult
from edufair_core.report.class_result import ClassResult
from edufair_core.report.contents import Contents
from edufair_core.report.drivers_result import DriversResult
from edufair_core.scoring.encoding import tracer_of
from edufair_core.scoring.scores import Scores, baseline_scores, debiased_scores
from edufair_core.study import Study
from edufair_core.study.drivers import Drivers
from edufair_core.tables.missing_codes import without_codes
from edufair_core.tables.profile import respelled
from edufair_core.tables.table import Table


def audit(
    table: pd.DataFrame,
    study: Study,
    *,
    explain: bool = False,
    sources: bool = False,
    activity: pd.DataFrame | None = None,
    pool: pd.DataFrame | None = None,
    progress: Progress | None = None,
) -> AuditResult | ClassResult:
    """Audit a table as the study says. `explain` adds SHAP, and `sources` the sources of bias."""
    (joined, study), progress = _joined(table, study, activity, pool), progress or Progress()
    if not has_classes(joined, study):
        return AuditResult(_audit(joined, study, explain, sources, progress), study=study)
    cohort = build_cohort(joined, study)
    if sources:
        cohort.need_two_classes("Looking for sources of bias")
    return _audit_classes(cohort, study, explain, progress)


def _joined(
    frame: pd.DataFrame, study: Study, activity: pd.DataFrame | None, pool: pd.DataFrame | None
) -> tuple[Table, Study]:
    """The study comes back with its columns and tracer settled, so that results record them."""
    table = Table(without_codes(frame, study.reading.missing)).along_with(
        activity=activity, pool=pool
    )
    study = with_column_choice(respelled(study, table), list(table.columns))
    study = with_band_as_cutoff(study, table)
    if spec := (study := with_activity(table, study)).activity:
        study = study.updated(activity=spec.model_copy(update={"tracer": tracer_of(study)}))
    return table, study


def _audit(
    table: Table, study: Study, explain: bool, sources: bool, progress: Progress
) -> Contents:
    draws = build_draws(table, study)
    cohort = draws[0]
    cohort.grouping(study.debias_for)
    if (recipe := Recipe.of(study)).steps and (obstacle := recipe.obstacle(cohort, study)):
        raise InputError(obstacle)

    def explained(scores: Scores) -> shap.Explanation | None:
        return shap.explain(cohort, scores, study, progress) if explain else None

    scores = [baseline_scores(draw, study, progress) for draw in draws]
    result = Contents(
        _audited(draws, scores, study),
        explanation=explained(scores[0]),
        resilience=summarise(draws, study.min_group_size),
    )
    if sources or cohort.sources:
        groupings = shareable_groupings(cohort, study.min_group_size)
        first = first_phase(cohort, groupings, scores[0], study.min_group_size)
        result = replace(result, first_phase=first)
    if study.debias:
        after = [debiased_scores(d, study, s, progress) for d, s in zip(draws, scores, strict=True)]
        change = before_and_after(result.original, _audited(draws, after, study), progress)
        result = replace(result, debiased=change, explanation_after=explained(after[0]))
        if first := result.first_phase:
            probe = probe_change(cohort, groupings, scores[0], after[0], study, progress)
            result = replace(result, first_phase=replace(first, probe=probe))
    if sources:
        result = replace(result, diagnosis=diagnose(cohort, groupings, scores[0], study, progress))
    return result


def _audit_classes(cohort: Cohort, study: Study, explain: bool, progress: Progress) -> ClassResult:
    if (recipe := Recipe.of(study)).steps:
        cohort.need_two_classes(recipe.name)
    scores, least = class_scores(cohort, study, progress), study.min_group_size
    found = decide_classes(cohort, scores, rank_classes(cohort, scores, study, progress), study)
    return ClassResult(
        found,
        explain_classes(found, progress) if explain else None,
        first_phase=first_phase(
            cohort, shareable_groupings(cohort, least), scores.of_class(0), least
        ),
        study=study,
    )


def _audited(draws: Sequence[Cohort], scores: Sequence[Scores], study: Study) -> Audit:
    rankings = [rank(*pair, study, Progress()) for pair in zip(draws, scores, strict=True)]
    return decide_pooled(draws, rankings, study)


def compare_models(
    table: pd.DataFrame,
    study: Study,
    *,
    explain: bool = False,
    activity: pd.DataFrame | None = None,
    pool: pd.DataFrame | None = None,
    progress: Progress | None = None,
) -> AuditResult | ClassResult:
    """The six learners compared, and an audit of the study's own model, or else of the best."""
    (joined, study), progress = _joined(table, study, activity, pool), progress or Progress()
    if (cohort := build_cohort(joined, study)).classes:
        result = _audit_classes(cohort, study, explain, progress)
        return replace(result, models=compare_class_models(result.audit, progress))
    found = model_comparison.compare_models(cohort, study, progress)
    if study.model is None and study.score is None:
        study = study.updated(model=found.best.id)
    return AuditResult(
        replace(_audit(joined, study, explain, False, progress), models=found), study=study
    )


def compare(
    table: pd.DataFrame,
    study: Study,
    *,
    methods: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    on_row: Callable[[Comparison], object] = lambda _: None,
    activity: pd.DataFrame | None = None,
    pool: pd.DataFrame | None = None,
    progress: Progress | None = None,
) -> AuditResult:
    """An audit with the sources of bias and a comparison of `methods`, by default all of them."""
    (joined, study), progress = _joined(table, study, activity, pool), progress or Progress()
    cohort = build_cohort(joined, study)
    comparison = compare_recipes(cohort, study, progress, methods, jobs, on_row, scheduler)
    audited = _audit(joined, study.without("debias"), False, True, progress)
    return AuditResult(replace(audited, comparison=comparison), study=study)


def find_drivers(table: pd.DataFrame, study: Study) -> DriversResult:
    """Screen the columns; and if `study.drivers` has a factor, choose controls and estimate."""
    known = Table(without_codes(table, study.reading.missing))
    study = with_column_choice(respelled(study, known), list(known.columns))
    choices, progress = study.drivers or Drivers(), Progress()
    data = observe(known, study)
    if choices.factor is None and choices.screen:
        if choices.instrument or choices.controls or choices.force:
            raise InputError("Controls and instruments belong to a factor. Name the factor too.")
        return DriversResult(study, data, screen(data, study, progress))
    # The estimate comes first, so that a mistake in its choices costs no waiting.
    found = estimate(data, study, progress)
    data = rows_to_screen(data, found, study.min_group_size)
    try:
        screening = screen(data, study, progress) if choices.screen else None
    except InputError as error:
        return DriversResult(study, data, None, found, (f"There is no screening. {error}",))
    return DriversResult(study, data, screening, found)
