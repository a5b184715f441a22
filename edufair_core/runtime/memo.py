"""Slow results, kept with the table that they came from and never shared beyond it."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar, cast

from edufair_core.runtime.progress import CancelledError, Progress

T = TypeVar("T")


class Memo:
    """A cache of the `most` results last used. It is pickled empty unless it `travels`."""

    def __init__(self, most: int, travels: bool = False) -> None:
        self._most, self._travels = most, travels
        self._results = OrderedDict[Hashable, Any]()
        self._at_work: dict[Hashable, Lock] = {}
        self._guard = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        with self._guard:
            results = self._results.copy() if self._travels else OrderedDict()
        return Memo, (self._most, self._travels), {"_results": results}

    def get(self, key: Hashable, compute: Callable[[], T], progress: Progress | None = None) -> T:
        """Return the result for `key`, computing it if need be.

        If another job is computing it, this one waits, and can still be cancelled.
        """
        with self._guard:
            turn = self._at_work.setdefault(key, Lock())
        while not turn.acquire(timeout=0.2):
            if progress:
                # The other job may be queueing for the very place that this one holds.
                progress.turn.give_way()
                if progress.cancelled.is_set():
                    raise CancelledError
        try:
            with self._guard:
                if key in self._results:
                    self._results.move_to_end(key)
                    return cast(T, self._results[key])
            result = compute()
            with self._guard:
                self._results[key] = result
                if len(self._results) > self._most:
                    self._at_work.pop(self._results.popitem(last=False)[0], None)
            return result
        finally:
            turn.release()
