"""Which charts can be drawn as plain HTML, and the way in. `style.css` gives them their look."""

from pathlib import Path

from edufair_core.document.charts import (
    BarChart,
    Beeswarm,
    Chart,
    IntervalChart,
    LineChart,
    PeopleChart,
    RateChart,
)
from edufair_core.document.renderers.light import lines, people, rows

STYLE = Path(__file__).with_name("style.css")


def to_markup(chart: Chart | Beeswarm) -> str | None:
    """Return the chart as HTML, or None if it needs Plotly, as clouds of dots and maps do."""
    match chart:
        case RateChart():
            return rows.rates(chart)
        case IntervalChart():
            return rows.intervals(chart)
        case BarChart():
            return rows.bars(chart)
        case PeopleChart():
            return people.crowds(chart)
        case LineChart() if not any(line.dots for line in chart.lines):
            return lines.curves(chart)
    return None
