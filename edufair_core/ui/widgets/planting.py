"""Switches that plant biases in the simulated school."""

from dataclasses import fields, replace
from functools import partial

import streamlit as st

from edufair_core.data.examples.school import Biases, simulated_school
from edufair_core.data.table import Table
from edufair_core.ui.state import session
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets.binding import bound, view_choice

_STRENGTH_WHEN_SWITCHED_ON = 0.8


def planting(work: Workspace) -> None:
    if (biases := work.planted) is None:
        return

    def plant(name: str, strength: float) -> None:
        # Read afresh: two controls can change in one run.
        old = session.current() or work
        new = replace(old.planted or biases, **{name: strength})
        session.open_workspace(
            replace(old, table=Table(simulated_school(new)), planted=new, jobs={}, visited={})
        )

    def switch(name: str, on: bool) -> None:
        plant(name, _STRENGTH_WHEN_SWITCHED_ON if on else 0.0)

    # The page is drawn anew once the new school is audited, and the switches must stay in view.
    stays_open = view_choice(work, "planting open", [False, True], False)
    with st.expander("Plant a bias in the simulated school", **stays_open):
        for bias in fields(Biases):
            strength, label = getattr(biases, bias.name), bias.metadata["name"]
            left, right = st.columns(2, vertical_alignment="center")
            left.toggle(
                label, **bound(f"plant {bias.name}", strength > 0, partial(switch, bias.name))
            )
            left.caption(bias.metadata["effect"])
            store = bound(f"strength {bias.name}", strength, partial(plant, bias.name))
            right.slider(
                f"Strength of {label.lower()}",
                0.0,
                1.0,
                step=0.1,
                label_visibility="collapsed",
                **store,
            )
