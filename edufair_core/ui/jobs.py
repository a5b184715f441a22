"""Work that runs beside the page: it shows progress, can be cancelled and outlives the page."""

from collections.abc import Callable, Hashable
from threading import Event, Thread
from typing import Any, Generic, TypeVar

import streamlit as st

from edufair_core.progress import CancelledError, Progress
from edufair_core.ui import visits
from edufair_core.ui.queue import Ticket

T = TypeVar("T")

# Work that ends sooner than this never shows a progress bar.
_PATIENCE = 0.8


class Job(Generic[T]):
    """`key` holds every choice that the result depends on. `work` must not call Streamlit."""

    def __init__(self, key: Hashable, work: Callable[[Progress], T], queues: bool = True) -> None:
        self.key = key
        self.progress = Progress()
        self.ticket = Ticket(self.progress.cancelled)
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


def await_result(job: Job[T], restart: Callable[[], None], preview: Preview | None = None) -> T:
    """The job's result. Until there is one, the page ends here with its progress."""
    if job.progress.cancelled.is_set():
        why = "The server's queue is full" if job.ticket.turned_away else "Cancelled"
        st.info(f"{why}. Your file and choices are as they were.")
        st.button("Start again", on_click=restart)
        if preview:
            preview(job)
        st.stop()
    if not job.finished.wait(_PATIENCE) or job.progress.cancelled.is_set():
        _show_progress(job, preview)
        st.stop()
    return job.result()


@st.fragment(run_every=0.7)
def _show_progress(job: Job[Any], preview: Preview | None) -> None:
    if job.finished.is_set() or job.progress.cancelled.is_set():
        st.rerun()
    message, place = f"{job.progress.message}…", job.ticket.place
    st.progress(
        job.progress.fraction, f"Waiting: number {place} in the queue" if place else message
    )
    st.text(job.progress.detail)
    st.button("Cancel", on_click=job.cancel)
    if preview:
        preview(job)
