"""Leaving rows out, each for a reason that is counted."""

import numpy as np

from edufair_core.arrays import Bools, Ints


def usable_rows(total: int, unusable: dict[str, Bools]) -> tuple[Ints, dict[str, int]]:
    """A row is counted under the first reason that applies, so the counts add up."""
    keep, left_out = np.ones(total, dtype=bool), {}
    for reason, rows in unusable.items():
        if count := int((keep & rows).sum()):
            left_out[reason] = count
        keep &= ~rows
    return np.flatnonzero(keep), left_out
