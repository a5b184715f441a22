"""Download the report and the results."""

import streamlit as st

from edufair_core.api import AuditResult
from edufair_core.auditing.protection import withheld_sentence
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
    with_shap = work.study.score is None and include("what the model relies on (SHAP)")

audit, debiased = steps.audit(work), steps.debiased(work)
explanation = steps.explanation(work) if with_shap else None
diagnosis = steps.diagnosis(work, shareable=True) if with_sources else None
comparison = steps.finished_comparison(work)
key, source = (work.study, with_shap, with_sources, comparison and comparison.rows), work.source
result = work.result(
    "results", key, lambda _: AuditResult(audit, debiased, explanation, diagnosis, comparison)
)
pdf, summary = work.result("report", key, lambda p: (result.to_pdf(source, p), result.to_json()))

if result.withholds:
    text.info(withheld_sentence(audit))
with st.container(horizontal=True):
    display.download("Download the PDF", pdf, "edufair-report.pdf", primary=True)
    display.download("Download the JSON", summary, "edufair-results.json")
    display.download("Download the study", work.study.to_toml(), "edufair-study.toml")
st.caption(
    "The study file holds your choices: `edufair audit TABLE --study FILE` repeats the audit."
    + " Run a comparison on the Compare page to include it." * (comparison is None)
)
take_home(work, result.final)
