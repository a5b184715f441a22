"""The bootstrap over students, done on counts so that its cost hardly grows with the rows."""

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.metrics.roc import RocCurve
from edufair_core.metrics.sample import Sample

MOST_BLOCKS = 500
BINS_PER_CLASS = 128

# Resampled curves are read at these false positive rates, closer together where curves are steep.
_GRID_EDGES = (1 - np.cos(np.linspace(0, np.pi, 201))) / 2
GRID = (_GRID_EDGES[:-1] + _GRID_EDGES[1:]) / 2
GRID_WIDTHS = np.diff(_GRID_EDGES)


class Bootstrap:
    """Fixed redraws of one group's students, each with all of their rows.

    A large group is first dealt at random into blocks of students, which are redrawn whole. The
    same redraws serve any scores of the same rows, which is what pairs a before with an after.
    """

    def __init__(self, sample: Sample, resamples: int, rng: np.random.Generator) -> None:
        self._blocks = min(sample.students, MOST_BLOCKS)
        self._block = (rng.permutation(sample.students) % self._blocks)[sample.student]
        self._weight = sample.weight / sample.weight.mean()
        drawn = rng.integers(self._blocks, size=(resamples, self._blocks))
        drawn += np.arange(resamples)[:, None] * self._blocks
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        self._times = np.vstack([np.ones(self._blocks), times]).astype(np.uint8)

    def totals(self, cell: Ints, cells: int, precision: type = float) -> Floats:
        """Weight in each cell (columns): row 0 as observed, then one row per redraw."""
        table = np.bincount(self._block * cells + cell, self._weight, self._blocks * cells)
        by_block: Floats = table.reshape(self._blocks, cells).astype(precision)
        return np.asarray(self._times.astype(precision) @ by_block)

    def means(self, values: Floats) -> Floats:
        """The weighted mean, in the rows of `totals`."""
        sums, weights = (np.bincount(self._block, self._weight * v) for v in (values, 1.0))
        return np.asarray((self._times @ sums) / (self._times @ weights))

    def curves(self, sample: Sample, curve: RocCurve) -> Floats:
        """True positive rates on `GRID`, in the rows of `totals`. NaN where a class is missing."""
        # A bin ends wherever either class passes another of its quantiles, and never inside a tie.
        level = np.floor(curve.fpr * BINS_PER_CLASS) + np.floor(curve.tpr * BINS_PER_CLASS)
        passes = np.diff(level) > 0
        large = np.maximum(np.diff(curve.fpr), np.diff(curve.tpr)) * BINS_PER_CLASS >= 1
        bin_of_step = np.concatenate([[0], np.cumsum(passes[:-1] | large[1:])])
        bins = int(bin_of_step[-1]) + 1
        totals = self.totals(bin_of_step[curve.step] + bins * sample.outcome, 2 * bins, np.float32)
        return curves_on_grid(totals[:, :bins], totals[:, bins:])


def curves_on_grid(negatives: Floats | Ints, positives: Floats | Ints) -> Floats:
    """One ROC curve per row of counts over score bins, highest bin first."""
    fpr, tpr = _cumulative_share(negatives), _cumulative_share(positives)
    missing = np.isnan(fpr[:, -1] + tpr[:, -1])
    fpr[missing] = tpr[missing] = 0.0
    # Laid end to end, all the curves are read in one call.
    offset = 2.0 * np.arange(len(fpr))[:, None]
    heights = np.interp(GRID + offset, (fpr + offset).ravel(), tpr.ravel())
    heights[missing] = np.nan
    return np.asarray(heights)


def area_between(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.abs(a - b) @ GRID_WIDTHS)


def _cumulative_share(counts: Floats | Ints) -> Floats:
    running = np.zeros((len(counts), counts.shape[1] + 1))
    np.cumsum(counts, axis=1, out=running[:, 1:])
    with np.errstate(invalid="ignore"):
        return running / running[:, -1:]
