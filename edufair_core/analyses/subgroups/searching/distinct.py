"""Which candidates tell something of their own, and which only restate another.

If women are served badly, so are young women and women of every region. If young women of one
region are, then so are women as a whole, a little. A reader should be told each thing once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from edufair_core.analyses.subgroups.searching.candidates import NO_VALUE
from edufair_core.analyses.subgroups.searching.comparison import Comparison
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.runtime.progress import Progress
from edufair_core.stats.uncertainty.estimate import Z

# A candidate within chance is shown if this much of its strength is its own.
_OWN_PART = 0.75


def distinct_candidates(
    comparison: Comparison, bar: float, most_within_chance: int, progress: Progress
) -> list[int]:
    """Choose the distinct candidates whose score is over `bar`, then a few that are not.

    They are taken from the highest score down, and each must add to those before it.
    """
    strength, score = comparison.strength, comparison.score
    chosen = _Chosen(comparison)
    beyond_chance = {
        tuple(comparison.candidates.conditions[candidate].tolist()): int(candidate)
        for candidate in np.flatnonzero(score > bar)
    }
    within_chance = 0
    order = np.argsort(-score, kind="stable")
    for candidate in order[strength[order] > 0].tolist():
        progress.check()
        if score[candidate] > bar:
            wider = _wider(comparison.candidates.conditions[candidate])
            simpler = [beyond_chance[own] for own in wider if own in beyond_chance]
            stands_out = all(chosen.excess_within(candidate, own) > Z for own in simpler)
            needed = comparison.strength_needed(candidate, bar)
            if stands_out and chosen.own_strength(candidate) > needed:
                chosen.add(candidate)
        elif within_chance == most_within_chance:
            break
        elif chosen.own_strength(candidate) > _OWN_PART * strength[candidate]:
            chosen.add(candidate)
            within_chance += 1
    return list(chosen.cells)


def _wider(conditions: Ints) -> Iterator[tuple[int, ...]]:
    """Yield the conditions with one or more of them left out, but not all."""
    asked = np.flatnonzero(conditions != NO_VALUE).tolist()
    for size in range(1, len(asked)):
        for kept in combinations(asked, size):
            yield tuple(
                code if column in kept else NO_VALUE
                for column, code in enumerate(conditions.tolist())
            )


@dataclass(frozen=True, eq=False)
class _Strata:
    """A division of the cells. `totals` has the hits, weight and squared weight of each stratum."""

    of_cell: Ints
    totals: Floats


class _Chosen:
    """The candidates chosen so far, and how much of another's gap they leave unexplained."""

    def __init__(self, comparison: Comparison) -> None:
        self.cells: dict[int, Bools] = {}
        self._comparison = comparison
        rows, self._candidates = comparison.rows, comparison.candidates
        self._by_cell = np.stack(
            [self._candidates.by_cell(own) for own in (rows.hits, rows.weight, rows.weight**2)]
        )
        self._sides = self._candidates.sides(self._by_cell.T)[..., np.newaxis]
        self._strata: dict[tuple[int | None, ...], _Strata] = {}

    def add(self, candidate: int) -> None:
        self.cells[candidate] = self._candidates.holds(candidate)
        self._strata.clear()

    def excess_within(self, candidate: int, wider: int) -> float:
        """Give the strength of a candidate's gap against the rest of a wider one."""
        own = self._sides[0, candidate]
        return self._strength(candidate, own, self._sides[0, wider] - own)

    def own_strength(self, candidate: int) -> float:
        """Give the strength that is left when like is compared with like.

        The candidate is compared with the rest of each chosen one that contains it, or else with
        everybody. The other chosen ones serve as strata, so that their gaps are not counted again.
        """
        cells = self._candidates.cells_of(candidate)
        containing = [c for c, held in self.cells.items() if held[cells[0]] and held[cells].all()]
        strengths = []
        containers: Sequence[int | None] = containing if containing else (None,)
        for container in containers:
            strata = self._divide(container, containing)
            own = _sum_by(strata.of_cell[cells], self._by_cell[:, cells], strata.totals.shape[1])
            strengths.append(self._strength(candidate, own, strata.totals - own))
        return min(strengths)

    def _divide(self, container: int | None, containing: list[int]) -> _Strata:
        """Put each cell with the worst-served chosen one that holds it, if that is a stratum."""
        key = (container, *containing)
        if key not in self._strata:
            others = [chosen for chosen in self.cells if chosen not in containing]
            others.sort(key=lambda chosen: float(self._comparison.shares.rate[0, chosen]))
            of_cell = np.zeros(self._candidates.cells, dtype=np.int32)
            for stratum, chosen in enumerate(others, start=1):
                of_cell[self._candidates.cells_of(chosen)] = stratum
            among = slice(None) if container is None else self._candidates.cells_of(container)
            totals = _sum_by(of_cell[among], self._by_cell[:, among], len(others) + 1)
            self._strata[key] = _Strata(of_cell, totals)
        return self._strata[key]

    def _strength(self, candidate: int, own: Floats, rest: Floats) -> float:
        """Scale a plain comparison as the design scales the candidate's own against everybody."""
        plain = _stratified_gap(*self._sides[:, candidate])
        if plain <= 0:
            return 0.0
        return float(_stratified_gap(own, rest) / plain * self._comparison.strength[candidate])


def _sum_by(stratum: Ints, by_cell: Floats, strata: int) -> Floats:
    return np.stack([np.bincount(stratum, values, strata) for values in by_cell])


def _stratified_gap(own: Floats, rest: Floats) -> float:
    """Pool the gaps of the strata that have both sides, and divide by the standard error."""
    compared = np.minimum(own[1], rest[1]) > 1e-9 * (own[1] + rest[1])
    (hits, weight, squares), (rest_hits, rest_weight, rest_squares) = (
        side[:, compared] for side in (own, rest)
    )
    share = weight / (weight + rest_weight)
    rate = (hits + rest_hits) / (weight + rest_weight)
    variance = rate * (1 - rate) @ ((1 - share) ** 2 * squares + share**2 * rest_squares)
    return float((hits - rate * weight).sum() / np.sqrt(variance)) if variance > 1e-12 else 0.0
