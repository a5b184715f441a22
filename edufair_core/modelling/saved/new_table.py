"""A new table as a saved model reads it, with checks that it means what the training table did."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats
from edufair_core.cohort.inputs.features import feature_frame
from edufair_core.data.columns import Column, fold
from edufair_core.data.table import Table
from edufair_core.errors import InputError, quoted
from edufair_core.modelling.encoders.columns import CategoryColumn, ColumnEncoder
from edufair_core.modelling.saved.usual_values import A_CLASS, UsualValues
from edufair_core.study import Study


class OtherUnitsError(InputError):
    """A column seems to be in other units. The user can still have it scored as given."""


def with_trained_names(table: Table, names: Iterable[str]) -> Table:
    """Return the table with these names added for columns that differ only in letter case."""
    spelled: dict[str, list[str]] = {}
    for own in table.columns:
        spelled.setdefault(fold(own), []).append(own)
    names, found = list(names), {}
    for name in (name for name in names if name not in table.columns):
        alike = [own for own in spelled.get(fold(name), ()) if own not in names]
        if len(alike) > 1:
            raise InputError(f'The model\'s "{name}" could be any of {quoted(alike)}. Rename one.')
        if alike:
            found[name] = table[alike[0]].series
    return table.replacing(found)


def own_column(table: Table, name: str | None) -> Column | None:
    """Return the column of this name in any letter case, as the table spells it, or None."""
    if name is None:
        return None
    alike = (column for column in table.columns.values() if fold(column.name) == fold(name))
    return table.columns.get(name) or next(alike, None)


def identifier_of(table: Table, name: str | None) -> Column | None:
    """Return the column of this name, or else another identifier, or else None."""
    likely = (column for column in table.columns.values() if column.likely_type == "identifier")
    return own_column(table, name) or next(likely, None)


@dataclass
class NewTableChecks:
    """Collects notices about a new table, and the rows that get no decision, by reason."""

    as_given: bool
    notices: list[str]
    unscored: dict[str, Bools] = field(default_factory=dict)
    quotes_values: bool = True

    def _examples(self, values: Iterable[object]) -> str:
        return f" ({quoted(values, 4)})" if self.quotes_values else ""

    def features(
        self, table: Table, encoder: ColumnEncoder, usual: Sequence[UsualValues]
    ) -> pd.DataFrame:
        """Check the table's columns against those of training, and return them as features."""
        types = {
            c.name: "category" if isinstance(c, CategoryColumn) else "number"
            for c in encoder.columns
        }
        for name in (name for name, kind in types.items() if kind == "number"):
            self._holds_numbers(table[name])
        features = feature_frame(table, Study(types=types), list(types), np.arange(len(table)))
        for known in usual:
            self.numbers(known, features[known.name].to_numpy())
        for column in encoder.columns:
            if isinstance(column, CategoryColumn):
                self._categories(column, features[column.name])
        return features

    def _holds_numbers(self, column: Column) -> None:
        if column.words.any() and not column.mostly_numbers:
            raise InputError(
                f'"{column.name}" held numbers when the model was trained, and now holds words '
                f'such as "{column.texts[column.words][0]}". Write it as it was.'
            )
        if blanks := int((~np.isfinite(column.numbers)).sum()):
            self.notices.append(
                f'{blanks:,} rows have no number in "{column.name}"; a typical one stands in.'
            )

    def _categories(self, known: CategoryColumn, values: "pd.Series[str]") -> None:
        if len(new := values[(known.places(values) < 0) & values.notna()]):
            self.notices.append(
                f'In "{known.name}", {len(new):,} rows have a value that is new or was too rare to '
                f"learn from{self._examples(new.unique())}. It counts as none of the known."
            )

    def numbers(self, known: UsualValues, values: Floats) -> None:
        """Check a column of numbers against its usual values.

        A few unusual rows get no decision. If a whole class is far out, the column was recorded in
        another way, and is refused.
        """
        if not len(given := values[~np.isnan(values)]):
            return
        other_units = known.in_other_units(given)
        if other_units and len(given) >= A_CLASS and not self.as_given:
            raise OtherUnitsError(
                f"{known.comparison(given)} Give it in the same units, or train the model again."
            )
        if other_units or known.has_shifted(given):
            self.notices.append(f"{known.comparison(given)} Check its units.")
        if (wrong := known.impossible(values)).any():
            examples = self._examples(f"{value:g}" for value in np.unique(values[wrong]))
            found = f'"{known.name}" is unlike any value in training{examples}'
            if self.as_given:
                self.notices.append(f"In {wrong.sum():,} rows, {found}.")
            else:
                self.unscored[f"{found}. Correct it, or name it as a missing code"] = wrong
