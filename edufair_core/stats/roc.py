"""Exact ROC curves and the areas under and between them."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.lazy import lazy
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.proportions import Proportion


@dataclass(frozen=True, eq=False)
class RocCurve:
    """A polyline from (0, 0) with one step per distinct score, highest first.

    Tied scores of both classes give a diagonal. `step` is each row's step.
    """

    fpr: Floats
    tpr: Floats
    step: Ints

    @lazy
    def auc(self) -> float:
        return min(1.0, float(np.trapezoid(self.tpr, self.fpr)))

    def heights(self, left: Floats, right: Floats) -> tuple[Floats, Floats]:
        """The curve at both ends of intervals that have no vertex inside them."""
        start = np.searchsorted(self.fpr, left, side="right") - 1
        x, y = self.fpr[start], self.tpr[start]
        slope = (self.tpr[start + 1] - y) / (self.fpr[start + 1] - x)
        return y + slope * (left - x), y + slope * (right - x)


def roc_curve(sample: Sample) -> RocCurve:
    """Return the ROC curve of a sample, which must hold both classes."""
    distinct, step = np.unique(-sample.score, return_inverse=True)
    points = len(distinct) + 1
    weights = np.bincount(step + 1 + points * sample.outcome, sample.weight, 2 * points)
    running = weights.reshape(2, points).cumsum(axis=1, dtype=float)
    running /= running[:, -1:].copy()
    return RocCurve(running[0], running[1], step)


def aucs_of(scores: Floats, outcome: Bools, weight: Floats) -> Floats:
    """Return the AUC of each row of `scores` at once. The `outcome` must hold both classes."""
    order = np.argsort(scores, axis=1)
    rises = np.diff(np.take_along_axis(scores, order, axis=1), prepend=-np.inf) > 0
    # The distinct scores of all rows are numbered in one series, from the lowest of the first row.
    step = rises.cumsum() - 1
    negatives, positives = (
        np.bincount(step, (own / own.sum())[order].ravel())
        for own in (weight * ~outcome, weight * outcome)
    )
    row = np.nonzero(rises)[0]
    below = negatives.cumsum() - row - negatives / 2
    return np.asarray(np.bincount(row, positives * below), float)


def _corners(curve: RocCurve) -> RocCurve:
    """Return the same line without the points inside its level and upright stretches."""
    inner = (curve.fpr[2:] != curve.fpr[:-2]) & (curve.tpr[2:] != curve.tpr[:-2])
    kept = np.flatnonzero(np.concatenate([[True], inner, [True]]))
    return RocCurve(curve.fpr[kept], curve.tpr[kept], curve.step[:0])


def abroca(a: RocCurve, b: RocCurve) -> float:
    """Return the absolute area between two ROC curves (Gardner, Brooks and Baker 2019)."""
    a, b = _corners(a), _corners(b)
    edges = np.sort(np.concatenate([a.fpr, b.fpr]))
    edges = edges[np.diff(edges, prepend=-1) > 0]
    left, right = edges[:-1], edges[1:]
    (a_left, a_right), (b_left, b_right) = a.heights(left, right), b.heights(left, right)
    start, end = a_left - b_left, a_right - b_right
    height = np.abs(start) + np.abs(end)
    crossing = start * end < 0
    height[crossing] = (start[crossing] ** 2 + end[crossing] ** 2) / height[crossing]
    return float(np.sum((right - left) * height) / 2)


def _placements(curve: RocCurve) -> Floats:
    """Return the share of negatives below each step, and the share of positives above it."""
    return np.stack([2 - (curve.fpr[:-1] + curve.fpr[1:]), curve.tpr[:-1] + curve.tpr[1:]]) / 2


def auc_influence(sample: Sample, curve: RocCurve) -> Floats:
    """Return each row's part in the AUC's sampling error."""
    negatives, positives = sample.classes
    by_step = _placements(curve)
    by_step -= curve.auc
    by_step /= [[positives.weight.sum()], [negatives.weight.sum()]]
    return np.asarray(sample.weight * by_step[(~sample.outcome).view(np.uint8), curve.step])


def auc(sample: Sample, curve: RocCurve) -> Proportion:
    """Return the AUC with DeLong's variance, summed by student (Obuchowski 1997)."""
    area = curve.auc
    negatives, positives = sample.classes
    variance = float(np.square(sample.per_student(auc_influence(sample, curve))).sum())

    # DeLong's variance collapses in a small class that happens to rank well, so Hanley and
    # McNeil's, in Newcombe's symmetric form, is its floor.
    m, n = positives.effective_size, negatives.effective_size
    size = m * n / (1 + ((m + n) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area)))
    if variance > 1e-20:
        size = min(size, area * (1 - area) / variance)
    if (clusters := sample.clusters) is None:
        return Proportion(area, size)
    outranked, outranked_by = _placements(curve)[:, curve.step]
    of_positives = clusters.spread_of_mean(outranked, sample.weight * sample.outcome)
    of_negatives = clusters.spread_of_mean(outranked_by, sample.weight * ~sample.outcome)
    return Proportion(area, size, of_positives + of_negatives)


def average_precision(sample: Sample, curve: RocCurve) -> Proportion:
    """Return PR-AUC, taken as a share of the positives (Boyd, Eng and Page 2013)."""
    negatives, positives = sample.classes
    found = curve.tpr[1:] * positives.weight.sum()
    precision = found / (found + curve.fpr[1:] * negatives.weight.sum())
    area = min(1.0, float(np.sum(np.diff(curve.tpr) * precision)))
    spread = None
    if sample.clusters:
        # It is the mean, over the positives, of the precision at each one's score.
        spread = sample.clusters.spread_of_mean(
            precision[curve.step], sample.weight * sample.outcome
        )
    return Proportion(area, positives.effective_students, spread)
