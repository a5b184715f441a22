"""Reading a file into a table, by its type. An upload never touches the disk."""

import io
import os
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from edufair_core.data.readers import statistical
from edufair_core.data.readers.archives import unzipped
from edufair_core.data.readers.delimited import read_delimited
from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.values.missing_codes import without_codes
from edufair_core.data.values.tidying import Keep, unique_names
from edufair_core.errors import InputError
from edufair_core.study.reading import Corrections

TEXT_TYPES = ("csv", "tsv", "txt")
WORKBOOK_TYPES = ("xlsx", "xlsm", "xls", "ods")
FILE_TYPES = (*TEXT_TYPES, "zip", *WORKBOOK_TYPES, "parquet", *statistical.READERS)


def read_table(
    path: str | os.PathLike[str], keep: Keep | None = None, reading: Corrections | None = None
) -> pd.DataFrame:
    """Read a table from a file. A column that holds only numbers becomes numeric.

    `keep` is given all the column names and returns those to read. `reading` corrects what would
    be worked out from the file.
    """
    path = Path(path)
    with _opened(path) as file:
        source = file if file.seekable() else io.BytesIO(file.read())
        return _read(
            source, path.name, keep, path.parent, reading or Corrections(), ReadingReport()
        )


def read_file(path: str | os.PathLike[str]) -> bytes:
    with _opened(Path(path)) as file:
        return file.read()


def parse_table(
    content: bytes,
    name: str,
    keep: Keep | None = None,
    reading: Corrections | None = None,
    report: ReadingReport | None = None,
) -> pd.DataFrame:
    """Read a table from bytes, as `read_table` does from a path, and fill in the `report`."""
    return _read(
        io.BytesIO(content), name, keep, None, reading or Corrections(), report or ReadingReport()
    )


def _opened(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f'Cannot open "{path}": {error.strerror}. Check the path.') from None


def _read(
    source: BinaryIO,
    name: str,
    keep: Keep | None,
    folder: Path | None,
    reading: Corrections,
    report: ReadingReport,
) -> pd.DataFrame:
    extension = Path(name).suffix.lower().lstrip(".")
    if extension == "zip":
        content, name = unzipped(source, name, TEXT_TYPES, reading.sheet, report)
        source = io.BytesIO(content)
    if not source.read(2**16).strip():
        raise InputError(f'"{name}" is empty. Export the table again.')
    source.seek(0)
    # A reader's libraries are loaded only for its own format.
    if extension == "parquet":
        from edufair_core.data.readers.parquet import read_parquet

        table = read_parquet(source, name, keep)
    elif extension in WORKBOOK_TYPES:
        from edufair_core.data.readers.workbooks import read_workbook

        table = read_workbook(source, name, keep, reading, report)
    elif extension in statistical.READERS:
        table = statistical.read_statistical(source, name, keep, folder, report)
    else:
        table = read_delimited(source, name, keep, reading, report)
    if table.empty:
        raise InputError(f'"{name}" has no rows of data under its header.')
    report.columns = unique_names(table.columns)
    if report.notes:
        table.attrs["notes"] = tuple(report.notes)
    return without_codes(table, reading.missing)
