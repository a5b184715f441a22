"""Who is still here. When a visitor has left, their jobs stop and their memory is given back."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from threading import Event, Lock
from time import monotonic
from typing import Protocol
from weakref import WeakSet

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

from edufair_core import memory

# A lost connection is often back within this.
_SECONDS_BEFORE_JOBS_STOP = 15
_SECONDS_BETWEEN_SWEEPS = 2
_SWEEPS_BETWEEN_COLLECTIONS = 10


class Cancellable(Protocol):
    def cancel(self) -> None: ...


@dataclass
class _Visit:
    seen: float = field(default_factory=monotonic)
    jobs: "WeakSet[Cancellable]" = field(default_factory=WeakSet)
    context: ScriptRunContext | None = None
    outdated: bool = False
    """Whether its widgets were made for data that is gone."""

    def drop_widgets(self) -> None:
        """Streamlit keeps each widget's callback, and so its data, and has no call to drop it."""
        self.outdated = False
        if self.context is not None:
            self.context.session_state._state._new_widget_state.widget_metadata.clear()
            _freed.set()

    def empty(self) -> None:
        """Streamlit's loop holds on to the last session that it served, even a closed one."""
        if self.context is not None:
            self.context.session_state._state.clear()
            self.context.fragment_storage.clear()
        self.drop_widgets()

    def stop_jobs(self) -> None:
        with _lock:
            for job in self.jobs:
                job.cancel()


_visits: dict[str, _Visit] = {}
_lock = Lock()
_freed = Event()


def _mine() -> _Visit:
    context = get_script_run_ctx(suppress_warning=True)
    visit = _visits.setdefault(context.session_id if context else "", _Visit())
    visit.context = context
    return visit


def arrive() -> None:
    """Called as a page starts, when the callbacks of its last run are over."""
    if (visit := _mine()).outdated:
        visit.drop_widgets()


def watch(job: Cancellable) -> None:
    with _lock:
        _mine().jobs.add(job)


def release_old_data() -> None:
    _mine().outdated = True


def clear_mine() -> None:
    (visit := _mine()).stop_jobs()
    if context := visit.context:
        context.uploaded_file_mgr.remove_session_files(context.session_id)
    release_old_data()


@asynccontextmanager
async def sweeping(app: object) -> AsyncIterator[None]:
    async def keep_sweeping() -> None:
        for count in itertools.count(1):
            # A sweep later, so that stopped jobs have let go of their data.
            due = _freed.is_set() or (_visits and count % _SWEEPS_BETWEEN_COLLECTIONS == 0)
            _freed.clear()
            await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)
            _sweep()
            if due:
                await asyncio.to_thread(memory.give_back)

    task = asyncio.create_task(keep_sweeping())
    yield
    task.cancel()


def _sweep() -> None:
    """Streamlit drops a lapsed session only when another visitor leaves, which may be never."""
    server = runtime.get_instance()
    lapses = st.get_option("server.disconnectedSessionTTL") - 2 * _SECONDS_BETWEEN_SWEEPS
    for session, visit in list(_visits.items()):
        if server.is_active_session(session):
            visit.seen = monotonic()
        elif (away := monotonic() - visit.seen) > min(lapses, _SECONDS_BEFORE_JOBS_STOP):
            visit.stop_jobs()
            if away > lapses:
                server.close_session(session)
                _visits.pop(session).empty()
