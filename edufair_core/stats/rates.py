"""The rates of a yes/no decision, all defined on the four cells of the confusion table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.lazy import lazy
from edufair_core.stats.sample import Sample, kish_size
from edufair_core.stats.uncertainty.clusters import Spread
from edufair_core.stats.uncertainty.proportions import Proportion, proportion

TN, FP, FN, TP = range(4)
_ALL = [TN, FP, FN, TP]


@dataclass(frozen=True, eq=False)
class Cells:
    """A rate's definition: the cells that count as a `hit`, and those it is counted `among`."""

    hit: list[int]
    among: list[int]

    @property
    def outcome(self) -> bool | None:
        """The outcome that all whom it is counted among share, or None if they differ."""
        return _shared({cell in (FN, TP) for cell in self.among})

    @property
    def flagged(self) -> bool | None:
        """The decision that all whom it is counted among share, or None if they differ."""
        return _shared({cell in (FP, TP) for cell in self.among})

    @property
    def needs_outcome(self) -> bool:
        """Whether the rate tells apart two students who differ only in their outcome."""
        twins = ((TN, FN), (FP, TP))
        return any((a in own) != (b in own) for own in (self.hit, self.among) for a, b in twins)

    @lazy
    def masks(self) -> tuple[Bools, Bools]:
        """For each of the four cells, whether it is counted among and whether it is a hit."""
        return np.isin(_ALL, self.among), np.isin(_ALL, self.hit)

    def rate(self, totals: Floats) -> Floats:
        """Return the rate for each row of confusion totals, or NaN if its denominator is empty."""
        is_among, is_hit = self.masks
        with np.errstate(invalid="ignore"):
            return np.asarray((totals @ is_hit) / (totals @ is_among))


def _shared(values: set[bool]) -> bool | None:
    return values.pop() if len(values) == 1 else None


RATES: Mapping[str, Cells] = {
    "outcome_rate": Cells([FN, TP], _ALL),
    "selection_rate": Cells([FP, TP], _ALL),
    "tpr": Cells([TP], [FN, TP]),
    "fnr": Cells([FN], [FN, TP]),
    "fpr": Cells([FP], [TN, FP]),
    "precision": Cells([TP], [FP, TP]),
    "accuracy": Cells([TN, TP], _ALL),
    "jaccard": Cells([TP], [FP, FN, TP]),
}


@dataclass(frozen=True)
class Rate:
    share: Proportion
    students: float
    """Effective number of students in the denominator."""


def confusion_cell(sample: Sample, flagged: Bools, rows: Ints | slice = slice(None)) -> Ints:
    """Without outcomes the table has just two cells, from which only the share flagged follows."""
    if sample.known_outcome is None:
        return flagged[rows].astype(np.intp)
    return 2 * sample.outcome[rows].astype(np.intp) + flagged[rows]


def rates(sample: Sample, flagged: Bools, wanted: Mapping[str, Cells] = RATES) -> dict[str, Rate]:
    """Count each of the `wanted` rates. Those with nobody in the denominator are left out."""
    if sample.known_outcome is None and any(cells.needs_outcome for cells in wanted.values()):
        raise TypeError("Without outcomes, only the share flagged can be counted.")
    cell = confusion_cell(sample, flagged)
    by_student = sample.tabulate(cell, 4)
    totals, products = np.bincount(cell, sample.weight, 4).astype(float), by_student.T @ by_student
    squares = np.bincount(cell, np.square(sample.weight), 4)
    spreads = _spreads(sample, cell, wanted)
    found = {}
    for name, cells in wanted.items():
        among = cells.among
        if (total := float(totals[among].sum())) > 0:
            hit, own = cells.masks[1][among], products[among][:, among]
            effective_rows = total**2 / float(squares[among].sum())
            share = proportion(totals[among], own, hit, effective_rows, spreads.get(name))
            found[name] = Rate(share, total**2 / float(own.sum()))
    return found


def _spreads(sample: Sample, cell: Ints, wanted: Mapping[str, Cells]) -> dict[str, Spread]:
    if (clusters := sample.clusters) is None:
        return {}
    totals = clusters.totals(cell, 4, sample.weight)
    return {
        name: clusters.spread(cells.rate(totals), cells.masks[0][cell])
        for name, cells in wanted.items()
    }


def share_of(hit: Bools, among: Sample) -> Proportion:
    """Return the share of a sample's rows that are hits."""
    weight = among.weight
    spread = among.clusters.spread_of_mean(hit, weight) if among.clusters else None
    parts = among.tabulate(hit.astype(np.intp), 2)
    is_hit = np.array([False, True])
    return proportion(parts.sum(axis=0), parts.T @ parts, is_hit, kish_size(weight), spread)


def rate_of(name: str, totals: Floats) -> Floats:
    """Return one of the standard `RATES` for each row of confusion totals."""
    return RATES[name].rate(totals)


def confusion_by_cutoff(sample: Sample, cutoffs: Floats) -> Floats:
    """Return the confusion totals (columns) at each of the ascending cut-offs (rows)."""
    passed = np.searchsorted(cutoffs, sample.score, side="right")
    levels = len(cutoffs) + 1
    if sample.known_outcome is not None:
        passed += levels * sample.outcome
    totals = np.bincount(passed, sample.weight, 2 * levels)
    running = totals.reshape(2, levels).cumsum(axis=1)
    below, above = running[:, :-1], running[:, -1:] - running[:, :-1]
    return np.column_stack([below[0], above[0], below[1], above[1]])
