"""Every conjunction of up to three values, as a set of cells.

A cell is a combination of values of all the columns. Any total of a candidate is the sum of its
cells' totals, so one product with the incidence matrix gives that total for all candidates.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress

MOST_CONDITIONS = 3
NO_VALUE = -1
# An incidence matrix with this many entries takes 600 MB.
_MOST_ENTRIES = 50_000_000


@dataclass(frozen=True, eq=False)
class Candidates:
    """The subgroups to compare. Those with fewer conditions come first."""

    cell: Ints
    """The cell of each row."""
    conditions: Ints
    """The code that each candidate (rows) asks of each column, or `NO_VALUE` if it asks none."""
    incidence: Any
    """A sparse matrix with a 1 where a candidate (rows) holds a cell (columns)."""

    def __len__(self) -> int:
        return len(self.conditions)

    @property
    def cells(self) -> int:
        return int(self.incidence.shape[1])

    def take(self, kept: Bools) -> "Candidates":
        return replace(self, conditions=self.conditions[kept], incidence=self.incidence[kept])

    def cells_of(self, candidate: int) -> Ints:
        start, end = self.incidence.indptr[candidate : candidate + 2]
        return np.asarray(self.incidence.indices[start:end])

    def holds(self, candidate: int) -> Bools:
        """Mark the cells of one candidate."""
        held = np.zeros(self.cells, dtype=bool)
        held[self.cells_of(candidate)] = True
        return held

    def by_cell(self, values: Floats) -> Floats:
        """Sum a value of each row within each cell."""
        return np.bincount(self.cell, values, self.cells).astype(float, copy=False)

    def by_cell_and(self, codes: Ints, values: Floats) -> Any:
        """Sum a value of each row into a sparse matrix of cells (rows) by codes (columns)."""
        return sparse.csr_array((values, (self.cell, codes)), (self.cells, codes.max() + 1))

    def sides(self, by_cell: Floats) -> Floats:
        """Sum the cells' totals for each candidate (row 0) and for everybody else (row 1)."""
        inside = self.incidence @ by_cell
        return np.stack([inside, by_cell.sum(axis=0) - inside])


def cross(columns: Iterable[Ints | Bools]) -> tuple[Ints, Ints]:
    """Number the combinations of values. Return each row's number and one row of each number."""
    combined: Any = 0
    for codes in columns:
        shifted = codes.astype(np.int64) - NO_VALUE
        combined = pd.factorize(combined * (shifted.max() + 1) + shifted)[0]
    example = np.empty(combined.max() + 1, dtype=np.intp)
    example[combined] = np.arange(len(combined))
    return combined, example


def list_candidates(columns: Sequence[Ints], least_rows: int, progress: Progress) -> Candidates:
    """List the conjunctions that hold at least `least_rows` rows."""
    cell, example = cross(columns)
    values = np.stack([codes[example] for codes in columns]).astype(np.intp)
    rows = np.bincount(cell)
    conditions, blocks = [], []
    for chosen in _choices_of_columns(len(columns), len(example)):
        progress.check()
        group, example_cell = cross(values[chosen])
        asked = np.full((len(example_cell), len(columns)), NO_VALUE)
        asked[:, chosen] = values[chosen][:, example_cell].T
        kept = (np.bincount(group, rows) >= least_rows) & (asked[:, chosen] != NO_VALUE).all(axis=1)
        conditions.append(asked[kept])
        blocks.append(indicators(group)[kept])
    return Candidates(cell, np.concatenate(conditions), sparse.vstack(blocks, format="csr"))


def indicators(codes: Ints) -> Any:
    """Make a sparse matrix whose row for each code has a 1 at the positions of that code."""
    positions = np.flatnonzero(codes != NO_VALUE).astype(np.int32)
    entries = np.ones(len(positions)), (codes[positions].astype(np.int32), positions)
    return sparse.csr_array(entries, (int(codes.max()) + 1, len(codes)))


def _choices_of_columns(columns: int, cells: int) -> list[list[int]]:
    sizes = range(1, MOST_CONDITIONS + 1)
    if cells * sum(comb(columns, size) for size in sizes) > _MOST_ENTRIES:
        raise InputError(
            f"The {columns} columns have {cells:,} combinations of values, which is too many to "
            "search for subgroups. Choose fewer columns, or merge some of their values."
        )
    return [list(chosen) for size in sizes for chosen in combinations(range(columns), size)]
