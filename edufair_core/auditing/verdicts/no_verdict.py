"""What keeps an audit from giving a verdict until its user has put it right."""

from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import Audit

_REMEMBERED_AUC = 0.98


def runs_backwards(audit: Audit) -> bool:
    """Say whether a supplied score is clearly worse than a coin toss, and so probably reversed."""
    figures = audit.overall.figures
    if audit.cohort.score_source.is_trained or audit.classes > 1:
        return False
    if audit.of_marks:
        return figures["correlation"].high < 0
    if audit.cohort.scale.kind == "decision":
        return figures["tpr"].high < figures["fpr"].low
    return figures["auc"].high < 0.5


def why_unsound(audit: Audit) -> str:
    """Return why no gap can be judged at all, to follow "because". It is empty if they can."""
    if runs_backwards(audit) and not audit.study.confirm_direction:
        return "the score seems to run the wrong way"
    may_know = audit.cohort.score_source.may_know_the_students(audit.study)
    if may_know and not audit.of_marks and audit.overall.figures["auc"].low > _REMEMBERED_AUC:
        return "the model seems to remember these students from its training"
    if audit.cohort.parts:
        return "the outcome is worked out from the model's own features"
    return audit.unsound


def all_or_none_flagged(audit: Audit) -> str:
    """Return "everybody", "almost nobody" or the like if that is who is flagged, and else "".

    Equal rates say nothing about such a rule.
    """
    if audit.overall.withheld or audit.of_marks:
        return ""
    if audit.flagged.all() or not audit.flagged.any():
        return "everybody" if audit.flagged.any() else "nobody"
    found, wrongly = (audit.overall.figures[name].value for name in ("tpr", "fpr"))
    margin = max(GAPS[lead].next_to_none for lead in audit.leads)
    if max(found, wrongly) <= margin:
        return "almost nobody"
    least = min(found, wrongly) if audit.cohort.outcome.known else audit.flagged_share
    return "almost everybody" if least >= 1 - margin else ""


def why_no_verdict(audit: Audit) -> str:
    """Return why the audit cannot pass, to follow "because". It is empty if it can."""
    if reason := why_unsound(audit):
        return reason
    who = all_or_none_flagged(audit)
    return f"{who} is flagged" if who else ""
