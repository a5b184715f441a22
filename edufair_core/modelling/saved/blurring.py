"""The two rules for a saved model's numbers: each rests on enough students, and is nobody's own."""

import math
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.stats.round_numbers import nobodys_cutoff


@dataclass(frozen=True, eq=False)
class StudentMinimum:
    """The fewest students that a saved figure may rest on, and each training row's student."""

    student: Ints
    least: int

    def is_met_by(self, rows: Ints) -> bool:
        """Return whether these rows belong to enough different students."""
        # The first few rows usually settle it.
        if len(set(self.student[rows[: self.least]].tolist())) == self.least:
            return True
        return len(rows) > self.least and len(np.unique(self.student[rows])) >= self.least


def blurred_statistics(values: Floats, minimum: StudentMinimum) -> tuple[float, float, float]:
    """Return a median, mean and standard deviation that give no student's value away.

    The values must vary, and the median stands in for their blanks. It is a value that enough
    students share, or one that nobody has. The other two are rounded.
    """
    known = np.sort(values[~np.isnan(values)])
    median = float(known[len(known) // 2])
    if not minimum.is_met_by(np.flatnonzero(values == median)):
        median = nobodys_cutoff(max(median, known[known > known[0]][0]), known)
    filled = np.where(np.isnan(values), median, values)
    digits = 1 - math.floor(math.log10(filled.std()))
    return median, round(float(filled.mean()), digits), round(float(filled.std()), digits)
