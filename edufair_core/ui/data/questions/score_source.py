"""Where the predictions come from."""

from functools import partial

import streamlit as st

from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Source, Workspace
from edufair_core.ui.widgets.binding import bound

_SOURCES: dict[Source, str] = {
    "trained": "Train a model here",
    "column": "A column holds a model's scores",
    "fitted": "Upload a fitted model",
}


def score_source(work: Workspace) -> None:
    st.radio(
        "Where do the predictions come from?",
        list(_SOURCES),
        format_func=_SOURCES.__getitem__,
        **bound("supplied", work.score_source, partial(choosing.score_source, work)),
    )
