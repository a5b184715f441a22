"""Every candidate that can be judged, compared with everybody else on one mistake."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.analyses.subgroups.searching.candidates import (
    NO_VALUE,
    Candidates,
    list_candidates,
)
from edufair_core.analyses.subgroups.searching.cluster_errors import (
    ClusterErrors,
    measure_cluster_errors,
)
from edufair_core.analyses.subgroups.searching.likelihood import (
    gap_interval,
    rate_interval,
    studentised_gap,
)
from edufair_core.analyses.subgroups.searching.rows import Rows
from edufair_core.analyses.subgroups.searching.shares import Shares, measure_shares
from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.needs import LEAST_CLUSTERS_OF_A_GROUP
from edufair_core.lazy import lazy
from edufair_core.runtime.progress import Progress
from edufair_core.stats.uncertainty.estimate import Estimate


@dataclass(frozen=True, eq=False)
class Comparison:
    """The figures of all the candidates on one mistake."""

    rows: Rows
    candidates: Candidates
    shares: Shares
    cluster_errors: ClusterErrors | None

    @lazy
    def strength(self) -> Floats:
        """Each studentised gap. Clusters can only lower what independent students would give."""
        rate = self.shares.rate
        by_size = studentised_gap(rate, self.shares.size)
        if self.cluster_errors is None:
            return by_size
        return np.minimum(by_size, self.cluster_errors.studentised(rate[0] - rate[1]).round(6))

    @lazy
    def handicap(self) -> Floats:
        """What each candidate's squared strength gives up for having many rivals of its kind.

        Candidates with three conditions far outnumber simpler ones. Without this they would take
        nearly all of the 5% risk, and a gap between whole groups would be hard to find.
        """
        conditions = (self.candidates.conditions != NO_VALUE).sum(axis=1)
        rivals = np.bincount(conditions)[conditions]
        return np.asarray(np.log(rivals / rivals.min()))

    @lazy
    def score(self) -> Floats:
        """Each candidate's strength after its handicap. All scores are held to one bar."""
        return handicapped(self.strength, self.handicap)

    def strength_needed(self, candidate: int, bar: float) -> float:
        return float(np.sqrt(bar**2 + self.handicap[candidate]))

    def students(self, candidate: int) -> int:
        inside = self.candidates.holds(candidate)[self.candidates.cell]
        return int(np.count_nonzero(np.bincount(self.rows.student[inside])))

    def estimates(self, candidate: int, z: float) -> tuple[Estimate, Estimate, Estimate]:
        """Give a candidate's rate, everybody else's rate and their gap, with intervals at `z`."""
        rates = self.shares.rate[:, candidate].tolist()
        sizes = self.shares.size[:, candidate].tolist()
        halves = [0.0, 0.0, 0.0]
        if self.cluster_errors:
            halves = self.cluster_errors.half_widths(candidate, z).tolist()
        own, others = (rate_interval(rates[side], sizes[side], z) for side in (0, 1))
        return (
            _widened(own, halves[0], lowest=0.0),
            _widened(others, halves[1], lowest=0.0),
            _widened(gap_interval(rates, sizes, z), halves[2], lowest=-1.0),
        )


def compare(
    columns: Sequence[Ints], rows: Rows, least: int, progress: Progress
) -> Comparison | None:
    """Compare the candidates with enough students and clusters on both sides, if there are any."""
    candidates = list_candidates(columns, least, progress)
    if not len(candidates):
        return None
    shares = measure_shares(candidates, rows, progress)
    judged = shares.students.min(axis=0) >= least - 1e-6
    if not judged.any():
        return None
    candidates, shares = candidates.take(judged), shares.take(judged)
    if rows.clusters is None:
        return Comparison(rows, candidates, shares, None)

    errors = measure_cluster_errors(candidates, rows, rows.clusters, progress)
    judged = errors.clusters >= LEAST_CLUSTERS_OF_A_GROUP
    if not judged.any():
        return None
    effect = errors.design_effect(shares.size, rows.likeness(rows.clusters.block))
    shares = replace(shares, size=shares.size / effect)
    return Comparison(rows, candidates.take(judged), shares.take(judged), errors.take(judged))


def handicapped(strength: Floats, handicap: Floats) -> Floats:
    """Take the handicap off the squared strength, and return to the strength's own scale."""
    squared = strength * np.abs(strength) - handicap
    return np.asarray(np.sign(squared) * np.sqrt(np.abs(squared)))


def _widened(estimate: Estimate, half_width: float, lowest: float) -> Estimate:
    value = estimate.value
    low = min(estimate.low, max(lowest, value - half_width))
    return Estimate(value, low, max(estimate.high, min(1.0, value + half_width)))
