"""The page's three tabs, and the question that bears on all of them."""

from typing import Any

import streamlit as st

from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import binding
from edufair_core.vocabulary import GROUP_USES

OPTIONS, OWN_RECIPE, COMPARISON = "Options", "Choose a method", "Compare all methods"
_TABS = [OPTIONS, OWN_RECIPE, COMPARISON]
_OPEN = "debias tab"


def tabs(work: Workspace) -> Any:
    return st.tabs(_TABS, **binding.view_choice(work, _OPEN, _TABS, OPTIONS))


def open_tab(work: Workspace, name: str) -> None:
    work.view[_OPEN] = name


def ask_group_use(work: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="group use"):
        st.markdown("**May a remedy use a student's group?**", width="content")
        st.segmented_control(
            "May a remedy use a student's group?",
            list(GROUP_USES),
            format_func=GROUP_USES.__getitem__,
            label_visibility="collapsed",
            wrap=True,
            **binding.setting(work, "group_use"),
        )
        if work.study.group_use is None:
            st.caption("Until you say, all are shown.", width="content")
