"""Who completed, who dropped out, who cannot be judged yet, and in what major."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.errors import InputError, quoted, suggestion
from edufair_core.prepare.transcripts.records import SLACK, Records
from edufair_core.tables.columns import Column

MOST_COMPLETERS = 0.9

_YES = ("1", "yes", "y", "true", "completed", "complete", "graduated", "graduate")
_NO = ("0", "no", "n", "false", "dropout", "dropped out", "drop out", "withdrawn", "left")
_OPEN = ("enrolled", "under way", "underway", "in progress", "active", "current", "continuing")
_OPEN_TOO = ("unknown", "not known", "pending")


def follow_up_needed(records: Records, finished_in: Ints, completed: Bools) -> Ints:
    """For each student: the terms in which most completers of their institution finished.

    A recent cohort shows only its quickest completers, so it is set aside in measuring that.
    """
    seen = records.terms_since(records.first_term) + 1
    taken = seen - records.terms_since(finished_in)

    def settled(among: Bools) -> int:
        needed = 0
        while (sample := taken[among & (seen >= needed)]).size:
            longer = int(np.quantile(sample, MOST_COMPLETERS, method="inverted_cdf"))
            if longer <= needed:
                break
            needed = longer
        return needed

    homes = range(int(records.home.max()) + 1)
    # An institution without a completer yet borrows the figure of the others.
    anywhere = settled(completed)
    own = [settled(completed & (records.home == home)) or anywhere for home in homes]
    return np.array(own)[records.home]


def supplied_completion(column: Column, completed_values: Sequence[str]) -> Floats:
    """For each row: 1, 0, or NaN for a blank and for a student who is still enrolled."""
    found = column.categories
    for value in completed_values:
        if found.find(value) is None:
            hint = suggestion(value, found.values)
            raise InputError(f'"{column.name}" has no value "{value}". {hint}')
    yes = found.holds(completed_values or _YES)
    undecided = (column.missing | found.holds((*_OPEN, *_OPEN_TOO))) & ~yes
    if not completed_values and (odd := ~(yes | undecided | found.holds(_NO))).any():
        raise InputError(
            f'"{column.name}" has {quoted(pd.unique(column.texts[odd]))}. '
            "Say which of its values mean that the student completed."
        )
    return np.where(undecided, np.nan, yes)


def largest_department(records: Records, completers: Bools) -> tuple[Ints, int]:
    """Each completer's department with the most passed credits, or 0; and how many were tied.

    A tie goes to the department of the latest pass, and then to the first in the alphabet.
    """
    shape = records.students, records.departments
    cell = records.student * shape[1] + records.department
    credits = np.bincount(cell, records.passed, shape[0] * shape[1]).reshape(shape)
    credits[:, 0] = 0
    top = credits.max(axis=1, keepdims=True)
    most = (credits >= top - SLACK) & (top > 0) & completers[:, None]
    major, tied = most.argmax(axis=1), most.sum(axis=1) > 1
    rows = np.flatnonzero(tied[records.student])
    rows = rows[most.ravel()[cell[rows]] & (records.passed[rows] > 0)]
    rows = rows[np.lexsort((records.department[rows], -records.term[rows], records.student[rows]))]
    students, first = np.unique(records.student[rows], return_index=True)
    major[students] = records.department[rows[first]]
    return major, int(tied.sum())
