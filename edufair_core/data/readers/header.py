"""Which of a file's first rows names the columns."""

from collections.abc import Iterable, Sequence
from itertools import islice

from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.values.numbers import is_number
from edufair_core.errors import InputError, quoted

HEADER_SEARCH_ROWS = 60

Cells = dict[int, str]
"""A row's filled cells, by their position."""


def find_header(
    rows: Iterable[tuple[int, list[str]]], wanted: int | None, report: ReadingReport
) -> tuple[int, list[str]]:
    """Return the number and the cells of the header, among a file's numbered rows."""
    filled = ((line, row) for line, row in rows if any(map(str.strip, row)))
    top = report.top = dict(islice(filled, max(wanted or 0, HEADER_SEARCH_ROWS)))
    if not top:
        raise InputError("The table is empty. Export it again, or choose another sheet.")
    if wanted:
        report.header_row = wanted
        if wanted not in top:
            raise InputError(f"Row {wanted} is empty, so it cannot be the header. Choose another.")
        return wanted, top[wanted]
    cells = [_filled(row) for row in top.values()]
    index = _likely_header(cells, [len(row) for row in top.values()])
    line = list(top)[index]
    if _is_like_data(cells[index], cells[index + 1 :]):
        raise InputError(
            f"The table seems to have no row of column names: row {line} holds "
            f"{quoted(cells[index].values(), 4)}, like the rows below it. Add the names, or set "
            "the header row."
        )
    report.header_row = line
    return line, top[line]


def _filled(row: Sequence[str]) -> Cells:
    return {place: cell for place, cell in enumerate(map(str.strip, row)) if cell}


def _has_numbers(row: Cells) -> bool:
    return any(map(is_number, row.values()))


def _likely_header(rows: Sequence[Cells], widths: Sequence[int]) -> int:
    """Return the header's place. Rows above it are titles, or a gradebook's settings."""
    # A title fills a cell or two; the header fills nearly as many as a row of data does.
    # The few rows of data that have a note beside them do not count.
    usual = sorted(map(len, rows))[len(rows) * 3 // 4]
    most = max([usual, *(len(row) for row in rows if not _has_numbers(row))])
    first = next(index for index, row in enumerate(rows) if len(row) > 0.6 * most)

    # It gives way to a fuller row of names, or to any if it repeats itself: "Quiz, Quiz, Test".
    repetitive = len(set(rows[first].values())) <= len(rows[first]) / 2
    for index in range(first + 1, (first + len(rows)) // 2 + 1):
        if index + 1 == len(rows):
            break
        widest_above = max(map(len, rows[:index]))
        fuller = len(rows[index]) > widest_above
        as_full = len(rows[index]) == widest_above
        # A separator too many makes a student's row the fullest, but also wider than the rest.
        fits = widths[index] <= max(widths[index + 1 :])
        names = fits and (fuller or (repetitive and as_full))
        if names and _names_columns(rows[index], rows[index + 1 :]):
            return index
    return first


def _names_columns(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether the row has only words, which head numbers and are no values of their columns."""
    if _has_numbers(row) or not any(map(_has_numbers, below[:3])):
        return False
    return not _recurring(row, below)


def _is_like_data(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether most of its cells are numbers or values of their columns, and some the latter."""
    words = {place for place in _recurring(row, below) if not is_number(row[place])}
    if not words:
        return False
    return len(words) + sum(map(is_number, row.values())) > len(row) / 2


def _recurring(row: Cells, below: Sequence[Cells]) -> set[int]:
    """The positions whose cell comes again further down, other than in a repeated header."""
    places: set[int] = set()
    for other in below:
        shared = row.items() & other.items()
        if len(shared) <= len(row) * 2 / 3:
            places.update(place for place, _ in shared)
    return places
