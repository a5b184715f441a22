"""Columns of a table to the terms of a regression."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.groups import NOT_RECORDED
from edufair_core.data.columns import Categories
from edufair_core.errors import InputError, quoted, suggestion
from edufair_core.lazy import lazy

FEW = 10
MOST_TERMS = 5_000
MOST_CELLS = 40_000_000


@dataclass(frozen=True)
class Term:
    """A term is a number or an indicator of one `level`, and is built from its `columns`."""

    name: str
    columns: tuple[str, ...]
    level: str | None = None
    marks_blanks: bool = False
    is_square: bool = False


@dataclass(frozen=True, eq=False)
class TermMatrix:
    """`x` has one column for each term."""

    terms: tuple[Term, ...]
    x: Floats

    def __len__(self) -> int:
        return len(self.terms)

    def only(self, positions: Iterable[int]) -> "TermMatrix":
        kept = list(positions)
        return TermMatrix(tuple(self.terms[position] for position in kept), self.x[:, kept])

    def take(self, rows: Bools) -> "TermMatrix":
        return replace(self, x=self.x[rows])

    def times(self, other: "TermMatrix") -> "TermMatrix":
        terms = tuple(
            Term(f"{a.name} × {b.name}", (*a.columns, *b.columns))
            for a in self.terms
            for b in other.terms
        )
        return TermMatrix(
            terms, (self.x[:, :, None] * other.x[:, None, :]).reshape(len(self.x), -1)
        )


def joined(designs: Iterable[TermMatrix], rows: int) -> TermMatrix:
    parts = list(designs)
    terms = tuple(term for part in parts for term in part.terms)
    return TermMatrix(terms, np.hstack([np.empty((rows, 0)), *(part.x for part in parts)]))


def positions_by_column(terms: Sequence[Term]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for position, term in enumerate(terms):
        for column in term.columns:
            found.setdefault(column, []).append(position)
    return found


def check_size(terms: int, rows: int) -> None:
    if terms > MOST_TERMS or terms * rows > MOST_CELLS:
        raise InputError(
            f"The columns make {terms:,} terms for {rows:,} rows. The limit is {MOST_TERMS:,} "
            f"terms, and {MOST_CELLS:,} for terms times rows. Leave out some columns, above all "
            "those with many categories."
        )


def count_students(student: Ints) -> int:
    return len(pd.unique(student))


def students_behind(values: Floats, student: Ints) -> int:
    """Count the students behind a term's figure: the smaller side, if it splits them in two."""
    distinct, counts = np.unique(values, return_counts=True)
    if counts.max() == 1:
        return count_students(student)
    usual = values == distinct[counts.argmax()]
    sides = (~usual, usual) if len(distinct) == 2 else (~usual,)
    return min(count_students(student[side]) for side in sides)


def standardised(x: Floats, weight: Floats) -> tuple[Floats, Floats, Floats]:
    """Return `x` with mean 0 and variance 1, then its means and spreads. Constants become 0."""
    varies = x.max(axis=0) > x.min(axis=0)
    centre = weight @ x / weight.sum()
    z = x - centre
    z[:, ~varies] = 0
    spread = np.where(varies, np.sqrt(np.einsum("i,ij,ij->j", weight, z, z) / weight.sum()), 1.0)
    z /= spread
    return z, centre, spread


@dataclass(frozen=True, eq=False)
class Variable:
    """`values` are numbers, or else positions in `levels`. A blank is NaN in both."""

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None

    @lazy
    def blank(self) -> Bools:
        return np.isnan(self.values)

    @lazy
    def distinct(self) -> Floats:
        return np.unique(self.values[~self.blank])

    @property
    def width(self) -> int:
        """It gives at most this many terms."""
        many = self.levels is not None and len(self.distinct) > 2
        return (len(self.distinct) if many else 1) + bool(self.blank.any())

    def code_of(self, level: str) -> int:
        levels = self.levels or ()
        code = Categories(np.empty(0, int), levels).find(level)
        if code is None or code not in self.distinct:
            present = [levels[int(code)] for code in self.distinct]
            raise InputError(
                f'Among the rows in use, "{self.name}" has no value "{level}". '
                f"{suggestion(level, present)}"
            )
        return code

    def reference(self, wanted: str | None, student: Ints) -> int:
        """Choose the level to compare with, which by default is the first that is not rare."""
        if wanted is not None:
            return self.code_of(wanted)
        sizes = {int(code): count_students(student[self.values == code]) for code in self.distinct}
        return max(sizes, key=lambda code: min(sizes[code], FEW))

    def in_full(self) -> TermMatrix:
        """Give each of three or more levels a term, since a LASSO needs no reference level."""
        return self._terms(self.distinct[-1:] if len(self.distinct) == 2 else self.distinct)

    def against(self, wanted: str | None, student: Ints) -> TermMatrix:
        """Give each level but the reference a term, for a regression."""
        if self.blank.all():
            raise InputError(f"{quoted([self.name])} is blank in every row that is in use.")
        if self.levels is None and wanted is not None:
            raise InputError(f'"{self.name}" is read as a number, so it has no reference level.')
        if self.levels is None:
            return self.in_full()
        return self._terms(self.distinct[self.distinct != self.reference(wanted, student)])

    def _terms(self, codes: Floats) -> TermMatrix:
        own = (self.name,)
        if self.levels is None:
            middle = np.median(self.values[~self.blank]) if len(self.distinct) else 0.0
            terms, x = [Term(self.name, own)], np.where(self.blank, middle, self.values)[:, None]
        else:
            levels = [self.levels[int(code)] for code in codes]
            terms = [Term(f"{self.name}={level}", own, level) for level in levels]
            x = (self.values[:, None] == codes).astype(float)
        if self.blank.any():
            terms.append(Term(f"{self.name}={NOT_RECORDED}", own, NOT_RECORDED, marks_blanks=True))
            x = np.column_stack([x, self.blank])
        return TermMatrix(tuple(terms), x)
