"""How course records become one row per student."""

from typing import Literal

from frozendict import frozendict
from pydantic import Field

from edufair_core.study.choices import Choices
from edufair_core.study.fields import ByName, Several, Text
from edufair_core.study.reading import RecordsReading

Counts = Literal["passed", "attempted", "ignored"]


class Grade(Choices):
    """What one grade means. Without a `value` it stays out of the mean grade."""

    counts: Counts
    value: float | None = None


class Transcripts(Choices):
    """How course records are prepared. docs/transcripts.md describes each field.

    An optional column that is left open is looked for, and "" means that there is none.
    """

    reading: RecordsReading = RecordsReading()

    student: Text | None = None
    term: Text | None = None
    department: Text | None = None
    credits: Text | None = None
    grade: Text | None = None
    course: Text | None = None
    institution: Text | None = None

    grades: ByName[Grade] = frozendict()
    pass_mark: float | None = None
    low_is_good: bool = False
    term_order: Several[Text] = ()

    first_credits: float | None = Field(None, gt=0)
    degree_credits: float | None = Field(None, gt=0)
    idle_terms: int = Field(3, ge=1)
    follow_up_terms: int | None = Field(None, ge=0)

    degrees_id: Text | None = None
    students_id: Text | None = None
    outcome: Text | None = None
    completed_values: Several[Text] = ()
    major: Text | None = None
    merged_majors: ByName[Several[Text]] = frozendict()
    known_at_entry: Several[Text] = ()
