"""What a remedy changes, counted in students. Weights play no part, and each row counts once."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools

# The capacity counts as held if it moves by at most this share of the decisions that change.
_HELD = 0.1


@dataclass(frozen=True)
class Counts:
    missed_before: int
    missed_after: int
    newly_flagged: int
    no_longer_flagged: int

    @classmethod
    def of(cls, outcome: Bools, before: Bools, after: Bools) -> "Counts":
        """Count one group's rows, from their outcomes and their flags before and after."""
        kinds = outcome & ~before, outcome & ~after, after & ~before, before & ~after
        return cls(*(int(np.count_nonzero(kind)) for kind in kinds))

    @property
    def more_found(self) -> int:
        return self.missed_before - self.missed_after

    @property
    def more_flagged(self) -> int:
        return self.newly_flagged - self.no_longer_flagged

    @property
    def more_wrongly_flagged(self) -> int:
        return self.more_flagged - self.more_found

    @property
    def changed(self) -> int:
        return self.newly_flagged + self.no_longer_flagged

    @property
    def holds_capacity(self) -> bool:
        return abs(self.more_flagged) <= _HELD * self.changed

    @property
    def lost(self) -> int:
        """The rise in misses or in wrong flags, whichever is larger.

        At a fixed capacity the two are the same. Otherwise one is bought with the other.
        """
        return max(-self.more_found, self.more_wrongly_flagged)
