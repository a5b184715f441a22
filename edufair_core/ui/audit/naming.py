"""The offer to put words to codes such as 1 or F, where a headline shows them."""

import streamlit as st

from edufair_core.auditing.result import AttributeAudit, Audit
from edufair_core.cohort.group_names import GroupName, is_code
from edufair_core.errors import listed
from edufair_core.ui.state import choosing
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import guarded

_MOST_CODES = 12


def offer_names(work: Workspace, audit: Audit, attribute: AttributeAudit) -> None:
    """The codes of the headline's `attribute` come first, and those of the others after them."""
    study = work.study
    groupings = sorted(audit.cohort.groupings, key=lambda own: own.name != attribute.name)
    codes = [name for own in groupings if not own.crossed for name in own.codes_to_name]
    codes = codes[:_MOST_CODES]
    columns = list(dict.fromkeys(name.column for name in codes))
    is_yes_no = audit.cohort.outcome.known and audit.classes == 1 and not audit.of_marks
    unnamed_outcome = is_yes_no and not study.outcome_name
    if unnamed_outcome and study.outcome and any(map(is_code, study.positive)):
        columns.append(study.outcome)
    if not columns:
        return
    label = f"Name the codes of {listed(columns)}" if len(columns) < 3 else "Name the codes"
    with (
        st.popover(text.literal(label), icon=":material/edit:"),
        st.form("names", border=False),
    ):
        for name in codes:
            st.text_input(text.literal(f"{name.label} stands for"), key=_key(name))
        if unnamed_outcome:
            asked = f"Students {audit.cohort.words.positive} are those who"
            st.text_input(text.literal(asked), placeholder="dropped out", key="name of the outcome")
        st.caption("Values that are given the same name become one group.")
        store = guarded(lambda: _store(work, codes))
        st.form_submit_button("Use these names", type="primary", on_click=store)


def _key(name: GroupName) -> str:
    return f"name for {(name.column, name.value)}"


def _store(work: Workspace, codes: list[GroupName]) -> None:
    names = {column: dict(own) for column, own in work.study.names.items()}
    for code in codes:
        if typed := st.session_state[_key(code)].strip():
            names.setdefault(code.column, {})[code.value] = typed
    choosing.regroup(work, names=names)
    if typed := st.session_state.get("name of the outcome", "").strip():
        work.change(outcome_name=typed)
