"""Whether a figure or a gap changed beyond chance, on the same redraws of the same students."""

from dataclasses import dataclass, replace
from math import nan
from typing import Literal

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.auditing.measures.figure_kinds import GroupFigure
from edufair_core.auditing.measures.gap_kinds import GapMeasure
from edufair_core.auditing.measures.replicates import Replicates
from edufair_core.auditing.result import Gap, GroupAudit
from edufair_core.auditing.verdicts.rules import has_enough
from edufair_core.stats.uncertainty import rubin
from edufair_core.stats.uncertainty.estimate import (
    ALPHA,
    TOO_FEW,
    Estimate,
    agreeing_p_value,
    margin,
)

Direction = Literal["better", "worse", "unclear"]

_NEXT_TO_NOTHING = 1e-9


@dataclass(frozen=True)
class Change:
    """One figure before and after a remedy.

    `change` is after minus before. For a gap, "better" means nearer to no gap.
    """

    before: Estimate
    after: Estimate
    change: Estimate
    verdict: Direction = "unclear"
    doubt: str = ""
    """Why the verdict is unclear although the interval of the change leaves out 0."""
    overshoots: bool = False
    """The gap now runs the other way, beyond chance or by over half of its former size."""
    p_value: float = nan


@dataclass(frozen=True, eq=False)
class Paired:
    """One group before and after a remedy, with each model's decisions on the same redraws."""

    before: GroupAudit
    after: GroupAudit
    replicates: tuple[Replicates, Replicates]


def figure_change(figure: GroupFigure, group: Paired) -> Change:
    old, new = (side.figures[figure.key] for side in (group.before, group.after))
    if not (old.defined and new.defined):
        return Change(old, new, new if old.defined else old)
    among = figure.counted_among(group.before.sample)
    slack = 0.5 / among.effective_students if figure.unit == "share" else 0.0
    redrawn = np.array([figure.redrawn(side) for side in group.replicates])
    half = _half_width(redrawn, slack, np.array([old.draws, new.draws]))
    moved = new.value - old.value
    change = Change(old, new, _estimate(moved, half))
    if abs(moved) <= max(half, _NEXT_TO_NOTHING) or figure.depends_on_use:
        return change
    if among.students < 10:
        return replace(change, doubt=TOO_FEW.reason)
    return replace(change, verdict="better" if figure.improves * moved > 0 else "worse")


def gap_change(
    measure: GapMeasure,
    gaps: tuple[Gap, Gap],
    groups: tuple[Paired, Paired],
    was_shown: bool,
    comparisons: int,
) -> Change:
    """Judge the change in one group's gap against another, from the `gaps` before and after.

    Only a gap that `was_shown` beyond chance can narrow, because cross-fitting cancels noise too.
    Any of the `comparisons` could widen by chance, so a widening is corrected for their number.
    """
    old, new = gaps
    if not (old.estimate.defined and new.estimate.defined):
        missing = new if old.estimate.defined else old
        return Change(old.estimate, new.estimate, missing.estimate)
    own, other = (group.replicates for group in groups)
    redrawn = np.array([measure.redrawn(*sides) for sides in zip(own, other, gaps, strict=True)])
    values = np.array([old.estimate.value, new.estimate.value])
    by_draw = np.array([old.estimate.draws, new.estimate.draws])
    slack = _slack(measure, old, groups[1].before)
    moved = _estimate(float(values[1] - values[0]), _half_width(redrawn, slack, by_draw))

    was, now = measure.signed_size(values)
    overshoots = bool(was * now < 0 and (new.p_value <= ALPHA or abs(now) > abs(was) / 2))
    # The signed change has far less noise than that of the size, which folds over at no gap.
    scale = measure.size if overshoots else measure.signed_size
    p_value = agreeing_p_value(
        float(np.diff(scale(values))[0]),
        _half_width(scale(redrawn), slack, scale(by_draw)),
        own[0].freedom(other[0]),
    )
    change = Change(old.estimate, new.estimate, moved, overshoots=overshoots, p_value=p_value)
    if not moved.defined or moved.covers(0) or abs(abs(now) - abs(was)) < _NEXT_TO_NOTHING:
        return change
    narrower = abs(now) < abs(was)
    if not (has_enough(measure.key, old) and has_enough(measure.key, new)):
        return replace(change, doubt="there are too few students to tell")
    if narrower and not was_shown:
        return replace(change, doubt="the gap itself could have been chance")
    if p_value * (1 if narrower else comparisons) <= ALPHA:
        return replace(change, verdict="better" if narrower else "worse")
    if overshoots:
        return replace(change, doubt="the gap may be as large the other way")
    return replace(change, doubt="among several comparisons, the change could be chance")


def _slack(measure: GapMeasure, gap: Gap, other: GroupAudit) -> float:
    """Return half a student's worth of a gap, so that a few changed decisions prove nothing."""
    if measure.unit in ("area", "signed area"):
        return 0.0
    slack = 0.5 / min(gap.students) if min(gap.students) else np.inf
    return slack / other.figures[measure.figure].value if measure.is_ratio else slack


def _half_width(redrawn: Floats, slack: float, by_draw: Floats) -> float:
    """Return half the width of the 95% interval of a change.

    Both arrays hold before and then after: on each redraw, and for each plausible value or repeat.
    """
    with np.errstate(invalid="ignore"):
        moved = redrawn[1] - redrawn[0]
        return rubin.widened(margin(moved[1:] - moved[0]) + slack, by_draw[1] - by_draw[0])


def _estimate(value: float, half: float) -> Estimate:
    if not np.isfinite(half):
        return TOO_FEW
    return Estimate(value, value - half, value + half)
