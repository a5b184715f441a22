"""Rubin's (1987) rules, for estimates repeated over plausible values."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from scipy.special import stdtrit

from edufair_core.arrays import Floats
from edufair_core.stats.uncertainty.estimate import ALPHA, Estimate, Z


def pooled(draws: Sequence[Estimate], limits: tuple[float, float] = (-np.inf, np.inf)) -> Estimate:
    """Return the draws' mean, with the variance between them added to each side of its interval."""
    if lacking := [draw for draw in draws if not draw.defined]:
        return lacking[0]
    if len(draws) == 1:
        return draws[0]
    value, low, high = np.array([(draw.value, draw.low, draw.high) for draw in draws]).T
    mean = float(value.mean())
    below, above = (widened(sqrt(np.mean(half**2)), value) for half in (value - low, high - value))
    ends = max(limits[0], mean - below), min(limits[1], mean + above)
    return Estimate(mean, *ends, draws=tuple(value.tolist()))


def widened(half_width: float, values: Floats) -> float:
    """Return the half-width of a 95% interval with the variance between the values added."""
    between = (1 + 1 / len(values)) * float(values.var(ddof=1)) if len(values) > 1 else 0.0
    if between < 1e-30 or not np.isfinite(half_width):
        return half_width
    within = (half_width / Z) ** 2
    return float(stdtrit(_freedom(len(values), within / between), 1 - ALPHA / 2)) * sqrt(
        within + between
    )


def pooled_covariance(values: Floats, within: Floats) -> tuple[Floats, Floats]:
    """Return the covariance of the mean of the rows of `values`, and each column's freedom."""
    draws, apart = len(values), values - values.mean(axis=0)
    between = (1 + 1 / draws) * apart.T @ apart / max(1, draws - 1)
    varies, freedom = np.diag(between) > 0, np.full(len(within), np.inf)
    freedom[varies] = _freedom(draws, np.diag(within)[varies] / np.diag(between)[varies])
    return within + between, freedom


def _freedom(draws: int, within_to_between: Floats | float) -> Floats:
    return np.asarray(np.minimum((draws - 1) * (1 + within_to_between) ** 2, 1e12))
