"""Where a comparison's fits run: in processes of its own, or on a Dask cluster."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from edufair_core.errors import InputError
from edufair_core.runtime.processes import own_pool
from edufair_core.runtime.progress import Progress

T = TypeVar("T")

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_SECONDS_TO_CONNECT = 4
_SECONDS_FOR_A_WORKER = 30
_SECONDS_BETWEEN_LOOKS = 0.2


@dataclass(frozen=True, eq=False)
class Workers:
    """An executor, and the data that every task gets as its first argument.

    Unfinished tasks are dropped when the block that started the workers ends.
    """

    executor: Executor
    data: Any
    is_alive: Callable[[], bool]

    def results(
        self,
        task: Callable[..., T],
        arguments: Sequence[tuple[Any, ...]],
        progress: Progress,
        here: Callable[..., T] | None = None,
    ) -> Iterator[T]:
        """Start the task now for each tuple of arguments. The results come as they finish.

        With `here`, this process does tasks from the end of the list while no result is waiting.
        """
        self._check(progress)
        with _reporting_failure():
            waiting = {self.executor.submit(task, self.data, *own): own for own in arguments}
        return self._as_finished(waiting, progress, here)

    def _as_finished(
        self,
        waiting: dict[Future[T], tuple[Any, ...]],
        progress: Progress,
        here: Callable[..., T] | None,
    ) -> Iterator[T]:
        while waiting:
            self._check(progress)
            if finished := next((future for future in waiting if future.done()), None):
                del waiting[finished]
                with _reporting_failure():
                    result = finished.result()
                yield result
            elif here and next(reversed(waiting)).cancel():
                yield here(*waiting.popitem()[1])
            else:
                wait(waiting, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)

    def _check(self, progress: Progress) -> None:
        progress.check()
        if not self.is_alive():
            raise InputError(
                "The cluster's scheduler or all its workers were lost. Start it again."
            )


@contextmanager
def _reporting_failure() -> Iterator[None]:
    """Pass on only an error's type, because a library's message can quote a student's value."""
    try:
        yield
    except Exception as error:
        raise InputError(
            f"The comparison's workers failed ({type(error).__name__}). They may be out of "
            "memory, or on a cluster, lack this version of EduFair."
        ) from None


@contextmanager
def local_workers(count: int, data: Any) -> Iterator[Workers]:
    with own_pool(count, _ONE_THREAD) as pool:
        yield Workers(pool, _OpenedOnce(pickle.dumps(data)), lambda: True)


@dataclass(frozen=True)
class _OpenedOnce:
    """It arrives as one object for all tasks of a worker, so they can share what they work out."""

    pickled: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _opened, (self.pickled,)


@lru_cache(1)
def _opened(pickled: bytes) -> Any:
    return pickle.loads(pickled)


@contextmanager
def cluster(address: str) -> Iterator[Callable[[Any], Workers]]:
    """Connect to a scheduler, and yield a function that sends the data once to each worker."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs the cluster extra: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f'No Dask scheduler answers at "{address}". Check the address, which looks like '
            "tcp://host:8786, and that the scheduler is running."
        ) from None

    def send(data: Any) -> Workers:
        try:
            client.wait_for_workers(1, _SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError(f'The scheduler at "{address}" has no workers.') from None
        (sent,) = client.scatter([data], broadcast=True, hash=False)
        return Workers(
            client.get_executor(pure=False),
            sent,
            lambda: client.status == "running" and sent.status == "finished",
        )

    with client:
        yield send
