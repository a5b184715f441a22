"""Writing, embeddings and logs: the sources that a model's first phase turns into features.

Each source covers the whole table, and keeps the encodings that were made from it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.data.values.tidying import tidy_name
from edufair_core.errors import InputError
from edufair_core.runtime.memo import Memo
from edufair_core.study.activity import Activity

# Enough for every fold of a comparison's twenty repeats.
_MOST_FITS = 128
_LEAST_DIMENSIONS = 8
_NUMBERED = re.compile(r"(.*?)\d+")


@dataclass(frozen=True, eq=False, kw_only=True)
class Source:
    name: str
    columns: tuple[str, ...] = ()
    """The table's columns that it takes up."""
    fits: Memo = field(default_factory=lambda: Memo(_MOST_FITS, travels=True))
    bulky: Memo = field(default_factory=lambda: Memo(16))
    """Results that are too large to send to a worker process."""


@dataclass(frozen=True, eq=False)
class Texts(Source):
    texts: NDArray[np.object_]

    @property
    def blank(self) -> Bools:
        return np.asarray(self.texts == "")


@dataclass(frozen=True, eq=False)
class Embeddings(Source):
    """Vectors that the user supplies, one for each row. A row without one holds NaN."""

    vectors: Floats


@dataclass(frozen=True, eq=False)
class Log(Source):
    """Events in time order, student after student. Sequence i is `starts[i]` to `starts[i + 1]`."""

    spec: Activity
    skills: tuple[str, ...]
    skill: Ints
    correct: Bools
    starts: Ints
    sequence: Ints
    """The sequence of each row of the table, or -1 if it has none."""
    unusable: dict[str, Bools]
    notices: tuple[str, ...]

    @property
    def owner(self) -> Ints:
        """Each event's sequence."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def by_row(self, by_sequence: Floats) -> Floats:
        return np.vstack([by_sequence, np.full_like(by_sequence[:1], np.nan)])[self.sequence]


def read_texts(table: Table, name: str) -> Texts:
    column = table[name]
    if not column.words.any():
        raise InputError(f'"{column.name}" holds no text. Choose the column with the writing.')
    return Texts(column.texts, name=column.name, columns=(column.name,))


def embedding_names(names: Iterable[str]) -> list[str]:
    """Return the prefixes that many numbered columns share, such as "emb_"."""
    counts = Counter(found[1] for name in names if (found := _NUMBERED.fullmatch(name)))
    return [start for start, count in counts.items() if start and count >= _LEAST_DIMENSIONS]


def embedding_columns(table: Table, name: str) -> list[str]:
    """Return the column called `name`, or else the columns called `name` plus a number."""
    if (start := tidy_name(name)) in table.columns:
        return [start]
    numbered = re.compile(rf"{re.escape(start)}[ _.-]?\d+")
    if len(found := [column for column in table.columns if numbered.fullmatch(column)]) < 2:
        raise InputError(
            f'The table has no column "{name}", and no numbered ones such as "{name}0" and '
            f'"{name}1". Name a column of vectors, or the start that their columns share.'
        )
    return found


def read_embeddings(table: Table, name: str, columns: Sequence[str]) -> Embeddings:
    if len(columns) == 1:
        vectors = _unpacked(table[columns[0]])
    else:
        vectors = np.column_stack([table[column].numbers for column in columns])
    known = np.isfinite(vectors)
    if (partial := known.any(axis=1) & ~known.all(axis=1)).any():
        raise InputError(
            f'The embedding "{name}" lacks some of its numbers in data row {partial.argmax() + 1}. '
            "Give all of them or none."
        )
    if not known.any():
        raise InputError(f'The embedding "{name}" holds no numbers.')
    vectors = np.where(known, vectors, np.nan).astype(np.float32)
    return Embeddings(vectors, name=name, columns=tuple(columns))


def _unpacked(column: Column) -> Floats:
    """Return a matrix from cells that are lists, as in Parquet, or texts like "[0.1, -0.4]"."""
    vectors = np.full((len(column.series), 0), np.nan)
    for row in np.flatnonzero(~column.missing):
        cell = column.series.iloc[row]
        parts = re.findall(r"[^\s,;\[\]()]+", cell) if isinstance(cell, str) else cell
        try:
            numbers = np.asarray(parts, dtype=float).ravel()
        except (TypeError, ValueError):
            numbers = np.empty(0)
        if not vectors.size:
            vectors = np.full((len(vectors), len(numbers)), np.nan)
        if len(numbers) < 2 or len(numbers) != vectors.shape[1]:
            raise InputError(
                f'Data row {row + 1} of "{column.name}" must be a list of numbers like '
                "[0.1, -0.4], as long as those in the other rows."
            )
        vectors[row] = numbers
    return vectors
