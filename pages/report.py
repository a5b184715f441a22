"""Download the report and the results."""

from dataclasses import replace

import streamlit as st

from edufair_core.api import AuditResult
from edufair_core.auditing.protection import withheld_sentence
from edufair_core.errors import InputError
from edufair_core.ui import display, session, steps, text
from edufair_core.ui.take_home import take_home

st.title("Report")
work = steps.workspace()
st.write(
    "The report and the JSON hold verdicts, charts, tables and settings. They hold no student's "
    "row and no figure of a small group, so you can pass them on."
)


def include(label: str) -> bool:
    return st.checkbox(f"Include {label}", **session.view_choice(work, label, [True, False], True))


with st.expander("More options"):
    st.number_input(
        "Withhold groups with fewer students than", 1, **session.setting(work, "min_group_size")
    )
    with_sources = steps.cohort(work).outcome_known and include("the sources of bias")
    with_shap = include("what the model relies on (SHAP)")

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
parts, source = (explanation, after, models, diagnosis, comparison, resilience, first), work.source
result = work.result("results", key, lambda _: AuditResult(audit, debiased, *parts))
pdf, summary = work.result("report", key, lambda p: (result.to_pdf(source, p), result.to_json()))

if result.withholds:
    text.info(withheld_sentence(audit))
with st.container(horizontal=True):
    display.download("Download the PDF", pdf, "edufair-report.pdf", primary=True)
    display.download("Download the JSON", summary, "edufair-results.json")
    display.download("Download the study", work.study.to_toml(), "edufair-study.toml")
st.caption(
    "The study file holds your choices: `edufair audit TABLE --study FILE` repeats the audit."
    " Comparisons that you run on the Compare and Models pages are included."
)
take_home(work, result.final)
