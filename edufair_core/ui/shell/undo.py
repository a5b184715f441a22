"""One step back, after a step that replaces the visitor's table or many choices at once."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import streamlit as st

from edufair_core.study import Study
from edufair_core.ui.shell import visits
from edufair_core.ui.state import session
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text

if TYPE_CHECKING:
    from edufair_core.ui.data.transcripts.records import CourseRecords

_KEY = "undo"


@dataclass
class _Earlier:
    notice: str
    work: Workspace | None
    records: "CourseRecords | None"
    button: str = "Undo"
    study_after: Study | None = None
    """The study as the step left it, to tell whether more has been done since."""

    @property
    def has_own_data(self) -> bool:
        files = self.records.files.values() if self.records else ()
        return bool(self.work and not self.work.credit) or any(not own.credit for own in files)


def _offered() -> _Earlier | None:
    return cast(_Earlier | None, st.session_state.get(_KEY))


def _present(notice: str) -> _Earlier:
    work, records = session.current(), st.session_state.get(session.TRANSCRIPTS)
    kept = work.copy() if work else None
    if records is not None:
        own = kept if records.workspace is work else records.workspace
        records = replace(
            records, files=dict(records.files), workspace=own, extras=replace(records.extras)
        )
    return _Earlier(notice, kept, records)


def offer(notice: str) -> None:
    """Keep the present work for "Undo". Call this just before the step that replaces it.

    An offer that holds the visitor's own data is never replaced by one that holds an example.
    """
    present, offered = _present(notice), _offered()
    if offered and offered.has_own_data and not present.has_own_data:
        return
    st.session_state[_KEY] = present
    visits.release_old_data()


def show() -> None:
    if (earlier := _offered()) is None:
        return
    if earlier.study_after is None and (work := session.current()):
        earlier.study_after = work.study
    with st.container(horizontal=True, vertical_alignment="center", border=True, key="undo bar"):
        st.markdown(f":small[{text.literal(earlier.notice)}]", width="stretch")
        st.button(earlier.button, on_click=go_back)
        st.button("Dismiss", type="tertiary", on_click=_dismiss)


def before_a_detour() -> Workspace | None:
    """Return the work that was replaced, if nothing has been chosen since."""
    earlier, work = _offered(), session.current()
    return earlier.work if earlier and work and work.study == earlier.study_after else None


def go_back() -> None:
    if (earlier := _offered()) is None:
        return
    _dismiss()
    if (work := session.current()) and work.study != earlier.study_after:
        later = _present("Your earlier work is back. What you had chosen since is set aside.")
        st.session_state[_KEY] = replace(later, button="Redo")
    session.open_workspace(earlier.work)
    st.session_state.pop(session.TRANSCRIPTS, None)
    if earlier.records is not None:
        st.session_state[session.TRANSCRIPTS] = earlier.records


def _dismiss() -> None:
    st.session_state.pop(_KEY, None)
    visits.release_old_data()
