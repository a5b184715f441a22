"""A grid of texts to a table with a header and numeric columns."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from edufair_core.arrays import Bools, Floats
from edufair_core.tables.numbers import decimal_comma_lead, is_missing_mark, parse_numbers

HEADER_SEARCH_ROWS = 60

Keep = Callable[[list[str]], Iterable[str]]
"""From all the column names of a file to those that are needed."""

# Leading zeros, or more digits than a float keeps, mark a code that must stay as written.
_CODE = r"0[0-9]+|[0-9]{16,}"
_SUMMARY = re.compile(r"(grand |class |overall )?(totals?|sum|average|mean|median):?", re.I)


def header_row(rows: Sequence[Sequence[str]]) -> int:
    """Which of the first rows is the header. Those above it are titles."""
    cells = [[cell.strip() for cell in row if cell.strip()] for row in rows[:HEADER_SEARCH_ROWS]]
    if not any(cells):
        return 0
    # A title fills a cell or two; the header fills nearly as many as a row of data does.
    most = max(map(len, cells))
    header = next(index for index, row in enumerate(cells) if len(row) > 0.6 * most)

    def has_numbers(row: list[str]) -> bool:
        return not np.isnan(parse_numbers(pd.Series(row, dtype=str))).all()

    # A wide title gives way to a fuller row of words that has numbers beneath it.
    below = [index for index in range(header + 1, len(cells)) if cells[index]][:2]
    if len(below) == 2 and len(cells[below[0]]) > len(cells[header]):
        words, data = (cells[index] for index in below)
        if not has_numbers(words) and has_numbers(data):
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
    grid: pd.DataFrame, decimal_comma: bool = False, header: int | None = None
) -> pd.DataFrame:
    """Drop title rows and empty rows and columns, take the header, and type the columns."""
    grid = grid.fillna("").astype(str).apply(lambda column: column.str.strip())
    rows = _differs(grid, [""] * grid.shape[1])
    if not rows.any():
        return pd.DataFrame()
    grid = _only(grid, rows)
    if header is None:
        header = header_row(grid.head(HEADER_SEARCH_ROWS).to_numpy().tolist())
    grid = grid.iloc[header:]
    grid = grid.loc[:, [bool(column.iloc[0] or (column != "").any()) for _, column in grid.items()]]
    body = grid.iloc[1:].set_axis(unique_names(grid.iloc[0]), axis="columns")
    rows_before = len(body)
    body = _only(body, _differs(body, grid.iloc[0]))
    body = body.iloc[: len(body) - _footer_rows(body)].reset_index(drop=True)

    # "1,234" reads both ways; the file's other numbers say which way it is meant.
    lead = sum(decimal_comma_lead(column.head(1000)) for _, column in body.items())
    table = pd.DataFrame(
        {
            name: _typed(column, lead > 0 or (lead == 0 and decimal_comma and _has_comma(column)))
            for name, column in body.items()
        },
        copy=False,
    )
    if skipped := rows_before - len(body):
        table.attrs["notes"] = (
            f"Lines that are totals, closing notes or repeated headers were skipped ({skipped:,}).",
        )
    return table


def _only(grid: pd.DataFrame, rows: Bools) -> pd.DataFrame:
    return grid if rows.all() else grid[rows]


def _differs(grid: pd.DataFrame, row: Iterable[str]) -> Bools:
    """Which rows are not `row`. The first column usually settles it."""
    differs = np.zeros(len(grid), dtype=bool)
    for (_, column), cell in zip(grid.items(), row, strict=True):
        differs |= (column != cell).to_numpy(dtype=bool)
        if differs.all():
            break
    return differs


def _footer_rows(body: pd.DataFrame) -> int:
    """How many rows at the foot are totals or lone remarks, and so not students."""
    last_rows = body.tail(5).to_numpy().tolist()[::-1]
    for count, row in enumerate(last_rows):
        filled = [(place, cell) for place, cell in enumerate(row) if cell]
        place, label = filled[0]
        remark = len(filled) == 1 and len(row) > 2 and len(label.split()) > 1
        if not (remark or _SUMMARY.fullmatch(label)) or (body.iloc[:, place] == label).sum() > 1:
            return count
    return len(last_rows)


def _has_comma(column: "pd.Series[str]") -> bool:
    return bool(column.str.contains(",", regex=False).any())


def _typed(column: "pd.Series[str]", decimal_comma: bool) -> "pd.Series[str] | pd.Series[float]":
    column = column.mask(blank) if (blank := column == "").any() else column
    if _starts_with_words(column):
        return column
    numbers = _plain_numbers(column) if not decimal_comma else None
    if numbers is None:
        codes, distinct = pd.factorize(column.fillna(""))
        texts = pd.Series(distinct, dtype=str)
        numbers = parse_numbers(texts, decimal_comma)
        if not is_missing_mark(texts[np.isnan(numbers)]).all():
            return column
        numbers = numbers[codes]
    integers = numbers == np.trunc(numbers)
    maybe_codes = integers & (column.str.startswith("0") | (numbers >= 1e15))
    if np.isnan(numbers).all() or column[maybe_codes].str.fullmatch(_CODE).any():
        return column
    whole = np.isfinite(numbers).all() and integers.all() and abs(numbers).max() < 2**53
    return pd.Series(numbers, dtype="int64" if whole else "float64")


def _starts_with_words(column: "pd.Series[str]") -> bool:
    """One value that is a number in no notation spares a look at all the others."""
    head = column.head(100)
    words = head[~is_missing_mark(head) & ~head.str.contains("inf|nan", case=False)]
    return bool(words.str.contains("[a-df-z]", case=False).any())


def _plain_numbers(column: "pd.Series[str]") -> Floats | None:
    """The quick way, for the usual column of nothing but machine-written numbers and blanks."""
    try:
        numbers = pa.array(column).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return np.asarray(numbers.to_numpy(zero_copy_only=False))
