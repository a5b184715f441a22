"""Apply a debiaser, and see before and after side by side."""

import streamlit as st

from edufair_core.ui.classes import views as classes
from edufair_core.ui.debias.before_after import before_after
from edufair_core.ui.debias.recipe_form import recipe_form
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import steps
from edufair_core.ui.widgets.take_home import take_home

st.title("Debias")
work = steps.workspace()
classes.offer_one_class(work, "Every debiaser")
recipe_form(work, steps.analysis(work).cohort)
if result := steps.debiased(work):
    before_after(work, result)
    take_home(work, result.after)
navigation.link("explain", "Next: see what the model relies on")
