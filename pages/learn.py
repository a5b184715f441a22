"""Five short lessons on the simulated school."""

import streamlit as st

st.title("Learn")
