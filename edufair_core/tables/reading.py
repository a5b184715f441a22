"""The bytes of a CSV, TSV, Excel or Parquet file to a table. Nothing touches the disk."""

import csv
import io
import os
from contextlib import suppress
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import chardet
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from edufair_core.errors import InputError
from edufair_core.tables.tidying import HEADER_SEARCH_ROWS, header_row, tidy

TEXT_TYPES = ("csv", "tsv", "txt")
WORKBOOK_TYPES = ("xlsx", "xlsm", "xls", "ods")
FILE_TYPES = (*TEXT_TYPES, *WORKBOOK_TYPES, "parquet")

_SEPARATORS = "\t;,|"
# Added as a last line: if it is not read back alone, an open quotation swallowed it.
_END = "\0"


def read_table(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a table from a file. A column that holds only numbers becomes numeric."""
    return parse_table(read_file(path), Path(path).name)


def read_file(path: str | os.PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f'Cannot open "{path}": {error.strerror}. Check the path.') from None


def parse_table(content: bytes, name: str) -> pd.DataFrame:
    if not content.strip():
        raise InputError(f'"{name}" is empty. Export the table again.')
    extension = Path(name).suffix.lower().lstrip(".")
    if extension == "parquet":
        table = _read_parquet(content, name)
    elif extension in WORKBOOK_TYPES:
        table = _read_workbook(content, name)
    else:
        table = _read_text(content, name)
    if table.empty:
        raise InputError(f'"{name}" has no rows of data under its header.')
    return table


def _read_parquet(content: bytes, name: str) -> pd.DataFrame:
    try:
        table = pd.read_parquet(io.BytesIO(content))
    except (pa.ArrowException, OSError):
        raise InputError(f'"{name}" is damaged or is not a Parquet file.') from None
    named_index = any(level is not None for level in table.index.names)
    return table.reset_index(drop=not named_index or table.index.name in table.columns)


def _read_workbook(content: bytes, name: str) -> pd.DataFrame:
    try:
        sheets = pd.read_excel(
            io.BytesIO(content),
            sheet_name=None,
            header=None,
            dtype=str,
            keep_default_na=False,
            engine="calamine",
        )
    except (CalamineError, BadZipFile):
        raise InputError(
            f'"{name}" is damaged, has a password or is not a workbook. Save it again as .xlsx.'
        ) from None
    # A cover sheet or a sheet of notes often comes before the data.
    sheet = max(sheets, key=lambda title: sheets[title].size)
    table = tidy(sheets[sheet])
    if sum(cells.size > 0 for cells in sheets.values()) > 1:
        note = f'The workbook has several sheets; the largest, "{sheet}", was read.'
        table.attrs["notes"] = (note, *table.attrs.get("notes", ()))
    return table


def _read_text(content: bytes, name: str) -> pd.DataFrame:
    encoding = chardet.detect(content, max_bytes=len(content), prefer_superset=True)["encoding"]
    text = content.decode(encoding, errors="replace") if encoding else "\0"
    if "\0" in text:
        raise InputError(f'"{name}" is not a text table. Save it as CSV, Excel or Parquet.')
    separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate))
    return tidy(pd.DataFrame(_rows(text, separator), dtype=str), decimal_comma=separator == ";")


def _fit(text: str, separator: str) -> tuple[bool, int]:
    """How well a separator cuts the first lines into rows of one width."""
    # Under the csv module's limit for one field, which a wrong separator could run into.
    sample = io.StringIO(text[: csv.field_size_limit()], newline=None)
    lines = csv.reader(sample, delimiter=separator)
    widths = [len(row) for row in islice(lines, HEADER_SEARCH_ROWS) if row]
    width = max(widths, key=lambda found: (widths.count(found), found), default=0)
    return width > 1, widths.count(width)


def _rows(text: str, separator: str) -> list[list[str]]:
    """All rows, checked so that a stray separator or quotation mark cannot move any value."""
    source = io.StringIO(f"{text}\n{_END}", newline=None)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    lines: list[int] = []
    line = 1
    with suppress(csv.Error):
        for row in reader:
            if any(map(str.strip, row)):
                rows.append(row)
                lines.append(line)
            line = reader.line_num + 1
    if rows[-1:] != [[_END]]:
        line = lines[-1] if rows and rows[-1][-1].endswith(_END) else line
        raise InputError(f"A quotation mark in line {line} is never closed. Close or remove it.")
    rows.pop()
    header = header_row(rows)
    for row, line in zip(rows[header:], lines[header:], strict=False):
        if any(map(str.strip, row[len(rows[header]) :])):
            raise InputError(
                f"Line {line} has {len(row)} values, but the header has {len(rows[header])}. "
                "Put quotation marks around a value that contains the separator."
            )
    width = len(rows[header]) if rows else 0
    # Two stray quotation marks turn the lines between them into one value.
    spanning = [i for i in range(header, len(rows)) if lines[i + 1] - lines[i] > 1]
    cells = [(lines[i], cell) for i in spanning for cell in rows[i] if "\n" in cell]
    if cells and all(c.count(separator) == (width - 1) * c.count("\n") > 0 for _, c in cells):
        raise InputError(f"A quotation mark in line {cells[0][0]} joins several rows. Remove it.")
    return [row if len(row) == width else (row + [""] * width)[:width] for row in rows[header:]]
