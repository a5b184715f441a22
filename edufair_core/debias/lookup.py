"""Columns that a post-processor reads for itself, such as the module or every sensitive column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping, GroupRule, apply_rules
from edufair_core.data.table import Table


@dataclass(frozen=True, eq=False)
class Lookup:
    """A column's groups that are large enough to be fitted. Any other row has the code -1."""

    name: str
    rules: tuple[GroupRule, ...]
    keys: tuple[str, ...]

    @classmethod
    def of(cls, grouping: Grouping, cohort: Cohort, needed: Sequence[Ints], least: int) -> Self:
        """Keep the groups that have at least `least` students in each of the `needed` row sets."""
        count, large = len(grouping.keys), np.ones(len(grouping.keys), dtype=bool)
        for rows in needed:
            pairs = np.unique(cohort.student[rows] * count + grouping.codes[rows])
            large &= np.bincount(pairs % count, minlength=count) >= least
        keys = tuple(grouping.keys[code] for code in np.flatnonzero(large))
        return cls(grouping.name, grouping.rules, keys)

    def codes(self, table: Table) -> Ints:
        """Return the position in `keys` of each row of the table."""
        codes, keys = apply_rules(table, self.rules)
        return np.asarray(pd.Index(self.keys).get_indexer(pd.Index(keys))[codes])
