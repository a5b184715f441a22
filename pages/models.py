"""Vendors' scores, or the six learners, on the same students."""

import streamlit as st

from edufair_core.cohort.inputs.rivals import has_rivals
from edufair_core.ui.classes import views as classes
from edufair_core.ui.models import learners, rivals, vendors
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import steps

top = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
top.title("Models", width="content")
work = steps.workspace()
compares = has_rivals(work.table, work.study)
if compares or not classes.in_use(work):
    with top:
        rivals.choose_columns(work)
    rivals.model_files(work)
if compares:
    vendors.show(work)
    navigation.link("report", "Next: put it in the report")
    st.stop()
if classes.in_use(work):
    learners.of_classes(work)
else:
    show = learners.of_marks if steps.predicts_marks(work) else learners.of_yes_no
    show(work, has_other_offer=rivals.offer_likely_columns(work))
navigation.link("explain", "Next: see what the model relies on")
