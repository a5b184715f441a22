"""The questions of the Data page: outcome, groups, scores and use."""

from functools import partial

import numpy as np
import streamlit as st

from edufair_core.cohort.groups import MOST_GROUPS, group_values, is_banded
from edufair_core.cohort.inputs.supplied import band_values
from edufair_core.data import pisa
from edufair_core.data.values.numbers import spell_number
from edufair_core.errors import InputError
from edufair_core.ui.data import resilience
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import encoding as first_phase
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound, setting
from edufair_core.vocabulary import LEARNERS, USES

_RULES = {
    "positive": "These values",
    "below": "Below a pass mark",
    "at_least": "At or above a mark",
}


def outcome(work: Workspace) -> None:
    study = work.study
    if resilience.choice(work):
        return
    left, right = st.columns(2)
    left.selectbox(
        "Outcome column",
        list(work.table.columns),
        index=None,
        placeholder="Choose what really happened",
        help="Leave it empty to audit existing scores before the outcomes are known.",
        **bound("outcome", study.outcome, partial(choosing.outcome_column, work)),
    )
    if study.outcome is not None:
        with right:
            _outcome_rule(work, study.outcome)
        st.caption(
            "Choose the outcome that triggers the action. If flagged students get support, that is "
            "failing, not passing."
        )


def _outcome_rule(work: Workspace, name: str) -> None:
    study, column = work.study, work.table[name]
    rule = next((rule for rule in _RULES if getattr(study, rule) not in (None, ())), None)
    numeric = work.table.type_of(name, study.types) == "number" and column.distinct > 2
    rule = rule or work.view.get("rule", "below" if numeric and column.distinct > 5 else "positive")

    def switch(new: str) -> None:
        mark = work.study.below if work.study.below is not None else work.study.at_least
        work.change(**(choosing.NO_RULE | ({} if new == "positive" else {new: mark})))
        work.view["rule"] = new

    if numeric or rule != "positive":
        rules = list(_RULES)
        st.selectbox(
            "Which outcomes", rules, format_func=_RULES.__getitem__, **bound("rule", rule, switch)
        )
    if rule == "positive":
        values = list(dict.fromkeys([*column.categories.values[:MOST_GROUPS], *study.positive]))
        st.multiselect(
            "Values that the model should flag",
            values,
            placeholder="None: audit each as a class of its own" if len(values) > 2 else "Choose",
            **setting(work, "positive"),
        )
    else:
        work.view["rule"] = rule
        st.number_input("Mark", value=None, format="%g", step=1.0, **setting(work, rule))


def groups(work: Workspace) -> None:
    def choose(names: list[str]) -> None:
        choosing.attributes(work, groups=names)

    st.multiselect(
        "Sensitive columns",
        list(work.table.columns),
        placeholder="Choose one or more, such as gender",
        help="Their groups are compared. The model does not learn from these columns.",
        **bound("groups", list(work.study.groups), choose),
    )
    for name in work.study.groups:
        _group_names(work, name)


def _group_names(work: Workspace, name: str) -> None:
    study = work.study
    banded = is_banded(work.table, name, study)
    coded = not banded and work.table.type_of(name, study.types) == "number"
    usual = pisa.group_names(name)
    with st.expander(
        text.literal(f'Name or merge the groups of "{name}"'), expanded=coded and not usual
    ):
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
        st.caption("Names are used in the verdicts. Values with the same name become one group.")
        columns = st.columns(min(4, max(2, len(values.values))))
        for index, (value, count) in enumerate(zip(values.values, values.counts, strict=True)):
            given = study.names.get(name, {}).get(value, "")
            columns[index % len(columns)].text_input(
                text.literal(f"{name} {value} ({count:,} rows)"),
                placeholder=usual.get(value, "Name"),
                **bound(f"name {(name, value)}", given, partial(_set_name, work, name, value)),
            )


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


def scores(work: Workspace) -> None:
    study = work.study
    supplied = study.score is not None or work.awaits_scores
    left, right = st.columns(2)
    left.radio(
        "Where do the predictions come from?",
        [False, True],
        format_func={False: "Train a model here", True: "A column holds a model's scores"}.get,
        **bound("supplied", supplied, partial(choosing.supplied_scores, work)),
    )
    if not supplied:
        store = bound("model", study.learner, lambda learner: work.change(model=learner))
        right.selectbox("Model", list(LEARNERS), format_func=LEARNERS.__getitem__, **store)
        with right:
            _former_scores(work)
        first_phase.choices(work)
        return
    if study.text or study.embedding or study.activity:
        first_phase.choices(work)
    right.selectbox(
        "Score column",
        list(work.table.columns),
        index=None,
        help="A probability, any number, a band such as low, medium or high, or a yes/no decision.",
        **bound("score", study.score, partial(choosing.score_column, work)),
    )
    if study.score is None:
        return
    if not work.table[study.score].mostly_numbers:
        right.multiselect(
            "Its values, from least to most likely flagged",
            band_values(work.table[study.score])[:MOST_GROUPS],
            placeholder="Needed unless they are words such as low, medium, high",
            **setting(work, "score_order"),
        )
    right.checkbox("A low score flags a student", **setting(work, "reverse_score"))


def _former_scores(work: Workspace) -> None:
    for name in choosing.former_scores(work):
        text.caption(f'"{name}" is left out, since it has served as a model\'s scores.')
        st.button(
            text.literal(f'Learn from "{name}" too'),
            on_click=choosing.learn_from,
            args=(work, name),
        )


def references(work: Workspace) -> None:
    """A reference group that these students lack would bar the page on which it is chosen."""
    if choosing.is_barred_by_reference(work):
        st.button("Compare with the largest groups", on_click=partial(work.change, references={}))


def use(work: Workspace) -> None:
    st.radio(
        "What is the prediction used for?",
        list(USES),
        format_func=USES.__getitem__,
        captions=[
            "Judged on ranking, on who is missed and on who is wrongly flagged",
            "Judged on who is missed",
            "Judged on who is wrongly flagged",
            "Judged on who is flagged",
        ],
        **setting(work, "use"),
    )
