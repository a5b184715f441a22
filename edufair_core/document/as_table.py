"""The figures behind any chart, for those who cannot see it or want the numbers."""

import numpy as np
import pandas as pd

from edufair_core.data.values.tidying import unique_names
from edufair_core.document.charts import (
    Axis,
    BarChart,
    Beeswarm,
    Chart,
    ContourChart,
    HeatMap,
    Histogram,
    IntervalChart,
    LineChart,
    PeopleChart,
    RateChart,
    ScatterChart,
)


def _shown(axis: Axis, value: float) -> str:
    if not np.isfinite(value):
        return "–"
    return (f"{value:z.1%}" if axis.percent else f"{value:z.4g}").replace("-", "−")


def as_table(chart: Chart | Beeswarm) -> pd.DataFrame:
    if isinstance(chart, PeopleChart):
        counts = [[crowd.label, crowd.text] for crowd in chart.crowds]
        return pd.DataFrame(counts, columns=unique_names(["Group", chart.title]))
    x = chart.x
    match chart:
        case RateChart():
            header = ["Attribute", "Verdict", "Group", x.title, "From", "To"]
            lines = [
                [p.heading, p.status, row.label, *(_shown(x, v) for v in (e.value, e.low, e.high))]
                for p in chart.panels
                for row in p.rows
                for e in [row.estimate]
            ]
        case LineChart():
            header = ["Series", x.title, chart.y.title]
            names = dict(x.ticks)
            lines = [
                [line.label, names.get(round(a, 0)) or _shown(x, a), _shown(chart.y, b)]
                for line in chart.lines
                for a, b in zip(line.x, line.y, strict=True)
            ]
        case IntervalChart():
            header = ["Row", x.title, "From", "To"]
            lines = [
                [row.label, *(_shown(x, end) for end in (e.value, e.low, e.high))]
                for row in chart.rows
                for e in [row.estimate]
            ]
        case BarChart():
            header = ["Row", x.title]
            lines = [[bar.label, _shown(x, bar.value)] for bar in chart.bars]
        case ScatterChart() | ContourChart():
            header = ["Point", x.title, chart.y.title]
            lines = [[p.label, _shown(x, p.x), _shown(chart.y, p.y)] for p in chart.points]
        case Histogram():
            header, names = [x.title, chart.y.title], dict(x.ticks)
            bars = zip(chart.at, chart.heights, strict=True)
            lines = [[names.get(at) or _shown(x, at), _shown(chart.y, high)] for at, high in bars]
        case HeatMap():
            header, cells = [chart.y.title or "Row", *chart.columns], chart.labels
            cells = cells or tuple(tuple(_shown(x, v) for v in row) for row in chart.values)
            lines = [[name, *row] for name, row in zip(chart.rows, cells, strict=True)]
        case Beeswarm():
            header = ["Column", "Lowest push", "Median", "Highest"]
            lines = [
                [row.label, *(_shown(x, q) for q in np.quantile(row.x, [0, 0.5, 1]))]
                for row in chart.rows
            ]
    return pd.DataFrame(lines, columns=unique_names(header))
