"""Turning numbers, categories and vectors into a matrix, as learned from the training rows only."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import cast

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.data.columns import fold
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.modelling.matrices import Matrix, check_cells

MOST_LEVELS = 100
# A rarer category would be learned from, and could point to, a handful of students.
LEAST_PER_LEVEL = 5
# An embedding varies as much as this many columns. At one per dimension, a model would overfit it.
_EMBEDDING_COLUMNS = 10
# Sparse rows are slower for each entry, so they pay only in a large matrix with many zeros.
_LEAST_SPARSE_CELLS = 2**24
_MOST_SPARSE_SHARE = 0.1


@dataclass(frozen=True)
class NumberColumn:
    """Standardises a column of numbers. A blank reads as the median, and may set a flag.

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
    """Gives each common level an indicator; None is a blank. Other values set no indicator."""

    name: str
    levels: tuple[str | None, ...]

    @classmethod
    def fit(cls, name: str, column: "pd.Series[str]") -> "CategoryColumn":
        counts = np.bincount(column.cat.codes.to_numpy(np.intp) + 1)
        common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
        kept = sorted(code for code in common if counts[code] >= LEAST_PER_LEVEL)
        values = [None, *column.cat.categories.tolist()]
        return cls(name, tuple(values[code] for code in kept))

    @property
    def width(self) -> int:
        return max(1, len(self.levels))

    @lazy
    def _folded(self) -> dict[str | None, str | None]:
        return {level: level and fold(level) for level in self.levels}

    @lazy
    def _place_of(self) -> dict[str | None, int]:
        return {self._folded[level]: index for index, level in enumerate(self.levels)}

    def places(self, column: "pd.Series[str]") -> Ints:
        """Return each row's place among the levels, or -1."""
        given = cast(pd.Categorical, column.array)
        # Nearly all values are spelt as in training, and folding them would be most of the work.
        known = self._folded
        values = (*(known.get(own) or fold(own) for own in given.categories.tolist()), None)
        return np.asarray(np.array([self._place_of.get(own, -1) for own in values])[given.codes])

    def write(self, column: "pd.Series[str]", out: Floats) -> None:
        index = self.places(column)
        out[np.flatnonzero(index >= 0), index[index >= 0]] = 1.0


@dataclass(frozen=True, eq=False)
class VectorColumn:
    """Centres and scales a source's vectors. A blank reads as the mean, and may set a flag."""

    name: str
    mean: Floats
    spread: Floats
    flags_blanks: bool

    @classmethod
    def fit(cls, name: str, vectors: Floats, each_its_own_scale: bool) -> "VectorColumn":
        blank = np.isnan(vectors[:, 0])
        if (~blank).sum() < LEAST_PER_LEVEL:
            raise InputError(f'Under {LEAST_PER_LEVEL} training students have a "{name}".')
        known = vectors[~blank].astype(float)
        variance = known.var(axis=0)
        if not each_its_own_scale:
            variance[:] = variance.sum() / _EMBEDDING_COLUMNS
        spread = np.where(variance > 1e-12, np.sqrt(variance), 1.0)
        return cls(name, known.mean(axis=0), spread, bool(blank.any()))

    @property
    def width(self) -> int:
        return len(self.mean) + self.flags_blanks

    def write(self, vectors: Floats, out: Floats) -> None:
        out[:, : len(self.mean)] = np.nan_to_num((vectors - self.mean) / self.spread)
        out[:, len(self.mean) :] = np.isnan(vectors[:, :1])


@dataclass(frozen=True)
class ColumnEncoder:
    columns: tuple[NumberColumn | CategoryColumn, ...]
    vectors: tuple[VectorColumn, ...] = ()

    @classmethod
    def fit(cls, features: pd.DataFrame, vectors: tuple[VectorColumn, ...] = ()) -> "ColumnEncoder":
        return cls(
            tuple(
                (NumberColumn if column.dtype.kind == "f" else CategoryColumn).fit(
                    str(name), column
                )
                for name, column in features.items()
            ),
            vectors,
        )

    @lazy
    def spans(self) -> list[slice]:
        """Each original column lies in one of these slices of the matrix."""
        widths = [column.width for column in self.columns] + [v.width for v in self.vectors]
        return [slice(*ends) for ends in pairwise(accumulate(widths, initial=0))]

    @property
    def width(self) -> int:
        return self.spans[-1].stop if self.spans else 0

    @property
    def entries(self) -> int:
        """A row has at most this many numbers that are not 0."""
        return self.width - sum(span.stop - span.start - 1 for span in self.category_spans)

    def suits_sparse(self, rows: int) -> bool:
        is_large = rows * self.width >= _LEAST_SPARSE_CELLS
        return is_large and self.entries <= _MOST_SPARSE_SHARE * self.width

    @property
    def vector_spans(self) -> tuple[slice, ...]:
        return tuple(self.spans[len(self.columns) :])

    @property
    def category_spans(self) -> tuple[slice, ...]:
        pairs = zip(self.columns, self.spans, strict=False)
        return tuple(span for column, span in pairs if isinstance(column, CategoryColumn))

    def transform(self, features: pd.DataFrame, vectors: Mapping[str, Floats] = {}) -> Floats:
        """Return the matrix for these rows. `vectors` holds those of each source, by its name."""
        check_cells(len(features), self.width, 8)
        matrix = np.zeros((len(features), self.width))
        for column, span in zip(self.columns, self.spans, strict=False):
            column.write(features[column.name], matrix[:, span])
        for vector, span in zip(self.vectors, self.vector_spans, strict=True):
            vector.write(vectors[vector.name], matrix[:, span])
        return matrix

    def sparse(self, features: pd.DataFrame, vectors: Mapping[str, Floats] = {}) -> Matrix:
        """Return the same matrix as sparse rows, in which a category takes one entry."""
        # LightGBM and CatBoost do not take the newer sparse arrays.
        from scipy.sparse import csr_matrix, get_index_dtype

        shape, at = (len(features), self.entries), 0
        values, places = np.zeros(shape), np.empty(shape, np.int32)
        for part, span in zip((*self.columns, *self.vectors), self.spans, strict=True):
            if isinstance(part, CategoryColumn):
                level = part.places(features[part.name])
                values[:, at], places[:, at] = level >= 0, span.start + level.clip(0)
                at += 1
                continue
            own = slice(at, at := at + part.width)
            places[:, own] = np.arange(span.start, span.stop)
            if isinstance(part, NumberColumn):
                part.write(features[part.name], values[:, own])
            else:
                part.write(vectors[part.name], values[:, own])
        # scikit-learn's trees take only 32-bit places.
        starts = np.arange(
            0, values.size + 1, self.entries, dtype=get_index_dtype(maxval=values.size)
        )
        matrix = csr_matrix((values.ravel(), places.ravel(), starts), (len(features), self.width))
        matrix.eliminate_zeros()
        return matrix
