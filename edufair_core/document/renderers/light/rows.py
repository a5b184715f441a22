"""Charts with a named row for each figure: rates, intervals and bars."""

from math import isnan

from edufair_core.document.charts import (
    VERDICT_COLOURS,
    BarChart,
    Interval,
    IntervalChart,
    RateChart,
    RateRow,
    colour,
)
from edufair_core.document.renderers.light.markup import box, words
from edufair_core.document.renderers.light.scale import Scale


def rates(chart: RateChart) -> str:
    scale, cells = Scale.of(chart.x), []
    guide = "" if chart.guide is None else box("guide dotted", x=scale.at(chart.guide))
    for panel in chart.panels:
        status = words("status", panel.status, ink=VERDICT_COLOURS[panel.verdict])
        cells += [words("name heading", panel.heading), box("says", status, words("", panel.note))]
        for row in panel.rows:
            bar = _bar(scale, 0, row.estimate.value, "bar faint" if row.hollow else "bar pale")
            cells += [_estimate_row(scale, row, bar, guide), words("figure", row.text)]
    # A chart of few rows is drawn more loosely, so that it still fills its place.
    count = sum(1.35 + len(panel.rows) for panel in chart.panels)
    height = round(21 * max(1, min(1.5, 12 / count)))
    return box("light-chart rows rates", *cells, scale.below(), row=f"{height}px")


def intervals(chart: IntervalChart) -> str:
    scale = Scale.of(chart.x, log=chart.log)
    band = box("band", **scale.span(*chart.band)) if chart.band else ""
    guide = box("guide", x=scale.at(chart.no_gap))
    rows = [_estimate_row(scale, row, band, guide) for row in chart.rows]
    return _with_axis("intervals", rows, scale, 42 if len(rows) < 15 else 32)


def bars(chart: BarChart) -> str:
    ends = [end for bar in chart.bars for end in (bar.start, bar.start + bar.value)]
    scale = Scale.of(chart.x, ends if chart.guide is None else [*ends, chart.guide])
    guide = "" if chart.guide is None else box("guide firm", x=scale.at(chart.guide))
    rows = [
        words("name", bar.label)
        + box(
            "track",
            _bar(scale, bar.start, bar.start + bar.value, "bar"),
            guide,
            tip=chart.x.value_text(bar.value),
            x=scale.at(bar.start + bar.value),
            ink=colour(bar.style),
        )
        for bar in chart.bars
    ]
    return _with_axis("bars", rows, scale, 36)


def _bar(scale: Scale, start: float, end: float, kind: str) -> str:
    return "" if isnan(end) else box(kind, **scale.span(start, end))


def _estimate_row(scale: Scale, row: Interval | RateRow, *behind: str) -> str:
    estimate, marks = row.estimate, list(behind)
    if not isnan(estimate.low + estimate.high):
        marks.append(box("interval", **scale.span(estimate.low, estimate.high)))
    if not isnan(estimate.value):
        marks.append(box("dot hollow" if row.hollow else "dot"))
    tip, place = scale.axis.estimate_text(estimate), scale.at(estimate.value)
    track = box("track", *marks, tip=tip, x=place, ink=colour(row.style))
    return words("name", row.label) + track


def _with_axis(kind: str, rows: list[str], scale: Scale, height: int) -> str:
    axis = scale.below(), words("x-title", scale.axis.title)
    return box(f"light-chart rows {kind}", *rows, *axis, row=f"{height}px")
