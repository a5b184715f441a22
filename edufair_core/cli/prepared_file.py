"""The file that `edufair prepare` writes."""

from pathlib import Path

import pandas as pd

from edufair_core.data.readers.reading import FILE_TYPES
from edufair_core.document.renderers.csv import csv_bytes
from edufair_core.errors import InputError


def check_prepared_path(path: Path) -> None:
    if path.suffix.lower().lstrip(".") in {*FILE_TYPES} - {"csv", "txt", "parquet"}:
        raise InputError(f'"{path}" can be CSV or Parquet. End its name in .csv or .parquet.')


def prepared_bytes(table: pd.DataFrame, path: Path) -> bytes:
    if path.suffix.lower() == ".parquet":
        return table.to_parquet(index=False)
    # A blank makes a column of codes floating-point, which would spell the code 1 as "1.0".
    return csv_bytes(table.convert_dtypes())
