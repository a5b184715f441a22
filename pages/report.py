"""Download the report and the results."""

import streamlit as st

from edufair_core.auditing.protection import withheld_sentence
from edufair_core.report.class_result import ClassResult
from edufair_core.report.predictions import csv_bytes
from edufair_core.ui import class_steps, classes, display, session, steps, text
from edufair_core.ui.gathering import gathered
from edufair_core.ui.take_home import take_home

st.title("Report")
work = steps.workspace()
st.write(
    "The report and the JSON hold verdicts, charts, tables and settings. They hold no student's "
    "row and no figure of a small group, so you can pass them on."
)


def include(label: str) -> bool:
    return st.checkbox(f"Include {label}", **session.view_choice(work, label, [True, False], True))


many = classes.in_use(work)
with st.expander("More options"):
    st.number_input(
        "Withhold groups with fewer students than", 1, **session.setting(work, "min_group_size")
    )
    with_sources = steps.cohort(work).outcome_known and not many and include("the sources of bias")
    with_shap = include("what the model relies on (SHAP)")

result = class_steps.result(work, with_shap) if many else gathered(work, with_shap, with_sources)
source = work.source
pdf, summary = work.result("report", result, lambda p: (result.to_pdf(source, p), result.to_json()))
if result.withholds:
    text.info(withheld_sentence(work.study))
with st.container(horizontal=True):
    display.download("Download the PDF", pdf, "edufair-report.pdf", primary=True)
    display.download("Download the JSON", summary, "edufair-results.json")
    display.download("Download the study", work.study.to_toml(), "edufair-study.toml")
st.caption(
    "The study file holds your choices: `edufair audit TABLE --study FILE` repeats the audit."
    " Comparisons that you run on the Compare and Models pages are included."
)
if isinstance(result, ClassResult):
    predictions = result.predictions
    display.download(
        "Download each student's predicted class (personal)",
        lambda: csv_bytes(predictions()),
        "edufair-classes-personal.csv",
    )
else:
    take_home(work, result.final)
