"""One thread for matrix products.

NumPy and SciPy each bring a pool of BLAS threads, which spin while they wait. An audit makes
thousands of small products, so the two pools take the cores from each other and from the work.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

_LOCK = Lock()
_limit, _inside = ExitStack(), 0


def start_without_pools() -> None:
    """For a process of EduFair's own, before it imports NumPy."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Boosting's threads spin too. On a busy machine, the default doubles the time of a fit.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit the pools of another program's process, until the last of its threads has left."""
    global _inside
    with _LOCK:
        if not _inside:
            _limit.enter_context(_pools().limit(limits=1))
        _inside += 1
    try:
        yield
    finally:
        with _LOCK:
            _inside -= 1
            if not _inside:
                _limit.close()


@cache
def _pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
