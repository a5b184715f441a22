"""The few students of tiny groups, who are left out of every figure but still get a score.

Counted in a total, they could be told from it by subtraction unless a main group was withheld too.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Ints
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.inputs.score_source import ScoreSource
from edufair_core.cohort.outcomes.kinds import Outcome
from edufair_core.errors import quoted

# The most that a main group may lose for the sake of an intersection.
_MOST_LOST = 0.05


@dataclass(frozen=True, eq=False)
class SetAside:
    """The rows that were set aside. `rows` are their positions in the table.

    The other fields cover the cohort's rows first, and then these.
    """

    rows: Ints
    groupings: tuple[Grouping, ...]
    outcome: Outcome
    score_source: ScoreSource


def _students_by_code(codes: Ints, student: Ints, count: int) -> Ints:
    if student.max() + 1 == len(student):
        return np.bincount(codes, minlength=count)
    return np.bincount(np.unique(student * count + codes) % count, minlength=count)


def in_tiny_groups(codes: Ints, student: Ints, least: int) -> Bools:
    """Mark the rows of groups that have fewer than `least` students.

    None is marked if those groups together reach `least`, or if under two others would remain.
    """
    large = _students_by_code(codes, student, int(codes.max()) + 1) >= least
    small = ~large[codes]
    if large.sum() < 2 or len(np.unique(student[small])) >= least:
        return np.zeros_like(small)
    return np.asarray(small)


def rows_to_set_aside(groupings: Sequence[Grouping], student: Ints, least: int) -> dict[str, Bools]:
    """Return the rows of tiny groups, keyed by the reason. No row is under two reasons."""
    found: dict[str, Bools] = {}
    kept = np.ones(len(student), dtype=bool)
    # Setting rows aside can make another column's group small, so each find starts a new search.
    while step := _next_few(groupings, student, least, kept):
        grouping, few = step
        keys = [grouping.keys[code] for code in np.unique(grouping.codes[few])]
        found[f'too few students in "{grouping.name}" to judge {quoted(keys)}'] = few
        kept &= ~few
    return found


def _next_few(
    groupings: Sequence[Grouping], student: Ints, least: int, kept: Bools
) -> tuple[Grouping, Bools] | None:
    columns = [grouping for grouping in groupings if not grouping.crossed]
    for grouping in groupings:
        few = np.zeros_like(kept)
        few[kept] = in_tiny_groups(grouping.codes[kept], student[kept], least)
        if not few.any():
            continue
        sizes = [
            (np.bincount(own.codes, kept), np.bincount(own.codes, kept & ~few)) for own in columns
        ]
        if any(np.count_nonzero(after) < 2 for _, after in sizes):
            continue
        if grouping.crossed and any((new < (1 - _MOST_LOST) * old).any() for old, new in sizes):
            continue
        return grouping, few
    return None
