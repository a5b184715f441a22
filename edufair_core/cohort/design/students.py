"""Which rows belong to the same student."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.cohort.design.witnesses import CONSTANT, Witnesses
from edufair_core.data.columns import Column
from edufair_core.data.roles.names import Names, what_it_names
from edufair_core.stats.likeness import Likeness, likeness

# Below this share of repeated rows, the values cannot show what a column stands for.
_FEW_REPEATS = 0.05
_LEAST_UNNAMED_STUDENTS = 20
_USUAL_ROWS_EACH = 20
# Outcomes agree more than this within a student, and less within a class.
_LIKE_ONE_STUDENT = 0.2
_BEYOND_ANY_CLASS = 0.5
_MOSTLY = 0.8
_MOST_OTHER_WITNESSES = 30


class _Merit(NamedTuple):
    """How well a column would serve as the identifier. An earlier field outweighs the later."""

    # Beside a number for each row, the column that repeats is the one for students.
    repeats: bool = False
    named_as_id: bool = False
    outcome_agreement: float = 0.0
    without_decimals: bool = False
    distinct: int = 0


def find_identifier(witnesses: Witnesses) -> Column | None:
    """Return the column that stands for students, judged by its name and by how its rows agree."""
    # A column that is named for students, and passes, wins over any other.
    named = [own for own in witnesses.without_role if _is_named_as_student(own, witnesses)]
    others = [own for own in witnesses.without_role if own not in named]
    return _best(named, witnesses) or _best(others, witnesses)


def _best(columns: list[Column], witnesses: Witnesses) -> Column | None:
    merits = {own: merit for own in columns if (merit := _merit(own, witnesses)) is not None}
    return max(merits, key=merits.__getitem__, default=None)


def _is_named_as_student(column: Column, witnesses: Witnesses) -> bool:
    return what_it_names(column.name) == Names.A_STUDENT and not witnesses.is_number(column)


def _merit(column: Column, witnesses: Witnesses) -> _Merit | None:
    """Rate a column as the identifier, or return None if it cannot be one."""
    meaning = what_it_names(column.name)
    if meaning < Names.NOTHING or column.name in witnesses.study.features:
        return None
    named_as_id = meaning >= Names.AN_ID and not witnesses.is_number(column)
    if column.distinct >= (1 - _FEW_REPEATS) * (~column.missing).sum():
        return _Merit() if named_as_id else None
    name_holds = named_as_id and _rows_confirm_the_name(column, witnesses)
    if not (name_holds or _rows_agree_like_a_students(column, witnesses)):
        return None
    return _Merit(
        repeats=True,
        named_as_id=named_as_id,
        outcome_agreement=round(witnesses.agreement(column, witnesses.outcome).share, 1),
        without_decimals=not witnesses.has_decimals(column),
        distinct=column.distinct,
    )


def _has_few_rows_per_value(column: Column) -> bool:
    return len(column.series) <= _USUAL_ROWS_EACH * column.distinct


def _rows_confirm_the_name(column: Column, witnesses: Witnesses) -> bool:
    """Tell whether a column that is named like an identifier also behaves like one.

    A number that every school reuses has such a name, but its rows agree in nothing.
    """
    if what_it_names(column.name) != Names.A_STUDENT and not _has_few_rows_per_value(column):
        return False
    if any(witnesses.agreement(column, group).share > _MOSTLY for group in witnesses.groups):
        return True
    with_role = (witnesses.outcome, witnesses.score, *witnesses.groups)
    if any(witnesses.agreement(column, other).at_least(_LIKE_ONE_STUDENT) for other in with_role):
        return True
    if witnesses.groups:
        return False
    others = _other_columns(column, witnesses)
    if not any(1 < other.distinct <= 10 for other in others):
        # Nothing in the table could speak against the name.
        return True
    return any(witnesses.agreement(column, other).at_least(CONSTANT) for other in others)


def _rows_agree_like_a_students(column: Column, witnesses: Witnesses) -> bool:
    """Tell whether rows with one value are more alike than classmates are, whatever the name."""
    if column.distinct < _LEAST_UNNAMED_STUDENTS or _mixes_genders(column, witnesses):
        return False
    outcome = witnesses.agreement(column, witnesses.outcome or witnesses.score)
    keeps_group_or_score = _keeps_group_or_score(column, witnesses)
    if not _has_few_rows_per_value(column):
        return keeps_group_or_score and outcome.at_least(CONSTANT)
    if keeps_group_or_score:
        return (
            outcome.at_least(_LIKE_ONE_STUDENT)
            or _scores_are_close_but_not_equal(column, witnesses)
            or _has_each_occasion_once(column, witnesses)
        )
    if witnesses.has_decimals(column):
        # Without an identifier, a student's own average marks their rows, though a few share it.
        group = witnesses.agreement(column, next(iter(witnesses.groups), None))
        return outcome.at_least(_LIKE_ONE_STUDENT) and group.at_least(_LIKE_ONE_STUDENT)
    return outcome.at_least(_BEYOND_ANY_CLASS)


def _mixes_genders(column: Column, witnesses: Witnesses) -> bool:
    return any(
        _agreement_with_trend(column, gender, witnesses).share < _MOSTLY
        for gender in witnesses.genders
    )


def _keeps_group_or_score(column: Column, witnesses: Witnesses) -> bool:
    return any(
        _agreement_with_trend(column, witness, witnesses).at_least(CONSTANT)
        for witness in (*witnesses.groups, witnesses.score)
        if witness is not None
    )


def _scores_are_close_but_not_equal(column: Column, witnesses: Witnesses) -> bool:
    score = witnesses.agreement(column, witnesses.score)
    return score.at_least(_BEYOND_ANY_CLASS) and score.share < CONSTANT


def _has_each_occasion_once(column: Column, witnesses: Witnesses) -> bool:
    """Tell whether rows with one value share a group, and avoid sharing some other column.

    A student has each module or week once, where classmates share them as chance has it.
    """
    if not any(witnesses.agreement(column, group).at_least(CONSTANT) for group in witnesses.groups):
        return False
    others = _other_columns(column, witnesses)
    agreements = (_agreement_with_trend(column, other, witnesses) for other in others)
    return any(agreement.clear and agreement.share < 0 for agreement in agreements)


def _agreement_with_trend(column: Column, witness: Column, witnesses: Witnesses) -> Likeness:
    """Return how far rows with one value agree in `witness`, counting a trend as agreement.

    Identifiers may be sorted by group.
    """
    return likeness(witnesses.levels(column), witnesses.levels(witness))


def _other_columns(column: Column, witnesses: Witnesses) -> list[Column]:
    first_few = witnesses.without_role[:_MOST_OTHER_WITNESSES]
    return [other for other in first_few if other is not column]


def student_codes(column: Column | None, rows: Ints) -> Ints:
    """Number each row's student in order of appearance. A row without an identifier is alone."""
    if column is None or column.distinct == len(column.series):
        return np.arange(len(rows))
    codes = column.exact_codes[rows]
    return pd.factorize(np.where(column.missing[rows], -1 - np.arange(len(rows)), codes))[0]


def lottery_tickets(column: Column | None, rows: Ints) -> Ints:
    """Return a pseudo-random number for each row, for decisions that are drawn by lot.

    It is a hash of the identifier, so a student gets the same one in every file. A row without an
    identifier gets a hash of its position.
    """
    tickets = pd.util.hash_array(rows.astype(np.int64))
    if column is None:
        return np.asarray(tickets)
    by_name = pd.util.hash_array(column.spellings.to_numpy(dtype=object))
    return np.where(column.missing[rows], tickets, by_name[column.exact_codes[rows]])
