"""What goes with students' results: screen the columns, choose controls, estimate."""

import streamlit as st

from edufair_core.drivers.stages import finished_stages
from edufair_core.errors import InputError
from edufair_core.ui import (
    drivers_form,
    drivers_steps,
    drivers_views,
    navigation,
    report_view,
    steps,
    text,
)

st.title("Drivers")
work = steps.workspace()
st.write("What goes with better results among otherwise similar students? This needs no model.")
drivers_form.question(work)
drivers_form.codes(work)
try:
    data = drivers_steps.observations(work)
except InputError as error:
    text.warning(str(error))
    st.stop()

# The choices are drawn before anything is waited for, so that they stay while it runs.
top = st.container()
screen, choose, estimate = st.tabs(
    ["1. Screen", "2. Choose controls", "3. Estimate"], key="drivers tab", on_change="rerun"
)
with screen:
    drivers_form.screening_options(work, data)
if drivers_steps.choices(work).factor is None:
    for tab in (choose, estimate):
        tab.info("Choose a factor at the top of the page.")
else:
    with choose:
        drivers_form.control_options(work, data)
    with estimate:
        drivers_form.estimate_options(work, data)

with top:
    found = drivers_views.answer(work, data)
if screen.open:
    with screen:
        drivers_views.screening(work, data)
elif found and choose.open:
    with choose:
        drivers_views.controls(found)
elif found:
    with estimate:
        drivers_views.estimates(found)
if result := finished_stages(work.analysis):
    drivers_views.downloads(result, report_view.origin_of(work))
navigation.link("report", "Next: download the report")
