"""Who a gap falls on, and roughly how many of the audited students that is."""

from edufair_core.auditing.measures import GAPS
from edufair_core.auditing.pair_sentences import curves_cross, roughly
from edufair_core.auditing.result import AttributeAudit, Audit, Pair


def affected_sentences(audit: Audit, attribute: AttributeAudit) -> list[str]:
    """One for each gap whose figures may be shown, the worst-served group first."""
    beside = [pair for pair in attribute.beside if pair.metric in audit.leads]
    return [
        _sentence(audit, pair)
        for pair in (*attribute.pairs, *beside)
        if pair.gap.verdict == "gap" and pair.worse.n and pair.better.n
    ]


def _sentence(audit: Audit, pair: Pair) -> str:
    own, other, words = pair.worse, pair.better, audit.cohort.words
    if pair.metric == "abroca":
        how = f"less well than {other.label}"
        if curves_cross(pair):
            how = f"better than {other.label} at some cut-offs and worse at others"
        return f"{own.label} ({own.sample.students:,} students) are ranked {how}."
    figure = GAPS[pair.metric].figure
    gap = own.figures[figure].value - other.figures[figure].value
    if pair.metric == "selection_ratio":
        count, who = own.sample.students, "students"
        result = f"{'fewer' if gap < 0 else 'more'} are flagged"
    else:
        missed = figure == "fnr"
        count = own.sample.classes[missed].students
        result = "more are missed" if missed else "more are wrongly flagged"
        who = f"students {words.positive if missed else words.negative}"
    return (
        f"{own.label}: of {count:,} {who}, about {roughly(abs(gap) * count)} {result} than at the "
        f"rate of {other.label}."
    )
