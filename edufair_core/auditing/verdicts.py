"""From a gap and its uncertainty to one of three verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isnan, log, nan

from edufair_core.auditing.measures import GAPS, tolerance
from edufair_core.auditing.result import AttributeAudit, Gap, GroupAudit, Verdict
from edufair_core.cohort.cohort import Cohort
from edufair_core.metrics.estimate import ALPHA, holm
from edufair_core.study import Study
from edufair_core.terms import Use

_LEAD: dict[Use, str] = {
    "support": "fnr_difference",
    "sanction": "fpr_difference",
    "opportunity": "selection_ratio",
    "undecided": "abroca",
}


def lead_metric(cohort: Cohort, study: Study) -> str:
    """The measure that the intended use calls for, or the nearest one that the data allow."""
    if not cohort.outcome_known:
        return "selection_ratio"
    if cohort.scale.kind == "decision" and study.use == "undecided":
        return "equalized_odds_difference"
    return _LEAD[study.use]


def least_students(metric: str) -> int:
    return 20 if metric == "abroca" else 10


def has_enough(metric: str, gap: Gap) -> bool:
    return gap.estimate.defined and min(gap.students) >= least_students(metric) - 1e-6


def judge(
    attributes: Sequence[AttributeAudit], lead: str, study: Study
) -> tuple[AttributeAudit, ...]:
    """Holm's correction runs over all comparisons of a metric that are large enough to judge."""
    groups = [group for attribute in attributes for group in attribute.others]
    adjusted: dict[GroupAudit, dict[str, float]] = {group: {} for group in groups}
    for metric in GAPS:
        tested = [group for group in groups if has_enough(metric, group.gaps[metric])]
        for group, p in zip(tested, holm([g.gaps[metric].p_value for g in tested]), strict=True):
            adjusted[group][metric] = p
    judged = []
    for attribute in attributes:
        others = tuple(judge_group(group, adjusted[group], study) for group in attribute.others)
        verdict = overall_verdict(group.gaps[lead].verdict for group in others)
        judged.append(replace(attribute, others=others, verdict=verdict))
    return tuple(judged)


def judge_group(group: GroupAudit, adjusted: dict[str, float], study: Study) -> GroupAudit:
    gaps = {
        metric: _judge_gap(metric, replace(gap, adjusted_p_value=adjusted.get(metric, nan)), study)
        for metric, gap in group.gaps.items()
    }
    return replace(group, gaps=gaps)


def overall_verdict(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    if "gap" in found:
        return "gap"
    return "within_tolerance" if found == {"within_tolerance"} else "inconclusive"


def _judge_gap(metric: str, gap: Gap, study: Study) -> Gap:
    estimate, measure = gap.estimate, GAPS[metric]
    if not (estimate.defined and measure.judged):
        return gap
    low, high = tolerance(metric, study)
    if not has_enough(metric, gap):
        to_fill = least_students(metric) / max(min(gap.students), 1)
        return replace(
            gap, too_few=True, times_needed=max(to_fill, _times_needed(metric, gap, high))
        )
    if low <= estimate.low and estimate.high <= high:
        return replace(gap, verdict="within_tolerance")
    excludes_no_gap = not estimate.low <= measure.no_gap <= estimate.high
    if not low <= estimate.value <= high and excludes_no_gap and gap.adjusted_p_value <= ALPHA:
        return replace(gap, verdict="gap")
    return replace(gap, times_needed=_times_needed(metric, gap, high))


def _times_needed(metric: str, gap: Gap, limit: float) -> float:
    """Intervals shrink with the square root of the students. The gap is taken to stay as it is."""
    value, high = gap.estimate.value, gap.estimate.high
    if GAPS[metric].unit == "ratio":
        # On a log scale, where a ratio of 0 is taken as a tenth of its upper end.
        value = max(value, high / 10)
        size, width, limit = abs(log(value)), log(high / value), log(limit)
    else:
        noise = 0.0 if isnan(gap.chance) else min(gap.chance, value)
        size, width = abs(value) - noise, max(high - value, value - gap.estimate.low) + noise
    # A real gap should be found four times in five; a small one must fit inside the tolerance.
    wanted = max(size / 1.43, limit - size)
    if width < wanted and size < limit:
        # The interval is narrow already, and the estimate lies close to the tolerance.
        wanted = max(limit - size, width / 3)
    return max(1.5, (width / wanted) ** 2)
