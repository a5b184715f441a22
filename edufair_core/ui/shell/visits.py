"""Who is still here. A tab that comes back finds its work, and one that does not is forgotten."""

import asyncio
import itertools
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from threading import Event, Lock
from time import monotonic
from typing import Protocol
from weakref import WeakSet

import streamlit as st
from starlette.datastructures import Headers
from starlette.status import WS_1001_GOING_AWAY
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

from edufair_core.runtime import memory
from edufair_core.ui.shell import internals

_SECONDS_FOR_A_LOST_CONNECTION = 30 * 60
# A reloaded tab is back within this.
_SECONDS_BEFORE_JOBS_STOP = 15
_SECONDS_BETWEEN_SWEEPS = 2
_SWEEPS_BETWEEN_COLLECTIONS = 10
_CONNECTION_HEADER = "Sec-WebSocket-Key"


class Cancellable(Protocol):
    def cancel(self) -> None: ...


@dataclass
class _Visit:
    """One Streamlit session. A reload starts another, in the same `tab`."""

    seen: float = field(default_factory=monotonic)
    jobs: "WeakSet[Cancellable]" = field(default_factory=WeakSet)
    context: ScriptRunContext | None = None
    connection: str | None = None
    tab: tuple[str, object] | None = None
    """The tab's secret, and who is signed in."""
    closed: bool = False
    """Whether the browser has said that it is leaving, as opposed to falling silent."""
    handed_over: bool = False
    outdated: bool = False
    """Whether its widgets were made for data that is gone."""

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


def _is_connected(session: str) -> bool:
    return not runtime.exists() or runtime.get_instance().is_active_session(session)


def arrive() -> None:
    """Note the visitor's connection and drop outdated widgets. Call this as a page starts."""
    visit = _mine()
    visit.connection = st.context.headers.get(_CONNECTION_HEADER)
    if visit.outdated and visit.context:
        visit.outdated = False
        internals.drop_widgets(visit.context)
        _freed.set()


def may_be_returning() -> bool:
    """Tell whether this tab is still unidentified while a disconnected tab's work waits."""
    away = (visit.tab and not _is_connected(own) for own, visit in list(_visits.items()))
    return _mine().tab is None and any(away)


def recognise(secret: str, reloaded: bool) -> None:
    """Take over the work of this tab's last session."""
    if (mine := _mine()).tab is not None:
        return
    with _lock:
        tab = secret, (st.user.get("sub"), st.user.get("email"))
        same = {own: v for own, v in list(_visits.items()) if v.tab == tab and not v.handed_over}
        mine.tab = tab
        away = [visit for own, visit in same.items() if not _is_connected(own)]
        # A duplicated tab has the secret too. But a reloaded one may be back before the server
        # has noticed that its old connection is dead.
        candidates = list(same.values()) if reloaded and not away else away
        last = max(candidates, key=lambda visit: visit.seen, default=None)
        if last and last.context and mine.context:
            internals.copy_work(last.context, mine.context)
            mine.jobs, last.jobs, last.handed_over = last.jobs, WeakSet(), True


def watch(job: Cancellable) -> None:
    with _lock:
        _mine().jobs.add(job)


def release_old_data() -> None:
    _mine().outdated = True


def clear_mine() -> None:
    (visit := _mine()).stop_jobs()
    if visit.context:
        internals.drop_files(visit.context)
    release_old_data()


def noting_closed_tabs(app: ASGIApp) -> ASGIApp:
    """Wrap the app to note closed tabs, which Streamlit cannot tell from lost connections."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def noting() -> Message:
            message = await receive()
            if message.get("code") == WS_1001_GOING_AWAY:
                connection = Headers(scope=scope).get(_CONNECTION_HEADER)
                for session, visit in list(_visits.items()):
                    # A connection that resumes a session names it, and may never run a page.
                    if visit.connection == connection or session in scope["subprotocols"]:
                        visit.closed = True
            return message

        await app(scope, noting if scope["type"] == "websocket" else receive, send)

    return serve


@contextmanager
def _surviving() -> Iterator[None]:
    try:
        yield
    except Exception:
        logging.getLogger(__name__).exception("The sweep failed")


@asynccontextmanager
async def sweeping(app: object) -> AsyncIterator[None]:
    async def keep_sweeping() -> None:
        for count in itertools.count(1):
            # A sweep later, so that stopped jobs have let go of their data.
            due = _freed.is_set() or (_visits and count % _SWEEPS_BETWEEN_COLLECTIONS == 0)
            _freed.clear()
            await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)
            for session, visit in list(_visits.items()):
                with _surviving():
                    _sweep(session, visit)
            with _surviving():
                if count % _SWEEPS_BETWEEN_COLLECTIONS == 0:
                    internals.age_downloads()
                if due:
                    await asyncio.to_thread(memory.give_back)

    task = asyncio.create_task(keep_sweeping())
    yield
    task.cancel()


def _sweep(session: str, visit: _Visit) -> None:
    """Stop the jobs and drop the data of a visit that has lapsed.

    Streamlit does that only when another visitor leaves, which may be never.
    """
    if _is_connected(session) and not visit.handed_over:
        visit.seen, visit.closed = monotonic(), False
        return
    # Early enough that Streamlit still has the session, and that no limit is passed.
    away = monotonic() - visit.seen + 2 * _SECONDS_BETWEEN_SWEEPS
    lapsed = visit.handed_over or away > st.get_option("server.disconnectedSessionTTL")
    if visit.closed and away > _SECONDS_BEFORE_JOBS_STOP:
        visit.stop_jobs()
    if not lapsed:
        return
    runtime.get_instance().close_session(session)
    if visit.closed or visit.handed_over or away > _SECONDS_FOR_A_LOST_CONNECTION:
        del _visits[session]
        visit.stop_jobs()
        _freed.set()
        if visit.context:
            internals.drop_files(visit.context)
            internals.drop_state(visit.context)
