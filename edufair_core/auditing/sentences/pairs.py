"""Two groups' gap in plain words: what was measured, how sure it is, and what would settle it."""

from collections.abc import Sequence
from math import isnan

from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.measures.counts import roughly
from edufair_core.auditing.measures.wording import RateWording
from edufair_core.auditing.result import Audit, Pair, Verdict
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.auditing.verdicts.rules import differs, doubles, judged_estimate, may_double
from edufair_core.cohort.needs import LEAST_CLUSTERS_OF_A_GROUP
from edufair_core.stats.uncertainty.estimate import ALPHA

HEADLINES: dict[Verdict, str] = {
    "gap": "a gap was found",
    "within_tolerance": "within the tolerance",
    "inconclusive": "these data cannot tell",
}
# No school can pool more terms than this, so a larger number would be no advice.
_MOST_TIMES = 10


def tolerance_text(metric: str, audit: Audit) -> str:
    low, high = GAPS[metric].tolerance(audit.study)
    if GAPS[metric].is_ratio:
        return f"{low:.3g} to {high:.3g}"
    return f"{100 * high:.3g} in 100" if GAPS[metric].unit == "points" else f"{high:.3g}"


def need_text(audit: Audit, metric: str) -> str:
    """Say what each group must have for a verdict on this measure."""
    need, wording = GAPS[metric].need, GAPS[metric].told_as
    who = need.students_text(audit.cohort)
    if isinstance(wording, RateWording):
        who = wording.students(audit)
    if audit.cohort.clustering:
        who += f", from at least {LEAST_CLUSTERS_OF_A_GROUP} clusters,"
    return f"at least {need.least} {who} in each group"


def has_figures(pair: Pair) -> bool:
    figure = GAPS[pair.metric].figure
    known = all(group.figures[figure].defined for group in (pair.worse, pair.better))
    return known and pair.worse is not pair.better


def too_few_text(pair: Pair) -> str:
    lacks_clusters = pair.gap.few_clusters and isnan(pair.gap.times_needed)
    return f"Too few {'clusters' if lacks_clusters else 'students'} to tell"


def pair_sentence(audit: Audit, pair: Pair) -> str:
    """Say what was measured in a pair of groups, and what can be concluded from it."""
    gap, both = pair.gap, f"{pair.worse.people} and {pair.better.people}"
    if pair.worse.withheld or pair.better.withheld:
        return f"Between {both}: {HEADLINES[gap.verdict]}. The figures are withheld."
    if not (estimate := judged_estimate(pair.metric, gap)).defined:
        return f"There is no comparing {both}: {estimate.reason}."
    opening = f"{too_few_text(pair)}." if gap.too_few else ""
    parts = observation(audit, pair), opening, how_sure(audit, pair), what_would_settle(audit, pair)
    return " ".join(filter(None, parts))


def observation(audit: Audit, pair: Pair) -> str:
    """Say what was measured in the two groups, without judging it."""
    return GAPS[pair.metric].wording.observation(audit, pair)


def how_sure(audit: Audit, pair: Pair) -> str:
    """Say how large the gap may really be, beside the tolerance."""
    gap, metric = pair.gap, pair.metric
    estimate = judged_estimate(metric, gap)
    if gap.too_few or not estimate.defined:
        return f"A verdict needs {need_text(audit, metric)}."
    low, high = GAPS[metric].tolerance(audit.study)
    limit = f"the tolerance is {tolerance_text(metric, audit)}"
    if gap.verdict == "within_tolerance":
        return f"Allowing for chance, {_likely(audit, pair)}, and {limit}."
    if gap.verdict == "gap":
        if low <= estimate.value <= high and doubles(metric, gap):
            return "That is more than chance explains, and at least twice as often."
        return f"That is more than chance explains: {_likely(audit, pair)}, and {limit}."
    if why_no_verdict(audit):
        return ""
    if low <= estimate.low and estimate.high <= high and may_double(metric, gap):
        return "The rates are only a few points apart, but one could still be twice the other."
    if differs(gap):
        return f"The groups do differ a little: {_likely(audit, pair)}, and {limit}."
    doubt = "The groups may be alike"
    if gap.p_value <= ALPHA:
        doubt = "With so many comparisons, that could be chance"
    return f"{doubt}, but {_likely(audit, pair)}, and {limit}."


def _likely(audit: Audit, pair: Pair) -> str:
    """Return a clause with the gap's 95% interval. A difference is told by its size alone."""
    measure, gap = GAPS[pair.metric], pair.gap
    if measure.is_ratio:
        return _likely_ratio(pair)
    ends = sorted((abs(gap.estimate.low), abs(gap.estimate.high)))
    verb = "is likely"
    if gap.verdict == "within_tolerance":
        verb, ends = "is at most", ends[1:]
    elif not differs(gap) or gap.estimate.covers(0):
        verb, ends = "could be as much as", ends[1:]
    what = "real difference" if measure.unit == "points" else "area between their ROC curves"
    return f"the {what} {verb} {_sizes(audit, pair.metric, ends)}"


def _sizes(audit: Audit, metric: str, ends: Sequence[float]) -> str:
    """Write one or both ends of a gap's interval, as in "16 to 27 in 100"."""
    if GAPS[metric].unit != "points":
        return " to ".join(f"{end:.3f}" for end in ends)
    # Beside 0 or the tolerance, a whole number could seem to contradict the verdict.
    marks = 0, round(100 * GAPS[metric].tolerance(audit.study)[1])
    digits = int(any(round(100 * end) in marks for end in ends))
    return f"{' to '.join(f'{100 * end:.{digits}f}' for end in ends)} in 100"


def _at_worst(audit: Audit, pair: Pair) -> str:
    """Name the largest gap that the interval allows, to follow "accept"."""
    measure, estimate = GAPS[pair.metric], judged_estimate(pair.metric, pair.gap)
    if measure.is_ratio:
        if estimate.low <= 0:
            return "one rate being many times the other"
        return f"one rate being up to {max(estimate.high, 1 / estimate.low):.1f} times the other"
    most = max(abs(estimate.low), abs(estimate.high))
    if most <= measure.tolerance(audit.study)[1] and may_double(pair.metric, pair.gap):
        return "one rate being twice the other"
    size = _sizes(audit, pair.metric, [most])
    if measure.unit == "points":
        return f"a difference of up to {size}"
    return f"an area of up to {size} between their ROC curves"


def _likely_ratio(pair: Pair) -> str:
    """Return that clause for a ratio, which is as in the tables unless that would divide by 0."""
    own, other, ratio = GAPS[pair.metric].as_in_tables(pair)
    if not ratio.defined:
        own, other, ratio = other, own, judged_estimate(pair.metric, pair.gap)
    verb = "is likely" if pair.gap.verdict != "inconclusive" or differs(pair.gap) else "could be"
    return (
        f"the rate for {own.people} {verb} {ratio.low:.2f} to {ratio.high:.2f} times that for "
        f"{other.people}"
    )


def add_students(audit: Audit, pair: Pair) -> str:
    """Say how to get larger groups. Merging is advised only where there is a third group."""
    source = "schools or classes" if pair.gap.few_clusters else "terms"
    both = {pair.worse.label, pair.better.label}
    can_merge = any(both < {group.label for group in own.groups} for own in audit.attributes)
    return f"Add students from more {source}{', or merge small groups' if can_merge else ''}."


def what_would_settle(audit: Audit, pair: Pair) -> str:
    """Say what would turn "cannot tell" into a verdict. It is empty if there is one."""
    gap, times = pair.gap, pair.gap.times_needed
    if gap.verdict != "inconclusive" or why_no_verdict(audit):
        return ""
    if gap.too_few or isnan(times):
        return add_students(audit, pair)
    if differs(gap):
        return f"Decide whether you could accept {_at_worst(audit, pair)}."
    if gap.p_value <= ALPHA:
        # The widest of many gaps is inflated, so `times` would promise too much.
        return "See whether the same groups stand out next term."
    if times > _MOST_TIMES:
        worst = _at_worst(audit, pair)
        return f"A few more terms will not settle it: decide whether you could accept {worst}."
    more = f"About {times:.{int(times < 3)}f} times as many students"
    if audit.cohort.clustering:
        return f"{more}, from further clusters, could settle it."
    needed = roughly(times * audit.overall.sample.students)
    return f"{more} ({needed} in all) could settle it: pool several terms."
