"""The largest studentised gap that chance alone gives, when the mistakes are shuffled.

Judging each gap against that largest one corrects for the search: it is the single-step max-T
adjustment of Westfall and Young (1993). Only the number of mistakes that fall into each cell
matters, so that is all that a shuffle draws.
"""

from collections.abc import Sequence
from math import ceil
from typing import Literal

import numpy as np

from edufair_core.analyses.subgroups.comparison import Comparison
from edufair_core.analyses.subgroups.likelihood import studentised_gap
from edufair_core.arrays import Floats
from edufair_core.runtime.progress import Progress

# With one less than a multiple of 20, the level of 5% is met exactly.
_SHUFFLES, _SHUFFLES_OF_A_LARGE_SEARCH = 999, 199
_LARGE_SEARCH_ENTRIES = 1_000_000
_COUNTS_AT_ONCE = 2_000_000
# Drawing one cell's count takes about as long as dealing out this many single mistakes.
_COST_OF_A_CELL = 15


def largest_chance_gaps(comparisons: Sequence[Comparison], seed: int, progress: Progress) -> Floats:
    """Give each shuffle's largest studentised gap, over all candidates and all the mistakes."""
    rng = np.random.default_rng(seed)
    entries = sum(comparison.candidates.incidence.nnz for comparison in comparisons)
    shuffles = _SHUFFLES if entries < _LARGE_SEARCH_ENTRIES else _SHUFFLES_OF_A_LARGE_SEARCH
    largest = np.zeros(shuffles)
    for index, comparison in enumerate(comparisons):
        shuffle = _Shuffle(comparison)
        widest = max(comparison.candidates.incidence.shape)
        at_once = max(1, _COUNTS_AT_ONCE // widest)
        for start in range(0, shuffles, at_once):
            done = index + start / shuffles
            progress.report("Checking the subgroups against chance", done, len(comparisons))
            some = largest[start : start + at_once]
            np.maximum(some, shuffle.largest_gaps(len(some), rng), out=some)
    return largest


class _Shuffle:
    """Deals the mistakes out among the students of the cells, who all count the same.

    The observed gaps are studentised for weights, repeats and clusters, so they share this scale.
    """

    def __init__(self, comparison: Comparison) -> None:
        candidates, rows = comparison.candidates, comparison.rows
        self._students = np.diff(candidates.by_cell_and(rows.student, rows.weight).indptr)
        self._total = int(self._students.sum())
        self._mistakes = ceil(rows.rate * self._total - 1e-6)
        sizes = candidates.incidence @ self._students
        order = np.argsort(sizes, kind="stable")
        self._incidence = candidates.incidence[order].astype(np.float32)
        distinct, self._first_of_size = np.unique(sizes[order], return_index=True)
        self._sizes = np.stack([distinct, self._total - distinct])[..., np.newaxis]

    def largest_gaps(self, shuffles: int, rng: np.random.Generator) -> Floats:
        dealt = min(self._mistakes, self._total - self._mistakes)
        method: Literal["count", "marginals"] = (
            "count" if dealt < _COST_OF_A_CELL * len(self._students) else "marginals"
        )
        by_cell = rng.multivariate_hypergeometric(self._students, self._mistakes, shuffles, method)
        inside = self._incidence @ np.ascontiguousarray(by_cell.T, dtype=np.float32)
        # Among candidates of one size, the one with the most mistakes has the largest gap.
        most = np.maximum.reduceat(inside, self._first_of_size).astype(float)
        rates = np.stack([most, self._mistakes - most]) / self._sizes
        return np.asarray(studentised_gap(rates, self._sizes).max(axis=0))
