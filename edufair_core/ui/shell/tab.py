"""The script that identifies a browser tab, and lets no click overtake what was typed.

Its secret lies in the tab's session storage, so neither a link nor another tab carries it.
"""

from importlib.resources import files

import streamlit as st

from edufair_core.ui.shell import visits

_SCRIPT = files("edufair_core.ui.shell").joinpath("tab.js").read_text(encoding="utf-8")


def resume() -> None:
    """Give a tab that has come back its work. Until the tab has answered, the run may end here."""
    mount = st.components.v2.component("edufair_tab", js=_SCRIPT)
    with st.container(key="tab"):
        said = mount(
            key="tab script", on_identity_change=lambda: None, on_stamp_change=lambda: None
        )
        st.html(str(int(said.get("stamp") or 0)))
    if identity := said.get("identity"):
        visits.recognise(identity["secret"], identity["reloaded"])
    elif visits.may_be_returning():
        st.stop()
