"""Weighted means of numbers, and their differences, with errors that allow for unequal spreads."""

from dataclasses import dataclass
from math import exp, log, sqrt

import numpy as np
from scipy.special import stdtrit

from edufair_core.arrays import Floats
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.clusters import Spread
from edufair_core.stats.uncertainty.estimate import (
    ALPHA,
    Estimate,
    agreeing_p_value,
    exact,
    undefined,
)

ONE_STUDENT = undefined("there is only one student")


@dataclass(frozen=True)
class Mean:
    """`variance` holds for independent students, and `spread` for their clusters."""

    value: float
    variance: float
    students: float
    """The effective number."""
    spread: Spread | None = None

    @classmethod
    def of(cls, values: Floats, sample: Sample) -> "Mean":
        """The variance sums the squared changes from leaving out each student, which is HC3."""
        weight, total = sample.weight, float(sample.weight.sum())
        value = float(weight @ values) / total
        rest = np.maximum(total - sample.per_student(weight), 1e-9 * total)
        changes = sample.per_student(weight * (values - value)) / rest
        spread = sample.clusters.spread_of_mean(values, weight) if sample.clusters else None
        return cls(value, float(changes @ changes), sample.effective_students, spread)

    def interval(self) -> Estimate:
        if self.students < 1 + 1e-6:
            return ONE_STUDENT
        half = _half_width(self.variance, self.students - 1)
        if self.spread:
            half = max(half, self.spread.half_width())
        return Estimate(self.value, self.value - half, self.value + half)

    def logged(self) -> "Mean":
        """Return the logarithm of a mean above 0, by the delta method."""
        spread = self.spread and self.spread.times(1 / self.value)
        return Mean(log(self.value), self.variance / self.value**2, self.students, spread)

    def positive_interval(self) -> Estimate:
        """Return the interval of a mean of sizes, which cannot reach below 0."""
        return self.logged().interval().mapped(exp) if self.value > 0 else exact(0.0)


def mean_difference(a: Mean, b: Mean, trusted_from: float) -> tuple[Estimate, float]:
    """Return a − b with Welch's interval, and its p-value. Clusters can only widen it.

    A few students can all be alike by luck. So up to `trusted_from` students, a group is taken to
    vary at least as much as both together; beyond that, this floor falls away.
    """
    if min(a.students, b.students) < 1 + 1e-6:
        return ONE_STUDENT, float("nan")
    pooled = (a.variance * a.students**2 + b.variance * b.students**2) / (a.students + b.students)
    own, other = (
        max(side.variance, pooled / side.students * min(1.0, trusted_from / side.students), 1e-30)
        for side in (a, b)
    )
    freedom = (own + other) ** 2 / (own**2 / (a.students - 1) + other**2 / (b.students - 1))
    value, half = a.value - b.value, _half_width(own + other, freedom)
    p_value = agreeing_p_value(value, half, max(1.0, freedom))
    if a.spread and b.spread:
        spread = a.spread - b.spread
        half, p_value = max(half, spread.half_width()), max(p_value, spread.p_value(value))
    return Estimate(value, value - half, value + half), p_value


def _half_width(variance: float, freedom: float) -> float:
    return float(stdtrit(max(1.0, freedom), 1 - ALPHA / 2)) * sqrt(variance)
