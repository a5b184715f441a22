"""Counting the decisions that change with the group, at the audit's cut-off."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edufair_core.analyses.flip.rescoring import Rescored
from edufair_core.auditing.result import Audit
from edufair_core.cohort.groups import Grouping
from edufair_core.modelling.scores import flags
from edufair_core.stats.rates import share_of
from edufair_core.stats.uncertainty.estimate import Estimate, exact

# A smaller movement, as a share of the score, is rounding.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Move:
    """The `rows` of the group with the code `start`, scored as if they were in `end`."""

    start: int
    end: int
    rows: int
    newly_flagged: int
    no_longer_flagged: int


@dataclass(frozen=True, eq=False)
class Flip:
    """One sensitive column's test. A row has `changed` if any other group changes its decision."""

    grouping: Grouping
    columns: tuple[str, ...]
    used: bool
    rows: int
    changed: int
    changed_share: Estimate
    moves: tuple[Move, ...]


def count_flips(rescored: Sequence[Rescored], audit: Audit) -> list[Flip]:
    return [_flip(own, audit) for own in rescored]


def _flip(rescored: Rescored, audit: Audit) -> Flip:
    grouping, before, was_flagged = rescored.grouping, audit.scores, audit.flagged
    group, count = grouping.codes[before.rows], len(grouping.keys)
    changed, used, moves = np.zeros(len(group), dtype=bool), False, []
    sizes = np.bincount(group, minlength=count)
    for end, after in rescored.as_group.items():
        moved = np.abs(after.score - before.score) > _ROUNDING * np.abs(before.score)
        if before.own_cutoff is not None and after.own_cutoff is not None:
            moved |= ~np.isclose(before.own_cutoff, after.own_cutoff, equal_nan=True)
        differs = moved & (flags(after.score, after.own_cutoff, audit.cutoff) != was_flagged)
        changed, used = changed | differs, used or bool(moved.any())
        gained, lost = (
            np.bincount(group[differs & side], minlength=count)
            for side in (~was_flagged, was_flagged)
        )
        moves += [
            Move(start, end, int(sizes[start]), int(gained[start]), int(lost[start]))
            for start in range(count)
            if start != end and sizes[start]
        ]
    share = share_of(changed, audit.overall.sample).interval() if used else exact(0.0)
    moves.sort(key=lambda move: -move.newly_flagged - move.no_longer_flagged)
    shown = tuple(moves) if used else ()
    return Flip(grouping, rescored.columns, used, len(group), int(changed.sum()), share, shown)
