"""The choice of who is flagged. It never retrains the model."""

import numpy as np
import streamlit as st

from edufair_core.auditing.notices import cutoff_sentence
from edufair_core.auditing.result import Audit
from edufair_core.ui import text
from edufair_core.ui.session import Workspace, bound

_MODES = {"default": "As many as have the outcome", "share": "A capacity", "cutoff": "A cut-off"}


def cutoff_control(work: Workspace, audit: Audit) -> None:
    study, scale = work.study, audit.cohort.scale
    if scale.kind != "decision":
        mode = "cutoff" if study.cutoff is not None else "share" if study.flag_share else "default"
        modes = _MODES | ({} if audit.cohort.outcome_known else {"default": "An assumed share"})

        def switch(new: str) -> None:
            share = float(np.clip(round(audit.flagged.mean(), 2), 0.01, 0.99))
            work.change(
                cutoff=float(f"{scale.to_user(audit.cutoff):.3g}") if new == "cutoff" else None,
                flag_share=share if new == "share" else None,
            )

        st.radio(
            "Flag students by",
            list(modes),
            format_func=modes.__getitem__,
            horizontal=True,
            **bound("cut-off mode", mode, switch),
        )
        if study.flag_share is not None:
            percent = round(100 * study.flag_share)
            store = bound("capacity", percent, lambda new: work.change(flag_share=new / 100))
            st.slider("Share of students you can act on", 1, 99, format="%d%%", **store)
        elif study.cutoff is not None:
            _cutoff_slider(work, audit, study.cutoff)
    (text.warning if audit.cutoff_is_assumed else text.caption)(cutoff_sentence(audit))


def _cutoff_slider(work: Workspace, audit: Audit, cutoff: float) -> None:
    scale = audit.cohort.scale

    def store(new: float) -> None:
        work.change(cutoff=new)

    if scale.bands:
        st.select_slider(
            "Flag this band and those beyond it",
            range(1, len(scale.bands) + 1),
            format_func=lambda rank: text.literal(scale.bands[rank - 1]),
            **bound("band", int(np.clip(np.ceil(cutoff), 1, len(scale.bands))), store),
        )
        return
    low, high = 0.0, 1.0
    if scale.kind != "probability":
        shown = scale.flip(audit.scores.score)
        low, high = float(np.floor(shown.min())), float(np.ceil(shown.max()))
    step = float(10 ** np.floor(np.log10((high - low) / 100)))
    slider, box = st.columns([4, 1])
    low, high = min(low, cutoff), max(high, cutoff)
    slider.slider("Cut-off", low, high, step=step, format="%g", **bound("cutoff", cutoff, store))
    box.number_input("Exactly", low, high, step=step, format="%g", **bound("exact", cutoff, store))
