"""Two groups' gap in plain words, the worse-served group first."""

from math import isnan

from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.measures.counts import in_100 as in_100
from edufair_core.auditing.measures.counts import roughly
from edufair_core.auditing.result import Audit, Gap, GroupAudit, Pair, Verdict
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.auditing.verdicts.rules import doubles, judged_estimate, may_double
from edufair_core.cohort.needs import LEAST_CLUSTERS_OF_A_GROUP
from edufair_core.stats.uncertainty.estimate import ALPHA

HEADLINES: dict[Verdict, str] = {
    "gap": "a gap was found",
    "within_tolerance": "within the tolerance",
    "inconclusive": "these data cannot tell",
}


def tolerance_text(metric: str, audit: Audit) -> str:
    low, high = GAPS[metric].tolerance(audit.study)
    if GAPS[metric].is_ratio:
        return f"{low:.3g} to {high:.3g}"
    return f"{100 * high:.3g} in 100" if GAPS[metric].unit == "points" else f"{high:.3g}"


def need_text(audit: Audit, metric: str) -> str:
    """Say what each group must have for a verdict on this measure."""
    need = GAPS[metric].need
    who = need.students_text(audit.cohort)
    if audit.cohort.clustering:
        who += f", from at least {LEAST_CLUSTERS_OF_A_GROUP} clusters,"
    return f"at least {need.least} {who} in each group"


def pair_sentence(audit: Audit, pair: Pair) -> str:
    """Say what was measured in a pair of groups, and what can be concluded from it."""
    gap, both = pair.gap, f"{pair.worse.label} and {pair.better.label}"
    if pair.worse.withheld or pair.better.withheld:
        return f"Between {both}: {HEADLINES[gap.verdict]}. The figures are withheld."
    if not (estimate := judged_estimate(pair.metric, gap)).defined:
        return f"The comparison of {both} cannot be made: {estimate.reason}."
    if gap.too_few:
        what = "clusters" if isnan(gap.times_needed) else "students"
        small = pair.better if gap.students[1] < gap.students[0] else pair.worse
        return (
            f"Between {both} there are too few {what} to tell: this measure needs "
            f"{need_text(audit, pair.metric)}. {_students_needed(audit, gap, small)}"
        ).strip()
    return f"{observation(audit, pair)} {_judgement(audit, pair)}".strip()


def observation(audit: Audit, pair: Pair) -> str:
    """Say what was measured in the two groups, without judging it."""
    return GAPS[pair.metric].wording.observation(audit, pair)


def _judgement(audit: Audit, pair: Pair) -> str:
    gap, metric = pair.gap, pair.metric
    low, high = GAPS[metric].tolerance(audit.study)
    limit = f"the tolerance of {tolerance_text(metric, audit)}"
    estimate = judged_estimate(metric, gap)
    if gap.verdict == "gap":
        rare = low <= estimate.value <= high and doubles(metric, gap)
        size = "at least twice as often" if rare else f"outside {limit}"
        harm = GAPS[metric].wording.who_is_worse_off(audit, pair)
        return f"That is more than chance explains, and {size}: {harm}."
    if gap.verdict == "within_tolerance":
        return f"Even allowing for chance, the difference is within {limit}."
    if why_no_verdict(audit):
        return ""
    needed = _students_needed(audit, gap, min(pair.worse, pair.better, key=lambda g: g.n))
    if low <= estimate.low and estimate.high <= high and may_double(metric, gap):
        return f"That is few points apart, but twice the rate cannot be ruled out. {needed}"
    if gap.adjusted_p_value <= ALPHA:
        return f"The groups do differ, but it is unclear whether by more than {limit}. {needed}"
    among = "Among several comparisons, that" if gap.p_value <= ALPHA else "That"
    return f"{among} could be chance, yet a gap outside {limit} cannot be ruled out. {needed}"


def _students_needed(audit: Audit, gap: Gap, smaller: GroupAudit) -> str:
    if isnan(times := gap.times_needed):
        return ""
    more = f"It would take about {times:,.{int(times < 3)}f} times as many"
    if audit.cohort.clustering:
        return f"{more} students, from further clusters, to tell."
    needed = roughly(times * smaller.sample.students)
    return f"{more} students to tell ({needed} among {smaller.label})."
