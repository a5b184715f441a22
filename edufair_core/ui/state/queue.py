"""One queue for all visitors. Work starts as light, and queues again once it proves heavy."""

from bisect import insort
from dataclasses import dataclass, field
from math import inf
from threading import Condition, Event
from time import monotonic, thread_time

from edufair_core.runtime.progress import CancelledError, Turn

# This counts the job's own CPU time, so that a busy server does not make it look heavy.
LIGHT_SECONDS = 4.0
# By the clock: work that is stuck in one long step must not hold up the light lane.
STUCK_SECONDS = 12.0
MOST_WAITING = 120
# A page starts its jobs one after another, and should wait for its turn only once.
_FOLLOWING_SECONDS = 3.0

_changed = Condition()


@dataclass(eq=False)
class Lane:
    """The first `width` tickets run; the rest wait, in order."""

    width: int
    tickets: list["Ticket"] = field(default_factory=list)


# Threads of one Python process share a core for much of their work, so wider lanes gain little.
LIGHT, HEAVY = Lane(2), Lane(2)


class Ticket(Turn):
    def __init__(self, cancelled: Event, after: "Ticket | None" = None) -> None:
        """Light work that follows closely `after` other work keeps that work's seniority."""
        self._ended: float = -inf
        follows = after is not None and monotonic() - after._ended < _FOLLOWING_SECONDS
        self._arrived: float = after._arrived if after and follows else monotonic()
        self._cancelled, self._heavy = cancelled, False
        self._lane: Lane | None = None
        self._since, self._computed = inf, 0.0
        self.turned_away = False

    @property
    def place(self) -> int:
        """The ticket's place in the queue, from 1, or 0 if it is not waiting."""
        with _changed:
            lane = self._lane
            return max(0, lane.tickets.index(self) + 1 - lane.width) if lane else 0

    def go_on(self, heavy: bool = False) -> None:
        overdue = self._lane is LIGHT and thread_time() - self._computed > LIGHT_SECONDS
        if heavy or overdue:
            self._heavy = True
        if self._lane is not (lane := HEAVY if self._heavy else LIGHT):
            self._queue(lane)

    def _queue(self, lane: Lane) -> None:
        with _changed:
            self.give_way()
            if len(lane.tickets) >= lane.width + MOST_WAITING:
                self.turned_away = True
                self._cancelled.set()
            if lane is LIGHT and len(lane.tickets) > lane.width:
                insort(lane.tickets, self, lane.width, key=lambda own: own._arrived)
            else:
                lane.tickets.append(self)
            self._lane = lane
            while self.place and not self._cancelled.is_set():
                _changed.wait(0.5)
                for other in LIGHT.tickets[: LIGHT.width]:
                    if monotonic() - other._since > STUCK_SECONDS:
                        other._heavy = True
                        other.give_way()
            self._since, self._computed = monotonic(), thread_time()
        if self._cancelled.is_set():
            raise CancelledError

    def give_way(self) -> None:
        with _changed:
            if self._lane:
                self._lane.tickets.remove(self)
                self._lane, self._since, self._ended = None, inf, monotonic()
                _changed.notify_all()
