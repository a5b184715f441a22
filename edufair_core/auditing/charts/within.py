"""A gap in each stratum, beside the raw gap and the gap pooled within the strata."""

from dataclasses import replace

from edufair_core.auditing.charts.exact import gap_axis, interval_chart
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import Audit, Pattern
from edufair_core.document.charts import Interval, IntervalChart

_MOST_STRATA = 30


def forest_chart(audit: Audit, column: str, pattern: Pattern) -> IntervalChart | None:
    pair = pattern.raw
    known = {value: estimate for value, estimate in pattern.strata.items() if estimate.defined}
    surest = sorted(known, key=lambda value: known[value].high - known[value].low)[:_MOST_STRATA]
    rows = [
        Interval("All students (raw)", pair.gap.estimate, pair.worse.position),
        Interval("Pooled within", pattern.pooled.estimate, pair.worse.position),
        *(Interval(value, known[value], -1, hollow=True) for value in known if value in surest),
    ]
    title = f'{GAPS[pair.metric].name} within each "{column}"'
    sign = "÷" if GAPS[pair.metric].unit == "ratio" else "less"
    x = replace(gap_axis(pair.metric), title=f"{pair.worse.label} {sign} {pair.better.label}")
    chart = interval_chart(audit, pair.metric, title, x, rows)
    if chart and len(surest) < len(pattern.strata):
        shown = f"{len(surest)} of {len(pattern.strata)} are drawn; all count in the pooled gap"
        return replace(chart, subtitle=f"Lines are 95% intervals. {shown}")
    return chart
