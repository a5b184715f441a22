"""The pages, in the order of the work."""

from pathlib import Path
from typing import Any

import streamlit as st

_TITLES = {
    "data": "Data",
    "audit": "Audit",
    "sources": "Bias sources",
    "debias": "Debias",
    "compare": "Compare",
    "models": "Models",
    "explain": "Explain",
    "drivers": "Drivers",
    "report": "Report",
    "predict": "Predict",
    "learn": "Learn",
}


def choose_page(folder: Path) -> Any:
    pages = {
        name: st.Page(folder / f"{name}.py", title=title, url_path=name)
        for name, title in _TITLES.items()
    }
    st.session_state["pages"] = pages
    # Streamlit serves its default page at "/" only, so a hidden one passes visitors on to "/data".
    home = st.Page(lambda: go_to("data"), title="EduFair", default=True, visibility="hidden")
    return st.navigation([home, *pages.values()])


def go_to(name: str) -> None:
    st.switch_page(st.session_state["pages"][name])


def link(name: str, label: str) -> None:
    st.page_link(st.session_state["pages"][name], label=f"{label} →")
