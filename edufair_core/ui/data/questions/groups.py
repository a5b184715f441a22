"""The second question: which columns hold the groups, and what the groups are called."""

from functools import partial
from typing import Literal

import numpy as np
import streamlit as st

from edufair_core.cohort.groups import group_values, is_banded
from edufair_core.data import pisa
from edufair_core.data.values.numbers import spell_number
from edufair_core.errors import InputError
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound

# More names than fit in a card scroll inside it, so that the button stays in sight.
_NAMES_IN_SIGHT = 4


def groups(work: Workspace) -> None:
    def choose(names: list[str]) -> None:
        choosing.attributes(work, groups=names)

    st.multiselect(
        "Sensitive columns",
        list(work.table.columns),
        placeholder="Choose one or more",
        **bound("groups", list(work.study.groups), choose),
    )
    with st.container(gap="xsmall"):
        for name in work.study.groups:
            _group_names(work, name)
    unused = " The model does not learn from them." if work.score_source == "trained" else ""
    st.caption(f"Such as gender, language or disability.{unused}")


def _group_names(work: Workspace, name: str) -> None:
    study = work.study
    banded = is_banded(work.table, name, study)
    coded = not banded and work.table.type_of(name, study.types) == "number"
    usual = pisa.group_names(name)
    # Only the first starts open, or a second coded column would push the button out of sight.
    is_open = coded and not usual and name == study.groups[0]
    with st.expander(text.literal(f'Name the groups of "{name}"'), is_open):
        if banded:
            points = "; ".join(map(spell_number, study.cut_points.get(name, ())))
            st.text_input(
                "Cut points, such as 21; 25",
                placeholder="Quartiles",
                **bound(f"cut points {name}", points, partial(_set_cut_points, work, name)),
            )
        try:
            values = group_values(work.table, name, study, np.arange(len(work.table)))
        except InputError as error:
            text.caption(str(error))
            return
        height: int | Literal["content"] = (
            "content" if len(values.values) <= _NAMES_IN_SIGHT else 160
        )
        fields = st.container(horizontal=True, height=height, border=False, gap="xsmall")
        for value, count in zip(values.values, values.counts, strict=True):
            given = study.names.get(name, {}).get(value, "")
            fields.text_input(
                text.literal(f"{name} {value} ({count:,} rows)"),
                placeholder=usual.get(value, "Name"),
                **bound(f"name {(name, value)}", given, partial(_set_name, work, name, value)),
            )
        st.caption("Values that you give one name become one group.")


def _set_name(work: Workspace, column: str, value: str, name: str) -> None:
    names = {**work.study.names.get(column, {}), value: name.strip()}
    kept = {old: new for old, new in names.items() if new}
    choosing.regroup(work, names={**work.study.names, column: kept})


def _set_cut_points(work: Workspace, column: str, typed: str) -> None:
    try:
        points = [float(part) for part in typed.replace(", ", " ").replace(";", " ").split()]
    except ValueError:
        raise InputError(f'"{typed}" is not a list of numbers. Write it like 21; 25.5') from None
    choosing.regroup(work, cut_points={**work.study.cut_points, column: points})
