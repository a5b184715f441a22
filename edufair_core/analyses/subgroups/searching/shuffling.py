"""The highest score that chance alone gives any candidate, when the mistakes are shuffled.

Judging each score against that highest one corrects for the search: it is the single-step max-T
adjustment of Westfall and Young (1993). Only the number of mistakes that fall into each cell
matters, so that is all that a shuffle draws.
"""

from collections.abc import Sequence
from math import ceil
from typing import Literal

import numpy as np

from edufair_core.analyses.subgroups.searching.comparison import Comparison, handicapped
from edufair_core.analyses.subgroups.searching.likelihood import studentised_gap
from edufair_core.arrays import Floats
from edufair_core.runtime.progress import Progress

# With one less than a multiple of 20, the level of 5% is met exactly.
_SHUFFLES, _SHUFFLES_OF_A_LARGE_SEARCH = 999, 199
_LARGE_SEARCH_ENTRIES = 1_000_000
_COUNTS_AT_ONCE = 2_000_000
# Drawing one cell's count takes about as long as dealing out this many single mistakes.
_COST_OF_A_CELL = 15


def highest_chance_scores(
    comparisons: Sequence[Comparison], seed: int, progress: Progress
) -> Floats:
    """Give each shuffle's highest score, over all candidates and all the mistakes."""
    rng = np.random.default_rng(seed)
    entries = sum(comparison.candidates.incidence.nnz for comparison in comparisons)
    shuffles = _SHUFFLES if entries < _LARGE_SEARCH_ENTRIES else _SHUFFLES_OF_A_LARGE_SEARCH
    highest = np.zeros(shuffles)
    for index, comparison in enumerate(comparisons):
        shuffle = _Shuffle(comparison)
        widest = max(comparison.candidates.incidence.shape)
        at_once = max(1, _COUNTS_AT_ONCE // widest)
        for start in range(0, shuffles, at_once):
            done = index + start / shuffles
            progress.report("Checking the subgroups against chance", done, len(comparisons))
            some = highest[start : start + at_once]
            np.maximum(some, shuffle.highest_scores(len(some), rng), out=some)
    return highest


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
        order = np.lexsort((sizes, comparison.handicap))
        self._incidence = candidates.incidence[order].astype(np.float32)
        kinds, self._first_of_kind = np.unique(
            np.stack([comparison.handicap, sizes])[:, order], axis=1, return_index=True
        )
        self._handicap, size = kinds[..., np.newaxis]
        self._sizes = np.stack([size, self._total - size])

    def highest_scores(self, shuffles: int, rng: np.random.Generator) -> Floats:
        dealt = min(self._mistakes, self._total - self._mistakes)
        method: Literal["count", "marginals"] = (
            "count" if dealt < _COST_OF_A_CELL * len(self._students) else "marginals"
        )
        by_cell = rng.multivariate_hypergeometric(self._students, self._mistakes, shuffles, method)
        inside = self._incidence @ np.ascontiguousarray(by_cell.T, dtype=np.float32)
        # Among candidates of one size and handicap, the one with the most mistakes scores highest.
        most = np.maximum.reduceat(inside, self._first_of_kind).astype(float)
        rates = np.stack([most, self._mistakes - most]) / self._sizes
        scores = handicapped(studentised_gap(rates, self._sizes), self._handicap)
        return np.asarray(scores.max(axis=0))
