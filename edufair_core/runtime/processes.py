"""Child processes. They get student data through pipes only, and end when their parent does."""

import faulthandler
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from threading import Thread
from typing import Any, TypeVar, cast

import psutil
from loky import ProcessPoolExecutor

from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.05


# In a child process: its end of the pipe that carries progress to the parent.
_to_parent: Any = None


@contextmanager
def own_pool(count: int, env: Mapping[str, str] | None = None, pipe: Any = None) -> Iterator[Any]:
    """Yield an executor whose processes are killed when the block or this process ends.

    The processes inherit `pipe`. Sending it later would take a socket in the temporary folder,
    which fails if that folder's path is long.
    """
    start = os.getpid(), pipe
    pool = ProcessPoolExecutor(count, initializer=_start_child, initargs=start, env=env)
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _start_child(parent_id: int, pipe: Any) -> None:
    global _to_parent
    _to_parent = pipe
    if sys.platform != "win32":
        import resource

        # A crash would otherwise write the students' rows to a core file.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    Thread(target=_end_with, args=(parent_id,), daemon=True).start()


def _end_with(parent_id: int) -> None:
    """End this process once its parent is gone, since a killed parent cannot stop it."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: float


def run_bounded(work: Callable[[Progress], T], what: str, limits: Limits, progress: Progress) -> T:
    """Do work on a file that nobody vouches for in a child process, within the limits.

    `work` and its result are pickled. An `InputError` that it raises is passed on. If it crashes,
    fails in another way or passes a limit, an `InputError` that starts with `what` says so.
    """
    news, to_parent = Pipe(duplex=False)
    passed_limits: list[str] = []
    with news, to_parent, own_pool(1, pipe=to_parent) as pool:
        try:
            child = psutil.Process(pool.submit(os.getpid).result())
            future = pool.submit(_work_in_child, work, what, limits)
            # In a thread, because `progress.check` can wait for its turn on a busy server.
            Thread(target=_enforce, args=(limits, child, passed_limits), daemon=True).start()
            while not wait([future], _SECONDS_BETWEEN_LOOKS).done:
                progress.check()
                while news.poll():
                    progress.tell(news.recv())
            return cast(T, future.result())
        except BrokenExecutor:
            problem = passed_limits[0] if passed_limits else "crashed the process that ran it"
            raise _failure(what, problem) from None


def _failure(what: str, problem: str) -> InputError:
    return InputError(f"{what} {problem}. The file may be damaged: save or export it again.")


def _enforce(limits: Limits, child: psutil.Process, passed_limits: list[str]) -> None:
    """Kill the child if it passes a limit, and say which in `passed_limits`.

    Memory is watched, since only Linux can cap it, and then only what is reserved.
    """
    deadline = time.monotonic() + limits.seconds
    with suppress(psutil.Error):
        while child.is_running() and not passed_limits:
            if child.memory_info().rss > limits.megabytes * 1e6:
                passed_limits.append(f"needed more than {limits.megabytes:,.0f} MB of memory")
            elif time.monotonic() > deadline:
                passed_limits.append(f"did not finish in {limits.seconds:,.0f} seconds")
            else:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        child.kill()


class _ProgressToParent(Progress):
    def tell(self, detail: str) -> None:
        _to_parent.send(detail)


def _work_in_child(work: Callable[[Progress], T], what: str, limits: Limits) -> T:
    # What a library prints or raises can quote a student's value, so none of it is passed on.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for output in (1, 2):
        os.dup2(nowhere, output)
    # Native code can keep `_end_with` from running. This timer does not need the interpreter.
    faulthandler.dump_traceback_later(limits.seconds + 5, exit=True)
    try:
        return work(_ProgressToParent())
    except InputError:
        raise
    except Exception as error:
        raise _failure(what, f"could not be run ({type(error).__name__})") from None
