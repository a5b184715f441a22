"""The evidence that rows with one value belong to one student or one cluster.

A witness is a column, such as the outcome or a group, in which such rows would agree.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.data.columns import Column
from edufair_core.data.roles.names import names_gender
from edufair_core.data.table import Table
from edufair_core.lazy import lazy
from edufair_core.stats.likeness import Likeness, likeness
from edufair_core.study import Study

# From this share of agreement on, a witness counts as constant within a column's values.
CONSTANT = 0.95


@dataclass(frozen=True, eq=False)
class Witnesses:
    """A table's columns by their role in the study, and how far they agree with each other."""

    table: Table
    study: Study

    @lazy
    def without_role(self) -> list[Column]:
        """Return the columns that could stand for students or clusters."""
        study = self.study
        roles = (study.outcome, study.score, study.weight, study.text, *study.groups)
        roles += (study.second_rater, study.over, *study.rivals)
        taken = {self.table[name].name for name in roles if name}
        return [
            column
            for name, column in self.table.columns.items()
            if name not in taken
            and study.types.get(name) != "number"
            and self.table.type_of(name, study.types) not in ("date", "text")
        ]

    @lazy
    def _levels(self) -> dict[Column, Ints]:
        return {}

    def is_number(self, column: Column) -> bool:
        return self.table.type_of(column.name, self.study.types) == "number"

    def has_decimals(self, column: Column) -> bool:
        return self.is_number(column) and column.has_decimals

    def levels(self, column: Column) -> Ints:
        """Return a code for each row's value, with -1 for a blank. Numbers keep their order."""
        if column not in self._levels:
            if self.is_number(column):
                self._levels[column] = pd.factorize(column.numbers, sort=True)[0]
            else:
                self._levels[column] = np.where(column.missing, -1, column.exact_codes)
        return self._levels[column]

    def agreement(
        self, column: Column, witness: Column | None, rows: Ints | slice = slice(None)
    ) -> Likeness:
        """Return how far the `rows` that share a value of `column` agree in `witness`."""
        if witness is None or witness is column:
            return Likeness()
        levels = self.levels(column)[rows], self.levels(witness)[rows]
        # Amounts can be typed as categories, but an identifier's order means nothing.
        is_numeric = self.is_number(column) or column.series.dtype.kind in "iuf"
        is_identifier = self.table.type_of(column.name, self.study.types) == "identifier"
        return likeness(*levels, ordered=is_numeric and not is_identifier)

    @property
    def outcome(self) -> Column | None:
        return self.table[self.study.outcome] if self.study.outcome else None

    @property
    def score(self) -> Column | None:
        return self.table[self.study.score] if self.study.score else None

    @lazy
    def genders(self) -> list[Column]:
        return [column for name, column in self.table.columns.items() if names_gender(name)]

    @property
    def groups(self) -> list[Column]:
        """Return the sensitive columns, or the genders if the study names none."""
        return [self.table[name] for name in self.study.groups] or self.genders
