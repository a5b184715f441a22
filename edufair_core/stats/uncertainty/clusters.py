"""Sampling error when students come in schools or classes, from replicates of an estimate.

A replicate leaves one cluster out (the jackknife), or weights the rows anew with one of a survey's
replicate weights (Fay's method). All groups get the same replicates, so the error of a gap comes
from the gap itself.
"""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
import scipy
from scipy.special import ndtr, stdtr, stdtrit

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.lazy import lazy
from edufair_core.stats.uncertainty.estimate import Estimate, Z

# More clusters than this are dealt into blocks, which are left out whole.
MOST_BLOCKS = 500
_FAY_FACTOR = 0.5


@dataclass(frozen=True, eq=False)
class Spread:
    """How an estimate moves from replicate to replicate. Its variance is the sum of the squares."""

    deviations: Floats
    parts: Floats
    """Each cluster's part in the variance, as far as its size tells."""
    clusters: int
    """How many hold some of the rows. Of two groups, the smaller number."""

    def __add__(self, other: "Spread") -> "Spread":
        return Spread(
            self.deviations + other.deviations,
            self.parts + other.parts,
            min(self.clusters, other.clusters),
        )

    def __sub__(self, other: "Spread") -> "Spread":
        return self + other.times(-1)

    def times(self, factor: float) -> "Spread":
        return replace(self, deviations=self.deviations * factor)

    @lazy
    def error(self) -> float:
        return float(np.linalg.norm(self.deviations))

    @lazy
    def freedom(self) -> float:
        """The degrees of freedom are one less than the number of clusters.

        They are fewer if the clusters are unequal, or if one group has just a few.
        """
        alike = self.parts.sum() ** 2 / max(np.square(self.parts).sum(), 1e-300)
        return max(1.0, float(min(alike, len(self.deviations))) - 1)

    def half_width(self, z: float = Z) -> float:
        return float(stdtrit(self.freedom, ndtr(z))) * self.error

    def p_value(self, value: float) -> float:
        if not self.error:
            return float(value == 0)
        return float(2 * stdtr(self.freedom, -abs(value) / self.error))

    def widened(self, independent: Estimate, z: float = Z) -> Estimate:
        """Widen the interval that a difference has for `independent` students. It never narrows."""
        value, half = independent.value, self.half_width(z)
        return Estimate(
            value,
            min(independent.low, max(-1.0, value - half)),
            max(independent.high, min(1.0, value + half)),
        )


@dataclass(frozen=True, eq=False)
class ReplicateWeights:
    """A survey's replicate weights.

    `factors` have a column for each replicate. `rows` index them, so they are never copied.
    """

    factors: Floats
    rows: Ints


@dataclass(frozen=True, eq=False)
class Clusters:
    """The clusters of some rows. `block` is each row's, out of the `blocks` of the whole audit."""

    block: Ints
    blocks: int
    survey: ReplicateWeights | None = None

    @classmethod
    def of(cls, cluster: Ints, survey: ReplicateWeights | None = None) -> "Clusters":
        distinct, number = np.unique(cluster, return_inverse=True)
        return cls(number % MOST_BLOCKS, min(len(distinct), MOST_BLOCKS), survey)

    def take(self, rows: Ints | Bools) -> "Clusters":
        survey = self.survey and replace(self.survey, rows=self.survey.rows[rows])
        return Clusters(self.block[rows], self.blocks, survey)

    @property
    def replicates(self) -> int:
        return self.survey.factors.shape[1] if self.survey else self.blocks

    @property
    def variance_factor(self) -> float:
        """It turns the replicates' summed squared deviations into a variance."""
        count = self.replicates
        return 1 / (count * (1 - _FAY_FACTOR) ** 2) if self.survey else (count - 1) / count

    def holding(self, rows: Bools | None = None) -> Bools:
        """Say which clusters hold any of these rows."""
        return self._sizes(rows) > 0

    @lazy
    def moving(self) -> Ints:
        """The replicates in which these rows differ from those observed."""
        return np.arange(self.replicates) if self.survey else np.flatnonzero(self.holding())

    def _sizes(self, rows: Bools | None) -> Ints:
        return np.bincount(self.block if rows is None else self.block[rows], minlength=self.blocks)

    def totals(self, cell: Ints, cells: int, weight: Floats) -> Floats:
        """Return the weight in each cell (columns), as observed and in each replicate (rows)."""
        observed = np.bincount(cell, weight, cells)
        if self.survey:
            factors = self.survey.factors
            entries = (weight.astype(factors.dtype), (cell, self.survey.rows))
            return np.vstack(
                [observed, (scipy.sparse.coo_array(entries, (cells, len(factors))) @ factors).T]
            )
        own = np.bincount(self.block * cells + cell, weight, self.blocks * cells)
        by_block = own.reshape(self.blocks, cells)
        # Summed from the blocks, so that a cell which one block fills is left exactly empty.
        return np.vstack([observed, by_block.sum(axis=0) - by_block])

    def spread(self, estimates: Floats, among: Bools | None = None) -> Spread:
        """Return the spread of `estimates`, which go by the rows of `totals`.

        `among` marks the rows that the estimates rest on.
        """
        sizes = self._sizes(among)
        held = int(np.count_nonzero(sizes))
        deviations = estimates[1:] - estimates[0]
        deviations[np.isnan(deviations)] = 0
        return Spread(
            sqrt(self.variance_factor) * deviations,
            sizes / max(1, held * int(sizes.sum())),
            held,
        )

    @lazy
    def layout(self) -> Spread:
        """The spread of a constant, which tells only how the rows lie over the clusters."""
        return self.spread(np.zeros(1 + self.replicates))

    def spread_of_mean(self, values: Floats | Bools, weight: Floats) -> Spread:
        """Return the spread of a weighted mean. Rows with a weight of 0 take no part."""
        one_cell = np.zeros(len(weight), dtype=np.intp)
        sums, weights = (self.totals(one_cell, 1, own)[:, 0] for own in (weight * values, weight))
        means = np.divide(sums, weights, out=np.full(len(sums), np.nan), where=weights > 0)
        return self.spread(means, weight > 0)
