"""What the Audit page asks before a verdict can stand, each with the buttons that answer it."""

from collections.abc import Sequence

import streamlit as st

from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences import notices
from edufair_core.auditing.verdicts.doubts import doubt
from edufair_core.auditing.verdicts.no_verdict import runs_backwards
from edufair_core.runtime.tasks import Task
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text

# Questions whose answer the study has no field for.
_ANSWERED_YES = "questions answered yes"


def questions(work: Workspace, audits: Sequence[Audit]) -> None:
    """`audits` has one for each class, or just one."""
    audit = audits[0]
    if runs_backwards(audit):
        _direction(work, audit)
    if audit.cohort.parts:
        _parts(work, audit)
    if audit.cohort.design.guessed and not audit.of_marks:
        _design(work, audits)


def _direction(work: Workspace, audit: Audit) -> None:
    text.warning(notices.backwards_sentence(audit))
    with st.container(horizontal=True):
        turned = {"reverse_score": not work.study.reverse_score, "confirm_direction": False}
        st.button("Reverse the score", on_click=work.change, kwargs=turned, type="primary")
        if not work.study.confirm_direction:
            kept = {"confirm_direction": True}
            st.button("It runs the right way", on_click=work.change, kwargs=kept)


def _parts(work: Workspace, audit: Audit) -> None:
    text.warning(notices.parts_sentence(audit.cohort))
    with st.container(horizontal=True):
        without = {"exclude": [*work.study.exclude, *audit.cohort.parts]}
        st.button("Leave them out", on_click=work.change, kwargs=without, type="primary")
        named = {"features": list(audit.cohort.features.columns)}
        st.button("Keep them as features", on_click=work.change, kwargs=named)


def _design(work: Workspace, audits: Sequence[Audit]) -> None:
    answered = work.view.get(_ANSWERED_YES, ())
    key = work.analysis.audited_study, answered
    found = work.run(Task("doubt", key, lambda progress: doubt(audits, progress, answered)))
    if found is None:
        return

    def agree() -> None:
        if found.guess is None:
            work.view[_ANSWERED_YES] = (*answered, found.question)
        else:
            work.change(**{found.field: found.guess})

    text.warning(f"{found.question} {found.stake} Until you answer, EduFair assumes yes.")
    with st.container(horizontal=True):
        st.button("Yes", key="design yes", on_click=agree, type="primary")
        st.button("No", key="design no", on_click=work.change, kwargs={found.field: ""})
