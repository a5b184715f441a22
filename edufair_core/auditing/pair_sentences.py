"""Two groups' gap in plain words, the worse-served group first."""

from math import floor, isnan, log10

from edufair_core.auditing.holds import hold
from edufair_core.auditing.measures import GAPS, tolerance
from edufair_core.auditing.result import Audit, Gap, GroupAudit, Pair, Verdict
from edufair_core.auditing.verdicts import doubles, judged_estimate, may_double
from edufair_core.cohort.needs import LEAST_CLUSTERS_OF_A_GROUP, least_students
from edufair_core.metrics.estimate import ALPHA

HEADLINES: dict[Verdict, str] = {
    "gap": "a gap was found",
    "within_tolerance": "within the tolerance",
    "inconclusive": "these data cannot tell",
}
QUESTIONS = {
    "abroca": "how well students are ranked",
    "fnr_difference": "who is missed",
    "fpr_difference": "who is wrongly flagged",
    "selection_ratio": "who is flagged",
}


def in_100(share: float) -> str:
    near_an_end = 0 < share < 0.02 or 0.98 < share < 1
    share = min(max(share, 0.001), 0.999) if near_an_end else share
    return f"{100 * share:.{int(near_an_end)}f} in 100"


def roughly(count: float) -> str:
    return f"{round(count, 1 - floor(log10(max(count, 10)))):,.0f}"


def tolerance_text(metric: str, audit: Audit) -> str:
    low, high = tolerance(metric, audit.study)
    if GAPS[metric].unit == "ratio":
        return f"{low:.3g} to {high:.3g}"
    return f"{100 * high:.3g} in 100" if GAPS[metric].unit == "points" else f"{high:.3g}"


def need_text(audit: Audit, metric: str) -> str:
    """What each group must have for a verdict."""
    words, least = audit.cohort.words, least_students(metric)
    who = {
        "fnr_difference": f"students {words.positive}",
        "fpr_difference": f"students {words.negative}",
        "selection_ratio": "students",
    }.get(metric, "students with each outcome")
    if audit.cohort.clustering:
        who += f", from at least {LEAST_CLUSTERS_OF_A_GROUP} clusters,"
    return f"at least {least} {who} in each group"


def pair_sentence(audit: Audit, pair: Pair) -> str:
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
    sides, words, gap = (pair.worse, pair.better), audit.cohort.words, pair.gap
    figure = GAPS[pair.metric].figure
    both = " and ".join(f"{in_100(g.figures[figure].value)} among {g.label}" for g in sides)
    match pair.metric:
        case "fnr_difference":
            return f"Of the students {words.positive}, the model missed {both}."
        case "fpr_difference":
            return f"Of the students {words.negative}, the model wrongly flagged {both}."
        case "selection_ratio":
            ratio = f", a ratio of {gap.estimate.value:.2f}" if gap.estimate.defined else ""
            own, other = (side.figures["outcome_rate"].value for side in sides)
            if ratio and other > 0:
                ratio += f" (their outcomes have a ratio of {own / other:.2f})"
            return f"The model flagged {both}{ratio}."
    return (
        f"Given a student {words.positive} and one of the others, the model spots the right one "
        f"{both.replace(' in 100', ' times in 100')}. The area between their ROC curves (ABROCA) "
        f"is {gap.estimate.value:.3f}, where chance alone gives about {gap.chance:.3f}."
    )


def _judgement(audit: Audit, pair: Pair) -> str:
    gap, metric = pair.gap, pair.metric
    low, high = tolerance(metric, audit.study)
    limit = f"the tolerance of {tolerance_text(metric, audit)}"
    estimate = judged_estimate(metric, gap)
    if gap.verdict == "gap":
        rare = low <= estimate.value <= high and doubles(metric, gap)
        size = "at least twice as often" if rare else f"outside {limit}"
        return f"That is more than chance explains, and {size}: {_who_is_worse_off(audit, pair)}."
    if gap.verdict == "within_tolerance":
        return f"Even allowing for chance, the difference is within {limit}."
    if hold(audit):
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


def curves_cross(pair: Pair) -> bool:
    difference = pair.better.figures["auc"].value - pair.worse.figures["auc"].value
    return abs(difference) < pair.gap.estimate.value / 2


def _who_is_worse_off(audit: Audit, pair: Pair) -> str:
    label, use = pair.worse.label, audit.study.use
    if pair.metric == "fnr_difference":
        return f"the model misses more among {label}"
    if pair.metric == "fpr_difference":
        return f"the model wrongly flags more among {label}"
    if pair.metric == "selection_ratio":
        if use in ("support", "opportunity"):
            return f"the {use} reaches fewer among {label}"
        return f"the model flags more among {label}"
    if curves_cross(pair):
        return "the curves cross, so which group is worse off depends on the cut-off"
    return f"the model works less well for {label}"
