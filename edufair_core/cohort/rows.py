"""Leaving rows out, each for a reason that is counted."""

from collections.abc import Mapping, Sequence

import numpy as np

from edufair_core.arrays import Bools, Ints
from edufair_core.cohort.groups import NOT_RECORDED
from edufair_core.data.columns import Column, fold
from edufair_core.data.table import Table
from edufair_core.data.values.numbers import BLANK_AMONG_WORDS
from edufair_core.errors import InputError, quoted, suggestion


def usable_rows(total: int, unusable: dict[str, Bools]) -> tuple[Ints, dict[str, int]]:
    """Return the usable rows, and how many were left out for each reason.

    A row is counted under the first reason that applies, so the counts add up.
    """
    keep, left_out = np.ones(total, dtype=bool), {}
    for reason, rows in unusable.items():
        if count := int((keep & rows).sum()):
            left_out[reason] = count
        keep &= ~rows
    return np.flatnonzero(keep), left_out


def without_number(column: Column) -> dict[str, Bools]:
    """Mark the rows that have no finite number in the column, keyed by the reason."""
    return {
        f'no value for "{column.name}"': column.missing,
        f'"{column.name}" is not a number': ~np.isfinite(column.numbers),
    }


def outside_the_part(table: Table, where: Mapping[str, Sequence[str]]) -> dict[str, Bools]:
    """Mark the rows that lack a wanted value in each `where` column, keyed by the reason."""
    outside = {}
    for name, wanted in ((name, wanted) for name, wanted in where.items() if wanted):
        found = table[name].categories
        inside = found.holds(wanted)
        for value in (value for value in wanted if found.find(value) is None):
            if fold(value) not in ("", fold(NOT_RECORDED)):
                hint = suggestion(value, found.values)
                raise InputError(f'"{name}" has no value "{value}" to filter by. {hint}')
            inside |= (found.codes < 0) | found.holds(BLANK_AMONG_WORDS)
        outside[f'"{name}" is not {"one of " if len(wanted) > 1 else ""}{quoted(wanted)}'] = ~inside
    return outside
