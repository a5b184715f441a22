"""How an activity log is read, and what turns it into features."""

from typing import Annotated

from pydantic import Field

from edufair_core.study.choices import Choices
from edufair_core.study.columns import Names
from edufair_core.study.fields import Text
from edufair_core.vocabulary import Tracer


class Activity(Choices):
    """The roles of a log's columns. Those left open are found by their names.

    `left` is the student table's column that says when a student left.
    """

    student: Text | None = None
    order: Text | None = None
    skill: Text | None = None
    correct: Text | None = None
    pass_mark: float | None = None
    until: Text | None = None
    left: Annotated[Text | None, Names.COLUMN] = None
    tracer: Tracer | None = None
    epochs: int | None = Field(None, ge=1, le=500)
