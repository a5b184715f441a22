"""The dashboard: `streamlit run app.py`, or `edufair` once installed."""

from pathlib import Path

import streamlit as st

from edufair_core.ui import frame, privacy, visits


def main() -> None:
    frame.show(Path(__file__).resolve().parent / "pages")


privacy.keep_student_data_in_memory()
# Without st.App, a deep link to a server that has just started would skip this file.
app = st.App(main, lifespan=visits.sweeping, on_script_error=frame.show_failure)
