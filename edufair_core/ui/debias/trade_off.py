"""The balanced list's trade-off, with the slider that moves along it."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from edufair_core.analyses.options import trade_off as traced
from edufair_core.analyses.options.result import Option, Options
from edufair_core.analyses.options.standard import strength_applied
from edufair_core.analyses.options.trade_off import TradeOff
from edufair_core.auditing.judging.judgement import Judgement
from edufair_core.errors import InputError
from edufair_core.ui.debias import applying
from edufair_core.ui.state import requested
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import view_choice

_PERCENTS = list(range(0, 101, 10))


def trade_off(work: Workspace, options: Options, offered: Sequence[Option]) -> None:
    lists = [own.remedy for own in offered if own.remedy.is_balanced_list]
    if not lists:
        return
    st.subheader("How far do you want to go?")
    tasks = [traced.trade_off_task(work.analysis, options.attribute, remedy) for remedy in lists]
    found = [work.run(task) for task in tasks]
    others = [(own.remedy.name, own.judgement) for own in offered if own.remedy not in lists]
    _slider(work, options, found, others + _compared(work, options.attribute))


def _compared(work: Workspace, attribute: str) -> list[tuple[str, Judgement]]:
    """Return the published methods, if they have been compared on the same gap and students."""
    with suppress(InputError):
        found = work.finished(requested.comparison(work.analysis, attribute))
        if found and not found.study.combine:
            return [(row.name, row.judgement) for row in found.rows]
    return []


@st.fragment
def _slider(
    work: Workspace, options: Options, found: list[TradeOff], others: list[tuple[str, Judgement]]
) -> None:
    """Only this part of the page is drawn again when the slider moves."""
    by_name = {own.remedy.name: own for own in found}
    in_force = {name: strength_applied(own.remedy, work.study) for name, own in by_name.items()}
    names = list(by_name)
    name = next((name for name in names if in_force[name] is not None), names[0])
    left, middle, right = st.columns([3, 4, 2], gap="large", vertical_alignment="center")
    name = left.radio("Remedy", names, **view_choice(work, "balanced list", names, name))
    start = 100 if (applied := in_force[name]) is None else 10 * round(10 * applied)
    choice = view_choice(work, "strength", _PERCENTS, start)
    percent = middle.slider("Strength", 0, 100, step=10, format="%d%%", **choice)
    chosen = by_name[name]
    stop = chosen.at(percent / 100)
    is_applied = in_force[name] == stop.strength
    label = "Applied" if is_applied else f"Apply at {percent}%"
    if right.button(label, key="apply at strength", disabled=is_applied or not percent):
        applying.take(work, options, chosen.remedy.at_strength(stop.strength))
        st.rerun()
    st.markdown(text.literal(traced.stop_sentence(chosen, stop)))
    display.charts(
        "trade-off",
        traced.trade_off_chart(found, chosen, stop, others),
        traced.rates_chart(chosen, stop),
        traced.roc_chart(chosen, stop),
    )
