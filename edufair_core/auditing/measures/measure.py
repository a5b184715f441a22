"""What every measure has: a name, a line of help, and a way to write its values."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

import numpy as np

from edufair_core.stats.uncertainty.estimate import Estimate

Unit = Literal["share", "points", "size", "area", "signed area", "ratio", "marks", "signed marks"]

_FORMATS: dict[Unit, tuple[float, str, str]] = {
    "share": (100, ".1f", "%"),
    "points": (100, "+z.1f", " points"),
    "size": (100, ".1f", " points"),
    "area": (1, ".3f", ""),
    "signed area": (1, "+z.3f", ""),
    "ratio": (1, ".2f", ""),
    "marks": (1, ".3f", ""),
    "signed marks": (1, "+z.3f", ""),
}
_CHANGE_UNITS: dict[Unit, Unit] = {
    "share": "points",
    "size": "points",
    "area": "signed area",
    "ratio": "signed area",
    "marks": "signed marks",
}


@dataclass(frozen=True)
class Measure:
    """`key` names the measure in JSON and in an audit's mappings, and `name` is for readers."""

    key: str
    name: str
    help: str
    unit: Unit
    _: KW_ONLY
    most: float = 1.0
    """The highest value that it can take, unless it is a ratio."""

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and the highest value that it can take."""
        lowest = -1.0 if self.unit in ("points", "signed area") else 0.0
        return lowest, np.inf if self.unit == "ratio" else self.most

    @property
    def change(self) -> "Measure":
        """The same measure, written as a signed change."""
        return replace(self, unit=_CHANGE_UNITS.get(self.unit, self.unit))

    def number(self, value: float, with_unit: bool = True) -> str:
        factor, spec, unit = _FORMATS[self.unit]
        return format(value * factor, spec).replace("-", "−") + (unit if with_unit else "")

    def text(self, estimate: Estimate, with_unit: bool = True) -> str:
        """Write the value with its interval, or give the reason why there is none."""
        if not estimate.defined:
            return estimate.reason
        if estimate.low == estimate.high:
            return self.number(estimate.value, with_unit)
        low, high = (self.number(end, with_unit=False) for end in (estimate.low, estimate.high))
        return f"{self.number(estimate.value, with_unit)} ({low} to {high})"
