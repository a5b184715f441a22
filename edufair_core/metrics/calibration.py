"""Whether predicted probabilities come true."""

from math import sqrt

import numpy as np

from edufair_core.metrics.estimate import Estimate, Z
from edufair_core.metrics.rates import share_of
from edufair_core.metrics.sample import Sample

MOST_BINS = 10
STUDENTS_PER_BIN = 25


def calibration_error(sample: Sample) -> Estimate:
    """Mean predicted probability minus the outcome rate: above 0, the model overestimates."""
    share = sample.weight / sample.weight.sum()
    residual = sample.score - sample.outcome
    value = float(np.sum(share * residual))
    observed = np.square(sample.per_student(share * (residual - value))).sum()
    # A small group may show no surprise at all; the scores say how much to expect.
    expected = np.sum(share**2 * sample.score * (1 - sample.score))
    half = Z * sqrt(max(observed, expected))
    return Estimate(value, max(-1.0, value - half), min(1.0, value + half))


def reliability(sample: Sample, least_students: int) -> list[tuple[float, Estimate]]:
    """Mean score and outcome rate in bins of about equal size, none under `least_students`."""
    bins = min(MOST_BINS, sample.students // max(STUDENTS_PER_BIN, least_students))
    edges = np.quantile(sample.score, np.linspace(0, 1, bins + 1)[1:-1])
    which = np.searchsorted(edges, sample.score)
    points = []
    for rows in (sample.take(which == index) for index in np.unique(which)):
        if rows.students >= least_students:
            rate = share_of(rows.outcome, rows.weight, rows.student)
            points.append((float(np.average(rows.score, weights=rows.weight)), rate.interval()))
    return points
