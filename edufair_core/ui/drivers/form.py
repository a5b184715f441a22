"""The choices of the Drivers page."""

from collections.abc import Sequence
from functools import partial
from typing import Any, get_args

import streamlit as st

from edufair_core.analyses.drivers.estimating.estimation import PENALTIES
from edufair_core.analyses.drivers.observations import NEAR_COPY, Observations
from edufair_core.cohort.groups import MOST_GROUPS
from edufair_core.data.values.numbers import spell_number
from edufair_core.errors import InputError, quoted
from edufair_core.study.drivers import Comparison, RowFilter
from edufair_core.ui.drivers.choices import change, choices, was_listed
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound, guarded

_IMPORTANCES = {"permutation": "By what is lost without a column", "gini": "By Gini importance"}


def _choice(work: Workspace, name: str) -> dict[str, Any]:
    """Return the widget arguments for one field of `Drivers`."""
    value = getattr(choices(work), name)
    shown = list(value) if isinstance(value, tuple) else value
    return bound(f"drivers {name}", shown, lambda new: change(work, **{name: new}))


def _values(work: Workspace, column: str, *chosen: str | None) -> list[str]:
    """A choice that the table no longer has stays on offer, so that it can be seen and undone."""
    values = work.table[column].categories.values[:MOST_GROUPS]
    return list(dict.fromkeys([*values, *filter(None, chosen)]))


def question(work: Workspace) -> None:
    own, study, names = choices(work), work.study, list(work.table.columns)
    outcome = own.outcome or study.outcome

    def choose_outcome(name: str | None) -> None:
        plain = {"positive": (), "pass_mark": None, "bands": ()}
        work.aside["drivers", outcome] = {field: getattr(choices(work), field) for field in plain}
        change(work, outcome=name, **work.aside.get(("drivers", name), plain))

    def choose_factor(name: str | None) -> None:
        own = choices(work)
        # A factor cannot be its own control or instrument.
        given = own.controls and [[c for c in step if c != name] for step in own.controls]
        change(
            work,
            factor=name,
            level=None,
            exploratory=was_listed(work, name),
            controls=given,
            force=[forced for forced in own.force if forced != name],
            instrument=None,
        )

    left, middle, right = st.columns(3)
    left.selectbox(
        "Outcome",
        names,
        index=None,
        placeholder="Academic resilience" if study.resilience else "Choose a grade or a result",
        **bound("drivers outcome", outcome, choose_outcome),
    )
    middle.selectbox(
        "Factor",
        [name for name in names if name != outcome or name == own.factor],
        index=None,
        placeholder="Choose one, or screen first",
        help="What you are asking about. A sensitive column gives the raw and adjusted gap.",
        **bound("drivers factor", own.factor, choose_factor),
    )
    with right:
        _codes(work)
    if outcome in names and outcome and _holds_categories(work, outcome):
        audited = study.positive if outcome == study.outcome else ()
        shown = list(own.positive or audited)
        left.multiselect(
            "Values that count as yes",
            _values(work, outcome, *shown),
            placeholder="Automatic",
            **bound("drivers positive", shown, lambda new: change(work, positive=new)),
        )


def _holds_categories(work: Workspace, name: str) -> bool:
    kind = work.table.type_of(name, work.study.types)
    audited = name == work.study.outcome and bool(work.study.positive)
    return kind == "category" or name in choices(work).categorical or audited


def _codes(work: Workspace) -> None:
    own, table = choices(work), work.table
    coded = [
        name
        for name, column in table.columns.items()
        if column.distinct <= MOST_GROUPS and table.type_of(name, work.study.types) != "category"
    ]

    def choose(names: list[str]) -> None:
        moved = (own.factor in names) != (own.factor in own.categorical)
        dropped = set(own.categorical) - set(names)
        kept = {name: level for name, level in own.references.items() if name not in dropped}
        change(work, categorical=names, references=kept, level=None if moved else own.level)

    st.multiselect(
        "Numbers that are codes, not amounts",
        list(dict.fromkeys([*coded, *own.categorical])),
        placeholder="None",
        help="Each of their values is compared on its own, such as a level of education.",
        **bound("drivers categorical", list(own.categorical), choose),
    )


def screening_options(work: Workspace, data: Observations) -> None:
    own = choices(work)
    with st.expander("More options"):
        left, right = st.columns(2)
        if data.outcome.words is None:
            usual = data.outcome.pass_mark
            left.number_input(
                "Pass mark",
                value=None,
                format="%g",
                step=1.0,
                placeholder="The median" if usual is None else spell_number(usual),
                **_choice(work, "pass_mark"),
            )
            edges = "; ".join(map(spell_number, own.bands))
            right.text_input(
                "Where bands start, such as 10; 12; 14",
                placeholder="Fifths",
                **bound("drivers bands", edges, partial(_set_bands, work)),
            )
        left.number_input("Subsamples", 0, 100, step=5, **_choice(work, "subsamples"))
        right.selectbox(
            "The forest ranks",
            list(_IMPORTANCES),
            format_func=_IMPORTANCES.__getitem__,
            help="Gini importance favours columns with many values, even pure noise.",
            **_choice(work, "importance"),
        )
        with st.form("drivers pair", clear_on_submit=True, border=False):
            left, right = st.columns([3, 1], vertical_alignment="bottom")
            left.multiselect(
                "Two columns that may matter in combination",
                data.pool,
                max_selections=2,
                key="drivers new pair",
            )
            right.form_submit_button("Add the interaction", on_click=guarded(lambda: _pair(work)))
        _removable(work, "interactions", "Interactions", [" × ".join(p) for p in own.interactions])


def _set_bands(work: Workspace, typed: str) -> None:
    change(work, bands=typed.replace(", ", " ").replace(";", " ").split())


def _pair(work: Workspace) -> None:
    if len(pair := st.session_state["drivers new pair"]) != 2:
        raise InputError("An interaction needs two columns.")
    change(work, interactions=[*choices(work).interactions, pair])


def _removable(work: Workspace, name: str, label: str, shown: list[str]) -> None:
    entries = dict(zip(shown, getattr(choices(work), name), strict=True))

    def keep(kept: Sequence[str]) -> None:
        change(work, **{name: [entries[entry] for entry in kept]})

    if entries:
        st.multiselect(label, shown, **bound(f"drivers {name}", shown, keep))


def control_options(work: Workspace, data: Observations) -> None:
    own = choices(work)
    usable = [*data.pool, *data.kept_out]
    names = [n for n in work.table.columns if n in usable and n not in (own.factor, own.instrument)]

    def several(where: Any, label: str, name: str, hint: str) -> None:
        offered = list(dict.fromkeys([*names, *getattr(own, name)]))
        where.multiselect(label, offered, placeholder="None", help=hint, **_choice(work, name))

    def switch(outright: bool) -> None:
        # The list that goes out of use is kept for a switch back.
        kept = work.view.get("drivers set aside")
        work.view["drivers set aside"] = own.force if outright else own.given_controls
        back = [name for name in (own.force if kept is None else kept) if name in names]
        if outright:
            change(work, controls=back, force=())
        else:
            change(work, controls=None, force=back)

    st.radio(
        "Which columns are held equal?",
        [False, True],
        format_func={False: "Let EduFair choose", True: "I will name them"}.get,
        horizontal=True,
        **bound("drivers outright", own.controls is not None, switch),
    )
    if own.controls is not None:
        st.multiselect(
            "Controls, in the order in which they are added",
            list(dict.fromkeys([*names, *own.given_controls])),
            placeholder="None",
            **bound("drivers controls", own.given_controls, lambda new: change(work, controls=new)),
        )
        return
    several(
        st,
        "Columns that come after the factor",
        "after",
        "Holding equal something that the factor itself brings about hides part of the answer. "
        "No method can tell this from the data.",
    )
    left, middle, right = st.columns(3)
    several(left, "Always hold equal", "force", "These are controls whatever the LASSO says.")
    several(middle, "Never hold equal", "bar", "These are not offered to the LASSO.")
    right.selectbox(
        "Penalty",
        list(PENALTIES),
        format_func=PENALTIES.__getitem__,
        help="The plug-in penalty keeps few controls. Cross-validation keeps more, and varies with "
        "the seed. Both are shown.",
        **_choice(work, "penalty"),
    )
    if copies := [n for n in names if data.kept_out.get(n) == NEAR_COPY and n not in own.force]:
        text.caption(f"Barred as near-copies of the outcome: {quoted(copies)}.")


def estimate_options(work: Workspace, data: Observations) -> None:
    own, names = choices(work), list(work.table.columns)
    with st.expander("More options: levels, instrument, clusters and row filters"):
        left, right = st.columns(2)
        if (factor := own.factor) and data.table.type_of(factor, data.types) == "category":
            reference = own.references.get(factor)
            levels = _values(work, factor, own.level, reference)
            automatic: dict[str, Any] = {"index": None, "placeholder": "Automatic"}
            left.selectbox("Level to ask about", levels, **automatic, **_choice(work, "level"))
            store = bound("drivers reference", reference, partial(_set_reference, work, factor))
            right.selectbox("Level to compare it with", levels, **automatic, **store)
        left.selectbox(
            "Instrument",
            names,
            index=None,
            placeholder="None",
            help="A column that moves the factor as if at random, and reaches the outcome in no "
            "other way. Good ones are rare.",
            **_choice(work, "instrument"),
        )
        right.selectbox(
            "Cluster the errors by",
            names,
            index=None,
            placeholder="Student",
            help="Choose the class or school if students in one resemble each other.",
            **_choice(work, "cluster"),
        )
        left.checkbox(
            "Keep rows with a blank control",
            help="Blanks are filled in and marked. This holds them equal only roughly.",
            **_choice(work, "fill_blanks"),
        )
        right.checkbox(
            "Picked from the screening",
            **bound(
                "drivers picked", bool(own.exploratory), lambda new: change(work, exploratory=new)
            ),
        )
        _filters(work, names)


def _set_reference(work: Workspace, factor: str, level: str | None) -> None:
    others = {name: own for name, own in choices(work).references.items() if name != factor}
    change(work, references=others | ({factor: level} if level else {}))


def _filters(work: Workspace, names: list[str]) -> None:
    def add() -> None:
        parts = {
            part: st.session_state[f"drivers filter {part}"] for part in RowFilter.model_fields
        }
        if not all(parts.values()):
            raise InputError("A filter needs a column and a value.")
        change(work, filters=[*choices(work).filters, parts])

    with st.form("drivers filter", clear_on_submit=True, border=False):
        column, op, value, button = st.columns([3, 2, 2, 2], vertical_alignment="bottom")
        column.selectbox("Keep only rows where", names, index=None, key="drivers filter column")
        op.selectbox("Comparison", get_args(Comparison), key="drivers filter op")
        value.text_input("Value", key="drivers filter value")
        button.form_submit_button("Add the filter", on_click=guarded(add))
    _removable(work, "filters", "Row filters", [str(own) for own in choices(work).filters])
