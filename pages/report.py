"""Download the report and the results."""

import streamlit as st

from edufair_core.analyses.audit.main import YesNoAudit
from edufair_core.analyses.drivers.result import DriversResult
from edufair_core.analyses.marks.section import MarkAudit
from edufair_core.auditing.disclosure.protection import withheld_sentence
from edufair_core.errors import InputError
from edufair_core.ui.report import form, gathering, view
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import steps
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.passing_on import passing_on_sentence
from edufair_core.ui.widgets.take_home import take_classes_home, take_home, take_marks_home

st.title("Report")
work = steps.workspace()

# The fields are drawn before anything is waited for, so that they stay under the typist's hands.
top = st.container()
text.caption(passing_on_sentence(work.study, "the report, its tables and the JSON"))
paper, choices = st.columns([3, 2], gap="medium")
with choices:
    form.looks(work)
    sections = st.container()
    form.governance(work)
    form.earlier(work)

with top:
    try:
        result = gathering.gathered(work)
    except InputError as error:
        text.error(str(error))
        navigation.link("data", "Go to the Data page")
        st.stop()
if isinstance(result, DriversResult):
    with top:
        pdf = view.downloads(work, result)
    with choices:
        view.further_downloads(work, result)
    with paper:
        view.preview(work, pdf)
    st.stop()
with sections:
    form.sections(work, gathering.offered(work, result))

with top:
    try:
        shifts = result.shifts
    except InputError as error:
        text.warning(str(error))
        st.stop()
    pdf = view.downloads(work, result)
    if result.withholds:
        text.info(withheld_sentence(work.study))
with choices:
    if shifts:
        st.subheader("Since the earlier audit")
        st.text(" ".join(shifts.sentences))
        with st.expander("Each gap, then and now"):
            display.table(shifts.table())
    view.further_downloads(work, result)
with paper:
    view.preview(work, pdf)

view.repeat(work, result)
if isinstance(result.main, YesNoAudit):
    take_home(work, result.main.final)
elif isinstance(result.main, MarkAudit):
    take_marks_home(work, result.main)
else:
    take_classes_home(result)
