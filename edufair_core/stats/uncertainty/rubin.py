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
    freedom = (len(values) - 1) * (1 + within / between) ** 2
    return float(stdtrit(min(freedom, 1e12), 1 - ALPHA / 2)) * sqrt(within + between)
