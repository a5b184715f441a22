"""How long work says where it is, and learns that it should stop."""

from dataclasses import dataclass, field
from threading import Event
from time import monotonic


class CancelledError(Exception):
    """Raised inside work whose result is no longer wanted."""


class Turn:
    """The hooks by which work waits for its turn on a server. This base class never waits."""

    def go_on(self, heavy: bool = False) -> None: ...

    def give_way(self) -> None: ...


@dataclass
class Progress:
    """How far work has come. The working thread writes it, and the page reads it."""

    fraction: float = 0.0
    message: str = "Starting"
    detail: str = ""
    """What a slow step inside the present one has to say."""
    partial: object = None
    """The result so far, for work that has one."""
    cancelled: Event = field(default_factory=Event)
    outer: "Progress | None" = None
    turn: Turn = field(default_factory=Turn)

    def report(self, message: str, done: float = 0, total: float = 1) -> None:
        self.tell("")
        self.message, self.fraction = message, done / total

    def show(self, so_far: object) -> None:
        self.partial = so_far

    def tell(self, detail: str) -> None:
        self.check()
        self.detail = detail
        if self.outer:
            self.outer.tell(detail and f"{self.message}. {detail}")

    def check(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.turn.go_on()

    def wait_for_room(self) -> None:
        """Wait for a turn as heavy work. Call this before starting worker processes."""
        self.turn.go_on(heavy=True)

    def inner(self) -> "Progress":
        """Return a progress for a sub-step, which passes on details but leaves the bar alone."""
        return Progress(cancelled=self.cancelled, outer=self, turn=self.turn)


@dataclass
class Pace:
    """Tells how long a slow step still needs, going by its speed so far."""

    progress: Progress
    task: str
    total: float
    done: float = 0.0
    started: float = field(default_factory=monotonic)

    def advance(self, amount: float) -> None:
        self.done += amount
        left = (monotonic() - self.started) * max(0.0, self.total / self.done - 1)
        self.progress.tell(f"{self.task}: {duration(left)} left.")


def duration(seconds: float) -> str:
    if seconds < 50:
        return "under a minute"
    if seconds < 90:
        return "about a minute"
    if seconds < 7200:
        return f"about {seconds / 60:.0f} minutes"
    return f"about {seconds / 3600:.0f} hours"
