"""Corrections to how a table's file is read. What is left open is worked out from the file."""

import codecs
from typing import Annotated, Literal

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
    """One file. `sheet` also names a file in a zip; `header_row` counts from 1, blank rows too."""

    sheet: Text | None = None
    header_row: int | None = Field(None, ge=1, le=1000)
    separator: Literal[",", ";", "\t", "|"] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None


class Join(Layout):
    """The second table, whose column `id` holds the same identifiers as the first's `to`."""

    id: Text | None = None
    to: Text | None = None


class Reading(Layout):
    """The first table. The `missing` codes hold for the second as well."""

    missing: Several[Text] = ()
    join: Join | None = None

    @property
    def second(self) -> "Reading":
        """How the second table is read."""
        layout = (self.join or Join()).model_dump(include=set(Layout.model_fields))
        return Reading(**layout, missing=self.missing)
