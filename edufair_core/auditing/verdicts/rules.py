"""From one gap and its uncertainty to one of three verdicts."""

from collections.abc import Iterable
from dataclasses import replace
from math import isnan, log

from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.measures.gap_kinds import ERROR_RATIO
from edufair_core.auditing.result import Gap, Verdict
from edufair_core.stats.uncertainty.estimate import ALPHA, Estimate
from edufair_core.study import Study

ERRORS = tuple(key for key, measure in GAPS.items() if measure.is_error)
NEGLIGIBLE_RATE = 0.005


def judged_estimate(metric: str, gap: Gap) -> Estimate:
    """Return the estimate that a gap's verdict rests on.

    A ratio's tolerance is the same either way round, so a rate of 0 can go on top.
    """
    return gap.ratio if GAPS[metric].is_ratio and gap.ratio else gap.estimate


def has_enough(metric: str, gap: Gap) -> bool:
    enough = min(gap.students) >= GAPS[metric].need.least - 1e-6 and not gap.few_clusters
    return enough and judged_estimate(metric, gap).defined


def overall_verdict(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    if "gap" in found:
        return "gap"
    return "within_tolerance" if found == {"within_tolerance"} else "inconclusive"


def differs(gap: Gap) -> bool:
    """Say whether the two groups differ beyond chance, by however little."""
    return gap.adjusted_p_value <= ALPHA


def doubles(metric: str, gap: Gap) -> bool:
    """Say whether one group has this error at least twice as often as the other."""
    if not GAPS[metric].is_error or gap.ratio is None:
        return False
    return not 1 / ERROR_RATIO < gap.ratio.value < ERROR_RATIO


def may_double(metric: str, gap: Gap) -> bool:
    """Say whether the interval leaves room for this error to be twice as common in one group."""
    if not GAPS[metric].is_error or gap.highest < NEGLIGIBLE_RATE:
        return False
    return gap.ratio is None or gap.ratio.low < 1 / ERROR_RATIO or gap.ratio.high > ERROR_RATIO


def judge_gap(metric: str, gap: Gap, tests: float, study: Study) -> Gap:
    """Return the gap with its verdict under the study's tolerance.

    The p-value is multiplied by the number of `tests` that share its risk (Bonferroni).
    """
    estimate, measure = judged_estimate(metric, gap), GAPS[metric]
    if not (estimate.defined and measure.judged):
        return gap
    low, high = measure.tolerance(study)
    if gap.few_clusters and min(gap.students) >= measure.need.least:
        return replace(gap, too_few=True)
    if not has_enough(metric, gap):
        to_fill = measure.need.least / max(min(gap.students), 1)
        return replace(
            gap, too_few=True, times_needed=max(to_fill, _times_needed(metric, gap, high))
        )
    gap = replace(gap, adjusted_p_value=min(1.0, gap.p_value * tests))
    outside = not low <= estimate.value <= high or doubles(metric, gap)
    if outside and differs(gap) and not estimate.covers(measure.no_gap):
        return replace(gap, verdict="gap")
    if low <= estimate.low and estimate.high <= high and not may_double(metric, gap):
        return replace(gap, verdict="within_tolerance")
    return replace(gap, times_needed=_times_needed(metric, gap, high))


def _times_needed(metric: str, gap: Gap, limit: float) -> float:
    """Estimate how many times as many students would settle a gap that stayed as it is.

    Intervals shrink with the square root of the number of students.
    """
    estimate = judged_estimate(metric, gap)
    if GAPS[metric].is_ratio:
        return _times_for_ratio(estimate, limit)
    value, noise = estimate.value, 0.0 if isnan(gap.chance) else min(gap.chance, estimate.value)
    width = max(estimate.high - value, value - estimate.low) + noise
    times = _times_to_settle(abs(value) - noise, width, limit)
    if abs(value) > limit or not may_double(metric, gap):
        return times
    if gap.ratio is None:
        return max(times, gap.highest / NEGLIGIBLE_RATE)
    for_ratio = _times_for_ratio(gap.ratio, ERROR_RATIO)
    return for_ratio if doubles(metric, gap) else max(times, for_ratio)


def _times_for_ratio(ratio: Estimate, limit: float) -> float:
    """Do the same on a log scale, where a ratio of 0 is taken as a tenth of its upper end."""
    value = max(ratio.value, ratio.high / 10)
    return _times_to_settle(abs(log(value)), log(ratio.high / value), log(limit))


def _times_to_settle(size: float, width: float, limit: float) -> float:
    # A real gap should be found four times in five; a small one must fit inside the tolerance.
    wanted = max(size / 1.43, limit - size)
    if width < wanted and size < limit:
        # The interval is narrow already, and the estimate lies close to the tolerance.
        wanted = max(limit - size, width / 3)
    return max(1.5, (width / wanted) ** 2)
