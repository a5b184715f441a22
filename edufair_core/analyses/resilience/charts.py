"""Resilience rates, ranked."""

from math import ceil

from edufair_core.analyses.resilience.summary import ResilienceSummary
from edufair_core.document.charts import Axis, Interval, IntervalChart

_MOST_ROWS = 40


def rate_charts(summary: ResilienceSummary, name: str) -> list[IntervalChart]:
    """A long list continues over several charts with the same axis."""
    rows = [
        Interval(group.label, group.rate, 0 if name == summary.country else group.position)
        for group in summary.rates[name]
        if group.rate.defined
    ]
    if not rows:
        return []
    top = 1.05 * max(summary.rate.value, *(row.estimate.high for row in rows))
    axis = Axis("Share of students who are resilient", (-top / 50, top), percent=True)
    size = ceil(len(rows) / ceil(len(rows) / _MOST_ROWS))
    return [
        IntervalChart(
            f"Resilience by {name}, continued" if start else f"Resilience by {name}",
            axis,
            tuple(rows[start : start + size]),
            summary.rate.value,
            subtitle="With 95% intervals; the upright line is all students",
        )
        for start in range(0, len(rows), size)
    ]
