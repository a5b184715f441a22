"""The groups that a debiaser is fitted on. It cannot learn from a cell with nobody in it."""

from collections.abc import Callable

import numpy as np

from edufair_core.arrays import Bools, Ints
from edufair_core.cohort.groups import Grouping
from edufair_core.errors import InputError, quoted

LEAST_PER_CELL = 5
_TINY_POOL = 20


def pool_groups(
    grouping: Grouping, outcome: Bools, note: Callable[[str], None]
) -> tuple[Ints, tuple[str, ...]]:
    """Merge the groups that are too small to fit, and return the groups' numbers and labels.

    A group without rows has the number -1. There is one label for each number from 0.
    """
    groups = len(grouping.keys)
    cells = np.bincount(grouping.codes * 2 + outcome, minlength=2 * groups).reshape(groups, 2)
    full = cells.min(axis=1) >= LEAST_PER_CELL
    thin = ~full & cells.any(axis=1)
    parts = [[index] for index in np.flatnonzero(full).tolist()]
    pool, pooled_cells = np.flatnonzero(thin).tolist(), cells[thin].sum(axis=0)

    def labels(part: list[int]) -> list[str]:
        return [grouping.labels[index] for index in part]

    if pool and pooled_cells.all() and pooled_cells.sum() >= 2 * LEAST_PER_CELL:
        parts.append(pool)
    elif pool and len(parts) >= 2 and pooled_cells.sum() < _TINY_POOL:
        # A few blanks should not stop the method for everyone else.
        max(parts, key=lambda part: int(cells[part].sum())).extend(pool)
    elif pool:
        # This reaches reports, so it must not say which outcome a small group lacks, or if any.
        raise InputError(
            f"A debiaser needs about {LEAST_PER_CELL} training students with each outcome, which "
            f"is more than {quoted(labels(pool))} has. Merge it with another group."
        )
    if len(parts) < 2:
        raise InputError(
            f'The groups of "{grouping.name}" are too small to debias: two of them need about '
            f"{LEAST_PER_CELL} training students with each outcome."
        )
    number = np.full(groups, -1)
    for index, part in enumerate(parts):
        number[part] = index
        if len(part) > 1:
            note(f"{quoted(labels(part))} were fitted as one group, since some are too small")
    return number, tuple(" and ".join(labels(part)) for part in parts)
