"""The pages: five steps in the order of the work, and the rest under "More"."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import streamlit as st

STEPS = {
    "data": "Data",
    "audit": "Audit",
    "explain": "Explain",
    "debias": "Debias",
    "report": "Report",
}
MORE = {"models": "Models", "drivers": "Drivers", "predict": "Predict", "learn": "Learn"}
# These are parts of Explain and Debias, with addresses of their own.
_UNLISTED = {"sources": "Bias sources", "compare": "Compare"}


def choose_page(folder: Path) -> Any:
    pages = {
        name: st.Page(folder / f"{name}.py", title=title, url_path=name)
        for name, title in (STEPS | MORE | _UNLISTED).items()
    }
    st.session_state["pages"] = pages
    # Streamlit serves its default page at "/" only, so this one passes visitors on to "/data".
    home = st.Page(lambda: go_to("data"), title="EduFair", default=True)
    return st.navigation([home, *pages.values()], position="hidden")


def menu(current: str, done: Collection[str]) -> None:
    """Draw the links. frame.css numbers and ticks each step by the key of its container."""
    pages = st.session_state["pages"]
    with st.container(key="menu", gap=None):
        for name in STEPS:
            state = "done" if name in done else "ahead"
            with st.container(key=f"step {name} {'open' if name == current else state}"):
                st.page_link(pages[name], width="stretch")
        st.caption("More")
        for name in MORE:
            st.page_link(pages[name], width="stretch")


def go_to(name: str) -> None:
    st.switch_page(st.session_state["pages"][name])


def link(name: str, label: str) -> None:
    st.page_link(st.session_state["pages"][name], label=f"{label} →")
