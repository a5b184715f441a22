"""A saved model keeps each column's usual values, to notice other units and impossible ones."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edufair_core.arrays import Bools, Floats
from edufair_core.modelling.saved.blurring import StudentMinimum, blurred_statistics

A_CLASS = 10
# In standard deviations of the training rows.
_FAR = 5
_NOTICEABLE = 2
_LEAST_REACH = 8
# More strays than this share are no mistakes in single cells.
_MANY = 0.2

Kind = Literal["any", "never negative", "yes or no"]


@dataclass(frozen=True)
class UsualValues:
    name: str
    median: float
    mean: float
    spread: float
    reach: float = 50
    """No value is believed that lies more standard deviations from the mean."""
    kind: Kind = "any"

    @classmethod
    def of(cls, name: str, values: Floats, minimum: StudentMinimum) -> "UsualValues":
        median, mean, spread = blurred_statistics(values, minimum)
        known = values[~np.isnan(values)]
        # A power of two, since the exact distance would tell the most extreme student's value.
        reach = 2 ** math.ceil(math.log2(2 * np.abs(known - mean).max() / spread))
        kind: Kind = "never negative" if known.min() >= 0 else "any"
        if np.isin(known, (0, 1)).all():
            kind = "yes or no"
        return cls(name, median, mean, spread, max(_LEAST_REACH, reach), kind)

    def impossible(self, values: Floats) -> Bools:
        """Return which values must be typing mistakes, or codes such as -999."""
        far = np.abs(values - self.mean) > self.reach * self.spread
        coded = (values < 0) & (values == np.round(values)) & (self.kind != "any")
        return np.asarray(far | coded)

    def in_other_units(self, values: Floats) -> bool:
        """Return whether the values, which have no blanks, seem to be in other units."""
        yes_or_no = np.isin(values, (0, 1))
        if yes_or_no.all() and self.median in (0, 1):
            return False
        if self._distance(float(np.median(values))) > _FAR:
            return True
        if len(values) < A_CLASS:
            return False
        stray = self.impossible(values)
        if self.kind == "yes or no":
            return bool(np.mean(~yes_or_no & ~stray) > _MANY)
        # A code for a missing value may be common, but there are only a few such codes.
        if stray.mean() > _MANY and len(np.unique(values[stray])) > 3:
            return True
        return self._rescaled(values[~stray])

    def _rescaled(self, values: Floats) -> bool:
        """Return whether the mean and the spread have changed alike, as other units make them.

        A weaker class only shifts the mean.
        """
        if len(values) < A_CLASS or not np.ptp(values):
            return False
        before = np.array([abs(self.mean), self.spread])
        now = np.array([abs(values.mean()), values.std()])
        # The floor keeps a mean of 0 finite.
        growth = np.log(
            np.maximum(now, 1e-9 * self.spread) / np.maximum(before, 1e-9 * self.spread)
        )
        if growth[0] * growth[1] <= 0:
            return False
        factor, unevenness = np.exp(np.abs(growth).min()), np.exp(np.ptp(growth))
        if (distance := self._distance(values.mean())) > 1:
            return bool(factor > 3 or (factor > 1.7 and unevenness < 1.3))
        # In a skewed column, even hours for minutes move the mean by little of the spread.
        return bool(factor > 5 and distance * math.sqrt(len(values)) > 3)

    def has_shifted(self, values: Floats) -> bool:
        distance = abs(np.median(values) - self.median) / self.spread
        return len(values) >= A_CLASS and self.kind != "yes or no" and bool(distance > _NOTICEABLE)

    def _distance(self, value: float) -> float:
        return float(abs(value - self.mean) / self.spread)

    def comparison(self, values: Floats) -> str:
        return (
            f'"{self.name}" is typically {np.median(values):g} here, from {values.min():g} to '
            f"{values.max():g}, but was typically {self.median:g} in training, give or take "
            f"{self.spread:g}."
        )
