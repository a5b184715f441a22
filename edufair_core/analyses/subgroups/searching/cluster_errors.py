"""The sampling errors that schools or classes add, for all candidates at once.

This is the arithmetic of `stats.uncertainty.clusters`, which handles one comparison at a time: the
delete-one-cluster jackknife, or a survey's replicate weights, with Student's t.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from edufair_core.analyses.subgroups.searching.candidates import Candidates
from edufair_core.analyses.subgroups.searching.rows import Rows
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.runtime.progress import Progress
from edufair_core.stats.uncertainty.clusters import Clusters

_CANDIDATES_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class ClusterErrors:
    """Each array has a column for each candidate.

    The rows of `error` and `freedom` are for its rate, everybody else's rate, and their gap.
    """

    error: Floats
    freedom: Floats
    clusters: Ints
    """The number of clusters on the side that has fewer."""
    imbalance: Floats
    """The sum over the clusters of the squared difference in their shares of the two sides."""

    def take(self, kept: Bools) -> "ClusterErrors":
        return ClusterErrors(
            self.error[:, kept], self.freedom[:, kept], self.clusters[kept], self.imbalance[kept]
        )

    def design_effect(self, size: Floats, likeness: float) -> Floats:
        """Give the factor by which each gap's variance grows if all clusters vary alike.

        A few clusters can agree by luck, above all at rates near 0 or 1, and their replicates then
        hardly move. This factor rests on the `likeness` within all clusters, so it sets a floor.
        """
        return np.asarray(
            np.maximum(1, 1 - likeness + likeness * self.imbalance / (1 / size).sum(0))
        )

    def studentised(self, gap: Floats) -> Floats:
        """Give each gap as the normal deviate that is as rare as its t statistic."""
        t = gap / np.maximum(self.error[2], 1e-12)
        return np.asarray(-np.sign(t) * ndtri(stdtr(self.freedom[2], -np.abs(t))))

    def half_widths(self, candidate: int, z: float) -> Floats:
        """Give the half-widths for one candidate's rate, everybody else's rate, and their gap."""
        return np.asarray(stdtrit(self.freedom[:, candidate], ndtr(z)) * self.error[:, candidate])


def measure_cluster_errors(
    candidates: Candidates, rows: Rows, clusters: Clusters, progress: Progress
) -> ClusterErrors:
    """Recompute every candidate's rates and gap in each replicate, and measure how they move."""
    by_cluster = [
        candidates.by_cell_and(clusters.block, values)
        for values in (np.ones_like(rows.weight), rows.hits, rows.weight)
    ]
    by_replicate = []
    if clusters.survey:
        by_replicate = [
            np.ascontiguousarray(clusters.totals(candidates.cell, candidates.cells, values).T)
            for values in (rows.hits, rows.weight)
        ]

    errors, freedoms, held, imbalances = [], [], [], []
    for start in range(0, len(candidates), _CANDIDATES_AT_ONCE):
        progress.check()
        some = candidates.incidence[start : start + _CANDIDATES_AT_ONCE]
        sizes, hits, weight = (_both_sides(some, table) for table in by_cluster)
        if clusters.survey:
            replicates = [_both_sides(some, table) for table in by_replicate]
        else:
            replicates = [_leaving_each_out(hits), _leaving_each_out(weight)]
        errors.append(np.sqrt(clusters.variance_factor * _squared_deviations(*replicates)))
        freedoms.append(_freedom(sizes, clusters.replicates))
        held.append(np.count_nonzero(sizes, axis=2).min(axis=0))
        own, others = weight / np.maximum(weight.sum(axis=2, keepdims=True), 1e-12)
        imbalances.append(np.square(own - others).sum(axis=1))
    return ClusterErrors(*map(np.hstack, (errors, freedoms, held, imbalances)))


def _both_sides(incidence: Any, by_cell: Any) -> Floats:
    """Sum a dense or sparse table's rows for each candidate, and then for everybody else."""
    inside = incidence @ by_cell
    if sparse.issparse(inside):
        inside = inside.toarray()
    return np.stack([inside, by_cell.sum(axis=0) - inside])


def _leaving_each_out(by_cluster: Floats) -> Floats:
    """Give the total of all clusters, and then the total without each of them."""
    total = by_cluster.sum(axis=2, keepdims=True)
    return np.concatenate([total, total - by_cluster], axis=2)


def _squared_deviations(hits: Floats, weight: Floats) -> Floats:
    rates = np.divide(hits, weight, out=np.full_like(hits, np.nan), where=weight > 0)
    own, others = np.nan_to_num(rates[..., 1:] - rates[..., :1])
    return np.asarray(np.square([own, others, own - others]).sum(axis=2))


def _freedom(sizes: Floats, replicates: int) -> Floats:
    """Give the degrees of freedom, which fall when a few clusters hold most of a side."""
    held = np.count_nonzero(sizes, axis=2, keepdims=True)
    own, others = sizes / np.maximum(1, held * sizes.sum(axis=2, keepdims=True))
    parts = np.array([own, others, own + others])
    alike = parts.sum(axis=2) ** 2 / np.maximum(np.square(parts).sum(axis=2), 1e-300)
    return np.asarray(np.maximum(1, np.minimum(alike, replicates) - 1))
