"""Rows of texts to a table with a header and numeric columns."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, repeat

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from edufair_core.errors import InputError
from edufair_core.tables.found import Found
from edufair_core.tables.names import names_an_id
from edufair_core.tables.numbers import is_number
from edufair_core.tables.other_rows import students_only
from edufair_core.tables.typed import decimal_mark, trimmed, typed

HEADER_SEARCH_ROWS = 60

Keep = Callable[[list[str]], Iterable[str]]
"""From all the column names of a file to those that are needed."""


def find_header(
    rows: Iterable[tuple[int, list[str]]], wanted: int | None, found: Found
) -> tuple[int, list[str]]:
    """The number and the cells of the header, among a file's numbered rows."""
    filled = ((line, row) for line, row in rows if any(map(str.strip, row)))
    top = found.top = dict(islice(filled, max(wanted or 0, HEADER_SEARCH_ROWS)))
    if not top:
        raise InputError("The table is empty. Export it again, or choose another sheet.")
    line = found.header_row = wanted or list(top)[_likely_header(list(top.values()))]
    if line not in top:
        raise InputError(f"Row {line} is empty, so it cannot be the header. Choose another.")
    return line, top[line]


def _likely_header(rows: Sequence[Sequence[str]]) -> int:
    """Which of the first rows is the header. Those above it are titles."""
    cells = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    # A title fills a cell or two; the header fills nearly as many as a row of data does.
    # The few rows of data that have a note beside them do not count.
    usual = sorted(map(len, cells))[len(cells) * 3 // 4]
    most = max([usual, *(len(row) for row in cells if not any(map(is_number, row)))])
    header = next(index for index, row in enumerate(cells) if len(row) > 0.6 * most)

    # A wide title gives way to a fuller row of words that has numbers beneath it.
    below = range(header + 1, len(cells))[:2]
    if len(below) == 2 and len(cells[below[0]]) > len(cells[header]):
        words, data = (cells[index] for index in below)
        if not any(map(is_number, words)) and any(map(is_number, data)):
            return below[0]
    return header


def tidy_name(name: str) -> str:
    """A column's name as a table knows it, however it was spaced."""
    return " ".join(name.split())


def unique_names(names: Iterable[object]) -> list[str]:
    """Trimmed column names, with blanks and repeats told apart."""
    taken: dict[str, None] = {}
    for position, raw in enumerate(names, start=1):
        name = base = tidy_name(str(raw)) or f"Column {position}"
        copy = 1
        while name in taken:
            copy += 1
            name = f"{base} ({copy})"
        taken[name] = None
    return list(taken)


def chosen(names: Sequence[str], keep: Keep | None) -> list[int]:
    """The positions of the columns to read."""
    clean = unique_names(names)
    wanted = set(clean if keep is None else keep(clean))
    return [index for index, name in enumerate(clean) if name in wanted]


def tidy(
    names: list[str], columns: list[pa.ChunkedArray], decimal: str | None, found: Found
) -> pd.DataFrame:
    """Drop empty columns and the rows that are not students, and type the rest."""
    if not columns:
        return pd.DataFrame()
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        kept = [
            (name, own)
            for name, own in zip(map(str.strip, names), pool.map(trimmed, columns), strict=True)
            if name or pc.any(pc.not_equal(own, "")).as_py()
        ]
        grid = students_only(pa.table([own for _, own in kept], [name for name, _ in kept]), found)
        if not grid.num_rows:
            return pd.DataFrame()
        mark = decimal or decimal_mark(grid, found)
        if found.separator:
            found.decimal = mark
        ids = map(names_an_id, grid.column_names)
        series = pool.map(typed, grid.columns, repeat(mark == ","), ids)
        return pd.DataFrame(
            dict(zip(unique_names(grid.column_names), series, strict=True)), copy=False
        )
