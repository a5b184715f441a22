"""How the outcome is spread, and whether it piles up at its floor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.analyses.drivers.observations import Observations
from edufair_core.stats.round_numbers import round_step

_MOST_BINS = 25


@dataclass(frozen=True)
class Bin:
    """`at` is its middle, or the position of a category, which has a `name`."""

    at: float
    rows: int
    students: int
    name: str = ""


@dataclass(frozen=True)
class Distribution:
    bins: tuple[Bin, ...]
    width: float = 1.0
    partial: bool = False
    """It is true if small bins were withheld."""


def distribution(data: Observations) -> Distribution:
    width, names = 1.0, tuple[str, ...]()
    if data.outcome.words:
        found = data.outcome.column.categories
        at, names = found.codes[data.rows].astype(float), found.values
    elif np.ptp(data.y) <= _MOST_BINS and (data.y == data.y.round()).all():
        at = data.y
    else:
        # Round edges, so that none of them is one student's value.
        width = round_step(float(np.ptp(data.y)) / _MOST_BINS)
        at = (np.floor((data.y / width).round(9)) + 0.5) * width
    counts = pd.Series(data.student).groupby(at).agg(["size", "nunique"])
    bins = tuple(
        Bin(float(middle), int(rows), int(students), names[int(middle)] if names else "")
        for middle, rows, students in counts.itertuples()
    )
    return Distribution(bins, width)


def floor_spike(data: Observations) -> float | None:
    """Return the lowest value if it is three times as common as either of the next two."""
    values, counts = np.unique(data.y, return_counts=True)
    if len(values) <= 5 or counts[0] < max(5, 0.01 * len(data), 3 * counts[1:3].max()):
        return None
    return float(values[0])
