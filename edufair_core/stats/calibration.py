"""Whether predicted probabilities come true."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from edufair_core.stats.rates import share_of
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.clusters import Spread
from edufair_core.stats.uncertainty.estimate import Estimate, Z

MOST_BINS = 10
STUDENTS_PER_BIN = 25


@dataclass(frozen=True)
class CalibrationError:
    """Mean predicted probability minus the outcome rate: above 0, the model overestimates."""

    value: float
    half_width: float
    spread: Spread | None

    def independent(self) -> Estimate:
        value, half = self.value, self.half_width
        return Estimate(value, max(-1.0, value - half), min(1.0, value + half))

    def interval(self) -> Estimate:
        return self.spread.widened(self.independent()) if self.spread else self.independent()


def calibration_error(sample: Sample) -> CalibrationError:
    share = sample.weight / sample.weight.sum()
    residual = sample.score - sample.outcome
    value = float(np.sum(share * residual))
    observed = np.square(sample.per_student(share * (residual - value))).sum()
    # A small group may show no surprise at all; the scores say how much to expect.
    expected = np.sum(share**2 * sample.score * (1 - sample.score))
    spread = sample.clusters.spread_of_mean(residual, sample.weight) if sample.clusters else None
    return CalibrationError(value, Z * sqrt(max(observed, expected)), spread)


def reliability(sample: Sample, least_students: int) -> list[tuple[float, Estimate]]:
    """Return the mean score and the outcome rate in bins of about equal size.

    A bin with fewer than `least_students` is left out.
    """
    bins = min(MOST_BINS, sample.students // max(STUDENTS_PER_BIN, least_students))
    edges = np.quantile(sample.score, np.linspace(0, 1, bins + 1)[1:-1])
    which = np.searchsorted(edges, sample.score)
    points = []
    for rows in (sample.take(which == index) for index in np.unique(which)):
        if rows.students >= least_students:
            rate = share_of(rows.outcome, rows)
            points.append((float(np.average(rows.score, weights=rows.weight)), rate.interval()))
    return points
