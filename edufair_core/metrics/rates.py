"""The rates of a yes/no decision, all defined on the four cells of the confusion table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.metrics.clusters import Spread
from edufair_core.metrics.proportions import Proportion, proportion
from edufair_core.metrics.sample import Sample, kish_size

TN, FP, FN, TP = range(4)
_ALL = [TN, FP, FN, TP]

# The cells that count as a hit, and the cells that they are counted among.
RATES: Mapping[str, tuple[list[int], list[int]]] = {
    "outcome_rate": ([FN, TP], _ALL),
    "selection_rate": ([FP, TP], _ALL),
    "tpr": ([TP], [FN, TP]),
    "fnr": ([FN], [FN, TP]),
    "fpr": ([FP], [TN, FP]),
    "precision": ([TP], [FP, TP]),
    "accuracy": ([TN, TP], _ALL),
    "jaccard": ([TP], [FP, FN, TP]),
}


@dataclass(frozen=True)
class Rate:
    share: Proportion
    students: float
    """Effective number of students in the denominator."""


def confusion_cell(sample: Sample, flagged: Bools) -> Ints:
    return 2 * sample.outcome.astype(np.intp) + flagged


def rates(sample: Sample, flagged: Bools) -> dict[str, Rate]:
    """Every rate whose denominator holds someone."""
    cell = confusion_cell(sample, flagged)
    by_cell = np.ascontiguousarray(sample.tabulate(cell, 4).T)
    squares = np.bincount(cell, np.square(sample.weight), 4)
    spreads = _spreads(sample, cell)
    found = {}
    for name, (hit, among) in RATES.items():
        totals = by_cell[among].sum(axis=0)
        if (total := totals.sum()) > 0:
            effective_rows = float(total**2 / squares[among].sum())
            share = proportion(by_cell[hit].sum(axis=0), totals, effective_rows, spreads.get(name))
            found[name] = Rate(share, kish_size(totals))
    return found


def _spreads(sample: Sample, cell: Ints) -> dict[str, Spread]:
    if (clusters := sample.clusters) is None:
        return {}
    totals = clusters.totals(cell, 4, sample.weight)
    return {
        name: clusters.spread(rate_of(name, totals), np.isin(np.arange(4), among)[cell])
        for name, (_, among) in RATES.items()
    }


def share_of(hit: Bools, among: Sample) -> Proportion:
    """The share of a sample's rows that are hits."""
    weight = among.weight
    spread = among.clusters.spread_of_mean(hit, weight) if among.clusters else None
    hits, totals = among.per_student(weight * hit), among.per_student(weight)
    return proportion(hits, totals, kish_size(weight), spread)


def rate_of(name: str, cells: Floats) -> Floats:
    """One rate for each row of confusion totals. NaN where its denominator is empty."""
    hit, among = RATES[name]
    with np.errstate(invalid="ignore"):
        return np.asarray(cells[..., hit].sum(axis=-1) / cells[..., among].sum(axis=-1))


def confusion_by_cutoff(sample: Sample, cutoffs: Floats) -> Floats:
    """Confusion totals (columns) at each of the ascending cut-offs (rows)."""
    passed = np.searchsorted(cutoffs, sample.score, side="right")
    levels = len(cutoffs) + 1
    totals = np.bincount(passed + levels * sample.outcome, sample.weight, 2 * levels)
    running = totals.reshape(2, levels).cumsum(axis=1)
    below, above = running[:, :-1], running[:, -1:] - running[:, :-1]
    return np.column_stack([below[0], above[0], below[1], above[1]])
