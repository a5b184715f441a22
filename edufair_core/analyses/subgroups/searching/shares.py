"""The rate of each candidate and of everybody else, and how many independent rows each is worth.

Unequal weights, and several rows of one student, make a rate less precise than its rows suggest.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from edufair_core.analyses.subgroups.searching.candidates import Candidates
from edufair_core.analyses.subgroups.searching.rows import Rows
from edufair_core.arrays import Bools, Floats
from edufair_core.runtime.progress import Progress

_STUDENTS_AT_ONCE = 10_000
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True, eq=False)
class Shares:
    """Each array has a column for each candidate: row 0 is its own and row 1 everybody else's."""

    rate: Floats
    size: Floats
    """The number of independent, unweighted rows that would give as precise a rate."""
    students: Floats
    """The effective number of students (Kish 1965)."""

    def take(self, kept: Bools) -> "Shares":
        return Shares(self.rate[:, kept], self.size[:, kept], self.students[:, kept])


def measure_shares(candidates: Candidates, rows: Rows, progress: Progress) -> Shares:
    """Measure both sides of every candidate. An empty side has no students and no rate."""
    count, hits, weight, squared_rows = (
        candidates.sides(candidates.by_cell(values))
        for values in (np.ones_like(rows.weight), rows.hits, rows.weight, rows.weight**2)
    )
    squared_hits, products, squared_students = _products_by_student(candidates, rows, progress)
    likeness = rows.likeness(rows.student)
    with np.errstate(divide="ignore", invalid="ignore"):
        rate = (hits / weight).clip(0, 1)
        expected = weight**2 / ((1 - likeness) * squared_rows + likeness * squared_students)
        scatter = squared_hits - 2 * rate * products + rate**2 * squared_students
        observed = rate * (1 - rate) * weight**2 / scatter
        students = np.where(count > 0, weight**2 / squared_students, 0)
    # The observed scatter exposes a rate that rests on a few heavy students. It can also be small
    # by luck, so the size never exceeds what the weights and the repeats lead one to expect.
    scattered = (scatter > _NEGLIGIBLE * squared_students) & (observed > 0)
    return Shares(rate, np.where(scattered, np.minimum(expected, observed), expected), students)


def _products_by_student(candidates: Candidates, rows: Rows, progress: Progress) -> list[Floats]:
    """Sum hits², hits × weight and weight² over the students, counting one side's rows only."""
    tables = [
        candidates.by_cell_and(rows.student, values).T.tocsr()
        for values in (rows.hits, rows.weight)
    ]
    pairs = [(0, 0), (0, 1), (1, 1)]
    in_one_cell = np.diff(tables[1].indptr) == 1
    settled = [table[in_one_cell] for table in tables]
    inside = [candidates.incidence @ _column_products(settled[a], settled[b]) for a, b in pairs]

    # A student with rows in several cells has to be summed within each candidate before squaring.
    straddling = np.flatnonzero(~in_one_cell)
    candidates_of_cell = candidates.incidence.T.tocsr() if len(straddling) else None
    for start in range(0, len(straddling), _STUDENTS_AT_ONCE):
        progress.check()
        some = straddling[start : start + _STUDENTS_AT_ONCE]
        summed = [table[some] @ candidates_of_cell for table in tables]
        for total, (a, b) in zip(inside, pairs, strict=True):
            total += _column_products(summed[a], summed[b])

    # A student's part outside a candidate is their whole less their part inside it.
    whole = [table.sum(axis=1) for table in tables]
    sides = []
    for own, (a, b) in zip(inside, pairs, strict=True):
        mixed = candidates.incidence @ (whole[a] @ tables[b] + whole[b] @ tables[a])
        sides.append(np.stack([own, whole[a] @ whole[b] - mixed + own]))
    return sides


def _column_products(first: Any, second: Any) -> Floats:
    return np.asarray(first.multiply(second).sum(axis=0), dtype=float)
