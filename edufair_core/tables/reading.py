"""A file to a table, by its type. An upload never touches the disk."""

import io
import os
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from python_calamine import CalamineError

from edufair_core.errors import InputError
from edufair_core.tables import statistical
from edufair_core.tables.delimited import read_delimited
from edufair_core.tables.tidying import Keep, chosen, tidy

TEXT_TYPES = ("csv", "tsv", "txt")
WORKBOOK_TYPES = ("xlsx", "xlsm", "xls", "ods")
FILE_TYPES = (*TEXT_TYPES, *WORKBOOK_TYPES, "parquet", *statistical.READERS)


def read_table(path: str | os.PathLike[str], keep: Keep | None = None) -> pd.DataFrame:
    """Read a table from a file. A column that holds only numbers becomes numeric.

    `keep` is given all the column names and returns those to read.
    """
    path = Path(path)
    with _opened(path) as file:
        source = file if file.seekable() else io.BytesIO(file.read())
        return _read(source, path.name, keep, path.parent)


def read_file(path: str | os.PathLike[str]) -> bytes:
    with _opened(Path(path)) as file:
        return file.read()


def parse_table(content: bytes, name: str, keep: Keep | None = None) -> pd.DataFrame:
    return _read(io.BytesIO(content), name, keep, None)


def _opened(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f'Cannot open "{path}": {error.strerror}. Check the path.') from None


def _read(source: BinaryIO, name: str, keep: Keep | None, folder: Path | None) -> pd.DataFrame:
    if not source.read(2**16).strip():
        raise InputError(f'"{name}" is empty. Export the table again.')
    source.seek(0)
    extension = Path(name).suffix.lower().lstrip(".")
    if extension == "parquet":
        table = _read_parquet(source, name, keep)
    elif extension in WORKBOOK_TYPES:
        table = _read_workbook(source, name)
        table = table.iloc[:, chosen(list(table.columns), keep)]
    elif extension in statistical.READERS:
        table = statistical.read_statistical(source, name, keep, folder)
    else:
        table = read_delimited(source, name, keep)
    if table.empty:
        raise InputError(f'"{name}" has no rows of data under its header.')
    return table


def _read_parquet(source: BinaryIO, name: str, keep: Keep | None) -> pd.DataFrame:
    try:
        names = parquet.read_schema(source).names
        table = pd.read_parquet(source, columns=[names[index] for index in chosen(names, keep)])
    except (pa.ArrowException, OSError):
        raise InputError(f'"{name}" is damaged or is not a Parquet file.') from None
    named_index = any(level is not None for level in table.index.names)
    return table.reset_index(drop=not named_index or table.index.name in table.columns)


def _read_workbook(source: BinaryIO, name: str) -> pd.DataFrame:
    try:
        sheets = pd.read_excel(
            source,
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
