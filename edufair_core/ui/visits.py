"""Who is still here. When a visitor has left, their jobs stop and their memory is given back."""

import asyncio
import ctypes
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from threading import Event, Lock
from time import monotonic
from typing import Protocol
from weakref import WeakSet

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

# A lost connection is often back within this.
_SECONDS_BEFORE_JOBS_STOP = 15
_SECONDS_BETWEEN_SWEEPS = 2


class Cancellable(Protocol):
    def cancel(self) -> None: ...


@dataclass
class _Visit:
    seen: float = field(default_factory=monotonic)
    jobs: "WeakSet[Cancellable]" = field(default_factory=WeakSet)

    def stop_jobs(self) -> None:
        with _lock:
            for job in self.jobs:
                job.cancel()


_visits: dict[str, _Visit] = {}
_lock = Lock()
_freed = Event()


def _mine() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def arrive() -> _Visit:
    return _visits.setdefault(_mine(), _Visit())


def watch(job: Cancellable) -> None:
    with _lock:
        arrive().jobs.add(job)


def clear_mine() -> None:
    arrive().stop_jobs()
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)
    _freed.set()


@asynccontextmanager
async def sweeping(app: object) -> AsyncIterator[None]:
    async def keep_sweeping() -> None:
        while True:
            # A sweep later, so that stopped jobs have let go of their data.
            due = _freed.is_set()
            _freed.clear()
            await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)
            _sweep()
            if due:
                await asyncio.to_thread(_give_back_memory)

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
                del _visits[session]
                _freed.set()


def _give_back_memory() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    # Only Linux's C library holds on to freed memory like this, and has this call.
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
