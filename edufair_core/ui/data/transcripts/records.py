"""One visitor's course records, the tables beside them and the choices made about them."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

import streamlit as st

from edufair_core.data.examples import university
from edufair_core.data.examples.catalogue import SIMULATED
from edufair_core.data.table import Table
from edufair_core.prepare.transcripts import Preparation, study_for
from edufair_core.prepare.transcripts.mapping import suggest_columns
from edufair_core.prepare.transcripts.preparation import changed
from edufair_core.prepare.transcripts.prepared import QUESTIONS
from edufair_core.study import Study
from edufair_core.study.reading import Reading
from edufair_core.study.transcripts import Transcripts
from edufair_core.ui.shell import undo
from edufair_core.ui.state import replacing, session
from edufair_core.ui.state.session import Extras, Workspace
from edufair_core.ui.widgets.binding import bound
from edufair_core.vocabulary import MODEL_FILE

EXAMPLE = "Simulated university"

# The choices that name columns of each further table.
_CHOICES = {
    "degrees": ("degrees_id",),
    "students": ("students_id", "outcome", "completed_values", "known_at_entry"),
}


@dataclass(frozen=True, eq=False)
class File:
    name: str
    table: Table
    credit: str = ""
    upload: session.Upload | None = None
    reading: Reading | None = None
    """How the upload was read."""


@dataclass
class CourseRecords:
    """A visitor's records. Any change closes their prepared table, so no page shows a stale one."""

    shown: bool = False
    """Whether the Data page is asking for course records."""
    files: dict[str, File] = field(default_factory=dict)
    """Under "records", "degrees" and "students"."""
    spec: Transcripts = field(default_factory=Transcripts)
    without_degrees: bool = False
    grade_in_view: str | None = None
    study: Study | None = None
    """The audit's choices, kept while there is no prepared table."""
    extras: Extras = field(default_factory=Extras)
    workspace: Workspace | None = None
    _preparation: Preparation | None = None

    @property
    def preparation(self) -> Preparation:
        if self._preparation is None:
            tables = {role: file.table for role, file in self.files.items()}
            self._preparation = Preparation(
                tables["records"], self.spec, tables.get("degrees"), tables.get("students")
            )
        return self._preparation

    def change(self, **changes: Any) -> None:
        self.spec, self._preparation = changed(self.spec, **changes), None
        if self.workspace is not None:
            self.study, self.extras = self.workspace.study, self.workspace.extras
            if session.current() is self.workspace:
                session.open_workspace(None)
        self.workspace = None

    def setting(self, name: str, shown: Any, **resets: Any) -> dict[str, Any]:
        """Widget arguments for one field of the choices."""
        store = partial(self.change, **resets)
        return bound(f"transcripts {name}", shown, lambda new: store(**{name: new}))

    def load(self, role: str, file: File | None) -> None:
        """A corrected file keeps the choices. Another loses those that named the old columns."""
        old, work = self.files.get(role), self.workspace
        if old and not (work and work.is_untouched_example):
            if file:
                replacing.offer_undo(file.name, old.name)
            else:
                undo.offer(f'"{old.name}" has been removed.')
        if role == "records" and any(own.credit for own in self.files.values()):
            self.change()
            # Nothing of the example may mix with real students.
            general = replacing.general_choices(work) if work else {}
            self.files, self.study = {}, Study(**QUESTIONS["dropout"], **general)
            self.extras = Extras(logo=self.extras.logo)
        old = self.files.pop(role, None)
        if file is not None:
            self.files[role] = file
        if old and file and old.table.columns.keys() == file.table.columns.keys():
            self.change()
        elif role == "records" and file:
            self.change(**dict(suggest_columns(file.table)))
        else:
            stale = list(_CHOICES[role])
            if old and self.spec.major in old.table.columns:
                stale.append("major")
            self.change(**{name: getattr(Transcripts(), name) for name in stale})

    def load_example(self) -> None:
        made, old = university.simulated_university(), session.current()
        if old and not old.is_untouched_example:
            replacing.offer_undo(EXAMPLE, old.source)
        elif (file := self.files.get("records")) and not file.credit:
            replacing.offer_undo(EXAMPLE, file.name)
        self.change(**dict(university.COLUMNS))
        self.files = {
            "records": File(EXAMPLE, Table(made.records), SIMULATED),
            "degrees": File("Simulated degrees", Table(made.degrees), SIMULATED),
            "students": File("Simulated students", Table(made.students), SIMULATED),
        }
        self.shown, self.study, self.extras = True, None, Extras()
        work = self.prepare()
        work.change(groups=["Family background", "Gender"], use="support")
        work.preset = work.study
        if old is not None:
            replacing.carry_over(old, work)
        session.open_workspace(work)

    def prepare(self) -> Workspace:
        if self.workspace is None:
            work, file = self.preparation, self.files["records"]
            table = Table(work.frame)
            study = study_for(table, work.settled, self.study)
            self.workspace = Workspace(file.name, table, study, file.credit, extras=self.extras)
        return self.workspace

    def open(self) -> None:
        """Make the prepared table the one that the other pages audit."""
        is_new = self.study is None and self.workspace is None
        work = self.prepare()
        if (old := session.current()) is not None:
            if old.table is not self.files["records"].table and not old.is_untouched_example:
                replacing.offer_undo(work.source, old.source)
            if is_new:
                replacing.carry_over(old, work)
            elif model := old.files.get(MODEL_FILE):
                work.files.setdefault(MODEL_FILE, model)
        session.open_workspace(work)


def course_records() -> CourseRecords:
    return cast(CourseRecords, st.session_state.setdefault(session.TRANSCRIPTS, CourseRecords()))
