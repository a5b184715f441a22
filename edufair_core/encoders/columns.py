"""Number and category columns to a matrix, learned from training rows only."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.lazy import lazy
from edufair_core.tables.columns import fold

MOST_LEVELS = 100
# A rarer category would be learned from, and could point to, a handful of students.
LEAST_PER_LEVEL = 5


@dataclass(frozen=True)
class NumberColumn:
    """Standardised, with the median for a blank and, if training had blanks, a flag for them.

    With a `spread` of 0, too few students had a value to learn from, and the column reads as 0.
    """

    name: str
    median: float
    mean: float
    spread: float
    flags_blanks: bool

    @classmethod
    def fit(cls, name: str, column: "pd.Series[float]") -> "NumberColumn":
        values = column.to_numpy()
        blank = np.isnan(values)
        if (~blank).sum() < LEAST_PER_LEVEL:
            return cls(name, 0.0, 0.0, 0.0, False)
        median = float(np.median(values[~blank]))
        filled = np.where(blank, median, values)
        spread = float(filled.std()) if np.ptp(filled) > 0 else 1.0
        return cls(name, median, float(filled.mean()), spread, bool(blank.any()))

    @property
    def width(self) -> int:
        return 1 + self.flags_blanks

    def write(self, column: "pd.Series[float]", out: Floats) -> None:
        values = column.to_numpy()
        blank = np.isnan(values)
        if self.spread:
            out[:, 0] = (np.where(blank, self.median, values) - self.mean) / self.spread
        out[:, 1:] = blank[:, None]


@dataclass(frozen=True)
class CategoryColumn:
    """One indicator per common level, with None for a blank. Any other value sets none of them."""

    name: str
    levels: tuple[str | None, ...]

    @classmethod
    def fit(cls, name: str, column: "pd.Series[str]") -> "CategoryColumn":
        counts = np.bincount(column.cat.codes.to_numpy(np.intp) + 1)
        common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
        kept = sorted(code for code in common if counts[code] >= LEAST_PER_LEVEL)
        return cls(name, tuple(column.cat.categories[code - 1] if code else None for code in kept))

    @property
    def width(self) -> int:
        return max(1, len(self.levels))

    def places(self, column: "pd.Series[str]") -> Ints:
        """Each row's level, or -1."""
        place = {level and fold(level): index for index, level in enumerate(self.levels)}
        known = [place.get(value, -1) for value in (*map(fold, column.cat.categories), None)]
        return np.asarray(np.array(known)[column.cat.codes.to_numpy()])

    def write(self, column: "pd.Series[str]", out: Floats) -> None:
        index = self.places(column)
        out[np.flatnonzero(index >= 0), index[index >= 0]] = 1.0


@dataclass(frozen=True)
class ColumnEncoder:
    columns: tuple[NumberColumn | CategoryColumn, ...]

    @classmethod
    def fit(cls, features: pd.DataFrame) -> "ColumnEncoder":
        return cls(
            tuple(
                (NumberColumn if column.dtype.kind == "f" else CategoryColumn).fit(
                    str(name), column
                )
                for name, column in features.items()
            )
        )

    @lazy
    def spans(self) -> list[slice]:
        """Where each original column lies in the matrix."""
        ends = np.cumsum([column.width for column in self.columns]).tolist()
        return [slice(end - c.width, end) for c, end in zip(self.columns, ends, strict=True)]

    @property
    def category_spans(self) -> tuple[slice, ...]:
        pairs = zip(self.columns, self.spans, strict=True)
        return tuple(span for column, span in pairs if isinstance(column, CategoryColumn))

    def transform(self, features: pd.DataFrame) -> Floats:
        matrix = np.zeros((len(features), self.spans[-1].stop))
        for column, span in zip(self.columns, self.spans, strict=True):
            column.write(features[column.name], matrix[:, span])
        return matrix
