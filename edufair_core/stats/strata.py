"""Two groups' rates in one standard mix of strata, with Mantel and Haenszel's (1959) weights."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.stats.rates import Rate
from edufair_core.stats.sample import Sample, kish_size
from edufair_core.stats.uncertainty.proportions import Proportion

# Strata make a rate more precise, but the tests for small counts must not lean on that too far.
_MOST_GAIN = 2


@dataclass(frozen=True, eq=False)
class Stratified:
    """The rows of one group that a rate is counted among."""

    sample: Sample
    hit: Bools
    stratum: Ints
    strata: int

    def totals(self, replicates: bool = False) -> Floats:
        """Return the weight by stratum, without and with a hit. `replicates` adds a first axis."""
        cell, cells, sample = 2 * self.stratum + self.hit, 2 * self.strata, self.sample
        if replicates and sample.clusters:
            return sample.clusters.totals(cell, cells, sample.weight).reshape(-1, self.strata, 2)
        return np.bincount(cell, sample.weight, cells).reshape(-1, 2).astype(float)


def standard_mix(a: Floats, b: Floats) -> Floats:
    """Return each stratum's share in the mix, from two groups' totals.

    A stratum that lacks either group has none. The shares are NaN if the groups share no stratum.
    """
    size_a, size_b = a.sum(axis=-1), b.sum(axis=-1)
    weights = _ratio(size_a * size_b, size_a + size_b)
    with np.errstate(invalid="ignore"):
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def rate_in_mix(totals: Floats, mix: Floats) -> Floats:
    return np.asarray((mix * _ratio(totals[..., 1], totals.sum(axis=-1))).sum(axis=-1))


def standardised(a: Stratified, b: Stratified) -> tuple[Rate, Rate] | None:
    """Return both groups' rates in the standard mix, or None if they share no stratum.

    Their difference and ratio are the Mantel–Haenszel estimates.
    """
    totals = a.totals(), b.totals()
    if np.isnan(mix := standard_mix(*totals)).any():
        return None
    values = [min(1.0, float(rate_in_mix(own, mix))) for own in totals]
    # Each row is set against what its stratum and the pooled gap lead one to expect.
    sizes = [own.sum(axis=1) for own in totals]
    both = sizes[0] + sizes[1]
    rows = np.bincount(np.append(a.stratum, b.stratum), minlength=a.strata)
    mean = _ratio(totals[0][:, 1] + totals[1][:, 1], both)
    unbiased = np.sqrt(rows / np.maximum(1, rows - 1))
    replicated = a.totals(replicates=True), b.totals(replicates=True)
    found = []
    for index, side in enumerate((a, b)):
        sample, other = side.sample, 1 - index
        expected = np.add(mean, (values[index] - values[other]) * _ratio(sizes[other], both))
        weight = sample.weight * _ratio(mix, sizes[index])[side.stratum]
        residual = (side.hit - expected[side.stratum]) * unbiased[side.stratum]
        variance = float(np.square(sample.per_student(weight * residual)).sum())
        size = students = kish_size(sample.per_student(weight))
        if (value := values[index]) * (1 - value) > 1e-12 and variance > 1e-20:
            size = min(value * (1 - value) / variance, _MOST_GAIN * kish_size(weight))
        spread = None
        if sample.clusters:
            estimates = rate_in_mix(replicated[index], standard_mix(*replicated))
            spread = sample.clusters.spread(estimates, weight > 0)
        found.append(Rate(Proportion(value, size, spread), students))
    return found[0], found[1]


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """Divide the two arrays, giving 0 where the bottom is 0."""
    return np.asarray(np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom > 0))
