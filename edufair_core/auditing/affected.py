"""Who a gap falls on, and roughly how many of the audited students that is."""

from edufair_core.auditing.measures import GAPS
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit
from edufair_core.auditing.sentences import by_concern, curves_cross, roughly, telling_metric


def affected_sentences(audit: Audit, attribute: AttributeAudit) -> list[str]:
    """One for each gap whose figures may be shown, largest first."""
    return [
        _sentence(audit, group, attribute.reference)
        for group in by_concern(attribute, audit.lead)
        if group.gaps[audit.lead].verdict == "gap" and group.n and attribute.reference.n
    ]


def _sentence(audit: Audit, group: GroupAudit, reference: GroupAudit) -> str:
    metric, words = telling_metric(audit, group), audit.cohort.words
    figure = GAPS[metric].figure
    low, high = sorted((group, reference), key=lambda side: side.figures[figure].value)
    gap = high.figures[figure].value - low.figures[figure].value
    if metric == "abroca":
        if curves_cross(group):
            return (
                f"{group.label} ({group.sample.students:,} students) are ranked better than "
                f"{reference.label} at some cut-offs and worse at others."
            )
        size = low.sample.students
        return f"{low.label} ({size:,} students) are ranked less well than {high.label}."
    if metric == "selection_ratio":
        wanted = audit.study.use in ("support", "opportunity")
        own, other = (low, high) if wanted else (high, low)
        count, result = own.sample.students, f"{'fewer' if wanted else 'more'} are flagged"
        who = "students"
    else:
        own, other, missed = high, low, figure == "fnr"
        count = own.sample.classes[missed].students
        result = "more are missed" if missed else "more are wrongly flagged"
        who = f"students {words.positive if missed else words.negative}"
    return (
        f"{own.label}: of {count:,} {who}, about {roughly(gap * count)} {result} than at the rate "
        f"of {other.label}."
    )
