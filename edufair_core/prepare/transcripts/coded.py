"""A long column with few values, so that each value is examined once and not once a row."""

from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from edufair_core.arrays import Bools, Ints
from edufair_core.data.columns import Column, fold
from edufair_core.lazy import lazy

# Enough to recognise a pattern in a file of any size.
STUDENTS_SAMPLED = 1000


class CodedColumn:
    """A column as its `distinct` values, and the `codes` that say which of them each row has."""

    def __init__(self, column: Column) -> None:
        self.name = column.name
        codes, distinct = pd.factorize(column.series, use_na_sentinel=False)
        # With millions of rows, time goes with the memory that is touched.
        self.codes: Ints = codes.astype(np.min_scalar_type(-len(distinct) - 2))
        self.distinct = Column(column.name, pd.Series(distinct))
        self.size = len(distinct)

    def each_row(self, values: NDArray[Any]) -> NDArray[Any]:
        """Take one entry for each distinct value, and return one for each row."""
        return values[self.codes]

    @lazy
    def counts(self) -> Ints:
        return np.bincount(self.codes)

    @lazy
    def kinds(self) -> Ints:
        """A number for each distinct value, or -1 for a blank.

        Values that differ only in case, spacing or a closing stop have the same number.
        """
        plain = [fold(normalize("NFKC", text).rstrip(".")) or None for text in self.distinct.texts]
        return pd.factorize(np.array(plain, dtype=object), sort=True)[0]

    @lazy
    def categories(self) -> Ints:
        return self.each_row(self.kinds.astype(self.codes.dtype))

    def first(self, wrong: Bools) -> str:
        """Return words for a message that say where the first of the `wrong` values stands."""
        row = int(self.each_row(wrong).argmax())
        return f'"{self.name}" is "{self.distinct.texts[self.codes[row]]}" in data row {row + 1:,}'
