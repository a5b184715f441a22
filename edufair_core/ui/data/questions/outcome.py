"""The first question: which column holds what happened, and which of its values to flag."""

from functools import partial

import numpy as np
import streamlit as st

from edufair_core.cohort.groups import MOST_GROUPS
from edufair_core.data.columns import Column
from edufair_core.data.values.numbers import spell_number
from edufair_core.ui.data import resilience
from edufair_core.ui.data.questions.marks import marks
from edufair_core.ui.data.questions.outcome_kind import outcome_kind
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Rule, Workspace
from edufair_core.ui.widgets.binding import bound

_SIDES = {"below": "Below", "at_least": "At or above"}
_WHICH_TO_FLAG = "Flag what triggers the action. For support, that is failing, not passing."


def outcome(work: Workspace) -> None:
    study = work.study
    if study.resilience is not None:
        resilience.definition(work, study.resilience)
        return
    st.selectbox(
        "Outcome column",
        list(work.table.columns),
        index=None,
        placeholder="Choose what really happened",
        **bound("outcome", study.outcome, partial(choosing.outcome_column, work)),
    )
    if study.outcome is None:
        st.caption(
            "Such as a final result, a mark, or whether a student left. If you have a model's "
            "scores and no results yet, leave it empty."
        )
        return
    outcome_kind(work, study.outcome)
    if work.predicts_marks:
        marks(work)
    elif work.rule is None:
        st.caption("Each value is audited as a class of its own, as with majors or letter grades.")
    elif work.rule == "positive":
        _values(work, work.table[study.outcome])
    else:
        _pass_mark(work, work.table[study.outcome], work.rule)


def _values(work: Workspace, column: Column) -> None:
    chosen = list(work.study.positive)
    st.multiselect(
        "Values that the model should flag",
        list(dict.fromkeys([*column.categories.values[:MOST_GROUPS], *chosen])),
        placeholder="Choose one or more",
        **bound("positive", chosen, partial(choosing.fill_rule, work, "positive")),
    )
    st.caption(_WHICH_TO_FLAG)


def _pass_mark(work: Workspace, column: Column, rule: Rule) -> None:
    mark = getattr(work.study, rule)

    def turn(side: Rule) -> None:
        # Read afresh: the mark can change in the same run.
        choosing.fill_rule(work, side, getattr(work.study, work.rule or rule))

    left, right = st.columns(2)
    left.selectbox(
        "Flag marks", list(_SIDES), format_func=_SIDES.__getitem__, **bound("rule", rule, turn)
    )
    right.number_input(
        "Pass mark",
        value=None,
        format="%g",
        step=1.0,
        **bound("pass mark", mark, lambda new: choosing.fill_rule(work, work.rule or rule, new)),
    )
    if len(marks := column.numbers[np.isfinite(column.numbers)]):
        low, high = spell_number(marks.min()), spell_number(marks.max())
        st.caption(f"The marks run from {low} to {high}. {_WHICH_TO_FLAG}")
