"""Course records and the tables beside them: their uploads, and how each is read."""

from functools import partial

from edufair_core.errors import InputError
from edufair_core.study.reading import Layout, RecordsReading
from edufair_core.ui.data import reading_form
from edufair_core.ui.data.transcripts.records import CourseRecords, File
from edufair_core.ui.state import session
from edufair_core.ui.state.session import Upload, Workspace
from edufair_core.ui.widgets import further_tables, text
from edufair_core.ui.widgets.further_tables import Slot

# What each table is called in `RecordsReading`, where the records themselves have no name.
_ROLES = {"records": None, "degrees": "degrees", "students": "students"}


def upload(records: CourseRecords, role: str, label: str) -> None:
    def codes() -> None:
        reading_form.missing_codes(role, records.spec.reading.missing, store_codes)

    def store_codes(new: list[str]) -> None:
        records.change(reading=dict(records.spec.reading) | {"missing": new})

    _follow_choices(records, role)
    file, waiting = records.files.get(role), session.waiting_study().study
    spec = waiting.transcripts if waiting and waiting.transcripts else records.spec
    slot = Slot(
        role,
        file.upload if file else None,
        file.table if file else None,
        spec.reading.layout_of(_ROLES[role]),
        partial(_accept, records, role),
    )
    further_tables.upload(slot, label, codes if role == "records" else None)


def take_as_records(records: CourseRecords, work: Workspace) -> None:
    """An ordinary upload keeps its corrections. A joined one cannot be read again as one file."""
    own = work.study.reading.of(None)
    alone = None if "join" in work.files else work.files.get("table")
    records.load("records", File(work.source, work.table, upload=alone, reading=own))
    records.change(
        reading=dict(records.spec.reading) | dict(own.layout_of()) | {"missing": own.missing}
    )


def _accept(records: CourseRecords, role: str, new: Upload, layout: Layout) -> None:
    reading = records.spec.reading.with_layout(_ROLES[role], layout)
    file, old = _read(new, reading, role), records.files.get(role)
    if old and old.upload is new and old.table.columns.keys() == file.table.columns.keys():
        records.files[role] = file
    else:
        records.load(role, file)
    records.change(reading=reading)


def _follow_choices(records: CourseRecords, role: str) -> None:
    """New missing codes, or a loaded study, may ask for another reading of a file."""
    file, wanted = records.files.get(role), records.spec.reading
    if file is None or file.upload is None or file.reading == wanted.of(_ROLES[role]):
        return
    try:
        records.files[role] = _read(file.upload, wanted, role)
    except InputError as error:
        text.warning(f"{error} The file stays as it was read.")
        wanted = wanted.with_layout(_ROLES[role], (file.reading or wanted).layout_of())
        records.files[role] = _read(file.upload, wanted, role)
    records.change(reading=wanted)


def _read(upload: Upload, reading: RecordsReading, role: str) -> File:
    own = reading.of(_ROLES[role])
    return File(upload.name, upload.read(own), upload=upload, reading=own)
