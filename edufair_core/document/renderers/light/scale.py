"""Where a value lies along an axis, and the numbers that are written beside it."""

from dataclasses import dataclass
from math import ceil, floor
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from edufair_core.document.charts import Axis
from edufair_core.document.renderers.light.markup import box, percent, words
from edufair_core.stats.round_numbers import round_step

_MOST_STEPS, _MOST_NAMES = 7, 12
# A tick that is nearer to the last one than this share of the axis is left out of a narrow chart.
_ROOMY = 0.24


@dataclass(frozen=True)
class Scale:
    axis: Axis
    low: float
    high: float
    log: bool = False

    @classmethod
    def of(cls, axis: Axis, values: ArrayLike = (), log: bool = False) -> Self:
        """Use the axis's own range, or else one that holds the values with a little to spare."""
        given = np.asarray(axis.range or values, float)
        known = given[np.isfinite(given)]
        low, high = (known.min(), known.max()) if known.size else (0.0, 0.0)
        if low == high:
            return cls(axis, low - 0.5, high + 0.5, log)
        spare = 0 if axis.range else (high - low) / 25
        # Nothing is spared beyond 0, where bars start.
        return cls(axis, low and low - spare, high and high + spare, log)

    def share(self, values: ArrayLike) -> Any:
        """Return how far along the axis each value lies, with 0 at its start and 1 at its end."""
        warp = np.log if self.log else np.asarray
        return (warp(values) - warp(self.low)) / (warp(self.high) - warp(self.low))

    def at(self, value: float) -> str:
        """Return a value's place for CSS. One beyond the axis is put at its end."""
        return percent(self.share(np.clip(value, self.low, self.high)))

    def span(self, one: float, other: float) -> dict[str, str]:
        return {"from": self.at(min(one, other)), "to": self.at(max(one, other))}

    def holds(self, value: float) -> bool:
        rounding = 1e-9 * (self.high - self.low)
        return bool(self.low - rounding <= value <= self.high + rounding)

    def ticks(self) -> list[tuple[float, str]]:
        if self.axis.ticks:
            named = sorted(tick for tick in self.axis.ticks if self.holds(tick[0]))
            return named[:: max(1, ceil(len(named) / _MOST_NAMES))]
        step = round_step((self.high - self.low) / _MOST_STEPS)
        near = (step * n for n in range(floor(self.low / step), ceil(self.high / step) + 1))
        return [(at, self.axis.tick_text(at)) for at in near if self.holds(at)]

    def below(self) -> str:
        """Return the ticks as a line of text to put under the chart."""
        ticks, labels, last = self.ticks(), [], -1.0
        for value, text in ticks:
            is_roomy = self.share(value) - last >= _ROOMY
            last = self.share(value) if is_roomy else last
            labels.append(words("tick" if is_roomy else "tick minor", text, x=self.at(value)))
        return box("x-ticks", *labels, count=str(len(ticks)))
