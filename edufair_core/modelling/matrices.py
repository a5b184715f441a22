"""A matrix of features is dense, unless it is large and nearly all zeros."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.runtime import memory

Matrix = Any
"""A NumPy array, or SciPy's matrix of sparse rows."""

ADVICE = "Leave out columns with many categories, or use a sample of the students."
_CELLS_IN_A_BLOCK = 2**22
_ROWS_AT_A_GLANCE = 256


def is_sparse(x: Matrix) -> bool:
    return not isinstance(x, np.ndarray)


def varies(x: Matrix) -> bool:
    """Say whether any two rows differ."""
    first = next(dense_blocks(x[:1]))
    return any((block != first).any() for block in dense_blocks(x, _ROWS_AT_A_GLANCE))


def densely(predict: Callable[[Floats], Floats], x: Matrix) -> Floats:
    """Give the rows to a function that takes only dense ones."""
    return np.concatenate(list(map(predict, dense_blocks(x)))) if is_sparse(x) else predict(x)


def single_columns(x: Matrix) -> Floats:
    """Return the dense matrix in single precision, column after column."""
    check_cells(x.shape[0], x.shape[1], 4)
    if is_sparse(x):
        return np.asarray(x.astype(np.float32).toarray(order="F"))
    return np.asfortranarray(x, dtype=np.float32)


def check_cells(rows: int, columns: int, bytes_each: int) -> None:
    """Refuse a dense matrix that memory cannot hold."""
    memory.check_fits(
        bytes_each * rows * columns, f"A table of {shape_text(rows, columns)}", ADVICE
    )


def shape_text(rows: int, columns: int) -> str:
    return f"{rows:,} rows by {columns:,} columns (one for each number or category)"


def dense_blocks(x: Matrix, rows: int | None = None) -> Iterator[Floats]:
    """Yield so many `rows` at a time, or by default as many as take little memory."""
    rows = rows or max(1, _CELLS_IN_A_BLOCK // max(1, x.shape[1]))
    for start in range(0, x.shape[0], rows):
        block = x[start : start + rows]
        yield block.toarray() if is_sparse(block) else block
