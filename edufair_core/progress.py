"""How long work says where it is, and learns that it should stop."""

from dataclasses import dataclass, field
from threading import Event


class CancelledError(Exception):
    """Raised inside work whose result is no longer wanted."""


@dataclass
class Progress:
    """Written by the working thread and read by the one that shows it."""

    fraction: float = 0.0
    message: str = "Starting"
    partial: object = None
    """The result so far, for work that has one."""
    cancelled: Event = field(default_factory=Event)

    def report(self, message: str, done: float = 0, total: float = 1) -> None:
        self.check()
        self.message, self.fraction = message, done / total

    def check(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError
