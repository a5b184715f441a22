"""The steps from course records to one row per student."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.data.values.missing_codes import without_codes
from edufair_core.data.values.tidying import unique_names
from edufair_core.errors import InputError, counted, suggestion
from edufair_core.lazy import lazy
from edufair_core.prepare.transcripts import outcomes
from edufair_core.prepare.transcripts.features import department_names, first_year
from edufair_core.prepare.transcripts.grades import GradeScale, read_scale
from edufair_core.prepare.transcripts.joining import LinkedTable, join, per_student
from edufair_core.prepare.transcripts.majors import largest_department, merged_into_fields
from edufair_core.prepare.transcripts.mapping import RecordColumns
from edufair_core.prepare.transcripts.outcomes import Completion
from edufair_core.prepare.transcripts.prepared import (
    COMPLETED,
    DEFINITION,
    LEFT_OUT,
    MAJOR,
    is_reserved,
)
from edufair_core.prepare.transcripts.records import NEVER, Records, read_records
from edufair_core.prepare.transcripts.terms import Terms, read_terms
from edufair_core.prepare.transcripts.thresholds import CreditLoads
from edufair_core.study.transcripts import Transcripts

DEGREES, STUDENTS = "table of degrees", "student table"


@dataclass(frozen=True, eq=False)
class Preparation:
    """Each step is worked out when first asked for, so a page can show those before a problem."""

    table: Table
    spec: Transcripts
    degree_table: Table | None = None
    student_table: Table | None = None

    @lazy
    def columns(self) -> RecordColumns:
        return RecordColumns(self.table, self.spec)

    @lazy
    def scale(self) -> GradeScale:
        return read_scale(self.columns.grade, self.spec)

    @lazy
    def terms(self) -> Terms:
        return read_terms(self.columns.term, self.columns.student, self.spec.term_order)

    @lazy
    def records(self) -> Records:
        return read_records(self.table, self.columns, self.scale, self.terms)

    @lazy
    def loads(self) -> CreditLoads:
        return CreditLoads.of(self.records, self.terms.years, self.spec.idle_terms)

    @property
    def first_credits(self) -> float:
        return self.spec.first_credits or self.loads.first_credits

    @property
    def degree_credits(self) -> float:
        return self.spec.degree_credits or self.loads.degree_credits

    @lazy
    def degrees(self) -> LinkedTable | None:
        return self._joined(self.degree_table, DEGREES, self.spec.degrees_id)

    @lazy
    def students(self) -> LinkedTable | None:
        if found := self._joined(self.student_table, STUDENTS, self.spec.students_id):
            found.check_one_row_each()
        return found

    def _joined(self, table: Table | None, title: str, name: str | None) -> LinkedTable | None:
        if table is not None:
            return join(table, title, name, self.columns.student.name, self.records.ids)
        if name:
            raise InputError(f"These settings are for use with a {title}. Give that table too.")
        return None

    @lazy
    def supplied_outcome(self) -> tuple[LinkedTable, Column] | None:
        return _supplied(self.spec.outcome, COMPLETED, STUDENTS, self.students)

    @lazy
    def supplied_major(self) -> tuple[LinkedTable, Column] | None:
        where = f"{DEGREES} or a {STUDENTS}"
        return _supplied(self.spec.major, MAJOR, where, self.degrees, self.students)

    @property
    def counts_credits(self) -> bool:
        """Whether passed credits decide who completed."""
        return not (self.supplied_outcome or self.degrees)

    @lazy
    def _first_year_ends(self) -> Ints:
        return self.records.term_reaching(self.records.attempted, self.first_credits)

    @lazy
    def completion(self) -> Completion:
        records, spec = self.records, self.spec
        unfit = {
            "a course has no term or no credits": records.incomplete,
            "never reached the first-year load": self._first_year_ends == NEVER,
        }
        if self.supplied_outcome:
            return outcomes.as_supplied(*self.supplied_outcome, spec.completed_values, unfit)
        if self.degrees:
            outcomes.check_degrees(self.degrees)
            finished_in = np.where(self.degrees.row >= 0, records.last_term, NEVER)
            means = f"being in the {DEGREES}"
        elif self.degree_credits < self.first_credits:
            raise InputError(
                f"A degree of {self.degree_credits:g} credits is less than the first-year load "
                f"of {self.first_credits:g}. Change one of them."
            )
        else:
            finished_in = records.term_reaching(records.passed, self.degree_credits)
            means = f"passing {self.degree_credits:g} credits"
        return outcomes.worked_out(records, finished_in, means, spec, unfit)

    @lazy
    def _early(self) -> Ints:
        """The records of the first year."""
        return np.flatnonzero(self.records.term <= self._first_year_ends[self.records.student])

    @lazy
    def _departments(self) -> list[str]:
        return department_names(self.columns.department, self.records, self._early)

    @property
    def students_by_major(self) -> dict[str, int]:
        """The number of students in each major before any are merged, the commonest first."""
        return {str(major): int(n) for major, n in self._majors[0].value_counts().items()}

    @lazy
    def _majors(self) -> tuple["pd.Series[str]", str]:
        completers = self.completion.completed == 1
        if self.supplied_major:
            source, column = self.supplied_major
            found = column.categories
            code = np.append(found.codes, -1)[source.first_rows(found.codes >= 0)]
            majors = np.array([*found.values, None], dtype=object)[np.where(completers, code, -1)]
            note = f'A completer\'s major is their first "{column.name}" in the {source.title}.'
        else:
            code, ties = largest_department(self.records, completers)
            majors = np.array([None, *self._departments[1:]], dtype=object)[code]
            note = "A completer's major is the department with the most passed credits" + (
                f"; ties ({ties:,}) go to the latest pass, then by alphabet." if ties else "."
            )
        return pd.Series(majors, dtype=str), note

    def _student_columns(self) -> dict[str, "pd.Series[Any]"]:
        """Return the columns about students, renamed where they could pass for prepared ones."""
        mapped = self.columns
        roles = (mapped.student, mapped.term, mapped.department, mapped.credits, mapped.grade)
        taken = {column.name for column in (*roles, mapped.course) if column}
        sources = [self.students] if self.students else []
        taken.update(name for source in sources for name in source.table.columns)
        if self.table.columns.keys() - taken:
            sources.append(per_student(self.table, mapped.student, self.records.ids, taken))
        used = [found[1] for found in (self.supplied_outcome, self.supplied_major) if found]
        columns = [
            (f"student_{name}" if is_reserved(name) else name, source.for_each_student(column))
            for source in sources
            for name, column in source.table.columns.items()
            if column is not source.id
            and not (column in used and name.lower() in (COMPLETED, MAJOR))
        ]
        names = unique_names([mapped.student.name, *(name for name, _ in columns)])[1:]
        return {name: values for name, (_, values) in zip(names, columns, strict=True)}

    @lazy
    def frame(self) -> pd.DataFrame:
        records, completion, student = self.records, self.completion, self.columns.student.name
        if is_reserved(student):
            raise InputError(f'The prepared table needs the name "{student}". Rename that column.')
        majors, major_note = self._majors
        majors, merge_notes = merged_into_fields(majors, self.spec.merged_majors)
        features = first_year(records, self._early, self._departments, self.columns.department.name)
        definition = (
            f"The first year ends with the term that reaches {self.first_credits:g} credits. "
            f"Completed means {completion.means}."
        )
        why = np.full(records.students, None, dtype=object)
        for reason, students in completion.left_out.items():
            why[students] = reason
        rest: dict[str, Any] = {
            COMPLETED: pd.Series(completion.completed).astype("Int64"),
            MAJOR: majors,
            LEFT_OUT: pd.Series(why, dtype=str),
            DEFINITION: definition,
        }
        ids: pd.Series[Any] = records.ids
        if self.columns.student.distinct.series.dtype.kind == "i":
            ids = ids.astype("int64")
        parts = [ids.to_frame(student), features, pd.DataFrame(rest | self._student_columns())]
        frame = pd.concat(parts, axis="columns")
        tables = (self.table, self.degree_table, self.student_table)
        frame.attrs["outcome_counts"] = counts = self._count_sentence()
        frame.attrs["notes"] = (
            counts,
            definition,
            *completion.notes,
            major_note,
            *merge_notes,
            *self._pass_mark_sentences(),
            *(joined.sentence for joined in (self.degrees, self.students) if joined),
            *records.notes,
            *(note for t in tables if t is not None for note in t.frame.attrs.get("notes", ())),
        )
        return frame

    def _count_sentence(self) -> str:
        completed = self.completion.completed
        reasons = counted({why: int(who.sum()) for why, who in self.completion.left_out.items()})
        return (
            f"Of the {len(completed):,} students in {len(self.table):,} course records, "
            f"{(completed == 1).sum():,} completed and {(completed == 0).sum():,} dropped out."
        ) + (f" Without an outcome: {reasons}." if reasons else "")

    def _pass_mark_sentences(self) -> list[str]:
        side = "less" if self.spec.low_is_good else "more"
        mark = self.scale.pass_mark
        return [f"A grade of {mark:g} or {side} passes."] if self.scale.number_range else []

    @lazy
    def settled(self) -> Transcripts:
        """The choices with every suggestion written in, so that they give the same table again."""
        columns, outcome, major = self.columns, self.supplied_outcome, self.supplied_major
        return changed(
            self.spec,
            student=columns.student.name,
            course=columns.course.name if columns.course else "",
            institution=columns.institution.name if columns.institution else "",
            pass_mark=self.scale.pass_mark,
            first_credits=self.first_credits,
            degree_credits=self.degree_credits if self.counts_credits else None,
            degrees_id=self.degrees and self.degrees.id.name,
            students_id=self.students and self.students.id.name,
            outcome=outcome[1].name if outcome else "",
            major=major[1].name if major else "",
        )


def _supplied(
    name: str | None, usual: str, where: str, *sources: LinkedTable | None
) -> tuple[LinkedTable, Column] | None:
    given = [source for source in sources if source]
    for source in given:
        if column := source.find(usual if name is None else name):
            return source, column
    if not name:
        return None
    known = [other for source in given for other in source.table.columns]
    hint = suggestion(name, known) if known else "Give that table too."
    raise InputError(f'"{name}" must be a column of a {where}. {hint}')


def changed(spec: Transcripts, **changes: Any) -> Transcripts:
    return Transcripts(**(dict(spec) | changes))


def prepare_transcripts(
    records: pd.DataFrame,
    spec: Transcripts,
    *,
    degrees: pd.DataFrame | None = None,
    students: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Turn course records into a table with one row for each student.

    It has first-year credits and grades by department, `completed` and `major`. `left_out_because`
    says why a student has no outcome, and `attrs["notes"]` has the counts. `degrees` lists those
    who completed, and `students` has further columns about them.
    """
    codes = spec.reading.missing
    others = (
        None if frame is None else Table(without_codes(frame, codes))
        for frame in (degrees, students)
    )
    return Preparation(Table(without_codes(records, codes)), spec, *others).frame
