"""Which rows belong to the same student."""

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.cohort.witnesses import CONSTANT, Witnesses
from edufair_core.metrics.likeness import Likeness, likeness
from edufair_core.tables.columns import Column
from edufair_core.tables.names import Names, what_it_names

# Below this share of repeated rows, the values cannot show what a column stands for.
_FEW_REPEATS = 0.05
_LEAST_UNNAMED_STUDENTS = 20
_USUAL_ROWS_EACH = 20
# Outcomes agree more than this within a student, and less within a class.
_LIKE_ONE_STUDENT = 0.2
_BEYOND_ANY_CLASS = 0.5
_MOSTLY = 0.8
_MOST_OTHER_WITNESSES = 30
_ALL = slice(None)


def find_identifier(witnesses: Witnesses) -> Column | None:
    """The column that stands for students, by how its rows agree and by its name."""
    ranks: dict[Column, tuple[float, ...]] = {}
    for column in witnesses.free:
        names = what_it_names(column.name)
        if names < Names.NOTHING or column.name in witnesses.study.features:
            continue
        named = names >= Names.AN_ID and not witnesses.is_number(column)
        repeats = column.distinct < (1 - _FEW_REPEATS) * (~column.missing).sum()
        if not repeats:
            if named:
                ranks[column] = (names == Names.A_STUDENT, False)
        elif (named and _bears_out_its_name(column, witnesses)) or _is_a_student(column, witnesses):
            alike = round(witnesses.agreement(column, witnesses.outcome, _ALL).share, 1)
            # Beside a number for each row, the column that repeats is the one for students.
            ranks[column] = (
                *(named and names == Names.A_STUDENT, True, named),
                *(alike, not witnesses.is_fraction(column), column.distinct),
            )
    return max(ranks, key=ranks.__getitem__, default=None)


def _few_rows_each(column: Column) -> bool:
    return len(column.series) <= _USUAL_ROWS_EACH * column.distinct


def _bears_out_its_name(column: Column, witnesses: Witnesses) -> bool:
    """A number that every school reuses has the same name, but its rows agree in nothing."""
    if what_it_names(column.name) != Names.A_STUDENT and not _few_rows_each(column):
        return False
    if any(witnesses.agreement(column, group, _ALL).share > _MOSTLY for group in witnesses.groups):
        return True
    results = (witnesses.outcome, witnesses.score, *witnesses.groups)
    if any(witnesses.agreement(column, own, _ALL).at_least(_LIKE_ONE_STUDENT) for own in results):
        return True
    if witnesses.groups:
        return False
    others = _others(column, witnesses)
    if not any(1 < other.distinct <= 10 for other in others):
        # Nothing in the table could speak against the name.
        return True
    return any(witnesses.agreement(column, other, _ALL).at_least(CONSTANT) for other in others)


def _is_a_student(column: Column, witnesses: Witnesses) -> bool:
    """Whatever its name: its rows are more alike than those of classmates."""
    if column.distinct < _LEAST_UNNAMED_STUDENTS:
        return False
    level = witnesses.levels(column)

    def plainly(witness: Column) -> Likeness:
        """Identifiers may be sorted by group, so here a trend along them counts too."""
        return likeness(level, witnesses.levels(witness))

    if any(plainly(gender).share < _MOSTLY for gender in witnesses.genders):
        return False
    fixed = (*witnesses.groups, *([witnesses.score] if witnesses.score else []))
    keeps_one = any(plainly(witness).at_least(CONSTANT) for witness in fixed)
    outcome = witnesses.agreement(column, witnesses.outcome or witnesses.score, _ALL)
    if not _few_rows_each(column):
        return keeps_one and outcome.at_least(CONSTANT)
    if not keeps_one:
        if not witnesses.is_fraction(column):
            return outcome.at_least(_BEYOND_ANY_CLASS)
        # Without an identifier, a student's own average marks their rows, though a few share it.
        told = (outcome, *(witnesses.agreement(column, own, _ALL) for own in witnesses.groups[:1]))
        return len(told) > 1 and all(own.at_least(_LIKE_ONE_STUDENT) for own in told)
    score = witnesses.agreement(column, witnesses.score, _ALL)
    if outcome.at_least(_LIKE_ONE_STUDENT) or (
        _BEYOND_ANY_CLASS <= score.share < CONSTANT and score.clear
    ):
        return True
    # A student has each module or week once, where classmates share them as chance has it.
    once_each = (plainly(other) for other in _others(column, witnesses))
    return any(
        witnesses.agreement(column, group, _ALL).at_least(CONSTANT) for group in witnesses.groups
    ) and any(found.clear and found.share < 0 for found in once_each)


def _others(column: Column, witnesses: Witnesses) -> list[Column]:
    return [other for other in witnesses.free[:_MOST_OTHER_WITNESSES] if other is not column]


def student_codes(column: Column | None, rows: Ints) -> Ints:
    """Students numbered in order of appearance. A row without an identifier stands alone."""
    if column is None:
        return np.arange(len(rows))
    own = column.exact_codes[rows]
    return pd.factorize(np.where(column.missing[rows], -1 - np.arange(len(rows)), own))[0]


def lottery_tickets(column: Column | None, rows: Ints) -> Ints:
    """A number per row that follows the identifier, where there is one, from file to file."""
    tickets = pd.util.hash_array(rows.astype(np.int64))
    if column is None:
        return np.asarray(tickets)
    by_name = pd.util.hash_array(column.spellings.to_numpy(dtype=object))
    return np.where(column.missing[rows], tickets, by_name[column.exact_codes[rows]])
