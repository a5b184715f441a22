"""The charts and tables that set the lists side by side."""

import pandas as pd

from edufair_core.analyses.models.vendors.contest import Contest, Difference, Subject
from edufair_core.analyses.models.vendors.lists import Entrant
from edufair_core.analyses.models.vendors.sentences import gap_name
from edufair_core.auditing.judging.sizes import size_of
from edufair_core.auditing.measures.catalogue import AUC, MAIN_GAPS, TPR
from edufair_core.auditing.measures.wording import capitalised
from edufair_core.auditing.result import VERDICTS, Pair
from edufair_core.document.charts import Axis, Interval, IntervalChart, Point, ScatterChart
from edufair_core.stats.uncertainty.estimate import ALPHA, Estimate


def _style(contest: Contest, entrant: Entrant) -> int:
    return -1 if entrant.is_yardstick else contest.entrants.index(entrant)


def _size(pair: Pair) -> Estimate:
    return size_of(MAIN_GAPS[pair.metric], pair.gap.estimate)


def trade_off_chart(contest: Contest, subject: Subject | None = None) -> ScatterChart | None:
    """Plot the students found against one gap, which by default is the largest."""
    if not contest.widest:
        return None
    subject = subject or next(iter(contest.widest))
    points = tuple(
        Point(own.found, _size(pair).value, own.name, "", own.name, _style(contest, own), 1.4)
        for own, pair in contest.widest[subject].items()
        if _size(pair).defined
    )
    if not points:
        return None
    found = [point.x for point in points]
    room = max(0.02, (max(found) - min(found)) / 3)
    highest = max(0.05, *(point.y for point in points))
    return ScatterChart(
        f"Students found, and the {gap_name(subject)}",
        Axis("Found", (min(found) - room, max(found) + room), percent=True),
        Axis("Widest gap", (0.0, 1.25 * highest), percent=subject[1] != "abroca"),
        points,
        "Further right and lower is better",
    )


def lead_chart(contest: Contest) -> IntervalChart | None:
    """Chart each list's students found, less those of the one that finds the most."""
    top, rows = contest.candidates[0], []
    for lead in contest.differences:
        if lead.subject is None and top in (lead.first, lead.second) and lead.estimate.defined:
            other, estimate = lead.first, lead.estimate
            if other is top:
                other = lead.second
                estimate = Estimate(-estimate.value, -estimate.high, -estimate.low)
            rows.append(Interval(other.name, estimate, _style(contest, other), not lead.favours))
    if not rows:
        return None
    ends = [0.0, *(end for row in rows for end in (row.estimate.low, row.estimate.high))]
    room = max(0.005, (max(ends) - min(ends)) / 10)
    return IntervalChart(
        f"Students found, against {top.name}",
        Axis("Difference in the share found", (min(ends) - room, max(ends) + room), percent=True),
        tuple(rows),
        0.0,
        subtitle="With 95% intervals; hollow could be chance",
    )


def summary_table(contest: Contest, most_gaps: int | None = None) -> pd.DataFrame:
    """Give a line for each list, with its widest gap for the subjects that matter most."""
    subjects = list(contest.widest)[:most_gaps]

    def cell(pair: Pair) -> str:
        measure, size = MAIN_GAPS[pair.metric], _size(pair)
        if not size.defined:
            return size.reason
        shown = measure.number(pair.gap.estimate.value if measure.is_ratio else size.value)
        return f"{shown.removeprefix('+')}: {VERDICTS[pair.gap.verdict].lower()}"

    lines = [
        [
            own.name,
            TPR.text(own.audit.overall.figures["tpr"]),
            AUC.text(own.audit.overall.figures["auc"]),
            *(cell(contest.widest[subject][own]) for subject in subjects),
        ]
        for own in contest.entrants
    ]
    gaps = (capitalised(gap_name(subject)) for subject in subjects)
    return pd.DataFrame(lines, columns=["Scores", "Found", "AUC", *gaps])


def differences_table(contest: Contest) -> pd.DataFrame:
    def line(own: Difference) -> list[str]:
        what, text = "Found", TPR.change.text(own.estimate)
        if own.subject and own.groups:
            measure, (group, against) = MAIN_GAPS[own.subject[1]], own.groups
            what = f"{measure.name}, {own.subject[0]}: {group.label} against {against.label}"
            text = measure.change.text(own.estimate)
        neither = "Cannot tell: they fall on different groups" if own.opposite else "Cannot tell"
        if own.adjusted_p_value <= ALPHA:
            neither = "Neither: not a gap, or no gain for the worst-served"
        better = own.favours.name if own.favours else neither
        return [f"{own.first.name} less {own.second.name}", what, text, better]

    columns = ["Compared", "Measure", "Difference", "Better"]
    return pd.DataFrame(map(line, contest.differences), columns=columns)
