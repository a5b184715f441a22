"""Reading a visitor's files. A refused attempt is kept for correction, and changes nothing."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

import pandas as pd
import streamlit as st

from edufair_core.data.joining import join_tables
from edufair_core.data.profile import respelled
from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.readers.reading import parse_table
from edufair_core.data.roles.suggestion import suggest_study
from edufair_core.data.table import Table
from edufair_core.errors import InputError, quoted
from edufair_core.study import Study
from edufair_core.study.reading import Join, Reading
from edufair_core.ui.state import choosing, replacing, session
from edufair_core.ui.state.session import Upload, Workspace

_REFUSED = "refused reading"


@dataclass
class Attempt:
    files: dict[str, Upload]
    reading: Reading
    found: dict[str, ReadingReport] = field(default_factory=dict)
    problem: str = ""

    def read(self, before: Table | None = None) -> Table:
        """Read the files into a table, which keeps the activity log and pool of `before`."""
        frame = self._parse("table", self.reading)
        if "join" in self.files:
            spec, second = self.reading.join or Join(), self._parse("join", self.reading.second)
            joined = join_tables(frame, second, spec.id, spec.to)
            frame, self.found["join"].id_problems = joined.table, joined.problems
            self.reading = self.reading.model_copy(update={"join": joined.settled(spec)})
        elif self.reading.join is not None:
            raise InputError("These choices join a second table. Add that table first.")
        table = Table(frame)
        table.found = self.found
        if before is not None:
            table.activity, table.pool = before.activity, before.pool
        for role in self.files.keys() & {"activity", "pool"}:
            setattr(table, role, self.files[role].read(self.reading.layout_of(role)))
        return table

    def _parse(self, role: str, reading: Reading) -> pd.DataFrame:
        file, self.found[role] = self.files[role], ReadingReport()
        return parse_table(file.content, file.name, None, reading, self.found[role])

    def rereads(self, work: Workspace | None) -> bool:
        return work is not None and work.files.get("table") is self.files["table"]

    def change(self, files: dict[str, Upload] | None = None, **choices: Any) -> None:
        reading = Study(reading=dict(self.reading) | choices).reading
        make(Attempt(files or self.files, reading))


def refused() -> Attempt | None:
    return cast(Attempt | None, st.session_state.get(_REFUSED))


def discard() -> None:
    st.session_state.pop(_REFUSED, None)


def receive(upload: Upload) -> None:
    """A corrected or later file is read as the old one was, as far as that fits it."""
    if (old := session.current()) and old.study.reading != Reading():
        reading = old.study.reading.model_copy(update={"join": None})
        for own in dict.fromkeys([reading, Reading(missing=reading.missing)]):
            attempt = Attempt({"table": upload}, own)
            with suppress(InputError):
                if replacing.continues(old, table := attempt.read()):
                    if own != reading:
                        _note(table, "The last file's sheet or layout did not fit this one.")
                    else:
                        _note(table, "This file was read with your choices for the last one.")
                    return _open(attempt, table, old)
    loaded = session.waiting_study().study or Study()
    return make(Attempt({"table": upload}, loaded.reading.model_copy(update={"join": None})))


def make(attempt: Attempt) -> None:
    work = session.current()
    again = work if attempt.rereads(work) else None
    try:
        table = attempt.read(again.table if again else None)
    except InputError as error:
        attempt.problem = str(error)
        st.session_state[_REFUSED] = attempt
        return
    if again is None:
        _open(attempt, table, work)
        return
    discard()
    # Suggestions follow the table, but the user's own choices stay.
    suggested = again.study.without("reading") == suggest_study(again.table)
    study = suggest_study(table) if suggested else again.study
    is_new_guess = suggested and study != again.study.without("reading")
    again.replace_table(table)
    again.files, again.study = attempt.files, study.updated(reading=attempt.reading)
    if is_new_guess:
        choosing.mark_as_guesses(again)


def _open(attempt: Attempt, table: Table, old: Workspace | None) -> None:
    discard()
    if attempt.reading == Reading() and replacing.ends_a_detour(table):
        receive(attempt.files["table"])
        return
    kept = old.study if old and replacing.continues(old, table) else None
    study = kept or suggest_study(table)
    if old and (codes := old.study.reading.missing) and not attempt.reading.missing:
        if kept:
            attempt.reading = attempt.reading.model_copy(update={"missing": codes})
            table = attempt.read()
        else:
            _note(table, f"The last file's missing codes ({quoted(codes)}) were not applied.")
    further = {"activity": study.reading.activity, "pool": study.reading.pool}
    study = respelled(study, table).updated(reading=attempt.reading.model_copy(update=further))
    new = Workspace(attempt.files["table"].name, table, study, files=attempt.files)
    if kept is None:
        choosing.mark_as_guesses(new)
    replacing.open_instead(new)


def _note(table: Table, note: str) -> None:
    table.frame.attrs["notes"] = (*table.frame.attrs.get("notes", ()), note)
