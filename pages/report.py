"""Download the report and the results."""

import streamlit as st

from edufair_core.auditing.protection import withheld_sentence
from edufair_core.errors import InputError
from edufair_core.report.class_result import ClassResult
from edufair_core.report.gate import passing_on_sentence
from edufair_core.ui import display, gathering, report_form, report_view, steps, text
from edufair_core.ui.take_home import take_classes_home, take_home

st.title("Report")
work = steps.workspace()
st.write(
    passing_on_sentence(work.study, "the report, its tables and the JSON")
    + " The study holds your choices, for next term."
)
top, choices = st.container(), st.container()

with top:
    result = gathering.gathered(work)
    if result.withholds:
        text.info(withheld_sentence(work.study))

# The choices are drawn before the PDF is waited for, so that they stay while it is made.
with choices:
    report_form.governance(work)
    report_form.sections(work, gathering.offered(work, result))
    report_form.looks(work)
    report_form.earlier(work)
    report_view.repeat(work, result)

with top:
    try:
        shifts = result.shifts
    except InputError as error:
        text.warning(str(error))
        st.stop()
    pdf = report_view.downloads(work, result)
    if shifts:
        st.subheader("Since the earlier audit")
        st.text(" ".join(shifts.sentences))
        with st.expander("Each gap, then and now"):
            display.table(shifts.table())

if isinstance(result, ClassResult):
    take_classes_home(result)
else:
    take_home(work, result.final)
report_view.preview(work, pdf)
