"""How large a table may be. docs/data.md states the same figures."""

from edufair_core.errors import InputError
from edufair_core.runtime import memory

MOST_ROWS = 20_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 250_000_000
# A sheet is held as one Python object for each cell.
MOST_SHEET_CELLS = 25_000_000
MOST_UNPACKED = 10**9
# The least memory that a cell takes while it is read.
_CELL_BYTES, _SHEET_CELL_BYTES = 12, 64


def check_size(name: str, rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    """Refuse a table that is over a limit, or would not fit in the free memory."""
    for count, most, what in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, most_cells, f"cells ({rows:,} rows by {columns:,} columns)"),
    ):
        if count > most:
            raise InputError(
                f'"{name}" has {count:,} {what}, and the limit is {most:,}. '
                "Save it with only the rows and columns that you need."
            )
    cell_bytes = _SHEET_CELL_BYTES if most_cells == MOST_SHEET_CELLS else _CELL_BYTES
    memory.check_fits(
        rows * columns * cell_bytes,
        f'Reading the {rows:,} rows by {columns:,} columns of "{name}"',
        "Save it with only the rows and columns that you need.",
    )


def check_text(name: str, size: int) -> None:
    """Refuse a table whose cells hold too many bytes of text."""
    if size > MOST_UNPACKED:
        raise InputError(
            f'The cells of "{name}" hold over {MOST_UNPACKED / 1e6:,.0f} MB of text, which is the '
            "limit. Save it without the columns of long text that you do not need."
        )
