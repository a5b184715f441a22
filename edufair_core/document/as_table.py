"""The figures behind any chart, for those who cannot see it or want the numbers."""

import numpy as np
import pandas as pd

from edufair_core.data.values.tidying import unique_names
from edufair_core.document.charts import (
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


def as_table(chart: Chart | Beeswarm) -> pd.DataFrame:
    if isinstance(chart, PeopleChart):
        counts = [[crowd.label, crowd.text] for crowd in chart.crowds]
        return pd.DataFrame(counts, columns=unique_names(["Group", chart.title]))
    x = chart.x
    match chart:
        case RateChart():
            header = ["Attribute", "Verdict", "Group", x.title, "From", "To"]
            lines = [
                [
                    p.heading,
                    p.status,
                    row.label,
                    *map(x.value_text, (e.value, e.low, e.high)),
                ]
                for p in chart.panels
                for row in p.rows
                for e in [row.estimate]
            ]
        case LineChart():
            header = ["Series", x.title, chart.y.title]
            names = dict(x.ticks)
            lines = [
                [line.label, names.get(round(a, 0)) or x.value_text(a), chart.y.value_text(b)]
                for line in chart.lines
                for a, b in zip(line.x, line.y, strict=True)
            ]
        case IntervalChart():
            header = ["Row", x.title, "From", "To"]
            lines = [
                [row.label, *map(x.value_text, (e.value, e.low, e.high))]
                for row in chart.rows
                for e in [row.estimate]
            ]
        case BarChart():
            header = ["Row", x.title]
            lines = [[bar.label, x.value_text(bar.value)] for bar in chart.bars]
        case ScatterChart() | ContourChart():
            header = ["Point", x.title, chart.y.title]
            lines = [[p.label, x.value_text(p.x), chart.y.value_text(p.y)] for p in chart.points]
        case Histogram():
            header, names = [x.title, chart.y.title], dict(x.ticks)
            bars = zip(chart.at, chart.heights, strict=True)
            lines = [
                [names.get(at) or x.value_text(at), chart.y.value_text(high)] for at, high in bars
            ]
        case HeatMap():
            header, cells = [chart.y.title or "Row", *chart.columns], chart.labels
            cells = cells or tuple(tuple(x.value_text(v) for v in row) for row in chart.values)
            lines = [[name, *row] for name, row in zip(chart.rows, cells, strict=True)]
        case Beeswarm():
            header = ["Column", "Lowest push", "Median", "Highest"]
            lines = [
                [row.label, *(x.value_text(q) for q in np.quantile(row.x, [0, 0.5, 1]))]
                for row in chart.rows
            ]
    return pd.DataFrame(lines, columns=unique_names(header))
