"""What a debiaser changed: before against after, paired on the same students."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.auditing.measures.catalogue import CHANGED_FIGURES, GAPS, MAIN_GAPS
from edufair_core.auditing.measures.distances import redraws_of
from edufair_core.auditing.measures.replicates import Replicates, levels_down
from edufair_core.auditing.result import Audit, GroupAudit
from edufair_core.auditing.verdicts.opened_gaps import OpenedGap, StrataGaps
from edufair_core.auditing.verdicts.rules import has_enough
from edufair_core.lazy import lazy
from edufair_core.runtime.progress import Progress
from edufair_core.stats.uncertainty import rubin
from edufair_core.stats.uncertainty.estimate import (
    ALPHA,
    TOO_FEW,
    Estimate,
    agreeing_p_value,
    margin,
)

Direction = Literal["better", "worse", "unclear"]


@dataclass(frozen=True)
class Change:
    """One figure before and after a remedy.

    `change` is after minus before. For a gap, "better" means nearer to no gap.
    """

    before: Estimate
    after: Estimate
    change: Estimate
    verdict: Direction = "unclear"


@dataclass(frozen=True, eq=False)
class GroupChange:
    group: GroupAudit
    figures: Mapping[str, Change]
    gaps: Mapping[str, Change]
    levels_down: str | None = None
    """The lead measure whose gap narrowed only because the better-served group lost."""


@dataclass(frozen=True, eq=False)
class AttributeChange:
    name: str
    reference: GroupChange
    others: tuple[GroupChange, ...]
    lead: str
    """The lead measure of the model as it stood."""
    opened_gap: OpenedGap | None


@dataclass(frozen=True, eq=False)
class BeforeAfter:
    before: Audit
    after: Audit
    overall: GroupChange
    attributes: tuple[AttributeChange, ...]

    @property
    def decisions_changed(self) -> int:
        return int(np.count_nonzero(self.before.flagged != self.after.flagged))


@dataclass(frozen=True, eq=False)
class _Side:
    """One group in one of the two audits."""

    audit: Audit
    group: GroupAudit

    @lazy
    def replicates(self) -> Replicates:
        redraws = redraws_of(self.group.sample, self.group.rows, self.audit.study)
        return Replicates(redraws, self.group.sample, self.audit.flagged[self.group.rows])

    def gap(self, metric: str, reference: "_Side") -> Floats:
        return GAPS[metric].redrawn(self.replicates, reference.replicates, self.group.gaps[metric])


_Pair = tuple[_Side, _Side]


def before_and_after(before: Audit, after: Audit, progress: Progress) -> BeforeAfter:
    """Compare two audits of the same students, figure by figure and gap by gap."""

    def paired(old: GroupAudit, new: GroupAudit) -> _Pair:
        return _Side(before, old), _Side(after, new)

    attributes: list[AttributeChange] = []
    for old, new in zip(before.attributes, after.attributes, strict=True):
        progress.report("Comparing before and after", len(attributes), len(before.attributes))
        reference = paired(old.reference, new.reference)
        others = []
        for groups in zip(old.others, new.others, strict=True):
            progress.check()
            own = paired(*groups)
            gaps = {m: _gap_change(m, own, reference, before.comparisons) for m in GAPS}
            levelled = next((m for m in before.leads if _levelled_down(m, own, reference)), None)
            others.append(GroupChange(groups[1], _figure_changes(own), gaps, levelled))
        unchanged = GroupChange(new.reference, _figure_changes(reference), {})
        opened_gap = StrataGaps.of(before, old).first_opened(after.overall.sample, after.flagged)
        attributes.append(AttributeChange(old.name, unchanged, tuple(others), old.lead, opened_gap))
    overall = _figure_changes(paired(before.overall, after.overall))
    return BeforeAfter(before, after, GroupChange(after.overall, overall, {}), tuple(attributes))


def _levelled_down(lead: str, own: _Pair, reference: _Pair) -> bool:
    """Say whether a real gap narrowed only because the better-served group lost."""
    gaps = [side.group.gaps[lead] for side in own]
    if not (all(has_enough(lead, gap) for gap in gaps) and gaps[0].p_value <= ALPHA):
        return False
    old, new = GAPS[lead].size(np.array([gap.estimate.value for gap in gaps]))
    before, after = (
        MAIN_GAPS[lead].redrawn_service(side.replicates, other.replicates)[None]
        for side, other in zip(own, reference, strict=True)
    )
    return bool(new < old) and levels_down(before, after)


def _by_draw(old: Estimate, new: Estimate) -> Floats:
    """Return a row for before and one for after, with a column for each plausible value."""
    return np.array([old.draws, new.draws])


def _half_width(before: Floats, after: Floats, slack: float, by_draw: Floats) -> float:
    """Return half the width of the 95% interval of a change.

    `slack` is half a student's worth, so that a few changed decisions prove nothing.
    """
    with np.errstate(invalid="ignore"):
        moved = after - before
        return rubin.widened(margin(moved[1:] - moved[0]) + slack, by_draw[1] - by_draw[0])


def _estimate(value: float, half: float) -> Estimate:
    if not np.isfinite(half):
        return TOO_FEW
    return Estimate(value, value - half, value + half)


def _figure_changes(pair: _Pair) -> dict[str, Change]:
    changes = {}
    for figure in CHANGED_FIGURES:
        name = figure.key
        old, new = (side.group.figures[name] for side in pair)
        if not (old.defined and new.defined):
            changes[name] = Change(old, new, new if old.defined else old)
            continue
        among = figure.counted_among(pair[0].group.sample)
        slack = 0.5 / among.effective_students if figure.unit == "share" else 0.0
        before, after = (figure.redrawn(side.replicates) for side in pair)
        half = _half_width(before, after, slack, _by_draw(old, new))
        moved = new.value - old.value
        clear = abs(moved) > max(half, 1e-9) and among.students >= 10 and not figure.depends_on_use
        verdict = _direction(figure.improves * moved > 0) if clear else "unclear"
        changes[name] = Change(old, new, _estimate(moved, half), verdict)
    return changes


def _gap_change(metric: str, own: _Pair, reference: _Pair, comparisons: int) -> Change:
    old, new = (side.group.gaps[metric] for side in own)
    if not (old.estimate.defined and new.estimate.defined):
        missing = new if old.estimate.defined else old
        return Change(old.estimate, new.estimate, missing.estimate)
    measure = GAPS[metric]
    before, after = (side.gap(metric, other) for side, other in zip(own, reference, strict=True))
    slack = 0.5 / min(old.students) if min(old.students) else np.inf
    if measure.unit in ("area", "signed area"):
        slack = 0.0
    if measure.is_ratio:
        slack /= reference[0].group.figures[measure.figure].value
    moved = new.estimate.value - old.estimate.value
    by_draw = _by_draw(old.estimate, new.estimate)
    change = _estimate(moved, _half_width(before, after, slack, by_draw))

    sizes = measure.size(np.array([old.estimate.value, new.estimate.value]))
    grown = float(sizes[1] - sizes[0])
    half = _half_width(measure.size(before), measure.size(after), slack, measure.size(by_draw))
    freedom = own[0].replicates.freedom(reference[0].replicates)
    clear = (
        abs(grown) > 1e-9
        and has_enough(metric, old)
        and has_enough(metric, new)
        # A gap that is within chance cannot be shown to narrow: cross-fitting cancels noise too.
        and (grown > 0 or old.p_value <= ALPHA)
        and not change.low <= 0 <= change.high
        and agreeing_p_value(grown, half, freedom) * comparisons <= ALPHA
    )
    return Change(old.estimate, new.estimate, change, _direction(grown < 0) if clear else "unclear")


def _direction(improved: bool) -> Direction:
    return "better" if improved else "worse"
