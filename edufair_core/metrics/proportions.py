"""Intervals and tests for shares, valid at small and zero counts."""

from dataclasses import dataclass
from math import hypot, sqrt

import numpy as np
import scipy

from edufair_core.arrays import Floats
from edufair_core.metrics.estimate import Estimate, Z
from edufair_core.metrics.sample import kish_size


@dataclass(frozen=True)
class Proportion:
    """A share, as precise as one counted over `size` independent students."""

    value: float
    size: float

    def interval(self, z: float = Z) -> Estimate:
        """Wilson's (1927) score interval."""
        pull = z * z / self.size
        centre = (self.value + pull / 2) / (1 + pull)
        half = sqrt(pull * self.value * (1 - self.value) + pull * pull / 4) / (1 + pull)
        low = min(max(centre - half, 0.0), self.value)
        return Estimate(self.value, low, max(min(centre + half, 1.0), self.value))


def proportion(hits: Floats, totals: Floats, most: float) -> Proportion:
    """The share from each student's weighted hits and total. Its size never exceeds `most`."""
    total = float(totals.sum())
    value = min(1.0, float(hits.sum()) / total)
    variance = float(np.square(hits - value * totals).sum()) / total**2
    size = value * (1 - value) / variance if variance > 1e-20 else kish_size(totals)
    return Proportion(value, min(size, most))


def difference(a: Estimate, b: Estimate) -> Estimate:
    """a − b from two independent intervals: Newcombe's (1998) square-and-add method."""
    value = a.value - b.value
    return Estimate(
        value,
        value - hypot(a.value - a.low, b.high - b.value),
        value + hypot(a.high - a.value, b.value - b.low),
    )


def ratio(a: Estimate, b: Estimate) -> Estimate:
    """a ÷ b, for b above 0, by the same method (Donner and Zou 2012)."""
    product = a.value * b.value

    def shrunk(estimate: Estimate, end: float) -> float:
        return end * (2 * estimate.value - end)

    def root(a_end: float, b_end: float) -> float:
        return product + sqrt(max(0.0, product**2 - shrunk(a, a_end) * shrunk(b, b_end)))

    low = shrunk(a, a.low) / root(a.low, b.high) if a.low > 0 else 0.0
    return Estimate(a.value / b.value, low, root(a.high, b.low) / shrunk(b, b.low))


def same_share_p_value(a: Proportion, b: Proportion) -> float:
    """Fisher's exact test with Lancaster's mid-p, two-sided, on the effective counts."""
    size_a, size_b = max(1, round(a.size)), max(1, round(b.size))
    hits_a, hits_b = round(a.value * size_a), round(b.value * size_b)
    margins = (size_a + size_b, hits_a + hits_b, size_a)
    # Each tail is averaged with and without the observed count.
    counts = np.array([hits_a - 1, hits_a])
    lower, upper = (
        scipy.stats.hypergeom.cdf(counts, *margins).mean(),
        scipy.stats.hypergeom.sf(counts, *margins).mean(),
    )
    return float(min(1.0, 2 * lower, 2 * upper))
