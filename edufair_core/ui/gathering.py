"""What the pages have worked out, gathered into one result for the report."""

from dataclasses import replace

from edufair_core.errors import InputError
from edufair_core.report.audit_result import AuditResult
from edufair_core.report.class_result import ClassResult
from edufair_core.report.contents import Contents
from edufair_core.report.drivers_result import DriversResult
from edufair_core.terms import SECTIONS, Section
from edufair_core.ui import analyses, class_steps, steps, text
from edufair_core.ui.drivers_steps import finished_drivers
from edufair_core.ui.session import Workspace


def gathered(work: Workspace) -> AuditResult | ClassResult | DriversResult:
    """The sources of bias and SHAP are worked out here, unless their sections are left out."""
    analyses.bring_up_to_date(work)
    study, drivers = work.study, finished_drivers(work)
    stages = drivers and (drivers.screening, drivers.estimation)
    try:
        found = _classes(work) if steps.cohort(work).classes else _two_classes(work)
    except InputError as error:
        if drivers is None:
            raise
        text.info(f"This report holds Drivers alone, since there is no audit. {error}")
        return work.at_once("drivers alone", (study, stages), lambda _: drivers)
    earlier = work.extras.earlier[1] if work.extras.earlier else None
    key = found, study, id(earlier), stages
    return work.result(
        "results", key, lambda _: replace(found, study=study, drivers=drivers, earlier=earlier)
    )


def offered(work: Workspace, result: AuditResult | ClassResult) -> list[Section]:
    """Those that the result has, and those that it would have if they were ticked or finished."""
    unticked = {"sources", "explanations"} & set(work.study.report.omit)
    asked_for = {analysis.section for analysis in analyses.wanted(work)}
    return [
        section for section in SECTIONS if section in {*result.available, *unticked, *asked_for}
    ]


def _classes(work: Workspace) -> ClassResult:
    found, study = class_steps.audit(work), work.study
    with_shap = "explanations" not in study.report.omit and found.scores.folds
    parts = (
        class_steps.explanation(work) if with_shap else None,
        class_steps.finished_models(work, found),
        steps.first_phase(work, found.audits[0]),
    )
    return work.result("parts", (found, *parts), lambda _: ClassResult(found, *parts, study=study))


def _two_classes(work: Workspace) -> AuditResult:
    audit, debiased, study = steps.audit(work), steps.debiased(work), work.study
    explanation = after = None
    if "explanations" not in study.report.omit:
        try:
            explanation = steps.explanation(work, audit)
            after = steps.explanation_after(work, debiased) if debiased else None
        except InputError as error:
            explanation = None
            text.caption(f"The report has no SHAP values. {error}")
    with_sources = audit.cohort.outcome_known and "sources" not in study.report.omit
    diagnosis = steps.diagnosis(work, shareable=True) if with_sources else None
    comparison, models = steps.finished_comparison(work), steps.finished_models(work)
    resilience = steps.resilience(work, study.min_group_size)
    if (first := steps.first_phase(work, audit)) and debiased:
        first = replace(first, probe=steps.probe_change(work, debiased))
    parts = (explanation, after, models, diagnosis, comparison, resilience, first)
    key = audit, debiased, explanation, with_sources, comparison and comparison.rows, models
    return work.result(
        "parts", key, lambda _: AuditResult(Contents(audit, debiased, *parts), study=study)
    )
