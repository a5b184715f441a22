"""Which rows belong to the same student."""

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.study import Study
from edufair_core.tables.columns import Column
from edufair_core.tables.names import PERSON_WORDS, name_words
from edufair_core.tables.table import Table

_NOT_STUDENTS = {"school", "class", "group", "course", "module", "section", "team", "teacher"}
_NOT_STUDENTS |= {
    "tutor",
    "cntschid",
    "family",
    "household",
    "first",
    "last",
    "firstname",
    "lastname",
    "surname",
}


def id_column(table: Table, study: Study) -> Column | None:
    """The study's identifier column. Unless it names one, or "" for none, one is looked for."""
    if study.id is not None:
        return table[study.id] if study.id else None
    groups = [table[group] for group in study.groups]
    candidates = [
        column
        for name, column in table.columns.items()
        if name not in (study.outcome, study.score, *study.groups, *study.features)
        and table.type_of(name, study.types) == "identifier"
        and not name_words(name) & _NOT_STUDENTS
        and _identifies_students(column, groups)
    ]
    # Beside a number for each row, the column that repeats is the one for students.
    return min(candidates, key=lambda c: (not _names_a_student(c), c.distinct), default=None)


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


def _names_a_student(column: Column) -> bool:
    return bool(name_words(column.name) & PERSON_WORDS) or column.name.lower().endswith(
        ("stuid", "studentid", "userid")
    )


def _identifies_students(column: Column, groups: list[Column]) -> bool:
    """A student stays in one group. A number that every school reuses does so only by chance."""
    student = student_codes(column, np.arange(len(column.series)))
    first = np.unique(student, return_index=True)[1][student]
    repeats = first != np.arange(len(student))
    if repeats.mean() < 0.05:
        return _names_a_student(column) or column.named_as_id
    for codes in (group.categories.codes for group in groups):
        by_chance = 1 - np.square(np.bincount(codes + 1) / len(codes)).sum()
        if (codes != codes[first])[repeats].mean() < 0.2 * by_chance:
            return _names_a_student(column) or len(student) <= 20 * column.distinct
    return False
