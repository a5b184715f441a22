"""The few figures that stand under an audit's headline, each a value and what it is."""

from edufair_core.auditing.measures.catalogue import GAPS, SELECTION_RATE, TPR
from edufair_core.auditing.measures.counts import head_count, how_many, in_100, roughly, small_count
from edufair_core.auditing.measures.wording import RateWording
from edufair_core.auditing.result import Audit, Pair
from edufair_core.auditing.sentences.headline import hidden_gap, leading_attribute
from edufair_core.auditing.sentences.pairs import has_figures, tolerance_text

KeyFigure = tuple[str, str]


def key_figures(audit: Audit, affected: KeyFigure | None = None) -> list[KeyFigure]:
    """Return the students, the flagged, the found and the most affected, as far as known."""
    if (overall := audit.overall).withheld:
        return []
    flagged = in_100(audit.flagged_share), "flagged"
    if count := small_count(overall, SELECTION_RATE):
        flagged = f"{count[0]}", "flagged"
    elif count := head_count(overall, SELECTION_RATE):
        flagged = f"{count[0]:,}", f"flagged ({how_many(overall, SELECTION_RATE)})"
    figures = [students_figure(audit), flagged]
    if overall.figures[TPR.key].defined:
        figures.append((how_many(overall, TPR), f"found, of those {audit.cohort.words.positive}"))
    return [*figures, affected or most_affected(audit)]


def students_figure(audit: Audit) -> KeyFigure:
    students, rows = audit.overall.sample.students, audit.overall.n
    who = "students" if len(audit.cohort) == rows else "held-out students"
    return f"{students:,}", who if students == rows else f"{who}, in {rows:,} rows"


def most_affected(audit: Audit) -> KeyFigure:
    attribute = leading_attribute(audit)
    pair = attribute.worst
    if attribute.verdict == "within_tolerance" and not hidden_gap(attribute):
        in_points = all(GAPS[lead].unit == "points" for lead in audit.leads)
        limit = tolerance_text(pair.metric, audit) if in_points else "the tolerance"
        return "No group", f"is worse off by more than {limit}"
    if attribute.verdict != "gap" or not has_figures(pair):
        return "Not clear", "which group is most affected, if any"
    return affected_figure(pair)


def affected_figure(pair: Pair) -> KeyFigure:
    wording = GAPS[pair.metric].wording
    if not isinstance(wording, RateWording):
        return f"{pair.worse.sample.students:,}", f"{pair.worse.people}, the most affected"
    excess = wording.excess(pair)
    return (
        f"About {roughly(abs(excess))} {'fewer' if excess < 0 else 'more'}",
        f"{pair.worse.people} {wording.did} than if rates were equal",
    )
