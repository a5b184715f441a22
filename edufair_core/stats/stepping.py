"""The cut-offs at which curves can be published, so that no few students can be told from them.

A point of a curve counts one set's students above a cut-off. Readers can add and subtract such
counts, across curves too, and so learn of any students whose indicator lies in the span of the
published ones. If that span held anything confined to m students, one of them would have a leverage
of at least 1/m. So points are published one by one, as long as every leverage stays under that.
"""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.stats.round_numbers import between, nobodys_cutoff

_TOLERANCE = 1e-7


def candidate_cutoffs(score: Floats, in_use: float, halvings: int) -> list[float]:
    """Round numbers that are nobody's score: the one in use, then the median, the quartiles …"""
    ordered, count = np.sort(score), 2**halvings
    marks = np.quantile(ordered, (np.arange(count) + 0.5) / count, method="lower").tolist()
    near = [between(low, high) if low < high else low for low, high in pairwise(marks)]
    # The lowest set bit of a place is large for the median and small for the finest quantiles.
    places = sorted(range(1, count), key=lambda place: -(place & -place))
    by_rank: dict[int, float] = {}
    for cutoff in (in_use, *(near[place - 1] for place in places)):
        rank = int(np.searchsorted(ordered, cutoff))
        if 0 < rank < len(ordered):
            is_a_score = ordered[rank] == cutoff
            own = nobodys_cutoff(cutoff, ordered[rank - 1 : rank + 1]) if is_a_score else cutoff
            by_rank.setdefault(rank, own)
    return list(by_rank.values())


def safe_cutoffs(
    score: Floats,
    student: Ints,
    decisions: Sequence[Bools],
    sets: Sequence[Bools],
    candidates: Sequence[float],
    least: int,
) -> list[Floats]:
    """For each set of rows, the candidates at which its curve may have a point.

    Earlier candidates, and then earlier sets, go first.
    Tables give each set's counts under the `decisions`.
    """
    cell = np.searchsorted(np.sort(candidates), score, side="right")
    for rows in (*sets, *decisions):
        cell = pd.factorize(2 * cell + rows)[0]
    first = np.unique(cell, return_index=True)[1]
    # A student with several rows is shared out among them.
    students = np.bincount(cell, 1 / np.bincount(student)[student]).astype(float)
    score, sets = score[first], [rows[first] for rows in sets]

    splits = [rows & own[first] for rows in sets for own in decisions]
    most = len(sets) * (len(candidates) + 1) + len(splits)
    # The curves by themselves, and together with the tables.
    spans = [_Span(students, known, most, least) for known in (sets, [*sets, *splits])]

    chosen: list[list[float]] = [[] for _ in sets]
    for cutoff, (index, rows) in product(candidates, enumerate(sets)):
        tried = sorted([*chosen[index], cutoff])
        step = np.searchsorted(tried, score[rows], side="right")
        if np.bincount(step, students[rows], len(tried) + 1).min() < least - _TOLERANCE:
            continue
        news = [span.news_in(rows & (score >= cutoff)) for span in spans]
        if all(span.allows(new) for span, new in zip(spans, news, strict=True)):
            chosen[index] = tried
            for span, new in zip(spans, news, strict=True):
                span.add(new)
    return [np.array(own) for own in chosen]


class _Span:
    """An orthonormal basis of what is published, over cells of students who are alike in it."""

    def __init__(self, students: Floats, known: Sequence[Bools], most: int, least: int) -> None:
        self._students = students
        self._basis = np.empty((min(most, len(students)), len(students)))
        self._size = 0
        self._leverage: Floats = np.zeros(len(students))
        for cells in known:
            self.add(self.news_in(cells))
        # Where tables count a few, such as three who are flagged, curves may add next to nothing.
        self._limit = np.maximum(1 / least, self._leverage * (1 + 1 / least)) + _TOLERANCE

    def news_in(self, cells: Bools) -> Floats:
        """The direction that a count of these cells adds, or zeros if it follows already."""
        basis, own = self._basis[: self._size], cells * np.sqrt(self._students)
        new = own - (basis @ own) @ basis
        length = np.linalg.norm(new)
        return np.asarray(new / length if length > _TOLERANCE * np.linalg.norm(own) else 0 * new)

    def allows(self, new: Floats) -> bool:
        return bool((self._leverage + new**2 / self._students <= self._limit).all())

    def add(self, new: Floats) -> None:
        if new.any():
            self._basis[self._size] = new
            self._leverage += new**2 / self._students
            self._size += 1
