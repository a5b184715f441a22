"""Why a group is served worse, what in the data bears on that, and what the model relies on."""

import streamlit as st

from edufair_core.ui.classes import views as classes
from edufair_core.ui.explain import subject, tabs
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import steps

top = st.container(horizontal=True, vertical_alignment="center")
top.title("Explain", width="stretch")
work = steps.workspace()
with top:
    chosen = classes.explain(work) if classes.in_use(work) else subject.of_yes_no(work)
tabs.show(chosen)
navigation.link("debias", "Next: try to narrow a gap")
