"""Download the report and the results."""

import streamlit as st

from edufair_core.api import AuditResult
from edufair_core.auditing.protection import withheld_sentence
from edufair_core.report.predictions import csv_bytes
from edufair_core.ui import session, steps, text

st.title("Report")
work = steps.workspace()
st.write(
    "The report and the JSON hold verdicts, charts, tables and settings. They hold no student's "
    "row and no figure of a small group, so you can pass them on."
)
with st.expander("More options"):
    st.number_input(
        "Withhold groups with fewer students than", 1, **session.setting(work, "min_group_size")
    )
    with_shap = work.study.score is None and st.checkbox(
        "Include what the model relies on (SHAP)",
        **session.view_choice(work, "with SHAP", [True, False], True),
    )

key, source = (work.study, with_shap), work.source
parts = steps.audit(work), steps.debiased(work), steps.explanation(work) if with_shap else None
result = work.result("results", key, lambda _: AuditResult(*parts))
pdf, summary = work.result("report", key, lambda p: (result.to_pdf(source, p), result.to_json()))

if result.withholds:
    text.info(withheld_sentence(result.original))
with st.container(horizontal=True):
    st.download_button(
        "Download the PDF",
        pdf,
        "edufair-report.pdf",
        "application/pdf",
        on_click="ignore",
        type="primary",
    )
    st.download_button(
        "Download the JSON", summary, "edufair-results.json", "application/json", on_click="ignore"
    )
    st.download_button(
        "Download the study",
        work.study.to_toml(),
        "edufair-study.toml",
        "application/toml",
        on_click="ignore",
        help="Your choices, to repeat this audit with `edufair audit TABLE --study FILE`.",
    )

st.subheader("Personal data")
st.write("This file has one line per student. Keep it as you would keep the table you uploaded.")
st.download_button(
    "Download each student's score (personal)",
    lambda: csv_bytes(result.predictions()),
    "edufair-scores-personal.csv",
    "text/csv",
    on_click="ignore",
)
