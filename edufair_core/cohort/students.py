"""Which rows belong to the same student."""

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.study import Study
from edufair_core.tables.columns import Column, Table, name_words

_STUDENT_WORDS = ("stu", "pupil", "learner", "user", "person", "matric", "email", "candidate")


def id_column(table: Table, study: Study) -> Column | None:
    """The study's identifier column. Unless it names one, or "" for none, one is looked for."""
    if study.id is not None:
        return table[study.id] if study.id else None
    candidates = [
        column
        for name, column in table.columns.items()
        if _names_a_student(name)
        and name not in (study.outcome, study.score, *study.groups, *study.features)
        and table.type_of(name, study.types) == "identifier"
        and _keeps_one_group(column, [table[group] for group in study.groups])
    ]
    return max(candidates, key=lambda column: column.distinct, default=None)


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


def _names_a_student(name: str) -> bool:
    return name_words(name) == {"id"} or any(word in name.lower() for word in _STUDENT_WORDS)


def _keeps_one_group(column: Column, groups: list[Column]) -> bool:
    """Numbers that are reused in every school join different students, whose groups differ."""
    student = student_codes(column, np.arange(len(column.series)))
    first = np.unique(student, return_index=True)[1][student]
    repeats = first != np.arange(len(student))
    if not repeats.any() or not groups:
        return True
    changes = [(g.categories.codes != g.categories.codes[first])[repeats].mean() for g in groups]
    return bool(min(changes) < 0.1) or repeats.mean() < 0.05
