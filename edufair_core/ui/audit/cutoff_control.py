"""The choice of who is flagged. It never retrains the model."""

import numpy as np
import streamlit as st

from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences.notices import cutoff_sentence
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound, view_choice

_MODES = {"share": "Capacity", "cutoff": "Cut-off"}


def cutoff_control(work: Workspace, audit: Audit) -> None:
    study, scale = work.study, audit.cohort.scale
    if scale.kind != "decision":
        # Someone else's scores usually come with a cut-off; for a new model, capacity is the limit.
        usual = "cutoff" if study.cutoff is not None or audit.cutoff_is_assumed else "share"
        modes = list(_MODES)
        choice = view_choice(work, "cut-off mode", modes, usual)
        if (
            st.radio("Set by", modes, format_func=_MODES.__getitem__, horizontal=True, **choice)
            == "share"
        ):
            _capacity_slider(work, audit)
        else:
            _cutoff_slider(work, audit, scale.to_user(audit.cutoff))
    (text.warning if audit.cutoff_is_assumed else text.caption)(cutoff_sentence(audit))
    if study.cutoff is not None or study.flag_share is not None:
        st.button(
            "Back to the default", on_click=work.change, kwargs={"cutoff": None, "flag_share": None}
        )


def _capacity_slider(work: Workspace, audit: Audit) -> None:
    percent = int(np.clip(round(100 * (work.study.flag_share or audit.flagged_share)), 1, 99))
    store = bound("capacity", percent, lambda new: work.change(flag_share=new / 100))
    st.slider("Share of students you can act on", 1, 99, format="%d%%", **store)


def _cutoff_slider(work: Workspace, audit: Audit, cutoff: float) -> None:
    scale = audit.cohort.scale

    def store(new: float | str) -> None:
        work.change(cutoff=new)

    if bands := scale.bands:
        band = bands[int(np.clip(np.ceil(cutoff), 1, len(bands))) - 1]
        st.select_slider(
            "Flag this band and those beyond it",
            bands,
            format_func=text.literal,
            **bound("band", band, store),
        )
        return
    low, high = 0.0, 1.0
    if scale.kind != "probability":
        shown = scale.flip(audit.scores.score)
        low, high = float(np.floor(shown.min())), float(np.ceil(shown.max()))
    step = float(10 ** np.floor(np.log10((high - low) / 100)))
    slider, box = st.columns([4, 1])
    low, high = min(low, cutoff), max(high, cutoff)
    slider.slider("Cut-off", low, high, step=step, format="%.4g", **bound("cutoff", cutoff, store))
    box.number_input(
        "Exactly", low, high, step=step, format="%.4g", **bound("exact", cutoff, store)
    )
