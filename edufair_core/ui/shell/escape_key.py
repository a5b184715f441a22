"""Keeping the Escape key from clearing a choice."""

from importlib.resources import files

import streamlit as st

_SCRIPT = files("edufair_core.ui.shell").joinpath("escape_key.js").read_text(encoding="utf-8")


def watch() -> None:
    mount = st.components.v2.component("edufair_escape_key", js=_SCRIPT)
    with st.container(key="escape"):
        mount(key="escape script")
