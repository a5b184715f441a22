"""Rates as numbers of students."""

from collections.abc import Iterable
from math import floor, log10

import numpy as np

from edufair_core.auditing.measures.figure_kinds import GroupFigure, RateFigure
from edufair_core.auditing.result import GroupAudit

# Among fewer students, "38 in 100" would sound surer than the "3 of 8" that it stands for.
_LEAST_FOR_SHARES = 50


def in_100(share: float) -> str:
    near_an_end = 0 < share < 0.02 or 0.98 < share < 1
    share = min(max(share, 0.001), 0.999) if near_an_end else share
    return f"{100 * share:.{int(near_an_end)}f} in 100"


def roughly(count: float) -> str:
    return f"{round(count, 1 - floor(log10(max(count, 10)))):,.0f}"


def head_count(group: GroupAudit, figure: GroupFigure) -> tuple[int, int] | None:
    """Return the two whole numbers behind a rate, or None if it is no plain count of students."""
    estimate = group.figures[figure.key]
    if not isinstance(figure, RateFigure) or not estimate.defined or estimate.draws:
        return None
    among = figure.counted_among(group.sample)
    if figure.cells.flagged is not None or among.students < len(among) or np.ptp(among.weight) > 0:
        return None
    return round(estimate.value * len(among)), len(among)


def small_count(group: GroupAudit, figure: GroupFigure) -> tuple[int, int] | None:
    """Return the `head_count` of a rate that rests on only a few students."""
    count = head_count(group, figure)
    return count if count and count[1] < _LEAST_FOR_SHARES else None


def how_many(group: GroupAudit, figure: GroupFigure) -> str:
    """Write a group's figure as "43 in 100", or as "3 of 8" if it rests on only a few students."""
    if count := small_count(group, figure):
        return f"{count[0]} of {count[1]}"
    return in_100(group.figures[figure.key].value)


def how_many_each(groups: Iterable[GroupAudit], figure: GroupFigure) -> dict[GroupAudit, str]:
    """Write a column of figures on one scale: as counts, or in 100 with any small count added."""
    texts = {group: how_many(group, figure) for group in groups}
    small = [group for group in texts if small_count(group, figure)]
    if len(small) < len(texts):
        texts |= {own: f"{in_100(own.figures[figure.key].value)} ({texts[own]})" for own in small}
    return texts
