"""Where the predictions come from."""

from functools import partial

import streamlit as st

from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets.binding import bound

_SOURCES = {False: "Train a model here", True: "A column holds a model's scores"}


def score_source(work: Workspace) -> None:
    st.radio(
        "Where do the predictions come from?",
        list(_SOURCES),
        format_func=_SOURCES.__getitem__,
        **bound("supplied", work.has_supplied_scores, partial(choosing.supplied_scores, work)),
    )
