"""A figure with its 95% interval, or the reason why there is none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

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

    def mapped(self, increasing: Callable[[float], float]) -> "Estimate":
        if not self.defined:
            return self
        return Estimate(increasing(self.value), increasing(self.low), increasing(self.high))


def exact(value: float) -> Estimate:
    return Estimate(value, value, value)


def undefined(reason: str) -> Estimate:
    return Estimate(reason=reason)


def margin(errors: Floats) -> float:
    """The size that 95% of resampling errors stay under. Errors that are NaN are passed over."""
    usable = np.abs(errors[np.isfinite(errors)])
    # The Weibull plotting position keeps the level when there are few resamples.
    return float(np.quantile(usable, 1 - ALPHA, method="weibull")) if len(usable) else np.inf


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, in the order given."""
    order = np.argsort(p_values, kind="stable")
    stepped = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1.0, np.maximum.accumulate(stepped))
    return [float(p) for p in adjusted]
