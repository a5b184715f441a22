"""Gaps as sizes, so that 0 is no gap and a fall is a narrowing, whatever the measure."""

from dataclasses import replace

import numpy as np

from edufair_core.auditing.judging.paired import Change
from edufair_core.auditing.measures.gap_kinds import GapMeasure
from edufair_core.stats.uncertainty.estimate import Estimate


def size_of(measure: GapMeasure, gap: Estimate) -> Estimate:
    if not gap.defined:
        return gap
    value, *ends = measure.size(np.array([gap.value, gap.low, gap.high])).tolist()
    return Estimate(value, 0.0 if gap.covers(measure.no_gap) else min(ends), max(ends))


def as_narrowing(measure: GapMeasure, change: Change) -> Change:
    """Return the change with a sign that is negative towards no gap, and goes on past it."""
    if not (moved := change.change).defined:
        return change
    was, now = measure.signed_size(np.array([change.before.value, change.after.value])).tolist()
    value = now - was if was >= 0 else was - now
    # A ratio's size moves at another pace than the ratio does.
    half = (moved.high - moved.value) * (abs(value / moved.value) if moved.value else 1)
    return replace(change, change=Estimate(value, value - half, value + half))
