"""CSV and TSV files. Memory follows the columns kept and not the file."""

import csv
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from edufair_core.errors import InputError
from edufair_core.study.reading import Layout
from edufair_core.tables.found import Found
from edufair_core.tables.limits import check_size
from edufair_core.tables.other_rows import is_closing
from edufair_core.tables.tidying import HEADER_SEARCH_ROWS, Keep, chosen, find_header, tidy

_SEPARATORS = "\t;,|"
_CHUNK = 2**22
# Added as a last line: if it is not read back alone, an open quotation swallowed it.
_END = "\0"

# The default of 131,072 characters is less than a dissertation.
csv.field_size_limit(2**26)


@dataclass
class _Scan:
    sample: bytes = b""
    """The part that best shows the encoding, which may come late."""
    lines: int = 1
    quotes: int = 0
    line_end: str = "\n"
    end: bytes = b""


@dataclass(frozen=True)
class _Shape:
    encoding: str
    separator: str
    header: int
    names: list[str]
    columns: list[int]


def read_delimited(
    source: BinaryIO, name: str, keep: Keep | None, layout: Layout, found: Found
) -> pd.DataFrame:
    scan = _scan(source)
    encoding = found.encoding = (
        layout.encoding
        or chardet.detect(scan.sample, max_bytes=len(scan.sample), prefer_superset=True)["encoding"]
    )
    source.seek(0)
    try:
        head = (
            source.read(_CHUNK).decode(encoding, "replace").lstrip("\ufeff") if encoding else _END
        )
        if not encoding or _END in head:
            raise InputError(
                f'"{name}" is not a text table. Save it as CSV, set its encoding, or if it is a '
                "workbook, end its name in .xlsx."
            )
        text = io.StringIO(head, newline=None)
        separator = found.separator = layout.separator or max(
            _SEPARATORS, key=lambda candidate: _fit(text, candidate, layout.header_row or 1)
        )
        text.seek(0)
        header, names = find_header(_records(text, separator), layout.header_row, found)
        shape = _Shape(encoding, separator, header, names, chosen(names, keep))
        check_size(name, scan.lines - header, len(shape.columns))
        columns = _regular_columns(source, shape, scan) or _checked_columns(source, shape, scan)
    except UnicodeError:
        raise InputError(
            f'"{name}" is not all written in {encoding}. Set its encoding, or save it as UTF-8.'
        ) from None
    return tidy([names[index] for index in shape.columns], columns, layout.decimal, found)


def _scan(source: BinaryIO) -> _Scan:
    scan, counted = _Scan(), b""
    while chunk := source.read(_CHUNK) + source.readline(_CHUNK):
        counted = counted or (b"\n" if b"\n" in chunk else b"\r")
        scan.lines += _count(chunk, counted)
        scan.quotes += _count(chunk, b'"')
        if b"\r" in chunk:
            scan.line_end = "\r" if counted == b"\r" else "\r\n"
        scan.end = chunk[-2000:]
        if not scan.sample or (not chunk.isascii() and scan.sample.isascii()):
            scan.sample = chunk
    scan.lines -= scan.end[len(scan.end.rstrip(b"\r\n\0")) :].count(counted)
    return scan


def _count(chunk: bytes, byte: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == byte[0])) if byte in chunk else 0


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


def _fit(text: io.StringIO, separator: str, first: int) -> tuple[bool, int]:
    """How well a separator cuts the lines from the `first` on into rows of one width."""
    text.seek(0)
    rows = _records(islice(text, first - 1, None), separator)
    widths = [len(row) for _, row in islice(rows, HEADER_SEARCH_ROWS)]
    width = max(widths, key=lambda found: (widths.count(found), found), default=0)
    return width > 1, widths.count(width)


def _regular_columns(source: BinaryIO, shape: _Shape, scan: _Scan) -> list[pa.ChunkedArray] | None:
    """Arrow reads many times faster, but only full rows and orderly quotations. Else None."""
    keys = [str(index) for index in range(len(shape.names))]
    wanted = [keys[index] for index in shape.columns]
    if not wanted or scan.quotes % 2:
        return None
    # Any other encoding is converted on the way, which plain ASCII can do without.
    plain = shape.encoding.lower().startswith("utf-8") or (
        scan.sample.isascii() and shape.encoding == "Windows-1252"
    )
    options = (
        arrow_csv.ReadOptions(
            column_names=keys,
            skip_rows=shape.header - 1,
            encoding="utf8" if plain else shape.encoding,
            block_size=max(_CHUNK, len(wanted) * 2**14),
        ),
        arrow_csv.ParseOptions(delimiter=shape.separator, newlines_in_values=scan.quotes > 0),
        arrow_csv.ConvertOptions(
            include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
        ),
    )
    source.seek(0)
    try:
        if wanted == keys:
            grid = arrow_csv.read_csv(_padded(source, shape, scan), *options)
        else:
            grid = arrow_csv.open_csv(_own_reader(source), *options).read_all()
    except (pa.ArrowInvalid, UnicodeError):
        return None
    header = [cell.as_py().strip() for own in grid.columns for cell in own[:1]]
    if header != [shape.names[index].strip() for index in shape.columns]:
        return None
    if scan.quotes and any(pc.any(pc.starts_with(own, ' "')).as_py() for own in grid.columns):
        return None
    if scan.quotes and grid.num_rows != scan.lines - shape.header + 1:
        if scan.line_end != "\n":
            plain_ends = [pc.replace_substring(own, scan.line_end, "\n") for own in grid.columns]
            grid = pa.table(plain_ends, wanted)
        if wanted != keys or _swallows_rows(grid, shape, scan):
            return None
    return list(grid.slice(1).columns)


def _own_reader(source: BinaryIO) -> pa.NativeFile:
    """Arrow reads ahead in threads, which must not move the position in `source`."""
    if isinstance(source, io.BytesIO):
        return pa.BufferReader(source.getvalue())
    return pa.OSFile(os.fsencode(source.name))


def _padded(source: BinaryIO, shape: _Shape, scan: _Scan) -> pa.NativeFile:
    """With a closing remark, such as "(900 rows affected)", filled out to a full row."""
    separator, blanks = shape.separator.encode(), [""] * (len(shape.names) - 1)
    last = scan.end.rstrip().rpartition(b"\n")[2]
    alone = {*last}.isdisjoint(separator + b'"\0\r')
    if not (alone and is_closing([last.decode("ascii", "replace"), *blanks])):
        return _own_reader(source)
    return pa.BufferReader(source.read().rstrip() + separator * len(blanks))


def _swallows_rows(grid: pa.Table, shape: _Shape, scan: _Scan) -> bool:
    """Whether a value of several lines may be the work of a stray quotation mark."""
    if "\n" in grid[-1][-1].as_py() and not scan.end.rstrip(b"\r\n\0").endswith(b'"'):
        return True
    parts = (part for own in grid.columns for part in own.chunks)
    cells = (cell for part in parts for cell in part.filter(pc.match_substring(part, "\n")))
    joined = (_joins_rows(cell.as_py(), shape) for cell in cells)
    return next(joined, False) and all(joined)


def _joins_rows(cell: str, shape: _Shape) -> bool:
    return cell.count(shape.separator) == (len(shape.names) - 1) * cell.count("\n") > 0


def _checked_columns(source: BinaryIO, shape: _Shape, scan: _Scan) -> list[pa.ChunkedArray]:
    rows, batches = _checked_rows(source, shape, scan), []
    while batch := list(islice(rows, 10**6 // len(shape.names) + 1)):
        batches.append([pa.array(own, pa.string()) for own in zip(*batch, strict=True)])
    return [pa.chunked_array(parts) for parts in zip(*batches, strict=True)]


def _checked_rows(source: BinaryIO, shape: _Shape, scan: _Scan) -> Iterator[list[str]]:
    """The rows under the header, checked so that no stray separator or quotation moves a value."""
    source.seek(0)
    text = io.TextIOWrapper(source, shape.encoding)
    width, joined, all_full = len(shape.names), dict[int, bool](), True
    last_line = None if scan.end.rstrip(b"\0").endswith((b"\n", b"\r")) else scan.lines
    for line, row in _records(chain(text, [_END]), shape.separator):
        if row == [_END]:
            break
        if row[-1].endswith(_END):
            raise InputError(
                f"A quotation mark in line {line} is never closed. Close or remove it."
            )
        if line <= shape.header:
            continue
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"Line {line} has {len(row)} values, but the header in line {shape.header} has "
                f"{width}. Check the separator and the header row, or put quotation marks around "
                "a value that contains the separator."
            )
        if len(row) < width:
            if (
                all_full
                and line == last_line
                and not is_closing([*row, *[""] * (width - len(row))])
            ):
                raise InputError(
                    f"The file stops after {len(row)} of the {width} values of line {line}, so it "
                    "seems to be cut off. Export or download it again."
                )
            all_full = False
        if "\n" in "".join(row):
            joined[line] = _joins_rows(next(cell for cell in row if "\n" in cell), shape)
        yield [row[index] if index < len(row) else "" for index in shape.columns]
    # Two stray quotation marks turn the lines between them into one value.
    if joined and all(joined.values()):
        raise InputError(f"A quotation mark in line {min(joined)} joins several rows. Remove it.")
