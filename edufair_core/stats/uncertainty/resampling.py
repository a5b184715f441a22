"""Redraws of students and of clusters, done on counts so that more rows cost little more."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import chdtri

from edufair_core.arrays import Floats, Ints
from edufair_core.stats.roc import RocCurve
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.clusters import MOST_BLOCKS, Spread

BINS_PER_CLASS = 128

# Resampled curves are read at these false positive rates, closer together where curves are steep.
_GRID_EDGES = (1 - np.cos(np.linspace(0, np.pi, 201))) / 2
GRID = (_GRID_EDGES[:-1] + _GRID_EDGES[1:]) / 2
GRID_WIDTHS = np.diff(_GRID_EDGES)


class Redraws:
    """Fixed redraws of one group. They serve any scores of its rows, which pairs before and after.

    Students are redrawn with all of their rows; those of a large group in random blocks. If there
    are clusters, a second way draws normal errors with the covariance of their replicates, from a
    `seed` that all groups share. A result has the observed value and then each redraw on its first
    axis, and the one or two ways on its second.
    """

    def __init__(self, sample: Sample, resamples: int, rng: np.random.Generator, seed: int) -> None:
        self._clusters, self._resamples, self._seed = sample.clusters, resamples, seed
        self._blocks = min(sample.students, MOST_BLOCKS)
        self._block = (rng.permutation(sample.students) % self._blocks)[sample.student]
        self._weight = sample.weight / sample.weight.mean()
        drawn = rng.integers(self._blocks, size=(resamples, self._blocks))
        drawn += np.arange(resamples)[:, None] * self._blocks
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        self._times = np.vstack([np.ones(self._blocks), times]).astype(np.uint8)

    def of(
        self, statistic: Callable[[Floats], Floats], cell: Ints, cells: int, precision: type = float
    ) -> Floats:
        """Return a statistic as observed and on each redraw.

        `statistic` takes the weight in each cell (columns), for many redraws (rows).
        """
        table = np.bincount(self._block * cells + cell, self._weight, self._blocks * cells)
        by_block: Floats = table.reshape(self._blocks, cells).astype(precision)
        by_student = statistic(self._times.astype(precision) @ by_block)
        if (clusters := self._clusters) is None:
            return by_student[:, None]
        spread = clusters.spread(statistic(clusters.totals(cell, cells, self._weight)))
        return self._with_clusters(by_student, spread)

    def means(self, values: Floats) -> Floats:
        sums, weights = (np.bincount(self._block, self._weight * v) for v in (values, 1.0))
        by_student: Floats = (self._times @ sums) / (self._times @ weights)
        if self._clusters is None:
            return by_student[:, None]
        return self._with_clusters(by_student, self._clusters.spread_of_mean(values, self._weight))

    def curves(self, sample: Sample, curve: RocCurve) -> Floats:
        """Return the true positive rates on `GRID`, which are NaN where a class is missing."""
        # A bin ends wherever either class passes another of its quantiles, and never inside a tie.
        level = np.floor(curve.fpr * BINS_PER_CLASS) + np.floor(curve.tpr * BINS_PER_CLASS)
        passes = np.diff(level) > 0
        large = np.maximum(np.diff(curve.fpr), np.diff(curve.tpr)) * BINS_PER_CLASS >= 1
        bin_of_step = np.concatenate([[0], np.cumsum(passes[:-1] | large[1:])])
        bins = int(bin_of_step[-1]) + 1
        return self.of(
            lambda totals: curves_on_grid(totals[:, :bins], totals[:, bins:]),
            bin_of_step[curve.step] + bins * sample.outcome,
            2 * bins,
            np.float32,
        )

    def stretched(self, draws: Floats, freedom: float) -> Floats:
        """Return the draws with the clusters' normal errors turned into Student's t errors."""
        if self._clusters is None:
            return draws
        evenly = (np.arange(self._resamples) + 0.5) / self._resamples
        scale = np.append(1, np.sqrt(freedom / chdtri(freedom, evenly)))
        errors = (draws[:, 1] - draws[0, 1]).T * scale
        return np.stack([draws[:, 0], draws[0, 1] + errors.T], axis=1)

    def _with_clusters(self, by_student: Floats, spread: Spread) -> Floats:
        normals = _normals(self._seed, self._resamples, len(spread.deviations))
        return np.stack([by_student, by_student[0] + normals @ spread.deviations], axis=1)


def freedom_of(*samples: Sample) -> float:
    """Return the degrees of freedom of a figure of one group, or of a gap between two."""
    spreads = [sample.clusters.layout for sample in samples if sample.clusters]
    return sum(spreads[1:], spreads[0]).freedom if spreads else np.inf


@lru_cache(2)
def _normals(seed: int, resamples: int, replicates: int) -> Floats:
    """Return standard normal draws, after a first row of zeros for the observed value."""
    drawn = np.random.default_rng(seed).normal(size=(resamples, replicates))
    return np.vstack([np.zeros(replicates), drawn])


def curves_on_grid(negatives: Floats | Ints, positives: Floats | Ints) -> Floats:
    """Return a ROC curve for each row of counts over score bins, highest bin first."""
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
