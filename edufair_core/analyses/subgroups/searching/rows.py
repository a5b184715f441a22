"""The rows that can suffer one mistake."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.stats.uncertainty.clusters import Clusters


@dataclass(frozen=True, eq=False)
class Rows:
    """Every array has an entry for each row, and every weight is above 0."""

    weight: Floats
    hits: Floats
    """The row's weight if it suffered the mistake, and otherwise 0."""
    student: Ints
    """The students, numbered from 0 without gaps."""
    clusters: Clusters | None

    @property
    def rate(self) -> float:
        return float(self.hits.sum() / self.weight.sum())

    def likeness(self, unit: Ints) -> float:
        """Estimate the correlation between the mistakes in two rows of one student or cluster."""

        def over_pairs(values: Floats) -> float:
            return float((np.bincount(unit, values) ** 2 - np.bincount(unit, values**2)).sum())

        rate = self.rate
        if_identical = over_pairs(self.weight) * rate * (1 - rate)
        if if_identical <= 0:
            # No unit has two rows, or all rows are the same. Either way no gap depends on this.
            return 0.0
        return float(np.clip(over_pairs(self.hits - rate * self.weight) / if_identical, 0, 1))
