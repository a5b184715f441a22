"""Where a comparison's fits run: processes of its own, or a Dask cluster. joblib drives both."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from joblib import Parallel, ParallelBackendBase, delayed, parallel_config

from edufair_core.errors import InputError
from edufair_core.processes import own_pool
from edufair_core.progress import Progress

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_SECONDS_TO_CONNECT = 4
_SECONDS_FOR_A_WORKER = 30


class _OwnProcesses(ParallelBackendBase):  # type: ignore[misc]
    """joblib's own pool is shared by all visitors, and passes large arrays through files."""

    supports_retrieve_callback = True

    def __init__(self, pool: Any, count: int) -> None:
        super().__init__(nesting_level=0)
        self._pool, self._count = pool, count

    def effective_n_jobs(self, n_jobs: int) -> int:
        return self._count

    def submit(self, func: Any, callback: Any = None) -> Any:
        future = self._pool.submit(_run_batch, func.items)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: "Future[Any]") -> Any:
        return out.result()


def _run_batch(calls: Sequence[Any]) -> list[Any]:
    return [function(*arguments) for function, arguments, _ in calls]


class Workers:
    """Every task gets `data` as its first argument."""

    def __init__(self, backend: Any, data: Any, alive: Callable[[], bool]) -> None:
        self._backend, self._data, self._alive = backend, data, alive

    def results(
        self, task: Callable[..., Any], arguments: Sequence[tuple[Any, ...]], progress: Progress
    ) -> Generator[Any, None, None]:
        """As they finish. joblib waits in a thread, so that this one can be cancelled."""
        parallel = Parallel(-1, self._backend, return_as="generator_unordered", batch_size=1)
        finished: SimpleQueue[Any] = SimpleQueue()

        def collect() -> None:
            try:
                for result in parallel(delayed(task)(self._data, *own) for own in arguments):
                    finished.put(result)
            except BaseException as error:
                finished.put(error)

        Thread(target=collect, daemon=True, name="edufair workers").start()
        try:
            for _ in arguments:
                yield self._next(finished, progress)
        finally:
            parallel.timeout = 0

    def _next(self, finished: "SimpleQueue[Any]", progress: Progress) -> Any:
        while self._alive():
            progress.check()
            try:
                result = finished.get(timeout=0.2)
            except Empty:
                continue
            if not isinstance(result, BaseException):
                return result
            # Only its type is passed on: a library's message can quote a student's value.
            raise InputError(
                f"The comparison's workers failed ({type(result).__name__}). They may be out of "
                "memory, or on a cluster, lack this version of EduFair."
            )
        raise InputError("The cluster's scheduler or all its workers were lost. Start it again.")


@contextmanager
def local_workers(count: int, data: Any) -> Iterator[Workers]:
    with own_pool(count, _ONE_THREAD) as pool:
        yield Workers(_OwnProcesses(pool, count), data, lambda: True)


@contextmanager
def cluster(address: str) -> Iterator[Callable[[Any], Workers]]:
    """Connects at once. What it yields sends the data, once to each worker."""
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
        with parallel_config("dask", client=client) as config:
            backend = config["backend"]
        # With one worker left, joblib would run the tasks here, without the data that was sent.
        backend.effective_n_jobs = lambda _: max(2, sum(client.nthreads().values()))
        return Workers(
            backend, sent, lambda: client.status == "running" and sent.status == "finished"
        )

    with client:
        yield send
