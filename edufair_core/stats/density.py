"""Score distributions and MADD, the distance between two of them (Verger et al. 2023)."""

from math import sqrt

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.stats.sample import Sample


def madd_bins(size_a: int, size_b: int) -> int:
    """Return as many bins as two groups can fill, since finer ones would measure only noise."""
    bandwidth = ((sqrt(size_a) + sqrt(size_b)) / sqrt(size_a * size_b)) ** (2 / 3)
    return max(2, int(1 / bandwidth + 1e-9))


def bin_of(score: Floats, span: tuple[float, float], bins: int) -> Ints:
    """Return each score's bin. The bins divide the span equally, and the last one is closed."""
    inner_edges = span[0] + (span[1] - span[0]) * np.arange(1, bins) / bins
    return np.searchsorted(inner_edges, score, side="right")


def shares(totals: Floats | Ints) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(totals / _over_bins(totals)[..., None])


def madd(a: Floats, b: Floats) -> Floats:
    """Return the summed difference of bin shares, from 0 (alike) to 2 (no bin in common)."""
    return _over_bins(np.abs(a - b))


def _over_bins(values: Floats | Ints) -> Floats:
    """Sum the last axis, which a product does many times sooner than `sum` if it is short."""
    bins = values.shape[-1]
    return np.asarray(values.reshape(-1, bins) @ np.ones(bins)).reshape(values.shape[:-1])


def shuffled_madd(
    a: tuple[Sample, Floats], b: tuple[Sample, Floats], shuffles: int, rng: np.random.Generator
) -> Floats:
    """Return MADD for each shuffle of the pooled students, taken at their effective number."""
    counts_a, counts_b = (
        np.diff(np.round(np.cumsum(share) * sample.effective_size), prepend=0).astype(int)
        for sample, share in (a, b)
    )
    pooled = counts_a + counts_b
    dealt = rng.multivariate_hypergeometric(pooled, int(counts_a.sum()), shuffles)
    return madd(shares(dealt), shares(pooled - dealt))
