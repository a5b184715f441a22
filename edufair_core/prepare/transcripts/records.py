"""`Records`: the usable course rows as arrays, with repeats and duplicates settled."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.data.table import Table
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.prepare.transcripts.coded import CodedColumn
from edufair_core.prepare.transcripts.grades import GradeScale
from edufair_core.prepare.transcripts.mapping import RecordColumns
from edufair_core.prepare.transcripts.terms import Terms

MOST_DEPARTMENTS = 2000
# Students × departments. The prepared table has two numbers for each.
MOST_CELLS = 50_000_000
_MOST_CREDITS = 1000
_MOST_SHARED_IDS = 0.2
# Ten courses of 0.1 credits must reach 1.
SLACK = 1e-9
NEVER = np.iinfo(np.int16).max


@dataclass(frozen=True, eq=False)
class Records:
    """The first group of arrays has an entry for each course row, the second for each student."""

    rows: Ints | slice
    """Which rows of the table these are."""
    student: Ints
    term: Ints
    department: Ints
    """0 is a blank, and the others are in alphabetical order."""
    institution: Ints
    attempted: Floats
    passed: Floats
    grade: Ints
    """Its place among the `values`."""

    ids: "pd.Series[str]"
    incomplete: Bools

    values: Floats
    departments: int
    notes: tuple[str, ...]

    @property
    def students(self) -> int:
        return len(self.ids)

    def totals(self, amounts: Floats) -> Floats:
        return np.asarray(np.bincount(self.student, amounts, self.students))

    @lazy
    def first_term(self) -> Ints:
        first = np.full(self.students, NEVER, np.int16)
        np.minimum.at(first, self.student, self.term)
        return first

    @lazy
    def last_term(self) -> Ints:
        last = np.full(self.students, -1, np.int16)
        np.maximum.at(last, self.student, self.term)
        return last

    @lazy
    def home(self) -> Ints:
        """Each student's latest institution."""
        home = np.zeros(self.students, self.institution.dtype)
        if self.institution.any():
            latest = self.term == self.last_term[self.student]
            np.maximum.at(home, self.student[latest], self.institution[latest])
        return home

    @lazy
    def _calendars(self) -> Ints:
        """For each institution and term: how many of that institution's terms came after it."""
        held = np.zeros((int(self.institution.max()) + 1, int(self.term.max()) + 1), dtype=bool)
        held[self.institution, self.term] = True
        return np.asarray(held.sum(axis=1, keepdims=True) - held.cumsum(axis=1))

    def terms_since(self, term: Ints) -> Ints:
        """Take a term for each student, and return how many of their institution's terms follow."""
        return self._calendars[self.home, np.clip(term, 0, self._calendars.shape[1] - 1)]

    def stopped(self, idle_terms: int) -> Bools:
        return self.terms_since(self.last_term) >= idle_terms

    @lazy
    def _slots(self) -> tuple[Ints, Ints, Ints]:
        """Each row's slot, and each slot's student and term.

        A student has a slot for every term from their first to their last.
        """
        spans = np.maximum(self.last_term.astype(int) - self.first_term + 1, 0)
        offset = spans.cumsum() - spans - self.first_term
        student = np.arange(self.students).repeat(spans)
        slot = offset[self.student]
        slot += self.term
        return slot, student, (np.arange(len(student)) - offset[student]).astype(np.int16)

    def by_term(self, credits: Floats) -> tuple[Floats, Ints, Ints]:
        """Add up the rows' credits by student and term, and return the sums, students and terms."""
        slot, student, term = self._slots
        return np.asarray(np.bincount(slot, credits, len(student)), float), student, term

    def term_reaching(self, credits: Floats, target: float) -> Ints:
        """Return each student's term in which these credits add up to the target, or NEVER."""
        amounts, student, term = self.by_term(credits)
        running = pd.Series(amounts).groupby(student).cumsum().to_numpy()
        reached, found = running >= target - SLACK, np.full(self.students, NEVER, np.int16)
        np.minimum.at(found, student[reached], term[reached])
        return found


def read_records(table: Table, columns: RecordColumns, scale: GradeScale, terms: Terms) -> Records:
    if scale.problem:
        raise InputError(scale.problem)
    if terms.doubt:
        raise InputError(f"{terms.doubt} Give the term order.")
    ids, student = _students(columns.student)
    named = student >= 0
    departments = _count_departments(columns.department, len(ids))

    (attempted, blank), grade = _credits(columns.credits), columns.grade.each_row
    # A withdrawal or an audit often has its credits left blank; a graded course needs them.
    unknown = terms.position < 0
    unknown[blank] |= (scale.passed | ~np.isnan(scale.value))[columns.grade.codes[blank]]
    incomplete = np.bincount(student[named & unknown], minlength=len(ids)) > 0
    attempted *= grade(scale.attempted)
    if not (passed := attempted * grade(scale.passed)).any():
        raise InputError(
            f'No course has a passing "{columns.grade.name}". Check the column and the pass mark.'
        )

    kept = named & (terms.position >= 0)
    department = columns.department.categories + 1
    notes = _counted(~named, f'Rows without a "{columns.student.name}" were skipped')
    if columns.course:
        course = columns.course.categories
        key = _key(student, department, course)
        copies, again = _repeats(table, key, terms.position, kept & (course >= 0), passed > 0)
        kept[copies], passed[again] = False, 0.0
        notes += _counted(len(copies), "Rows that are copies of another were skipped")
        notes += _counted(
            len(again),
            f'Passing a course again, by "{columns.course.name}", earns no further credits',
        )
    else:
        alike = "No column names the course, so rows that look just like another count too"
        notes += _counted(_count_alike(columns), alike)
    if not kept.any():
        raise InputError("No row of the course records has both a student and a term.")
    institution: Ints = np.zeros(len(table), np.int16)
    if columns.institution:
        institution = _institutions(columns.institution, student, kept)
    used = slice(None) if kept.all() else np.flatnonzero(kept)
    return Records(
        rows=used,
        student=student[used],
        term=terms.position[used],
        department=department[used],
        institution=institution[used],
        attempted=attempted[used],
        passed=passed[used],
        grade=columns.grade.codes[used],
        ids=ids,
        incomplete=incomplete,
        values=scale.value,
        departments=departments,
        notes=tuple(notes),
    )


def _counted(rows: Bools | int, what: str) -> list[str]:
    return [f"{what} ({count:,})."] if (count := int(np.sum(rows))) else []


def _students(column: CodedColumn) -> tuple["pd.Series[str]", Ints]:
    """Return the ids in order, and each row's place among them or -1. "007" is not "7"."""
    found = column.distinct
    if not len(present := np.unique(found.exact_codes[~found.missing])):
        raise InputError(f'"{column.name}" is empty. Choose the column of student ids.')
    place = np.where(found.missing, -1, np.searchsorted(present, found.exact_codes))
    return found.spellings[present].reset_index(drop=True), column.each_row(place)


def _count_departments(column: CodedColumn, students: int) -> int:
    count = column.size
    if count <= 10 * MOST_DEPARTMENTS:
        count = int(column.kinds.max()) + 1
    if not count:
        raise InputError(f'"{column.name}" is empty. Choose the column that holds the department.')
    if count > MOST_DEPARTMENTS or count * students > MOST_CELLS:
        most = min(MOST_DEPARTMENTS, MOST_CELLS // students)
        raise InputError(
            f'"{column.name}" has {count:,} different values, and {students:,} students can have '
            f"at most {most:,} departments. Choose the column that holds the department."
        )
    return count + 1


def _credits(column: CodedColumn) -> tuple[Floats, Bools]:
    """Return each row's credits, with 0 for a blank, and which rows are blank."""
    numbers = column.distinct.numbers
    if (wrong := column.distinct.words | (numbers < 0) | (numbers > _MOST_CREDITS)).any():
        raise InputError(
            f"{column.first(wrong)}. Credits must be numbers from 0 to {_MOST_CREDITS:,}."
        )
    if not (numbers > 0).any():
        raise InputError(f'"{column.name}" has no credits above 0. Choose another column.')
    return column.each_row(np.nan_to_num(numbers)), column.each_row(np.isnan(numbers))


def _key(first: Ints, *others: Ints) -> Ints:
    """Return one number for each combination of codes, which may be -1."""
    key = first.astype(np.int64)
    for codes in others:
        key *= int(codes.max()) + 2
        key += codes
    return key


def _repeats(table: Table, key: Ints, term: Ints, among: Bools, passed: Bools) -> tuple[Ints, Ints]:
    """Return the rows that copy another, and the passes of a course that was passed before."""
    # Sorting finds the few repeated keys several times faster than hashing them all.
    ordered = np.sort(key)
    repeated = pd.Series(key, copy=False).isin(ordered[1:][ordered[1:] == ordered[:-1]])
    rows = np.flatnonzero(repeated.to_numpy() & among)
    same_term = rows[pd.DataFrame({"key": key[rows], "term": term[rows]}).duplicated(keep=False)]
    copies = same_term[table.frame.iloc[same_term].astype(str).duplicated().to_numpy()]
    passes = np.setdiff1d(rows[passed[rows]], copies, assume_unique=True)
    first = pd.Series(term[passes]).groupby(key[passes]).transform("min").to_numpy()
    return copies, passes[term[passes] > first]


def _count_alike(columns: RecordColumns) -> int:
    five = (columns.student, columns.term, columns.department, columns.credits, columns.grade)
    key = _key(*(column.codes for column in five))
    key.sort()
    return int((key[1:] == key[:-1]).sum())


def _institutions(column: CodedColumn, student: Ints, kept: Bools) -> Ints:
    """Return each row's institution. A blank takes the student's from another row."""
    if column.size > MOST_DEPARTMENTS:
        raise InputError(f'"{column.name}" has too many different values to name institutions.')
    own, count = column.categories.astype(np.int16) + 1, int(student.max()) + 1
    known = kept & (own > 0)
    low, high = np.full(count, NEVER, own.dtype), np.zeros(count, own.dtype)
    np.minimum.at(low, student[known], own[known])
    np.maximum.at(high, student[known], own[known])
    if (shared := int((low < high).sum())) > _MOST_SHARED_IDS * count:
        raise InputError(
            f'{shared:,} of {count:,} student ids appear under more than one "{column.name}". '
            "If each institution numbers its own students, make the ids distinct. If they are the "
            "same people, choose no institution column."
        )
    return np.where(own > 0, own, high[student])
