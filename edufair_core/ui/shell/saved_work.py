"""The sidebar's "Save my work", and opening the file that it gives."""

from functools import partial

import streamlit as st

from edufair_core.ui.data import reading_attempts
from edufair_core.ui.data.transcripts.records import course_records
from edufair_core.ui.shell import undo
from edufair_core.ui.state import session
from edufair_core.ui.state.project_file import EXTENSION


def save_button() -> None:
    work, records = session.current(), course_records()
    if work is None and "records" not in records.files:
        return
    # Imported late, here and below, so that the first page does not wait for every library.
    from edufair_core.ui.state import projects

    st.download_button(
        "Save my work",
        partial(projects.pack, work, records),
        f"edufair-work-personal.{EXTENSION}",
        "application/octet-stream",
        help="One file with your tables and choices. Open it on the Data page.",
        on_click="ignore",
        width="stretch",
    )
    st.caption("The file is personal data.", text_alignment="center")


def reopen(content: bytes, name: str) -> None:
    from edufair_core.ui.state import projects, requested

    work, records = projects.unpack(content, name)
    if session.current() is not None or course_records().files:
        undo.offer(f'The work in "{name}" has replaced what you had open.')
    reading_attempts.discard()
    session.waiting_study().study = None
    st.session_state[session.TRANSCRIPTS] = records
    session.open_workspace(work)
    if work is not None:
        requested.restart(work)
