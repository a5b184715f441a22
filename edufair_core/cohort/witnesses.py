"""The columns whose agreement shows that rows with one value belong together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.lazy import lazy
from edufair_core.metrics.likeness import Likeness, likeness
from edufair_core.study import Study
from edufair_core.tables.columns import Column
from edufair_core.tables.names import names_gender
from edufair_core.tables.table import Table

CONSTANT = 0.95


@dataclass(frozen=True, eq=False)
class Witnesses:
    table: Table
    study: Study

    @lazy
    def free(self) -> list[Column]:
        """The columns without a role, which could stand for students or clusters."""
        study = self.study
        roles = (study.outcome, study.score, study.weight, study.text, *study.groups)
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

    def is_fraction(self, column: Column) -> bool:
        return self.is_number(column) and bool((np.nan_to_num(column.numbers) % 1).any())

    def levels(self, column: Column) -> Ints:
        """A code for each value, in their order, and -1 for a blank."""
        if column not in self._levels:
            if self.is_number(column):
                self._levels[column] = pd.factorize(column.numbers, sort=True)[0]
            else:
                self._levels[column] = np.where(column.missing, -1, column.exact_codes)
        return self._levels[column]

    def agreement(self, column: Column, witness: Column | None, rows: Ints | slice) -> Likeness:
        if witness is None or witness is column:
            return Likeness()
        levels = self.levels(column)[rows], self.levels(witness)[rows]
        # Amounts can be typed as categories, but an identifier's order means nothing.
        numbers = self.is_number(column) or column.series.dtype.kind in "iuf"
        keyed = self.table.type_of(column.name, self.study.types) == "identifier"
        return likeness(*levels, ordered=numbers and not keyed)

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
        return [self.table[name] for name in self.study.groups] or self.genders
