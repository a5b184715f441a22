"""The tables of degrees and of students, matched to the students of the course records."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Ints
from edufair_core.data.columns import Column, fold
from edufair_core.data.identifiers import likely_identifiers, match_ids
from edufair_core.data.roles.names import Names, what_it_names
from edufair_core.data.table import Table
from edufair_core.errors import InputError, quoted, suggestion
from edufair_core.lazy import lazy
from edufair_core.prepare.transcripts.coded import STUDENTS_SAMPLED, CodedColumn


@dataclass(frozen=True, eq=False)
class LinkedTable:
    """A further table, whose rows are matched to the students of the course records."""

    table: Table
    title: str
    id: Column
    student: Ints
    """For each row of the table: its student, or -1."""
    students: int

    @lazy
    def row(self) -> Ints:
        """For each student: their first row, or -1."""
        return self.first_rows(np.ones(len(self.table), dtype=bool))

    def first_rows(self, among: Bools) -> Ints:
        rows, first = np.flatnonzero(among & (self.student >= 0)), np.full(self.students, -1)
        found, index = np.unique(self.student[rows], return_index=True)
        first[found] = rows[index]
        return first

    def for_each_student(self, column: Column) -> "pd.Series[Any]":
        """Return the column's value for each student. Anything but numbers becomes text."""
        values = column.series
        if values.dtype.kind in "iu":
            values = values.astype("Int64")
        elif values.dtype.kind != "f":
            values = pd.Series(column.texts, dtype=str).mask(column.exact_codes < 0)
        return values.reindex(self.row).reset_index(drop=True)

    def find(self, name: str) -> Column | None:
        same = [column for column in self.table.columns.values() if fold(column.name) == fold(name)]
        return self.table.columns.get(name) or next(iter(same), None)

    @property
    def sentence(self) -> str:
        strangers = len(np.unique(self.id.exact_codes[self.student < 0]))
        return (
            f"The {self.title} lists {(self.row >= 0).sum():,} of the {self.students:,} students"
            + f' under "{self.id.name}"'
            + (f", and {strangers:,} who have no course records." if strangers else ".")
        )

    def check_one_row_each(self) -> None:
        rows = np.flatnonzero(self.student >= 0)
        rows = rows[pd.Series(self.student[rows]).duplicated(keep=False).to_numpy()]
        others = self.table.frame.drop(columns=self.id.name).iloc[rows].astype(str)
        rows = rows[~others.set_index(self.student[rows]).reset_index().duplicated().to_numpy()]
        if (clash := pd.Series(self.student[rows]).duplicated().to_numpy()).any():
            row = rows[clash][0]
            raise InputError(
                f"Data rows {self.row[self.student[row]] + 1:,} and {row + 1:,} of the "
                f"{self.title} are of one student, and differ. Keep one row for each student."
            )


def per_student(
    table: Table, student: CodedColumn, ids: "pd.Series[str]", taken: set[str]
) -> LinkedTable:
    """Return the columns that are the same in all of a student's rows, as sex is."""
    first = pd.Series(student.codes).drop_duplicates().index.to_numpy()

    def constant(name: str, rows: Ints | slice) -> bool:
        codes = pd.factorize(table[name].series.iloc[rows])[0]
        return bool(pd.Series(codes).groupby(student.codes[rows]).nunique().max() == 1)

    sample = np.flatnonzero(student.codes < STUDENTS_SAMPLED)
    free = [name for name in table.columns if name not in taken]
    names = [name for name in free if constant(name, sample) and constant(name, slice(None))]
    own = Table(table.frame[[student.name, *names]].iloc[first])
    return join(own, "course records", student.name, student.name, ids)


def likely_id(table: Table, like: str) -> str | None:
    """Return the name of the student column: that named `like`, or else the only one possible."""
    names = list(table.columns)
    ids = [column.name for column in likely_identifiers(table)]
    candidates = (
        [name for name in names if fold(name) == fold(like)],
        [name for name in ids if what_it_names(name) == Names.A_STUDENT],
        ids,
        names,
    )
    return next((found[0] for found in candidates if len(found) == 1), None)


def join(
    table: Table, title: str, name: str | None, like: str, ids: "pd.Series[str]"
) -> LinkedTable:
    """Match the table's rows to the students' `ids`, by the column `name` or else the likeliest."""
    if not (name := name or likely_id(table, like)):
        raise InputError(
            f"Say which column of the {title} holds the student. {suggestion(like, table.columns)}"
        )
    try:
        column = table[name]
    except InputError as error:
        raise InputError(str(error).replace("The table", f"The {title}")) from None
    place = match_ids(column.spellings, ids, (title, "course records"))
    student = np.append(place, -1)[column.exact_codes]
    if (student < 0).all():
        raise InputError(
            f'No "{column.name}" of the {title} is in the course records. It has '
            f"{quoted(column.spellings[:2]) or 'no values'}, and they have {quoted(ids[:2])}."
        )
    return LinkedTable(table, title, column, student, len(ids))
