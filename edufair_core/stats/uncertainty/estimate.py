"""A figure with its 95% interval, or the reason why there is none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, nan

import numpy as np
from scipy.special import stdtr, stdtrit

from edufair_core.arrays import Floats

ALPHA = 0.05
Z = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    value: float = nan
    low: float = nan
    high: float = nan
    reason: str = ""
    draws: tuple[float, ...] = ()
    """If it is pooled, the value under each plausible value."""

    @property
    def defined(self) -> bool:
        return not self.reason

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high

    def mapped(self, increasing: Callable[[float], float]) -> "Estimate":
        if not self.defined:
            return self
        return Estimate(increasing(self.value), increasing(self.low), increasing(self.high))


def exact(value: float) -> Estimate:
    return Estimate(value, value, value)


def undefined(reason: str) -> Estimate:
    return Estimate(reason=reason)


TOO_FEW = undefined("too few students to tell")


def margin(errors: Floats) -> float:
    """Return the size that 95% of resampling errors stay under, passing over any that are NaN.

    With a column for each way of redrawing, it is the largest of their margins.
    """
    if errors.ndim > 1:
        return max(margin(column) for column in errors.T)
    if not len(sizes := np.sort(np.abs(errors[np.isfinite(errors)]))):
        return np.inf
    # The Weibull plotting position keeps the level when there are few resamples.
    return float(np.interp((1 - ALPHA) * (len(sizes) + 1), np.arange(1, len(sizes) + 1), sizes))


def agreeing_p_value(value: float, half_width: float, freedom: float = inf) -> float:
    """Return the two-sided p-value that agrees with a 95% interval of this half-width."""
    if half_width <= 0:
        return float(value == 0)
    freedom = min(freedom, 1e12)
    return float(2 * stdtr(freedom, -abs(value) / half_width * stdtrit(freedom, 1 - ALPHA / 2)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values after Holm's step-down correction, in the order given."""
    order = np.argsort(p_values, kind="stable")
    stepped = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1.0, np.maximum.accumulate(stepped))
    return [float(p) for p in adjusted]
