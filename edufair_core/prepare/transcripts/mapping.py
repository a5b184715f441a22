"""Which column of the course records is which."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from edufair_core.data.identifiers import likely_identifiers
from edufair_core.data.roles.matching import name_words
from edufair_core.data.table import Table
from edufair_core.errors import InputError
from edufair_core.prepare.transcripts.coded import STUDENTS_SAMPLED, CodedColumn
from edufair_core.study.transcripts import Transcripts

NEEDED = ("student", "term", "department", "credits", "grade")

# The likeliest word first.
_WORDS = {
    "term": "term semester session quarter trimester period strm date year",
    "credits": "credits credit ects hours hrs units cr weight",
    "grade": "grade mark result score percent percentage gpa",
    "department": "department dept abbrev subject subj discipline prefix faculty",
    "institution": "institution university inst",
    "course": "course module catalog catalogue crse number",
}
_COURSE_PARTS = {*_WORDS["course"].split(), "code", "id", "no", "nbr", "numb", "name", "title"}


def suggest_columns(table: Table) -> Transcripts:
    """Return a first guess at the five needed columns, from their names."""
    found: dict[str, str | None] = {}
    for role in NEEDED[1:]:
        found[role] = next(_named(role, table.columns, found.values()), None)
    ids = [column for column in likely_identifiers(table) if column.name not in found.values()]
    return Transcripts.model_validate(found | {"student": ids[0].name if ids else None})


def looks_like_records(table: Table) -> bool:
    spec = suggest_columns(table)
    if not all(getattr(spec, role) for role in NEEDED):
        return False
    return 3 * table[spec.student or ""].distinct <= len(table)


def _named(role: str, names: Iterable[str], taken: Iterable[str | None]) -> Iterator[str]:
    used = set(taken)
    free = sorted((name for name in names if name not in used), key=lambda n: len(name_words(n)))
    return (name for word in _WORDS[role].split() for name in free if word in name_words(name))


class RecordColumns:
    """The course records' columns by their roles. `course` and `institution` may be None."""

    def __init__(self, table: Table, spec: Transcripts) -> None:
        names = _checked_names(table, spec)
        self.student, self.term, self.department, self.credits, self.grade = (
            CodedColumn(table[names[role]]) for role in NEEDED
        )
        self.course, self.institution = (
            CodedColumn(table[names[role]]) if role in names else None
            for role in ("course", "institution")
        )
        if spec.institution is None:
            found = _named("institution", table.columns, names.values())
            # Not "previous institution" or "university email".
            plain = {*_WORDS["institution"].split(), "id", "code", "name"}
            name = next((name for name in found if name_words(name) <= plain), None)
            self.institution = CodedColumn(table[name]) if name else None
        if spec.course is None:
            self.course = self._likely_course(table, names.values())

    def _likely_course(self, table: Table, taken: Iterable[str]) -> CodedColumn | None:
        """Return the column that seems to name the course, or None.

        A course can also mean a degree programme, but that is taken term after term.
        """
        rows = np.flatnonzero(self.student.codes < STUDENTS_SAMPLED)
        roles = (self.term, self.student, self.department)
        taking = pd.DataFrame(np.column_stack([column.codes[rows] for column in roles]))
        shares = {}
        for name in _named("course", table.columns, taken):
            if name_words(name) <= _COURSE_PARTS:
                course = table[name].series.iloc[rows].to_numpy()
                distinct = taking.assign(course=course).dropna().drop_duplicates()
                once = len(distinct.drop(columns=0).drop_duplicates())
                if once > 0.6 * len(distinct) and len(distinct) > 0.3 * len(rows):
                    shares[name] = once
        return CodedColumn(table[max(shares, key=shares.__getitem__)]) if shares else None


def _checked_names(table: Table, spec: Transcripts) -> dict[str, str]:
    names: dict[str, str] = {}
    for role in (*NEEDED, "course", "institution"):
        if given := getattr(spec, role):
            name = table[given].name
            for other, taken in names.items():
                if taken == name:
                    raise InputError(f'"{name}" cannot be both the {other} and the {role}.')
            names[role] = name
        elif role in NEEDED:
            guess = getattr(suggest_columns(table), role)
            hint = f' Is it "{guess}"?' if guess else ""
            raise InputError(f"Say which column of the course records holds the {role}.{hint}")
    return names
