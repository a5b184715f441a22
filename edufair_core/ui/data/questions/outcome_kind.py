"""Whether the outcome is a yes or no, several classes or a mark."""

import streamlit as st

from edufair_core.cohort.outcomes.classes import may_be_classes
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Rule, Workspace
from edufair_core.ui.widgets.binding import bound

_YES_NO, _CLASSES, _MARK = "Yes or no", "Several classes", "A mark"
_RULE_OF: dict[str, Rule | None] = {_YES_NO: "positive", _CLASSES: None, _MARK: "below"}
_KIND_OF = {rule: kind for kind, rule in _RULE_OF.items()} | {"at_least": _MARK}


def outcome_kind(work: Workspace, name: str) -> None:
    """Offer the kinds that this column can be. With only two values there is nothing to ask."""
    coded = work.table.type_of(name, work.study.types) == "category"
    fits = {
        _YES_NO: True,
        _CLASSES: may_be_classes(work.table[name], coded),
        _MARK: choosing.may_be_mark(work, name),
    }
    current = _KIND_OF[work.rule]
    if len(kinds := [kind for kind in fits if fits[kind] or kind == current]) > 1:
        st.segmented_control(
            "What kind of outcome is it?",
            kinds,
            required=True,
            width="stretch",
            **bound("outcome kind", current, lambda new: choosing.other_rule(work, _RULE_OF[new])),
        )
