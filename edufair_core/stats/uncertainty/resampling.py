"""Redraws of students and of clusters, done on counts so that more rows cost little more."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import chdtri

from edufair_core.arrays import Floats, Ints
from edufair_core.stats.roc import RocCurve
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.clusters import MOST_BLOCKS

BINS_PER_CLASS = 128
_DRAWS_AT_ONCE = 340

# Resampled curves are read at these false positive rates, closer together where curves are steep.
# They are whole numbers of steps, so that a table can say how many lie below any rate.
_STEPS = 2**16
_GRID_EDGES = (1 - np.cos(np.linspace(0, np.pi, 201))) / 2
GRID = (np.round((_GRID_EDGES[:-1] + _GRID_EDGES[1:]) / 2 * _STEPS) / _STEPS).astype(np.float32)
GRID_WIDTHS = np.diff(_GRID_EDGES)
_GRID_POINTS_REACHED = np.searchsorted(GRID * _STEPS, np.arange(_STEPS + 1), "right").astype("u1")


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
        self._times = np.ones((1 + resamples, self._blocks), np.uint8)
        for rows in batches(resamples):
            times = self._times[1:][rows]
            drawn = rng.integers(self._blocks, size=times.shape)
            drawn += np.arange(len(times))[:, None] * self._blocks
            times[:] = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)

    def of(
        self, statistic: Callable[[Floats], Floats], cell: Ints, cells: int, precision: type = float
    ) -> Floats:
        """Return a statistic as observed and on each redraw.

        `statistic` takes the weight in each cell (columns), for many redraws (rows).
        """
        table = np.bincount(self._block * cells + cell, self._weight, self._blocks * cells)
        by_block: Floats = table.reshape(self._blocks, cells).astype(precision)
        by_student = np.concatenate(
            [
                statistic(self._times[rows].astype(precision) @ by_block)
                for rows in batches(len(self._times))
            ]
        )
        if (clusters := self._clusters) is None:
            return by_student[:, None]
        totals = clusters.totals(cell, cells, self._weight)
        # A replicate that leaves out none of these rows gives the observed value again.
        spread = clusters.spread(statistic(totals[np.append(0, 1 + clusters.moving)]))
        return self._with_clusters(by_student, spread.deviations)

    def means(self, values: Floats) -> Floats:
        sums, weights = (np.bincount(self._block, self._weight * v) for v in (values, 1.0))
        by_student: Floats = (self._times @ sums) / (self._times @ weights)
        if (clusters := self._clusters) is None:
            return by_student[:, None]
        spread = clusters.spread_of_mean(values, self._weight)
        return self._with_clusters(by_student, spread.deviations[clusters.moving])

    def curves(self, sample: Sample, curve: RocCurve) -> Floats:
        """Return the true positive rates on `GRID`, which are NaN where a class is missing."""
        # A bin ends wherever either class passes another of its quantiles, and never inside a tie.
        level = np.floor(curve.fpr * BINS_PER_CLASS) + np.floor(curve.tpr * BINS_PER_CLASS)
        passes = np.diff(level) > 0
        across, up = np.diff(curve.fpr), np.diff(curve.tpr)
        large = np.maximum(across, up) * BINS_PER_CLASS >= 1
        bin_of_step = np.concatenate([[0], np.cumsum(passes[:-1] | large[1:])])
        run = straight_runs(np.bincount(bin_of_step, across), np.bincount(bin_of_step, up))
        bins = int(run[-1]) + 1
        return self.of(
            lambda totals: curves_on_grid(totals[:, :bins], totals[:, bins:]),
            run[bin_of_step][curve.step] + bins * sample.outcome,
            2 * bins,
            np.float32,
        )

    def stretched(self, draws: Floats, freedom: float) -> Floats:
        """Return the draws with the clusters' normal errors turned into Student's t errors."""
        if self._clusters is None:
            return draws
        scale = _normal_to_t(freedom, self._resamples).astype(draws.dtype)
        errors = (draws[:, 1] - draws[0, 1]).T * scale
        return np.stack([draws[:, 0], draws[0, 1] + errors.T], axis=1)

    def _with_clusters(self, by_student: Floats, deviations: Floats) -> Floats:
        """`deviations` are those of the replicates that move these rows."""
        assert self._clusters is not None
        normals = _normals(self._seed, self._resamples, self._clusters.replicates)
        precision = by_student.dtype
        errors = normals[self._clusters.moving].T.astype(precision) @ deviations.astype(precision)
        errors += by_student[0]
        return np.stack([by_student, errors], axis=1)


def freedom_of(*samples: Sample) -> float:
    """Return the degrees of freedom of a figure of one group, or of a gap between two."""
    spreads = [sample.clusters.layout for sample in samples if sample.clusters]
    return sum(spreads[1:], spreads[0]).freedom if spreads else np.inf


@lru_cache(2)
def _normals(seed: int, resamples: int, replicates: int) -> Floats:
    """Return standard normal draws for each replicate (rows), after a 0 for what was observed."""
    drawn = np.random.default_rng(seed).normal(size=(resamples, replicates))
    return np.vstack([np.zeros(replicates), drawn]).T.copy()


@lru_cache(4)
def _normal_to_t(freedom: float, resamples: int) -> Floats:
    evenly = (np.arange(resamples) + 0.5) / resamples
    return np.append(1, np.sqrt(freedom / chdtri(freedom, evenly)))


def batches(draws: int, at_once: int = _DRAWS_AT_ONCE) -> list[slice]:
    """Divide the draws into parts whose arrays stay in the processor's cache."""
    return [slice(start, start + at_once) for start in range(0, draws, at_once)]


def straight_runs(negatives: Floats | Ints, positives: Floats | Ints) -> Ints:
    """Number score bins anew, so that neighbours which hold only the same class become one.

    A ROC curve runs straight through such bins, whichever of their students are drawn.
    """
    mixed, has_positives = (negatives > 0) & (positives > 0), positives > 0
    bends = mixed[1:] | mixed[:-1] | (has_positives[1:] != has_positives[:-1])
    return np.append(0, np.cumsum(bends))


def curves_on_grid(negatives: Floats | Ints, positives: Floats | Ints) -> Floats:
    """Return a ROC curve for each row of counts over score bins, highest bin first."""
    with np.errstate(invalid="ignore"):
        fpr, tpr = _cumulative_share(negatives), _cumulative_share(positives)
    missing = np.isnan(fpr[:, -1] + tpr[:, -1])
    fpr[missing] = np.linspace(0, 1, fpr.shape[1])
    # This is `np.interp` for all curves at once, which counts where that would search.
    reached = _GRID_POINTS_REACHED.take((fpr[:, 1:] * _STEPS).astype(np.intp))
    reached = reached + len(GRID) * np.arange(len(fpr))[:, None]
    segment = np.bincount(reached.ravel()).cumsum()[:-1].reshape(-1, len(GRID))
    # An upright segment has no slope, and no point of the grid lies on it.
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = (tpr[:, 1:] - tpr[:, :-1]) / (fpr[:, 1:] - fpr[:, :-1])
        level = tpr[:, :-1] - slope * fpr[:, :-1]
    heights = slope.take(segment)
    heights *= GRID
    heights += level.take(segment)
    heights[missing] = np.nan
    return np.asarray(heights)


def area_between(a: Floats, b: Floats) -> Floats:
    apart = a - b
    np.abs(apart, out=apart)
    areas = apart.reshape(-1, len(GRID)) @ GRID_WIDTHS.astype(apart.dtype)
    return np.asarray(areas.reshape(apart.shape[:-1]), float)


def _cumulative_share(counts: Floats | Ints) -> Floats:
    running = np.zeros((len(counts), counts.shape[1] + 1), counts.dtype)
    np.cumsum(counts, axis=1, out=running[:, 1:])
    return np.divide(running, running[:, -1:], dtype=np.float32)
