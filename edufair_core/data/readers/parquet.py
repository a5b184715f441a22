"""Parquet files."""

from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from edufair_core.data.readers.damage import refusing_damage
from edufair_core.data.readers.limits import check_size, check_text
from edufair_core.data.values.tidying import Keep, chosen

_TEXTS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def read_parquet(source: BinaryIO, name: str, keep: Keep | None) -> pd.DataFrame:
    with refusing_damage(f'"{name}" is cut off, damaged or not a Parquet file.'):
        file = parquet.ParquetFile(source)
        fields = [file.schema_arrow[index] for index in chosen(file.schema_arrow.names, keep)]
        check_size(name, file.metadata.num_rows, len(fields))
        _check_texts(source, name, [field.name for field in fields if field.type in _TEXTS])
        table = pd.read_parquet(source, columns=[field.name for field in fields])
    named_index = any(level is not None for level in table.index.names)
    return table.reset_index(drop=not named_index or table.index.name in table.columns)


def _check_texts(source: BinaryIO, name: str, columns: list[str]) -> None:
    """Refuse a file with too much text. It stores a repeated text once, and a table does not."""
    size = 0
    for batch in parquet.ParquetFile(source, read_dictionary=columns).iter_batches(columns=columns):
        for own in batch.columns:
            size += pc.sum(pc.binary_length(own.dictionary).take(own.indices)).as_py() or 0
        check_text(name, size)
