"""The Predict page's files, which have nothing to do with the table being audited."""

from dataclasses import dataclass, field
from functools import partial
from typing import cast

import pandas as pd
import streamlit as st

from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.readers.reading import FILE_TYPES, parse_table
from edufair_core.errors import InputError
from edufair_core.modelling.saved.supplied import SuppliedModel, open_supplied
from edufair_core.runtime.tasks import Task
from edufair_core.study.reading import Reading
from edufair_core.ui.data import uploads
from edufair_core.ui.state.jobs import JobKeeper
from edufair_core.ui.state.session import Upload
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound


@dataclass
class ScoringRequest(JobKeeper):
    """The Predict page's files and choices.

    A new file replaces the old one even if it is refused, so that no old scores stay in view.
    """

    files: dict[str, Upload] = field(default_factory=dict)
    """Under "model", "table" and "log"."""
    sheets: dict[str, str | None] = field(default_factory=dict)
    found: dict[str, ReadingReport] = field(default_factory=dict)
    missing: str = ""
    until: str = ""
    as_given: bool = False

    def receive(self, role: str, content: bytes, name: str) -> None:
        self.files[role] = Upload(name, content)
        self.choose_sheet(role, None)

    def choose_sheet(self, role: str, sheet: str | None) -> None:
        self.sheets[role] = sheet
        # The user vouched for the old numbers only.
        self.choose("as_given", False)

    def choose(self, name: str, value: object) -> None:
        setattr(self, name, value)
        self.drop("size")
        self.drop("scores")

    @property
    def missing_codes(self) -> list[str]:
        return [code.strip() for code in self.missing.split(";") if code.strip()]


def scoring_request() -> ScoringRequest:
    return cast(ScoringRequest, st.session_state.setdefault("scoring request", ScoringRequest()))


def open_model(request: ScoringRequest) -> SuppliedModel | None:
    if (file := request.files.get("model")) is None:
        return None
    try:
        model = request.run(Task("model", file, partial(open_supplied, file.content, file.name)))
    except InputError as error:
        text.error(str(error))
        return None
    text.caption(f"{file.name}: {model.description}")
    return model


def read_upload(request: ScoringRequest, role: str) -> pd.DataFrame | None:
    if (file := request.files.get(role)) is None:
        return None
    reading = Reading(sheet=request.sheets.get(role), missing=request.missing_codes)
    if not request.has(role, (file, reading)):
        request.found[role] = ReadingReport()
    found, frame = request.found[role], None
    try:
        frame = request.run(
            Task(
                role,
                (file, reading),
                lambda _: parse_table(file.content, file.name, None, reading, found),
            )
        )
        text.caption(f"{file.name}: {len(frame):,} rows.")
    except InputError as error:
        text.error(str(error))
    if len(found.sheets) > 1:
        st.selectbox(
            "Sheet",
            found.sheets,
            **bound(f"sheet of the {role}", found.sheet, partial(request.choose_sheet, role)),
        )
    return frame


def upload_box(request: ScoringRequest, label: str, role: str) -> None:
    types = ["json"] if role == "model" else FILE_TYPES
    uploads.uploader(label, types, partial(request.receive, role))
