"""`Table`: any DataFrame, with what is known about its columns."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

import pandas as pd

from edufair_core.data.columns import Column
from edufair_core.data.index import with_index_as_columns
from edufair_core.data.pisa import without_missing_codes
from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.values.tidying import matching_name, unique_names
from edufair_core.data.values.value_labels import codes_of
from edufair_core.errors import InputError, suggestion
from edufair_core.lazy import lazy
from edufair_core.runtime.memo import Memo
from edufair_core.vocabulary import ColumnType


class Table:
    """A DataFrame whose columns are examined once, when first needed.

    It may come with an `activity` log, and with a `pool` of further texts.
    """

    def __init__(self, frame: pd.DataFrame) -> None:
        self.activity: Table | None = None
        self.pool: Table | None = None
        self.found: Mapping[str, ReadingReport] = {}
        """How its files were read, if it was uploaded."""
        self.sources = Memo(4)
        self.index, frame = frame.index, with_index_as_columns(frame)
        named = frame.set_axis(unique_names(frame.columns), axis="columns")
        self.frame = without_missing_codes(named.reset_index(drop=True))
        codes = codes_of(frame)
        self.columns = {
            str(name): Column(str(name), series, codes.get(str(name)))
            for name, series in self.frame.items()
        }

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, name: str) -> Column:
        if (column := self.find(name)) is None:
            raise InputError(f'The table has no column "{name}". {suggestion(name, self.columns)}')
        return column

    def require(self, names: Iterable[str]) -> None:
        """Raise an InputError that suggests another name, if any of these columns is missing."""
        for name in names:
            self[name]

    def find(self, name: str) -> Column | None:
        own = matching_name(name, self.columns)
        return None if own is None else self.columns[own]

    def along_with(self, **others: "pd.DataFrame | Table | None") -> "Table":
        """Return a copy with its `activity` or `pool` set or removed."""
        table = copy(self)
        for name, other in others.items():
            setattr(table, name, Table(other) if isinstance(other, pd.DataFrame) else other)
        return table

    def replacing(self, columns: Mapping[str, "pd.Series[Any]"]) -> "Table":
        """Return a copy with these columns set. The others are not examined again."""
        table = copy(self)
        # Added one by one, new columns would leave a wide frame in pieces.
        kept = {name: self.frame[name] for name in self.columns}
        table.frame = pd.DataFrame({**kept, **columns}, copy=False)
        table.frame.attrs = self.frame.attrs
        table.columns = self.columns | {name: Column(name, s) for name, s in columns.items()}
        return table

    def only(self, names: list[str]) -> "Table":
        """Return a copy with just these columns, which are not examined again."""
        table = copy(self)
        table.frame, table.columns = self.frame[names], {name: self.columns[name] for name in names}
        return table

    @lazy
    def preview(self) -> pd.DataFrame:
        """The first rows as text, so that codes and identifiers read as they do in the file."""
        head = {name: Column(name, c.series.head(100)) for name, c in self.columns.items()}
        return pd.DataFrame({name: column.texts for name, column in head.items()})

    def type_of(self, name: str, corrections: Mapping[str, ColumnType]) -> ColumnType:
        return corrections.get(name) or self[name].likely_type
