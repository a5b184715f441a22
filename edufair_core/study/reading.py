"""Corrections to how a table's file is read. What is left open is worked out from the file."""

import codecs
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field

from edufair_core.study.choices import Choices
from edufair_core.study.fields import Several, Text


def _known_encoding(name: str) -> str:
    try:
        "".encode(codecs.lookup(name).name)
    except LookupError:
        raise ValueError("give a name such as utf-8 or windows-1252") from None
    return name


class Layout(Choices):
    """How one file is laid out.

    `sheet` also names a file in a zip. `header_row` counts from 1, and includes blank rows.
    """

    sheet: Text | None = None
    header_row: int | None = Field(None, ge=1, le=1000)
    separator: Literal[",", ";", "\t", "|"] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None


class Join(Layout):
    """The second table, whose column `id` holds the same identifiers as the first's `to`."""

    id: Text | None = None
    to: Text | None = None


class Corrections(Layout):
    """How a main table is read. Its `missing` codes also hold for its further tables."""

    missing: Several[Text] = ()

    def layout_of(self, role: str | None = None) -> Layout:
        """Return the layout of the further table in this `role`, or of the main one for None."""
        own = self if role is None else getattr(self, role) or Layout()
        return Layout(**own.model_dump(include=set(Layout.model_fields)))

    def with_layout(self, role: str | None, layout: Layout) -> Self:
        if role is None:
            return self.model_copy(update=dict(layout))
        return self.model_copy(update={role: None if layout == Layout() else layout})

    def of(self, role: str | None) -> "Reading":
        """Return what `read_table` needs to read the table in this `role`."""
        return Reading(**dict(self.layout_of(role)), missing=self.missing)


class Reading(Corrections):
    """How to read an audit's table, a second table joined to it, its log and its pool."""

    join: Join | None = None
    activity: Layout | None = None
    pool: Layout | None = None

    @property
    def second(self) -> "Reading":
        """How the second table is read."""
        return self.of("join")


class RecordsReading(Corrections):
    """How to read course records, the table of degrees and the student table."""

    degrees: Layout | None = None
    students: Layout | None = None
