"""The two rules for a saved model's numbers: each rests on enough students, and is nobody's own."""

import math
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Crowd:
    """Each training row's student, and the fewest students that a figure may rest on."""

    student: Ints
    least: int

    def hides(self, rows: Ints) -> bool:
        """Whether these rows belong to enough students."""
        # The first few rows usually settle it.
        if len(set(self.student[rows[: self.least]].tolist())) == self.least:
            return True
        return len(rows) > self.least and len(np.unique(self.student[rows])) >= self.least


def between(low: float, high: float) -> float:
    """The roundest number in the middle half of a gap.

    An exact midpoint would give one end's value to whoever knows the other's.
    """
    middle, room = (low + high) / 2, (high - low) / 4
    coarsest = -math.ceil(math.log10(max(abs(low), abs(high)))) - 1
    for digits in range(coarsest, coarsest + 17):
        if abs((rounded := round(middle, digits)) - middle) <= room and low < rounded < high:
            return rounded
    return high


def nobodys_cutoff(cutoff: float, values: Floats) -> float:
    """A cut-off that the same values reach, and that is none of them."""
    below, reached = values[values < cutoff], values[values >= cutoff]
    if len(below) and len(reached):
        return between(float(below.max()), float(reached.min()))
    if cutoff in values:
        return between(cutoff - max(1, abs(cutoff)), cutoff)
    return cutoff


def blurred_statistics(values: Floats, crowd: Crowd) -> tuple[float, float, float]:
    """The median, mean and standard deviation of values that vary, with the median for a blank.

    The median is a value that enough students share, or nobody's. The others are rounded.
    """
    known = np.sort(values[~np.isnan(values)])
    median = float(known[len(known) // 2])
    if not crowd.hides(np.flatnonzero(values == median)):
        median = nobodys_cutoff(max(median, known[known > known[0]][0]), known)
    filled = np.where(np.isnan(values), median, values)
    digits = 1 - math.floor(math.log10(filled.std()))
    return median, round(float(filled.mean()), digits), round(float(filled.std()), digits)
