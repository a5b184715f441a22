"""The dashboard: `streamlit run app.py`, or `edufair` once installed."""

from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from edufair_core.ui.shell import frame, internals, privacy, visits


def main() -> None:
    frame.show(Path(__file__).resolve().parent / "pages")


privacy.keep_student_data_in_memory()
internals.keep_downloads_with_their_page()
SERVING: dict[str, Any] = {
    "lifespan": visits.sweeping,
    "middleware": [Middleware(visits.noting_closed_tabs)],
    "on_script_error": frame.show_failure,
}
# Without st.App, a deep link to a server that has just started would skip this file.
app = st.App(main, **SERVING)
