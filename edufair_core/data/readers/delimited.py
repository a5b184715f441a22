"""CSV and TSV files, parsed by Arrow. Memory follows the columns kept and not the file."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from edufair_core.data.readers import quotations
from edufair_core.data.readers.decoding import CHUNK, as_utf8, chunks
from edufair_core.data.readers.header import HEADER_SEARCH_ROWS, find_header
from edufair_core.data.readers.limits import check_size
from edufair_core.data.readers.other_rows import is_closing
from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.values.tidying import Keep, chosen, tidy
from edufair_core.errors import InputError
from edufair_core.study.reading import Layout

_SEPARATORS = "\t;,|"
# Their lines have commas too, and would pass for a table.
_OTHER_FORMATS = {
    "a Weka ARFF file": re.compile(r"(\s*+%.*+)*+\s*+@relation\s", re.I),
    "a JSON or JSON Lines file": re.compile(r'[\s\[]*+\{\s*+"|\s*+\[\s*+[\["]'),
    "an HTML or XML file": re.compile(r"\s*+<(\?xml|!doctype|html|table|meta|head)", re.I),
}

# The default of 131,072 characters is less than a dissertation.
csv.field_size_limit(2**26)


@dataclass(frozen=True)
class _Shape:
    separator: str
    header: int
    width: int
    columns: list[int]
    """The positions of those to read."""


@dataclass
class _Scan:
    lines: int = 0
    quotes: int = 0
    orderly: bool = True
    """Whether every quotation opens at the start of a value, and is closed."""
    line_end: str = "\n"
    last_line_ends: bool = False


def read_delimited(
    source: BinaryIO, name: str, keep: Keep | None, layout: Layout, report: ReadingReport
) -> pd.DataFrame:
    source = as_utf8(source, name, layout.encoding, report)
    head = _head(source, name)
    separator = report.separator = layout.separator or max(
        _SEPARATORS, key=lambda candidate: _fit(head, candidate, layout.header_row or 1)
    )
    head.seek(0)
    header, names = find_header(_first_rows(head, separator), layout.header_row, report)
    shape = _Shape(separator, header, len(names), chosen(names, keep))
    scan = _scan(source, separator)
    check_size(name, scan.lines - header, len(shape.columns))
    if not scan.orderly:
        source = io.BytesIO(quotations.tightened(_whole(source), separator))
    columns = _columns(source, name, shape, scan) if shape.columns else []
    return tidy([names[index] for index in shape.columns], columns, layout.decimal, report)


def _head(source: BinaryIO, name: str) -> io.StringIO:
    source.seek(0)
    head = source.read(CHUNK).decode("utf-8", "replace").lstrip("\ufeff")
    for kind, start in _OTHER_FORMATS.items():
        if start.match(head):
            raise InputError(
                f'"{name}" is {kind}, which EduFair does not read. Save the table as CSV or Excel.'
            )
    return io.StringIO(head, newline=None)


def _first_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not blank, with line numbers, to find the layout that Arrow needs."""
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    with suppress(csv.Error):
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1


def _fit(head: io.StringIO, separator: str, first: int) -> tuple[bool, int]:
    """Rate how well a separator cuts the lines from the `first` on into rows of one width."""
    head.seek(0)
    rows = _first_rows(islice(head, first - 1, None), separator)
    widths = [len(row) for _, row in islice(rows, HEADER_SEARCH_ROWS)]
    width = max(widths, key=lambda found: (widths.count(found), found), default=0)
    return width > 1, widths.count(width)


def _scan(source: BinaryIO, separator: str) -> _Scan:
    scan = _Scan()
    for chunk in chunks(source):
        scan.lines += quotations.line_ends(chunk)
        quotes, orderly = quotations.check_order(chunk, separator, scan.quotes)
        scan.quotes += quotes
        scan.orderly &= orderly
        if b"\r" in chunk:
            scan.line_end = "\r\n" if b"\r\n" in chunk else "\r"
        scan.last_line_ends = chunk.endswith((b"\n", b"\r"))
    if not scan.last_line_ends:
        scan.lines += 1
    scan.orderly &= scan.quotes % 2 == 0
    return scan


def _whole(source: BinaryIO) -> bytes:
    source.seek(0)
    return source.read()


def _columns(source: BinaryIO, name: str, shape: _Shape, scan: _Scan) -> list[pa.ChunkedArray]:
    """Return the texts under the header, checked so that no stray separator or quote moves one."""
    try:
        grid, uneven = _parse(source, shape, scan)
    except pa.ArrowInvalid:
        raise InputError(
            f'"{name}" has no rows under its header, or a row of over {CHUNK // 10**6} MB. Check '
            "its header row and quotation marks."
        ) from None
    spans_lines = grid.num_rows + len(uneven) < scan.lines - shape.header + 1
    if spans_lines:
        quotations.check_joined_rows(source, shape.separator, shape.width)
    if uneven:
        grid = _with_uneven_rows(grid, uneven, source, shape, scan)
    columns = grid.slice(1).columns
    if spans_lines and scan.line_end != "\n":
        return [pc.replace_substring(own, scan.line_end, "\n") for own in columns]
    return list(columns)


def _parse(
    source: BinaryIO, shape: _Shape, scan: _Scan, numbered: bool = False
) -> tuple[pa.Table, list[arrow_csv.InvalidRow]]:
    """Return the rows that are as wide as the header, from the header on, and the other rows."""
    uneven = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    keys = [str(index) for index in range(shape.width)]
    wanted = [keys[index] for index in shape.columns]
    options = (
        arrow_csv.ReadOptions(
            column_names=keys,
            skip_rows=shape.header - 1,
            block_size=max(CHUNK, len(wanted) * 2**14),
            use_threads=not numbered,
        ),
        arrow_csv.ParseOptions(
            delimiter=shape.separator,
            newlines_in_values=scan.quotes > 0,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside if numbered else None,
        ),
        arrow_csv.ConvertOptions(
            include_columns=wanted,
            column_types=dict.fromkeys(wanted, pa.string()),
            check_utf8=False,
        ),
    )
    try:
        if wanted == keys:
            return arrow_csv.read_csv(_own_reader(source), *options), uneven
        return arrow_csv.open_csv(_own_reader(source), *options).read_all(), uneven
    except pa.ArrowInvalid:
        if numbered:
            raise
        # Arrow tells the place of an uneven row only when it works in one thread.
        return _parse(source, shape, scan, numbered=True)


def _own_reader(source: BinaryIO) -> pa.NativeFile:
    """Return a second reader of the file, so that Arrow's threads do not move its position."""
    if isinstance(source, io.BytesIO):
        return pa.BufferReader(source.getvalue())
    return pa.OSFile(os.fsencode(source.name))


def _with_uneven_rows(
    grid: pa.Table, uneven: list[arrow_csv.InvalidRow], source: BinaryIO, shape: _Shape, scan: _Scan
) -> pa.Table:
    """Return the grid with the uneven rows back in their places.

    A short row is filled out with blanks. A long one is refused, unless its extra cells are blank.
    """
    separator, evened = shape.separator, list[str]()
    for row in uneven:
        spare = row.actual_columns - shape.width
        if spare < 0:
            evened.append(row.text + separator * -spare)
            continue
        kept, *beyond = row.text.rsplit(separator, spare)
        if any(cell.strip() not in ("", '""') for cell in beyond):
            text = _whole(source)
            start = re.search(rb"[\r\n]" + re.escape(row.text.encode()), text)
            line = quotations.line_at(text, start.start() + 1) if start else row.number
            raise InputError(
                f"Line {line} has {row.actual_columns} values, but the header in line "
                f"{shape.header} has {shape.width}. Check the separator and the header row, or put "
                "quotation marks around a value that contains the separator."
            )
        evened.append(kept)
    alone = io.BytesIO("\n".join([*evened, ""]).encode())
    mended = _parse(alone, replace(shape, header=1), scan)[0]
    is_uneven = np.zeros(grid.num_rows + len(uneven), dtype=bool)
    is_uneven[[row.number - shape.header for row in uneven]] = True
    if is_uneven[-1] and not scan.last_line_ends:
        _check_last_row(uneven, shape, scan)
    # In the two tables together, the even rows come first.
    places = np.argsort(np.argsort(is_uneven, kind="stable"))
    return pa.concat_tables([grid, mended]).take(places)


def _check_last_row(uneven: list[arrow_csv.InvalidRow], shape: _Shape, scan: _Scan) -> None:
    """Refuse a file whose only short row is its last, without a line end, as cut off."""
    short = [row for row in uneven if row.actual_columns < shape.width and row.text.strip()]
    if short != uneven[-1:]:
        return
    cells = short[0].text.replace('"', "").split(shape.separator)
    if not is_closing(cells + [""] * (shape.width - len(cells))):
        raise InputError(
            f"The file stops after {short[0].actual_columns} of the {shape.width} values of line "
            f"{scan.lines}, so it seems to be cut off. Export or download it again."
        )
