"""Rows that repeat exactly, far more often than chance allows, as when a table is pasted twice."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.cohort.design.witnesses import Witnesses
from edufair_core.data.columns import Column
from edufair_core.data.roles.names import Names, what_it_names

# Fewer repeated rows than this share change no interval.
_NOTABLE = 0.01
# A table of a few yes/no columns can have round counts without any copying.
_LEAST_PATTERNS = 50
_LEAST_PERIOD = 30
_LEAST_DISAGREEMENTS = 10
# Copies may differ in one column with this few values, such as the date of each export.
_MOST_COPIES = 12


def students_among_copies(witnesses: Witnesses) -> Ints | None:
    """Return each table row's student if some rows are copies of others, and otherwise None.

    Copies may differ in a column that numbers the rows, or in one that labels each copy.
    """
    rows, codes = len(witnesses.table), {}
    by_variety = sorted(witnesses.table.columns.values(), key=lambda column: -column.distinct)
    pattern: Ints = np.zeros(rows, dtype=np.intp)
    for column in (column for column in by_variety if not _numbers_the_rows(column)):
        if column.distinct >= (1 - _NOTABLE) * rows:
            return None
        codes[column] = witnesses.levels(column) + 1
        pattern = _patterns([pattern, codes[column]], rows)
        if pattern.max() >= (1 - _NOTABLE) * rows and column.distinct > _MOST_COPIES:
            return None
    counts = np.bincount(pattern)
    if (times := _times_pasted(pattern, counts)) > 1:
        # Classmates can be alike by chance too, so each pattern is divided and not merged.
        occurrence = pd.Series(pattern).groupby(pattern).cumcount().to_numpy()
        return pd.factorize(pattern * rows + occurrence % (counts // times)[pattern])[0]
    if len(counts) < _LEAST_PATTERNS or witnesses.outcome not in codes:
        return None
    return _students_among_partial_copies(witnesses, codes)


def _students_among_partial_copies(witnesses: Witnesses, codes: dict[Column, Ints]) -> Ints | None:
    """Take equal rows as one student, if rows that match in all else hardly differ in a witness."""
    rows = len(witnesses.table)
    evidence = [column for column in (witnesses.outcome, *witnesses.groups) if column in codes]
    for label in (None, *_labels_of_copies(codes, evidence, rows)):
        compared = {column: own for column, own in codes.items() if column is not label}
        if all(_twins_agree_in(witness, compared, rows) for witness in evidence):
            return _patterns(compared.values(), rows)
    return None


def _labels_of_copies(codes: dict[Column, Ints], evidence: list[Column], rows: int) -> list[Column]:
    """Return columns whose few values each cover as many rows, as in stacked exports."""
    return [
        column
        for column, own in codes.items()
        if column not in evidence
        and 1 < column.distinct <= _MOST_COPIES
        and np.bincount(own).max() <= 1.1 * rows / column.distinct
    ][:3]


def _numbers_the_rows(column: Column) -> bool:
    rows = len(column.series)
    if column.distinct == rows and column.likely_type == "identifier":
        return what_it_names(column.name) != Names.A_STUDENT
    whole = column.series.dtype.kind in "iu" and column.distinct == rows
    return whole and float(np.ptp(column.numbers)) < 1.2 * rows


def _patterns(codes: Iterable[Ints], rows: int) -> Ints:
    """Return a number for each row, which rows share if they are equal in all the `codes`."""
    pattern: Ints = np.zeros(rows, dtype=np.intp)
    for own in codes:
        pattern = pd.factorize(pattern * (rows + 1) + own)[0]
    return pattern


def _times_pasted(pattern: Ints, counts: Ints) -> int:
    """Return how many copies of one table the rows are. `counts` has each pattern's rows."""
    most = int(np.gcd.reduce(counts))
    if len(counts) >= _LEAST_PATTERNS:
        return most
    for times in range(most, 1, -1):
        if most % times == 0 and not np.ptp(pattern.reshape(times, -1), axis=0).any():
            return times if len(pattern) // times >= _LEAST_PERIOD else 1
    return 1


def _twins_agree_in(witness: Column, codes: dict[Column, Ints], rows: int) -> bool:
    """Tell whether twins, which are rows equal in all else, agree in `witness` far beyond chance.

    Sets of twins are counted and not rows, since all students without any activity make one set.
    """
    twin = _patterns((own for column, own in codes.items() if column is not witness), rows)
    sets = np.count_nonzero(np.bincount(twin) > 1)
    disagreements = _patterns([twin, codes[witness]], rows).max() - twin.max()
    by_chance = sets * (1 - np.square(np.bincount(codes[witness]) / rows).sum())
    return bool(by_chance >= _LEAST_DISAGREEMENTS and disagreements < 0.1 * by_chance)
