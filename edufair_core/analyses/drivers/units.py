"""Estimates as text, in the outcome's units and to the digits that their uncertainty supports."""

from dataclasses import dataclass
from math import floor, isfinite, log10

from edufair_core.analyses.drivers.estimating.instrument import Intervals
from edufair_core.analyses.drivers.outcome import Response
from edufair_core.stats.uncertainty.estimate import Estimate


@dataclass(frozen=True)
class Units:
    """A yes/no outcome is shown in percentage points. Two digits of `se` set the rounding."""

    outcome: Response
    se: float

    @property
    def scale(self) -> int:
        return 100 if self.outcome.words else 1

    @property
    def name(self) -> str:
        return "percentage points" if self.outcome.words else f'units of "{self.outcome.name}"'

    def number(self, value: float) -> str:
        spread = self.se * self.scale
        decimals = max(0, 1 - floor(log10(spread))) if isfinite(spread) and spread > 0 else 2
        return f"{value * self.scale:z,.{min(decimals, 12)}f}".replace("-", "−")

    def interval(self, estimate: Estimate) -> str:
        return f"{self.number(estimate.low)} to {self.number(estimate.high)}"

    def estimate(self, estimate: Estimate) -> str:
        return f"{self.number(estimate.value)} (95% interval {self.interval(estimate)})"

    def ranges(self, intervals: Intervals) -> str:
        def one(low: float, high: float) -> str:
            if isfinite(low):
                end = f"to {self.number(high)}" if isfinite(high) else "upwards"
                return f"from {self.number(low)} {end}"
            return f"up to {self.number(high)}" if isfinite(high) else "at all"

        if not intervals:
            return "no value at all"
        return "any value " + " or ".join(one(*interval) for interval in intervals)


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 else f"{share:.1%}"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
