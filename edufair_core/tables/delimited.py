"""CSV and TSV files. They are streamed, so memory follows the columns kept and not the file."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO

import chardet
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from edufair_core.errors import InputError
from edufair_core.tables.tidying import HEADER_SEARCH_ROWS, Keep, chosen, header_row, tidy

_SEPARATORS = "\t;,|"
_CHUNK = 2**22
# Added as a last line: if it is not read back alone, an open quotation swallowed it.
_END = "\0"

# The default of 131,072 characters is less than a dissertation.
csv.field_size_limit(2**26)


@dataclass(frozen=True)
class _Layout:
    encoding: str
    separator: str
    header: int
    """How many rows that are not blank come before the header."""
    width: int
    columns: list[int]


def read_delimited(source: BinaryIO, name: str, keep: Keep | None) -> pd.DataFrame:
    sample, lines = _scan(source)
    encoding = chardet.detect(sample, max_bytes=len(sample), prefer_superset=True)["encoding"]
    source.seek(0)
    head = source.read(_CHUNK).decode(encoding, errors="replace") if encoding else "\0"
    if not encoding or "\0" in head:
        raise InputError(f'"{name}" is not a text table. Save it as CSV, Excel or Parquet.')
    separator = max(_SEPARATORS, key=lambda candidate: _fit(head, candidate))
    first = [row for _, row in islice(_records(_lines(head), separator), HEADER_SEARCH_ROWS)]
    header = header_row(first)
    names = first[header] if first else []
    layout = _Layout(encoding, separator, header, len(names), chosen(names, keep))
    grid = _regular_grid(source, layout, lines)
    if grid is None:
        grid = pd.DataFrame(list(_checked_rows(source, layout)), dtype=str)
    return tidy(grid, decimal_comma=separator == ";", header=0)


def _scan(source: BinaryIO) -> tuple[bytes, int]:
    """The part that best shows the encoding, which may come late; and the number of lines."""
    sample, breaks, chunk = b"", 0, b""
    while following := source.read(_CHUNK) + source.readline(_CHUNK):
        chunk = following
        breaks += chunk.count(b"\n")
        if not sample or (sample.isascii() and not chunk.isascii()):
            sample = chunk
    return sample, breaks - chunk[len(chunk.rstrip()) :].count(b"\n") + 1


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline=None)


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with its first line. They end at a runaway quotation."""
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    with suppress(csv.Error):
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1
        return
    yield line, [f"\n{_END}"]


def _fit(text: str, separator: str) -> tuple[bool, int]:
    """How well a separator cuts the first lines into rows of one width."""
    widths = [len(row) for _, row in islice(_records(_lines(text), separator), HEADER_SEARCH_ROWS)]
    width = max(widths, key=lambda found: (widths.count(found), found), default=0)
    return width > 1, widths.count(width)


def _regular_grid(source: BinaryIO, layout: _Layout, lines: int) -> pd.DataFrame | None:
    """Arrow reads many times faster, but only a file of one full row per line. Else None."""
    names = [str(index) for index in range(layout.width)]
    wanted = [names[index] for index in layout.columns]
    if layout.header or not wanted:
        return None
    source.seek(0)
    encoding = "utf8" if layout.encoding.lower().startswith("utf-8") else layout.encoding
    try:
        table = arrow_csv.open_csv(
            source,
            arrow_csv.ReadOptions(column_names=names, encoding=encoding, block_size=_CHUNK),
            arrow_csv.ParseOptions(delimiter=layout.separator),
            arrow_csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, "string")
            ),
        ).read_all()
    except (pa.ArrowInvalid, UnicodeError):
        return None
    grid: pd.DataFrame = table.to_pandas()
    odd_quotes = any(column.str.startswith(' "').any() for _, column in grid.items())
    return grid if len(grid) == lines and not odd_quotes and any(grid.iloc[0]) else None


def _checked_rows(source: BinaryIO, layout: _Layout) -> Iterator[list[str]]:
    """The header and all rows, checked so that no stray separator or quotation moves a value."""
    source.seek(0)
    text = io.TextIOWrapper(source, layout.encoding, errors="replace")
    width, joined = layout.width, dict[int, bool]()
    for line, row in islice(_records(chain(text, [_END]), layout.separator), layout.header, None):
        if row == [_END]:
            break
        if row[-1].endswith(_END):
            raise InputError(
                f"A quotation mark in line {line} is never closed. Close or remove it."
            )
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"Line {line} has {len(row)} values, but the header has {width}. "
                "Put quotation marks around a value that contains the separator."
            )
        if "\n" in "".join(row):
            cell = next(cell for cell in row if "\n" in cell)
            joined[line] = cell.count(layout.separator) == (width - 1) * cell.count("\n") > 0
        yield [row[index] if index < len(row) else "" for index in layout.columns]
    # Two stray quotation marks turn the lines between them into one value.
    if joined and all(joined.values()):
        raise InputError(f"A quotation mark in line {min(joined)} joins several rows. Remove it.")
