"""The rows that can suffer one mistake."""

from dataclasses import dataclass

from edufair_core.arrays import Floats, Ints
from edufair_core.metrics.clusters import Clusters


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
