"""Five short lessons on the simulated school."""

import streamlit as st

from edufair_core.ui.learn import lesson as learn

st.title("Learn")
learn.show(learn.chosen_lesson())
