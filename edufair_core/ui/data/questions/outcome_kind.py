"""Whether the outcome is a yes or no, several classes, a pass or fail, or a mark."""

import streamlit as st

from edufair_core.cohort.outcomes.classes import may_be_classes
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Rule, Workspace
from edufair_core.ui.widgets.binding import bound
from edufair_core.vocabulary import OutcomeType

_YES_NO, _CLASSES, _PASS_MARK, _MARK = "Yes or no", "Several classes", "Pass or fail", "A mark"
_CHOICE_OF: dict[str, tuple[Rule | None, OutcomeType | None]] = {
    _YES_NO: ("positive", None),
    _CLASSES: (None, "classes"),
    _PASS_MARK: ("below", None),
    _MARK: (None, "number"),
}
_KIND_OF = {"positive": _YES_NO, "below": _PASS_MARK, "at_least": _PASS_MARK, None: _CLASSES}


def outcome_kind(work: Workspace, name: str) -> None:
    """Offer the kinds that this column can be. With only two values there is nothing to ask."""
    coded = work.table.type_of(name, work.study.types) == "category"
    fits = {
        _YES_NO: True,
        _CLASSES: may_be_classes(work.table[name], coded),
        _PASS_MARK: choosing.may_be_mark(work, name),
        _MARK: choosing.may_be_mark(work, name),
    }
    current = _MARK if work.predicts_marks else _KIND_OF[work.rule]
    if len(kinds := [kind for kind in fits if fits[kind] or kind == current]) > 1:
        st.segmented_control(
            "What kind of outcome is it?",
            kinds,
            required=True,
            width="stretch",
            **bound(
                "outcome kind", current, lambda new: choosing.other_rule(work, *_CHOICE_OF[new])
            ),
        )
