"""Uploading a log, a pool or a registrar's table, with the corrections that the main table has."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.readers.reading import FILE_TYPES, parse_table
from edufair_core.data.table import Table
from edufair_core.errors import InputError
from edufair_core.study.reading import Layout, Reading
from edufair_core.ui.data import reading_form, uploads
from edufair_core.ui.state.session import Upload, Workspace
from edufair_core.ui.widgets import text


@dataclass(frozen=True)
class _Refusal:
    file: Upload
    layout: Layout
    found: ReadingReport
    problem: str


@dataclass(frozen=True)
class Slot:
    """The place of one such table, and what it holds now."""

    role: str
    file: Upload | None
    table: Table | None
    layout: Layout
    accept: Callable[[Upload, Layout], None]
    """Reads the file and puts it in place. If it raises InputError, it has changed nothing."""

    @property
    def key(self) -> str:
        return f"refused {self.role}"


def beside(work: Workspace, role: str, attach: Callable[[Upload], None]) -> Slot:
    """Return the slot of the activity log or the pool. `attach` reads a file into place."""

    def accept(file: Upload, layout: Layout) -> None:
        before = work.study
        work.change(reading=before.reading.with_layout(role, layout))
        try:
            attach(file)
        except InputError:
            work.study = before
            raise

    layout = work.study.reading.layout_of(role)
    return Slot(role, work.files.get(role), getattr(work.table, role), layout, accept)


def upload(slot: Slot, label: str, more: Callable[[], None] | None = None) -> None:
    """Show the upload box and the corrections to its file. `more` adds further widgets."""
    uploads.uploader(label, FILE_TYPES, lambda content, name: _receive(slot, Upload(name, content)))
    refusal: _Refusal | None = st.session_state.get(slot.key)
    # One container whatever it holds, or the forms below would fold up when it changes.
    with st.container():
        if refusal:
            with st.container(border=True):
                text.error(f'"{refusal.file.name}" was not read. {refusal.problem}')
                _corrections(replace(slot, layout=refusal.layout), refusal.file, refusal.found)
                st.button(
                    "Undo this change" if refusal.file is slot.file else "Discard this file",
                    key=f"discard {slot.role}",
                    on_click=st.session_state.pop,
                    args=(slot.key, None),
                )
        elif slot.file and slot.table is not None:
            found = slot.table.found.get("table", ReadingReport())
            with st.expander(text.literal(f'Correct how "{slot.file.name}" was read')):
                text.caption(reading_form.account(found))
                _corrections(slot, slot.file, found)
                if more:
                    more()
            for note in slot.table.frame.attrs.get("notes", ()):
                text.caption(note)


def _corrections(slot: Slot, file: Upload, found: ReadingReport) -> None:
    def change(**choices: Any) -> None:
        _attempt(slot, file, Layout(**dict(slot.layout) | choices))

    reading_form.sheet_choice(slot.role, found, change)
    reading_form.layout_choices(slot.role, slot.layout, found, change)


def _receive(slot: Slot, file: Upload) -> None:
    """Read a new file with the slot's present layout if that fits, or else work one out."""
    layout = Layout()
    if slot.layout != layout:
        with suppress(InputError):
            columns = file.read(slot.layout).columns
            if slot.table is None or columns.keys() == slot.table.columns.keys():
                layout = slot.layout
    _attempt(slot, file, layout)


def _attempt(slot: Slot, file: Upload, layout: Layout) -> None:
    try:
        slot.accept(file, layout)
        st.session_state.pop(slot.key, None)
    except InputError as error:
        found = ReadingReport()
        # Once more, to learn how far the reading gets and so what there is to correct.
        with suppress(InputError):
            parse_table(file.content, file.name, None, Reading(**dict(layout)), found)
        st.session_state[slot.key] = _Refusal(file, layout, found, str(error))
