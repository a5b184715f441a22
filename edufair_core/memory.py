"""Giving freed memory back to the system."""

import ctypes
import gc
from contextlib import suppress

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """A thread's own heap is hardly ever given back. To be called before threads start."""
    _glibc("mallopt", _M_ARENA_MAX, 1)


def give_back() -> None:
    # Late, because importing it starts a thread.
    import pyarrow as pa

    gc.collect()
    pa.default_memory_pool().release_unused()
    _glibc("malloc_trim", 0)


def _glibc(function: str, *arguments: int) -> None:
    """Only Linux's C library holds on to freed memory, and has these calls."""
    with suppress(OSError, AttributeError, TypeError):
        getattr(ctypes.CDLL(None), function)(*arguments)
