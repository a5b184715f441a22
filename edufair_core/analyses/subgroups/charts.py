"""The subgroups, ranked in a chart and listed in a table."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from edufair_core.analyses.subgroups.audited import AuditedSubgroups
from edufair_core.analyses.subgroups.mistakes import beyond_tolerance, measure_of, told_rates
from edufair_core.analyses.subgroups.naming import NEUTRAL, as_group, label_of, wording_of
from edufair_core.analyses.subgroups.result import Subgroup
from edufair_core.auditing.measures.catalogue import SELECTION_GAP
from edufair_core.auditing.measures.counts import how_many
from edufair_core.document.charts import Axis, RateChart, RatePanel, RateRow

_MOST_ROWS = 7


def ranked_charts(result: AuditedSubgroups, most: int = _MOST_ROWS) -> list[RateChart]:
    """Draw a chart for each rate, with the worst-served subgroup's first."""
    subgroups = (*result.search.found, *result.search.within_chance)
    by_measure: dict[str, list[Subgroup]] = {}
    for subgroup in subgroups:
        by_measure.setdefault(measure_of(subgroup).key, []).append(subgroup)
    return [_chart(result, own, most) for own in by_measure.values()]


def _chart(result: AuditedSubgroups, subgroups: Sequence[Subgroup], most: int) -> RateChart:
    audit, wording = result.audit, wording_of(subgroups[0])
    found = [own for own in subgroups if own in result.search.found]
    gaps = [own for own in found if beyond_tolerance(own, audit.study)]
    slight = [own for own in found if own not in gaps]
    closest = sorted((own for own in subgroups if own not in found), key=lambda s: -s.gap.value)
    kinds = [
        ("Beyond chance", "gap", "Gap", gaps),
        ("Beyond chance", "inconclusive", "By less than the tolerance", slight),
        ("Came closest", "inconclusive", "Could be chance", closest),
    ]
    panels, room = [], most
    for heading, verdict, status, own in kinds:
        if rows := tuple(_row(result, subgroup, subgroup in found) for subgroup in own[:room]):
            note = f"({len(rows)} of {len(own)} shown)" if len(rows) < len(own) else ""
            panels.append(RatePanel(heading, verdict, status, rows, note))
            room -= len(rows)
    everyone = audit.overall.figures[wording.rate.key].value
    end = max(everyone, *(row.estimate.high for panel in panels for row in panel.rows))
    return RateChart(
        f"Subgroups: {wording.question}",
        Axis(f"Share {wording.did}", (0.0, min(1.0, 1.05 * end)), percent=True),
        tuple(panels),
        f"Of all {wording.students(audit)}. Lines allow for the search; dotted is everyone",
        everyone,
    )


def _row(result: AuditedSubgroups, subgroup: Subgroup, beyond_chance: bool) -> RateRow:
    group, rate = as_group(result, subgroup), wording_of(subgroup).rate
    row = RateRow(group.label, group.figures[rate.key], group.position, how_many(group, rate))
    return row if beyond_chance else replace(row, style=NEUTRAL, hollow=True)


def findings_table(result: AuditedSubgroups) -> pd.DataFrame:
    """List every subgroup that is beyond chance."""
    lines = []
    for subgroup in result.search.found:
        figure, (rate, others, gap) = wording_of(subgroup).rate, told_rates(subgroup)
        size = "Gap" if beyond_tolerance(subgroup, result.audit.study) else "Under the tolerance"
        figures = figure.text(rate), figure.text(others), SELECTION_GAP.text(gap)
        lines.append([label_of(result, subgroup), figure.name, f"{subgroup.n:,}", *figures, size])
    columns = ["Subgroup", "Measure", "Students", "Rate", "Everybody else", "Difference", "Verdict"]
    return pd.DataFrame(lines, columns=columns)
