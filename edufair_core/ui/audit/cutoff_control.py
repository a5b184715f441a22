"""The choice of who is flagged. It never retrains the model."""

import numpy as np
import streamlit as st

from edufair_core.auditing.result import Audit
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound, view_choice

_MODES = {"share": "Capacity", "cutoff": "Cut-off"}


def cutoff_control(work: Workspace, audit: Audit) -> None:
    study = work.study
    if audit.cohort.scale.kind == "decision":
        return
    # Someone else's scores usually come with a cut-off; for a new model, capacity is the limit.
    usual = "cutoff" if study.cutoff is not None or audit.cutoff_is_assumed else "share"
    modes = list(_MODES)
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        mode = st.radio(
            "Set by",
            modes,
            format_func=_MODES.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
            **view_choice(work, "cut-off mode", modes, usual),
        )
        if audit.cutoff_is_assumed:
            confirmed = {"cutoff": _as_shown(audit)}
            st.button("Confirm this cut-off", on_click=work.change, kwargs=confirmed)
        elif study.cutoff is not None or study.flag_share is not None:
            unset = {"cutoff": None, "flag_share": None}
            st.button("Back to the default", on_click=work.change, kwargs=unset, type="tertiary")
    (_capacity_slider if mode == "share" else _cutoff_slider)(work, audit)


def _as_shown(audit: Audit) -> float | str:
    """Return the cut-off in the score's own units, or as the first band that it flags."""
    scale = audit.cohort.scale
    if not scale.bands:
        return scale.to_user(audit.cutoff)
    first_flagged = float(np.clip(np.ceil(audit.cutoff), 1, len(scale.bands)))
    return scale.bands[int(scale.to_user(first_flagged)) - 1]


def _capacity_slider(work: Workspace, audit: Audit) -> None:
    percent = int(np.clip(round(100 * (work.study.flag_share or audit.flagged_share)), 1, 99))
    store = bound("capacity", percent, lambda new: work.change(flag_share=new / 100))
    st.slider("Share of students you can act on", 1, 99, format="%d%%", **store)


def _cutoff_slider(work: Workspace, audit: Audit) -> None:
    scale, cutoff = audit.cohort.scale, _as_shown(audit)

    def store(new: float | str) -> None:
        work.change(cutoff=new)

    if isinstance(cutoff, str):
        st.select_slider(
            "Flag this band and those beyond it",
            scale.bands,
            format_func=text.literal,
            **bound("band", cutoff, store),
        )
        return
    low, high = 0.0, 1.0
    if scale.kind != "probability":
        shown = scale.flip(audit.scores.score)
        low, high = float(np.floor(shown.min())), float(np.ceil(shown.max()))
    step = float(10 ** np.floor(np.log10((high - low) / 100)))
    slider, box = st.columns([5, 2])
    low, high = min(low, cutoff), max(high, cutoff)
    slider.slider("Cut-off", low, high, step=step, format="%.6g", **bound("cutoff", cutoff, store))
    box.number_input(
        "Exactly", low, high, step=step, format="%.6g", **bound("exact", cutoff, store)
    )
