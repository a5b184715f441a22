"""Who completed, who dropped out, and who cannot be judged yet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.data.columns import Column
from edufair_core.data.values.numbers import UNKNOWN
from edufair_core.errors import InputError, quoted, suggestion
from edufair_core.prepare.transcripts.joining import LinkedTable
from edufair_core.prepare.transcripts.records import NEVER, Records
from edufair_core.study.transcripts import Transcripts

MOST_COMPLETERS = 0.9

_YES = ("1", "yes", "y", "true", "completed", "complete", "graduated", "graduate")
_NO = ("0", "no", "n", "false", "dropout", "dropped out", "drop out", "withdrawn", "left")
_OPEN = ("enrolled", "under way", "underway", "in progress", "active", "current", "continuing")


@dataclass(frozen=True, eq=False)
class Completion:
    """Whether each student completed: 1, 0 or NaN. `left_out` has each NaN's first reason."""

    completed: Floats
    left_out: dict[str, Bools]
    means: str
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, completed: Bools, reasons: dict[str, Bools], means: str, *notes: str
    ) -> "Completion":
        out, first = np.zeros(len(completed), dtype=bool), {}
        for reason, students in reasons.items():
            first[reason], out = students & ~out, out | students
        return cls(np.where(out, np.nan, completed), first, means, notes)


def as_supplied(
    source: LinkedTable, column: Column, completed_values: Sequence[str], unfit: dict[str, Bools]
) -> Completion:
    """Return who completed, as a column of the student table says."""
    own = np.append(_supplied_values(column, completed_values), np.nan)[source.row]
    reasons = unfit | {f"no final outcome in the {source.title}": np.isnan(own)}
    return Completion.of(own == 1, reasons, f'that "{column.name}" says so')


def worked_out(
    records: Records, finished_in: Ints, means: str, spec: Transcripts, unfit: dict[str, Bools]
) -> Completion:
    """Return who completed and who dropped out, among those who can be judged.

    `finished_in` is each student's term of completion, or NEVER.
    """
    completed = finished_in < NEVER
    if spec.follow_up_terms is None:
        judged = completed & ~np.any(list(unfit.values()), axis=0)
        needed = _follow_up_needed(records, finished_in, judged)
        why = f", the time in which {MOST_COMPLETERS:.0%} of completers finished"
    else:
        needed, why = np.array([spec.follow_up_terms]), ""
    reasons = unfit | {
        "entered too recently": records.terms_since(records.first_term) + 1 < needed,
        "still under way": ~completed & ~records.stopped(spec.idle_terms),
    }
    whose = "their institution's records" if np.ptp(records.home) else "the records"
    terms = " to ".join(map(str, sorted({needed.min(), needed.max()})))
    note = (
        f"Dropped out means not completing, and taking nothing in the last {spec.idle_terms} "
        f"terms of {whose}."
    )
    if needed.any():
        unit = "term" if terms == "1" else "terms"
        note += f" An entry cohort needs {terms} {unit} of data{why}."
    return Completion.of(completed, reasons, means, note)


def check_degrees(degrees: LinkedTable) -> None:
    """Refuse a table of degrees that lists everybody, with a column that says who graduated."""
    for column in filter(None, map(degrees.find, ("completed", "graduated", "awarded", "status"))):
        if (without := column.categories.holds((*_NO, *_OPEN))).any():
            raise InputError(
                f'Everyone in the {degrees.title} counts as completed, but its "{column.name}" '
                f"has {quoted(pd.unique(column.texts[without]))}. Remove those rows, or give it as "
                "the student table and name its outcome column."
            )


def _follow_up_needed(records: Records, finished_in: Ints, completed: Bools) -> Ints:
    """Return, for each student, the terms that most completers of their institution took.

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


def _supplied_values(column: Column, completed_values: Sequence[str]) -> Floats:
    """Return 1 or 0 for each row, and NaN for a blank or a student who is still enrolled."""
    found = column.categories
    for value in completed_values:
        if found.find(value) is None:
            hint = suggestion(value, found.values)
            raise InputError(f'"{column.name}" has no value "{value}". {hint}')
    yes = found.holds(completed_values or _YES)
    undecided = (column.missing | found.holds((*_OPEN, *UNKNOWN))) & ~yes
    if not completed_values and (odd := ~(yes | undecided | found.holds(_NO))).any():
        raise InputError(
            f'"{column.name}" has {quoted(pd.unique(column.texts[odd]))}. '
            "Say which of its values mean that the student completed."
        )
    return np.where(undecided, np.nan, yes)
