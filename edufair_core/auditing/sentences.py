"""An audit in plain words, in the user's own labels."""

from dataclasses import dataclass
from math import floor, log10

import numpy as np

from edufair_core.auditing.measures import GAPS, gap_size, tolerance
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, GroupAudit, Verdict
from edufair_core.auditing.verdicts import least_students
from edufair_core.metrics.estimate import ALPHA

MOST_SENTENCES = 4

HEADLINES: dict[Verdict, str] = {
    "gap": "a gap was found",
    "within_tolerance": "within the tolerance",
    "inconclusive": "these data cannot tell",
}
_QUESTIONS = {
    "abroca": "how well students are ranked",
    "fnr_difference": "who is missed",
    "fpr_difference": "who is wrongly flagged",
    "selection_ratio": "who is flagged",
    "equalized_odds_difference": "who is missed or wrongly flagged",
}


@dataclass(frozen=True)
class Finding:
    """The verdict on one attribute: a headline, then sentences on its groups, worst first."""

    attribute: str
    verdict: Verdict
    headline: str
    sentences: tuple[str, ...]
    other_gaps: str
    """A pointer to gaps in measures other than the lead one, if the verdict does not say "gap"."""

    @property
    def texts(self) -> list[str]:
        return [text for text in (self.headline, *self.sentences, self.other_gaps) if text]


def lead_question(audit: Audit) -> str:
    return _QUESTIONS[audit.lead]


def findings(audit: Audit) -> list[Finding]:
    return [_finding(audit, attribute) for attribute in audit.attributes]


def by_concern(attribute: AttributeAudit, metric: str) -> list[GroupAudit]:
    """The compared groups: gaps first, those too small to judge last, larger gaps earlier."""

    def concern(group: GroupAudit) -> tuple[bool, bool, float]:
        gap = group.gaps[metric]
        unjudged = gap.too_few or not gap.estimate.defined
        return gap.verdict != "gap", unjudged, -_size(metric, gap)

    return sorted(attribute.others, key=concern)


def _size(metric: str, gap: Gap) -> float:
    return float(gap_size(metric, np.nan_to_num(np.array(gap.estimate.value))))


def in_100(share: float) -> str:
    near_an_end = 0 < share < 0.02 or 0.98 < share < 1
    return f"{100 * share:.{int(near_an_end)}f} in 100"


def roughly(count: float) -> str:
    return f"{round(count, 1 - floor(log10(max(count, 10)))):,.0f}"


def _finding(audit: Audit, attribute: AttributeAudit) -> Finding:
    ordered = by_concern(attribute, audit.lead)
    shown = [g for g in ordered if not g.withheld or g.gaps[audit.lead].verdict != "inconclusive"]
    sentences = [group_sentence(audit, g, attribute.reference) for g in shown[:MOST_SENTENCES]]
    if rest := [group.gaps[audit.lead].verdict for group in shown[MOST_SENTENCES:]]:
        sentences.append(
            f"Other groups: {rest.count('gap')} with a gap, {rest.count('within_tolerance')} "
            f"within the tolerance and {rest.count('inconclusive')} inconclusive."
        )
    if silent := [group.label for group in ordered if group not in shown]:
        names = ", ".join(silent[:MOST_SENTENCES]) + " and others" * (len(silent) > MOST_SENTENCES)
        sentences.append(
            f"For {names} there are too few students to tell, or the result is inconclusive; "
            "their figures are withheld."
        )
    answer = HEADLINES[attribute.verdict]
    if attribute.only_small_groups_unsettled(audit.lead):
        answer = "too few students to tell for some groups, and within the tolerance for the rest"
    headline = f"{attribute.name}, {lead_question(audit)}: {answer}."
    return Finding(
        attribute.name, attribute.verdict, headline, tuple(sentences), _other_gaps(attribute)
    )


def _other_gaps(attribute: AttributeAudit) -> str:
    found = [
        question
        for metric, question in _QUESTIONS.items()
        if metric != "equalized_odds_difference"
        and any(group.gaps[metric].verdict == "gap" for group in attribute.others)
    ]
    if attribute.verdict == "gap" or not found:
        return ""
    return f"For another use the verdict would differ: there is a gap in {' and in '.join(found)}."


def group_sentence(audit: Audit, group: GroupAudit, reference: GroupAudit) -> str:
    gap = group.gaps[audit.lead]
    pair = f"{group.label} and {reference.label}"
    if group.withheld or reference.withheld:
        return f"Between {pair}: {HEADLINES[gap.verdict]}. The figures are withheld."
    if not gap.estimate.defined:
        return f"The comparison of {pair} cannot be made: {gap.estimate.reason}."
    if gap.too_few:
        small = reference if gap.students[1] < gap.students[0] else group
        return (
            f"Between {pair} there are too few students to tell: this measure needs "
            f"{_class_needed(audit)} in each group. {_students_needed(gap, small)}"
        )
    return f"{_observation(audit, group, reference)} {_judgement(audit, group, reference)}"


def _class_needed(audit: Audit) -> str:
    words, least = audit.cohort.words, least_students(audit.lead)
    who = {
        "fnr_difference": f"students {words.positive}",
        "fpr_difference": f"students {words.negative}",
        "selection_ratio": "students",
    }.get(audit.lead, "students with each outcome")
    return f"at least {least} {who}"


def _observation(audit: Audit, group: GroupAudit, reference: GroupAudit) -> str:
    def both(figure: str) -> str:
        return " and ".join(
            f"{in_100(g.figures[figure].value)} among {g.label}" for g in (group, reference)
        )

    words, gap = audit.cohort.words, group.gaps[audit.lead]
    missed = f"Of the students {words.positive}, the model missed"
    wrongly = f"Of the students {words.negative}, the model wrongly flagged"
    match audit.lead:
        case "fnr_difference":
            return f"{missed} {both('fnr')}."
        case "fpr_difference":
            return f"{wrongly} {both('fpr')}."
        case "equalized_odds_difference":
            return f"{missed} {both('fnr')}. {wrongly} {both('fpr')}."
        case "selection_ratio":
            outcomes = group.gaps["outcome_ratio"].estimate
            beside = f" (their outcomes have a ratio of {outcomes.value:.2f})" * outcomes.defined
            ratio = f"a ratio of {gap.estimate.value:.2f}"
            return f"The model flagged {both('selection_rate')}, {ratio}{beside}."
    return (
        f"Given a student {words.positive} and one of the others, the model spots the right one "
        f"{both('auc').replace(' in 100', ' times in 100')}. The area between their ROC curves "
        "(ABROCA) is "
        f"{gap.estimate.value:.3f}, where chance alone gives about {gap.chance:.3f}."
    )


def _judgement(audit: Audit, group: GroupAudit, reference: GroupAudit) -> str:
    gap = group.gaps[audit.lead]
    limit = f"the tolerance of {tolerance_text(audit.lead, audit)}"
    if gap.verdict == "gap":
        worse = _who_is_worse_off(audit, group, reference)
        return f"That is more than chance explains, and outside {limit}: {worse}."
    if gap.verdict == "within_tolerance":
        return f"Even allowing for chance, the difference is within {limit}."
    needed = _students_needed(gap, min(group, reference, key=lambda g: g.n))
    if gap.adjusted_p_value <= ALPHA:
        return f"The groups do differ, but it is unclear whether by more than {limit}. {needed}"
    among = f"Among {audit.comparisons} comparisons, that" if gap.p_value <= ALPHA else "That"
    return f"{among} could be chance, yet a gap outside {limit} cannot be ruled out. {needed}"


def tolerance_text(metric: str, audit: Audit) -> str:
    low, high = tolerance(metric, audit.study)
    if GAPS[metric].unit == "ratio":
        return f"{low:.3g} to {high:.3g}"
    return f"{100 * high:.3g} in 100" if GAPS[metric].unit == "points" else f"{high:.3g}"


def _students_needed(gap: Gap, smaller: GroupAudit) -> str:
    needed = gap.times_needed * smaller.sample.students
    return (
        f"It would take about {gap.times_needed:,.{int(gap.times_needed < 3)}f} times as many "
        f"students to tell ({roughly(needed)} among {smaller.label})."
    )


def telling_metric(audit: Audit, group: GroupAudit) -> str:
    """The lead metric, or of equalised odds, the larger of its two gaps."""
    if audit.lead != "equalized_odds_difference":
        return audit.lead
    return max("fnr_difference", "fpr_difference", key=lambda m: _size(m, group.gaps[m]))


def curves_cross(group: GroupAudit) -> bool:
    difference, area = (group.gaps[m].estimate.value for m in ("auc_difference", "abroca"))
    return abs(difference) < area / 2


def _who_is_worse_off(audit: Audit, group: GroupAudit, reference: GroupAudit) -> str:
    def label_with(higher: bool, figure: str) -> str:
        is_higher = group.figures[figure].value > reference.figures[figure].value
        return group.label if is_higher == higher else reference.label

    metric = telling_metric(audit, group)
    if metric == "fnr_difference":
        return f"the model misses more among {label_with(True, 'fnr')}"
    if metric == "fpr_difference":
        return f"the model wrongly flags more among {label_with(True, 'fpr')}"
    if metric == "selection_ratio":
        if audit.study.use in ("support", "opportunity"):
            return (
                f"the {audit.study.use} reaches fewer among {label_with(False, 'selection_rate')}"
            )
        return f"the model flags more among {label_with(True, 'selection_rate')}"
    if curves_cross(group):
        return "the curves cross, so which group is worse off depends on the cut-off"
    return f"the model works less well for {label_with(False, 'auc')}"
