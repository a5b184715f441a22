"""Each completer's major, with rare ones merged into fields that are large enough to audit."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Ints
from edufair_core.data.columns import fold
from edufair_core.errors import InputError, quoted
from edufair_core.prepare.transcripts.records import SLACK, Records


def largest_department(records: Records, completers: Bools) -> tuple[Ints, int]:
    """Return each completer's department with the most passed credits, and the number of ties.

    Other students get 0. A tie goes to the department of the latest pass, and then to the first in
    the alphabet.
    """
    shape = records.students, records.departments
    cell = records.student * shape[1]
    cell += records.department
    credits = np.bincount(cell, records.passed, shape[0] * shape[1]).reshape(shape)
    credits[:, 0] = 0
    credits[~completers] = 0
    major = credits.argmax(axis=1)
    top = credits[np.arange(shape[0]), major]
    most = credits >= np.where(top > 0, top - SLACK, np.inf)[:, None]
    tied = np.bincount(np.flatnonzero(most) // shape[1], minlength=shape[0]) > 1
    rows = np.flatnonzero(tied[records.student])
    rows = rows[most.ravel()[cell[rows]] & (records.passed[rows] > 0)]
    rows = rows[np.lexsort((records.department[rows], -records.term[rows], records.student[rows]))]
    students, first = np.unique(records.student[rows], return_index=True)
    major[students] = records.department[rows[first]]
    return major, int(tied.sum())


def merged_into_fields(
    majors: "pd.Series[str]", fields: Mapping[str, Sequence[str]]
) -> tuple["pd.Series[str]", list[str]]:
    """Return the majors with each merged one replaced by its field, and sentences that say so."""
    if not fields:
        return majors, []
    field_of: dict[str, str] = {}
    for field, own in fields.items():
        for major in own:
            if (first := field_of.setdefault(fold(major), field)) != field:
                raise InputError(f'The major "{major}" is in both "{first}" and "{field}".')
    present = {fold(major): major for major in majors.dropna().unique()}
    notes = [
        f'The major "{field}" merges {quoted(own, 30)}.' for field, own in fields.items() if own
    ]
    if absent := [major for own in fields.values() for major in own if fold(major) not in present]:
        notes.append(f"Nobody has the major {quoted(absent)}.")
    return majors.map({major: field_of.get(key, major) for key, major in present.items()}), notes
