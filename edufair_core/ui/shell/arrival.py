"""Opening each page at its top, with the menu out of the way."""

from importlib.resources import files

import streamlit as st

_SCRIPT = files("edufair_core.ui.shell").joinpath("arrival.js").read_text(encoding="utf-8")
_REQUESTS = "requests for the top"


def watch() -> None:
    mount = st.components.v2.component("edufair_arrival", js=_SCRIPT)
    with st.container(key="arrival"):
        mount(key="arrival script", data={"requests": st.session_state.get(_REQUESTS, 0)})


def scroll_to_top() -> None:
    """Scroll to the top on the next run. Use it when a control's effect shows far above."""
    st.session_state[_REQUESTS] = st.session_state.get(_REQUESTS, 0) + 1
