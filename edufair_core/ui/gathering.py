"""What the pages have worked out, gathered into one result for the report."""

from dataclasses import replace

from edufair_core.api import AuditResult
from edufair_core.errors import InputError
from edufair_core.ui import steps, text
from edufair_core.ui.session import Workspace


def gathered(work: Workspace, with_shap: bool, with_sources: bool) -> AuditResult:
    audit, debiased = steps.audit(work), steps.debiased(work)
    try:
        explanation = steps.explanation(work, audit) if with_shap else None
        after = steps.explanation_after(work, debiased) if with_shap and debiased else None
    except InputError as error:
        explanation = after = None
        text.caption(f"The report has no SHAP values. {error}")
    diagnosis = steps.diagnosis(work, shareable=True) if with_sources else None
    comparison, models = steps.finished_comparison(work), steps.finished_models(work)
    resilience = steps.resilience(work, work.study.min_group_size)
    if (first := steps.first_phase(work, audit)) and debiased:
        first = replace(first, probe=steps.probe_change(work, debiased))
    key = (work.study, with_shap, with_sources, comparison and comparison.rows, models)
    parts = (explanation, after, models, diagnosis, comparison, resilience, first)
    return work.result("results", key, lambda _: AuditResult(audit, debiased, *parts))
