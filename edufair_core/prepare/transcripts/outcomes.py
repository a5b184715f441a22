"""Who completed, who dropped out, who cannot be judged yet, and in what major."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.errors import InputError, quoted, suggestion
from edufair_core.prepare.transcripts.records import Records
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
    rows = completers[records.student] & (records.passed > 0) & (records.department > 0)
    shape = int(completers.sum()), records.departments
    cell = (completers.cumsum() - 1)[records.student[rows]] * shape[1] + records.department[rows]
    credits = np.bincount(cell, records.passed[rows], shape[0] * shape[1]).round(6).reshape(shape)
    latest = np.full(shape[0] * shape[1], -1, dtype=np.int16)
    np.maximum.at(latest, cell, records.term[rows].astype(np.int16))
    most = (credits == credits.max(axis=1, keepdims=True)) & (credits > 0)
    major = np.zeros(records.students, int)
    major[completers] = np.where(most, latest.reshape(shape), -1).argmax(axis=1)
    return major, int((most.sum(axis=1) > 1).sum())
