"""Work that runs beside the page: it shows progress, can be cancelled and outlives the page."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Event, Thread
from typing import Any, Generic, TypeVar, cast

import streamlit as st

from edufair_core.runtime.progress import CancelledError, Progress
from edufair_core.runtime.tasks import Task
from edufair_core.ui.shell import internals, visits
from edufair_core.ui.state.queue import Ticket

T = TypeVar("T")

# Work that ends sooner than this never shows a progress bar.
_PATIENCE = 0.8
# In seconds, between two looks at a job.
_SHORTEST_PAUSE, _PAUSE_PER_PLACE, _LONGEST_PAUSE = 0.7, 0.15, 4.0


class Job(Generic[T]):
    """Runs `work` in a thread, where it must not call Streamlit.

    `key` holds every choice that the result depends on.
    """

    def __init__(
        self,
        key: Hashable,
        work: Callable[[Progress], T],
        queues: bool = True,
        after: Ticket | None = None,
    ) -> None:
        self.key = key
        self.progress = Progress()
        self.ticket = Ticket(self.progress.cancelled, after)
        if queues:
            self.progress.turn = self.ticket
        self.finished = Event()
        self._value: T
        self._error: Exception | None = None
        visits.watch(self)
        Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.progress.check()
            self._value = work(self.progress)
        except Exception as error:
            self._error = error
        finally:
            self.ticket.give_way()
            self.finished.set()

    def cancel(self) -> None:
        if not self.finished.is_set():
            self.progress.cancelled.set()

    @property
    def succeeded(self) -> bool:
        return (
            self.finished.is_set() and self._error is None and not self.progress.cancelled.is_set()
        )

    def result(self) -> T:
        if self.progress.cancelled.is_set():
            raise CancelledError
        self.finished.wait()
        if self._error is not None:
            raise self._error
        return self._value


Preview = Callable[[Job[Any]], None]
"""Shows a job's result so far."""


@dataclass(kw_only=True)
class JobKeeper:
    """Runs tasks as jobs, and keeps the latest job of each name."""

    jobs: dict[str, Job[Any]] = field(default_factory=dict)
    _last_ticket: Ticket | None = None

    def start(self, task: Task[T]) -> Job[T]:
        """Return the task's job, starting it if need be. An outdated one is cancelled."""
        job = self.jobs.get(task.name)
        if job is None or job.key != task.key or (task.quick and job.progress.cancelled.is_set()):
            self.drop(task.name)
            if (ready := self.at_hand(task)) is not None:
                task = replace(task, do=lambda _: ready, quick=True)
            job = self.jobs[task.name] = Job(task.key, task.work, not task.quick, self._last_ticket)
            if not task.quick:
                self._last_ticket = job.ticket
        return job

    def at_hand(self, task: Task[T]) -> T | None:
        """Return the task's result if it can be had from elsewhere without any work."""
        return None

    def run(self, task: Task[T], preview: Preview | None = None) -> T:
        """Return the task's result. For a slow task, the page ends here until there is one."""
        if task.quick:
            return self.start(task).result()
        return await_result(self.start(task), partial(self.drop, task.name), preview)

    def meanwhile(self, task: Task[T]) -> T | None:
        """Return the task's result. Until there is one, show its progress and carry on."""
        job = self.start(task)
        return job.result() if _is_ready(job, partial(self.drop, task.name), None) else None

    def if_soon(self, task: Task[T]) -> T | None:
        """Return the task's result if it comes in a moment, or else rerun the page when it ends."""
        job = self.start(task)
        if not job.finished.wait(_PATIENCE):
            _rerun_after(job)
            return None
        return job.result() if job.succeeded else None

    def has(self, name: str, key: Hashable) -> bool:
        return name in self.jobs and self.jobs[name].key == key

    def has_started(self, task: Task[Any]) -> bool:
        return self.has(task.name, task.key)

    def finished(self, task: Task[T]) -> T | None:
        job = self.jobs.get(task.name)
        return cast(T, job.result()) if job and job.key == task.key and job.succeeded else None

    def drop(self, name: str) -> None:
        if job := self.jobs.pop(name, None):
            job.cancel()

    def drop_all(self) -> None:
        for name in list(self.jobs):
            self.drop(name)

    def drop_cancelled(self) -> None:
        for name, job in list(self.jobs.items()):
            if job.progress.cancelled.is_set():
                self.drop(name)


def await_result(job: Job[T], restart: Callable[[], None], preview: Preview | None = None) -> T:
    """Return the job's result. Until there is one, show its progress and end the page."""
    if not _is_ready(job, restart, preview):
        st.stop()
    return job.result()


def _is_ready(job: Job[Any], restart: Callable[[], None], preview: Preview | None) -> bool:
    """Wait a moment for the job, and if it has no result by then, show why."""
    if job.progress.cancelled.is_set():
        why = "The server's queue is full" if job.ticket.turned_away else "Cancelled"
        st.info(f"{why}. Your file and choices are as they were.")
        st.button("Start again", on_click=restart)
        if preview:
            preview(job)
        return False
    if not job.finished.wait(_PATIENCE) or job.progress.cancelled.is_set():
        _show_progress(job, preview)
        return False
    return True


def _look_again(job: Job[Any]) -> None:
    """Each look costs browser and server some work, so those far back in the queue look seldom."""
    pause = min(_SHORTEST_PAUSE + _PAUSE_PER_PLACE * job.ticket.place, _LONGEST_PAUSE)
    internals.repeat_fragment_every(pause)


@st.fragment
def _rerun_after(job: Job[Any]) -> None:
    if job.finished.is_set():
        st.rerun()
    _look_again(job)


@st.fragment
def _show_progress(job: Job[Any], preview: Preview | None) -> None:
    if job.finished.is_set() or job.progress.cancelled.is_set():
        st.rerun()
    _look_again(job)
    message, place = f"{job.progress.message}…", job.ticket.place
    st.progress(
        job.progress.fraction, f"Waiting: number {place} in the queue" if place else message
    )
    st.text(job.progress.detail)
    st.button("Cancel", on_click=job.cancel)
    if preview:
        preview(job)
