"""A gap in each stratum, beside the raw gap and the gap pooled within the strata."""

from dataclasses import replace

from edufair_core.auditing.charts.exact import gap_axis, interval_chart
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import Audit, Pattern
from edufair_core.document.charts import Interval, IntervalChart
from edufair_core.stats.uncertainty.estimate import Estimate

_MOST_STRATA = 30


def forest_chart(audit: Audit, column: str, pattern: Pattern) -> IntervalChart | None:
    pair = pattern.raw
    known = {value: estimate for value, estimate in pattern.strata.items() if estimate.defined}
    surest = sorted(known, key=lambda value: known[value].high - known[value].low)[:_MOST_STRATA]
    own, other = pair.worse, pair.better
    if pair.starts_at_reference:
        own, other = other, own

    def row(label: str, gap: Estimate, style: int) -> Interval:
        shown = GAPS[pair.metric].reversed(gap) if pair.starts_at_reference else gap
        return Interval(label, shown, style, hollow=style < 0)

    rows = [
        row("Overall", pair.gap.estimate, own.position),
        row("Average within", pattern.pooled.estimate, own.position),
        *(row(value, known[value], -1) for value in known if value in surest),
    ]
    title = f'{GAPS[pair.metric].name} within each "{column}"'
    sign = "÷" if GAPS[pair.metric].is_ratio else "minus"
    x = replace(gap_axis(pair.metric), title=f"{own.label} {sign} {other.label}")
    chart = interval_chart(audit, pair.metric, title, x, rows)
    if chart and len(surest) < len(pattern.strata):
        shown = f"{len(surest)} of {len(pattern.strata)} are drawn; all count in the average"
        return replace(chart, subtitle=f"Lines are 95% intervals. {shown}")
    return chart
