"""The covariance of least-squares slopes over schools or classes, from their replicates."""

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.stats.uncertainty.clusters import Clusters, Spread

# A control that only one cluster has leaves nothing to fit when that cluster is left out.
_RIDGE = 1e-9


def spread_of_slopes(x: Floats, residual: Floats, weight: Floats, clusters: Clusters) -> Spread:
    """Return how far the slopes move when the regression is fitted again on each replicate."""
    weighted, ridge = x * weight[:, None], _RIDGE * weight.sum() * np.eye(x.shape[1])
    moves = [np.zeros(x.shape[1])]
    if survey := clusters.survey:
        for factor in survey.factors[survey.rows].T:
            anew = weighted * factor[:, None]
            moves.append(np.linalg.solve(anew.T @ x + ridge, anew.T @ residual))
    else:
        gram = weighted.T @ x + ridge
        ends = np.cumsum(np.bincount(clusters.block))[:-1]
        for rows in np.split(np.argsort(clusters.block, kind="stable"), ends):
            own = weighted[rows].T
            moves.append(-np.linalg.solve(gram - own @ x[rows], own @ residual[rows]))
    return clusters.spread(np.array(moves))
