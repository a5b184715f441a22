"""What goes with students' results: screen the columns, choose controls, estimate."""

import streamlit as st

from edufair_core.analyses.drivers.stages import finished_stages
from edufair_core.errors import InputError
from edufair_core.ui.drivers import choices, form, views
from edufair_core.ui.report import view
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import steps
from edufair_core.ui.widgets import text

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Drivers", width="content")
    st.write("What goes with better results among otherwise similar students? This needs no model.")
work = steps.workspace()
form.question(work)
try:
    data = choices.observations(work)
except InputError as error:
    text.warning(str(error))
    st.stop()

# The choices are drawn before anything is waited for, so that they stay while it runs.
top = st.container()
screen, choose, estimate = st.tabs(
    ["1. Screen", "2. Choose controls", "3. Estimate"], key="drivers tab", on_change="rerun"
)
with screen:
    form.screening_options(work, data)
if choices.choices(work).factor is None:
    for tab in (choose, estimate):
        tab.info("Choose a factor at the top of the page.")
else:
    with choose:
        form.control_options(work, data)
    with estimate:
        form.estimate_options(work, data)

with top:
    found = views.answer(work, data)
if screen.open:
    with screen:
        views.screening(work, data)
elif found and choose.open:
    with choose:
        views.controls(found)
elif found:
    with estimate:
        views.estimates(found)
if result := finished_stages(work.analysis):
    views.downloads(result, view.origin_of(work))
navigation.link("report", "Next: download the report")
