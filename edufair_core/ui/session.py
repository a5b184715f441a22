"""Everything that one visitor has loaded, chosen and computed. Nothing is shared or stored."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast

import streamlit as st

from edufair_core.progress import Progress
from edufair_core.study import Study
from edufair_core.study.reading import Layout, Reading
from edufair_core.tables.found import Found
from edufair_core.tables.reading import parse_table
from edufair_core.tables.school import Biases
from edufair_core.tables.table import Table
from edufair_core.ui import visits
from edufair_core.ui.jobs import Job, await_result

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Upload:
    """Kept so that it can be read again in another way."""

    name: str
    content: bytes

    def read(self, layout: Layout) -> Table:
        found = Found()
        table = Table(parse_table(self.content, self.name, None, Reading(**dict(layout)), found))
        table.found = {"table": found}
        return table


@dataclass(kw_only=True)
class Desk:
    jobs: dict[str, Job[Any]] = field(default_factory=dict)

    def job(self, slot: str, key: Hashable, work: Callable[[Progress], T]) -> Job[T]:
        """Each slot keeps its latest job; one for other choices is stopped and replaced."""
        if not self.has(slot, key):
            self.drop(slot)
            self.jobs[slot] = Job(key, work)
        return self.jobs[slot]

    def at_once(self, slot: str, key: Hashable, work: Callable[[Progress], T]) -> T:
        """For a step that is too quick to queue for."""
        if not self.has(slot, key) or self.jobs[slot].progress.cancelled.is_set():
            self.drop(slot)
            self.jobs[slot] = Job(key, work, queues=False)
        return cast(T, self.jobs[slot].result())

    def has(self, slot: str, key: Hashable) -> bool:
        return slot in self.jobs and self.jobs[slot].key == key

    def finished(self, slot: str, key: Hashable) -> Any:
        """The result if it is there, else None. Nothing is started."""
        done = self.has(slot, key) and self.jobs[slot].succeeded
        return self.jobs[slot].result() if done else None

    def result(self, slot: str, key: Hashable, work: Callable[[Progress], T]) -> T:
        return await_result(self.job(slot, key, work), partial(self.drop, slot))

    def drop(self, slot: str) -> None:
        if job := self.jobs.pop(slot, None):
            job.cancel()

    def drop_all(self) -> None:
        for slot in list(self.jobs):
            self.drop(slot)


@dataclass
class Workspace(Desk):
    """Results live here, so a new table can never be shown with another one's."""

    source: str
    table: Table
    study: Study
    credit: str = ""
    planted: Biases | None = None
    awaits_scores: bool = False
    """The user has said that a column holds the scores, but not yet which."""
    view: dict[str, Any] = field(default_factory=dict)
    """Choices of what to look at, which change no result."""
    files: dict[str, Upload] = field(default_factory=dict)
    """Under "table", "join", "activity" and "pool". An example has none."""

    def replace_table(self, table: Table) -> None:
        self.drop_all()
        self.table = table

    def attach(self, role: str, file: Upload | None) -> None:
        """Set or remove the activity log or the pool."""
        table = file.read(self.study.reading.layout_of(role)) if file else None
        self.replace_table(self.table.along_with(**{role: table}))
        if file is None:
            self.change(reading=self.study.reading.with_layout(role, Layout()))
        self.files.pop(role, None)
        self.files |= {role: file} if file else {}

    def change(self, **changes: Any) -> None:
        self.study = self.study.updated(**changes)


@dataclass
class WaitingStudy:
    """A study that was loaded, and cannot be put in force yet."""

    study: Study | None = None
    name: str = ""


def waiting_study() -> WaitingStudy:
    return cast(WaitingStudy, st.session_state.setdefault("waiting study", WaitingStudy()))


def current() -> Workspace | None:
    return cast(Workspace | None, st.session_state.get("workspace"))


def open_workspace(workspace: Workspace) -> None:
    if old := current():
        old.drop_all()
        visits.release_old_data()
    st.session_state["workspace"] = workspace


def forget() -> None:
    """Every file, choice and result of this visitor."""
    visits.clear_mine()
    uploads = st.session_state.get("uploads", 0)
    st.session_state.clear()
    # An upload widget with a key that was used before would still show its file.
    st.session_state["uploads"] = uploads + 1
