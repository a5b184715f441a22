"""Charts to Plotly figures, for notebooks, and for the page where `light/` cannot draw them."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from edufair_core.document.charts import (
    DOTS_ACROSS,
    GREY,
    SHADE,
    VERDICT_COLOURS,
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
    colour,
    dash,
    wrapped,
)
from edufair_core.document.json import Json, merged

_DASHES = ("solid", "dash", "dot", "dashdot")
_SYMBOLS = ("circle", "square", "cross", "star", "circle", "square", "diamond", "x")
_GUIDE = {"color": GREY, "width": 1}
_BAND = {"fillcolor": SHADE, "line": {"width": 0}, "layer": "below"}
_LABEL_WIDTH = 30


class _Sketch:
    """A figure as plain data. Changing a Plotly figure takes many times as long as making one."""

    def __init__(self) -> None:
        self.traces: list[Json] = []
        self.layout: Json = {}

    def add(self, kind: str, **trace: Any) -> None:
        self.traces.append({"type": kind, **trace})

    def set(self, **layout: Any) -> None:
        self.layout = merged(self.layout, layout)

    def shape(self, kind: str, **shape: Any) -> None:
        """Add a shape that runs across the plot, in a direction for which it has no ends."""
        for side in ("x", "y"):
            if f"{side}0" not in shape:
                shape |= {f"{side}ref": f"{side} domain", f"{side}0": 0, f"{side}1": 1}
        self.layout.setdefault("shapes", []).append({"type": kind, **shape})

    def upright(self, x: float, width: int = 1) -> None:
        self.shape("line", x0=x, x1=x, line=_GUIDE | {"width": width})


def to_plotly(chart: Chart | Beeswarm) -> Any:
    figure = _Sketch()
    figure.set(
        xaxis={"visible": False} if isinstance(chart, PeopleChart) else _axis(chart.x),
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        showlegend=isinstance(chart, LineChart | ScatterChart | ContourChart),
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        dragmode=False,
    )
    match chart:
        case LineChart():
            _draw_lines(figure, chart)
        case IntervalChart():
            _draw_intervals(figure, chart)
        case RateChart():
            _draw_rates(figure, chart)
        case PeopleChart():
            _draw_people(figure, chart)
        case BarChart():
            _draw_bars(figure, chart)
        case ScatterChart():
            _draw_points(figure, chart)
        case Beeswarm():
            _draw_swarms(figure, chart)
        case Histogram():
            _draw_histogram(figure, chart)
        case HeatMap():
            _draw_cells(figure, chart)
        case ContourChart():
            _draw_contours(figure, chart)
    return go.Figure(figure.traces, figure.layout)


def with_title(chart: Chart) -> Any:
    """Return a figure that carries its own title, for use outside the dashboard."""
    figure = to_plotly(chart)
    title = {"text": _text(chart.title, 90, 1), "subtitle": {"text": _text(chart.subtitle, 120, 1)}}
    height = figure.layout.height and figure.layout.height + 70
    return figure.update_layout(title=title, margin={"t": 80}, height=height)


def _text(text: str, width: int = 60, most: int = 3) -> str:
    """Plotly reads labels as HTML, and "%{" as a template."""
    lines = wrapped(text, width, most)
    return "<br>".join(html.escape(line, quote=False).replace("%{", "%&#123;") for line in lines)


def _axis(axis: Axis) -> dict[str, Any]:
    layout: dict[str, Any] = {"title": _text(axis.title), "range": axis.range, "automargin": True}
    if axis.percent:
        layout |= {"tickformat": ".3~%", "hoverformat": ".1%"}
    if axis.ticks:
        layout["tickvals"] = [at for at, _ in axis.ticks]
        layout["ticktext"] = [_text(label) for _, label in axis.ticks]
    return layout


def _named_axis(labels: Sequence[str]) -> Json:
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [_text(label, 32) for label in labels],
        "showgrid": False,
        "zeroline": False,
    }


def _name_rows(figure: _Sketch, labels: list[str], row_height: int) -> None:
    axis = _named_axis(labels) | {"range": [len(labels) - 0.5, -0.5], "automargin": True}
    figure.set(height=90 + row_height * max(len(labels), 3), yaxis=axis)


def _draw_lines(figure: _Sketch, chart: LineChart) -> None:
    figure.set(yaxis=_axis(chart.y), height=340 + 20 * len(chart.lines))
    if chart.band:
        figure.shape("rect", y0=chart.band[0], y1=chart.band[1], **_BAND)
    if chart.diagonal:
        figure.shape("line", x0=0, y0=0, x1=1, y1=1, line=_GUIDE, layer="below")
    if shade := chart.shade:
        figure.add(
            "scatter",
            x=shade.x,
            y=shade.y,
            name=shade.label,
            mode="none",
            fill="toself",
            fillcolor=SHADE,
            hoverinfo="skip",
            legendrank=2000,
        )
    for line in chart.lines:
        bars: dict[str, Any] | None = None
        if line.low is not None and line.high is not None:
            bars = {"array": line.high - line.y, "arrayminus": line.y - line.low}
            bars |= {"thickness": 1, "width": 0}
        figure.add(
            "scatter",
            x=line.x,
            y=line.y,
            name=_text(line.label, 45),
            mode="markers" if line.dots else "lines+markers" if bars else "lines",
            marker={"symbol": _SYMBOLS[line.style % len(_SYMBOLS)], "opacity": 0.6}
            if line.dots
            else None,
            line={"color": colour(line.style), "dash": _DASHES[dash(line.style)], "width": 2.5},
            error_y=bars,
        )
    if chart.cutoff is not None:
        figure.upright(chart.cutoff, width=2)


def _draw_intervals(figure: _Sketch, chart: IntervalChart) -> None:
    assert chart.x.range is not None
    left, right = chart.x.range
    if chart.log:
        figure.set(xaxis={"type": "log", "range": np.log10([left, right]).tolist()})
    if chart.band:
        figure.shape("rect", x0=chart.band[0], x1=chart.band[1], **_BAND)
    figure.upright(chart.no_gap)
    for index, row in enumerate(chart.rows):
        estimate = row.estimate
        low, value, high = np.clip([estimate.low, estimate.value, estimate.high], left, right)
        figure.add(
            "scatter",
            x=[value],
            y=[index],
            mode="markers",
            marker={
                "color": colour(row.style),
                "size": 11,
                "symbol": "circle-open" if row.hollow else "circle",
                "line": {"width": 2, "color": colour(row.style)},
            },
            error_x={"array": [high - value], "arrayminus": [value - low], "width": 0},
            hovertext=chart.x.estimate_text(estimate),
            hoverinfo="text",
        )
    _name_rows(figure, [row.label for row in chart.rows], 42 if len(chart.rows) < 15 else 32)


def _note(text: str, x: float, y: float) -> dict[str, Any]:
    """Return an annotation whose `x` runs from 0 to 1 across the plot."""
    place = {"x": x, "y": y, "xref": "paper", "xanchor": "left"}
    return {"text": text, "showarrow": False, "font": {"size": 13}, **place}


def _draw_rates(figure: _Sketch, chart: RateChart) -> None:
    headings, placed, height = chart.placed(_LABEL_WIDTH)
    y, rows = [at for at, _ in placed], [row for _, row in placed]
    value, low, high = np.array(
        [(r.estimate.value, r.estimate.low, r.estimate.high) for r in rows]
    ).T
    shades = [colour(row.style) for row in rows]
    faint = {"color": shades, "opacity": [0.18 if row.hollow else 0.5 for row in rows]}
    figure.add("bar", x=value, y=y, orientation="h", width=0.72, marker=faint, hoverinfo="skip")
    figure.add(
        "scatter",
        x=value,
        y=y,
        mode="markers",
        marker={
            "color": shades,
            "size": 9,
            "symbol": ["circle-open" if row.hollow else "circle" for row in rows],
        },
        error_x={"array": high - value, "arrayminus": value - low, "width": 0, "color": GREY},
        customdata=np.column_stack([low, high]),
        hovertemplate="%{x:.1%} (%{customdata[0]:.1%} to %{customdata[1]:.1%})<extra></extra>",
        cliponaxis=False,
    )
    notes = [_note(_text(row.text), 1, at) | {"xshift": 6} for at, row in placed]
    guides = []
    for at, panel in zip(headings, chart.panels, strict=True):
        ink = VERDICT_COLOURS[panel.verdict]
        status = f'<b><span style="color:{ink}">{_text(panel.status, 50, 1)}</span></b>'
        notes.append(_note(f"{status}  {_text(panel.note)}", 0, at))
    if chart.guide is not None:
        line = {
            "type": "line",
            "x0": chart.guide,
            "x1": chart.guide,
            "line": _GUIDE | {"dash": "dot"},
        }
        guides = [line | {"y0": at - 0.5, "y1": at + 0.5} for at in y]
    names = [f"<b>{_text(panel.heading, _LABEL_WIDTH, 1)}</b>" for panel in chart.panels]
    figure.set(
        height=round(32 + 21 * height * max(1, min(1.6, 12 / height))),
        annotations=notes,
        shapes=guides,
        margin={"t": 0, "r": 12 + 7 * max(len(row.text) for row in rows)},
        xaxis={"title": None},
        yaxis={
            "tickvals": [*headings, *y],
            "ticktext": [*names, *(_text(row.label, _LABEL_WIDTH) for row in rows)],
            "tickfont": {"size": 13},
            "range": [height, 0],
            "showgrid": False,
            "zeroline": False,
            "automargin": True,
        },
    )


def _draw_people(figure: _Sketch, chart: PeopleChart) -> None:
    placed, height = chart.placed()
    notes = []
    for crowd, (top, x, y) in zip(chart.crowds, placed, strict=True):
        marked = np.arange(crowd.total) < crowd.marked
        look = {
            "size": np.where(marked, 11, 9),
            "color": np.where(marked, colour(crowd.style), GREY),
            "symbol": np.where(marked, "circle", "circle-open"),
            "opacity": np.where(marked, 1, 0.7),
            "line_width": np.where(marked, 0, 1),
        }
        figure.add("scatter", x=x, y=y, mode="markers", marker=look, hoverinfo="skip")
        label = _text(crowd.label, 56 - len(crowd.text), 1)
        notes.append(_note(f"{label}: <b>{_text(crowd.text)}</b>", 0, top))
    figure.set(
        height=round(16 * height),
        annotations=notes,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        xaxis={"range": [0, DOTS_ACROSS]},
        yaxis={"visible": False, "range": [height, 0]},
    )


def _draw_bars(figure: _Sketch, chart: BarChart) -> None:
    figure.add(
        "bar",
        x=[bar.value for bar in chart.bars],
        y=list(range(len(chart.bars))),
        base=[bar.start for bar in chart.bars],
        customdata=[bar.value for bar in chart.bars],
        orientation="h",
        marker_color=[colour(bar.style) for bar in chart.bars],
        hovertemplate="%{customdata:.3f}<extra></extra>",
    )
    if chart.guide is not None:
        figure.upright(chart.guide, width=2)
    _name_rows(figure, [bar.label for bar in chart.bars], 36)


def _draw_points(figure: _Sketch, chart: ScatterChart) -> None:
    figure.set(yaxis=_axis(chart.y), height=440)
    if chart.zero_lines:
        figure.upright(0)
        figure.shape("line", y0=0, y1=0, line=_GUIDE)
    x, y = [point.x for point in chart.path], [point.y for point in chart.path]
    figure.add("scatter", x=x, y=y, mode="lines", line=_GUIDE, showlegend=False, hoverinfo="skip")
    marked = chart.marked()
    for kind, points in chart.by_kind().items():
        style = points[0].style
        figure.add(
            "scatter",
            x=[point.x for point in points],
            y=[point.y for point in points],
            name=_text(kind),
            mode="markers+text",
            text=[_text(point.mark) if point in marked else "" for point in points],
            textposition="top center",
            marker={
                "color": colour(style),
                "size": [10 * point.size for point in points],
                "symbol": _SYMBOLS[style % len(_SYMBOLS)],
                "opacity": 1,
                "line": {"width": 0},
            },
            hovertext=[_text(f"{p.mark}. {p.label}".removeprefix(". ")) for p in points],
            hoverinfo="text",
        )


def _draw_swarms(figure: _Sketch, chart: Beeswarm) -> None:
    figure.upright(0)
    for index, row in enumerate(chart.rows):
        texts, numeric = np.array([_text(value) for value in row.values]), ~np.isnan(row.level)
        for dots, marker in (
            (numeric, {"color": row.level[numeric], "coloraxis": "coloraxis"}),
            (~numeric, {"color": GREY}),
        ):
            figure.add(
                "scatter",
                x=row.x[dots],
                y=index + row.offset[dots],
                mode="markers",
                marker={"size": 5, **marker},
                hovertext=texts[dots],
                hoverinfo="text",
            )
    scale = {
        "title": "Value",
        "tickvals": [0.02, 0.98],
        "ticktext": ["low", "high"],
        "thickness": 12,
    }
    shades = {"colorscale": [colour(0), colour(1)], "cmin": 0, "cmax": 1, "colorbar": scale}
    figure.set(coloraxis=shades)
    _name_rows(figure, [row.label for row in chart.rows], 44)


def _draw_histogram(figure: _Sketch, chart: Histogram) -> None:
    figure.set(yaxis=_axis(chart.y), height=280)
    figure.add(
        "bar",
        x=chart.at,
        y=chart.heights,
        width=0.9 * chart.width,
        marker_color=colour(0),
        hovertemplate="%{y:,}<extra></extra>",
    )


def _draw_cells(figure: _Sketch, chart: HeatMap) -> None:
    figure.add(
        "heatmap",
        z=chart.values,
        zmin=chart.range[0],
        zmax=chart.range[1],
        colorscale=list(chart.colours),
        showscale=not chart.labels,
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    labels = [
        {"x": column, "y": row, "text": _text(label), "font": {"color": ink}, "showarrow": False}
        for column, row, label, ink in chart.cells()
    ]
    figure.set(xaxis=_named_axis(chart.columns), yaxis=_axis(chart.y), annotations=labels)
    _name_rows(figure, list(chart.rows), 60 if len(chart.rows) < 5 else 36)


def _draw_contours(figure: _Sketch, chart: ContourChart) -> None:
    def contour(z: Any, levels: dict[str, Any], **look: Any) -> None:
        contours = {"coloring": "none", **levels}
        figure.add(
            "contour", x=chart.xs, y=chart.ys, z=z, contours=contours, hoverinfo="skip", **look
        )

    first, second, last = chart.levels[[0, 1, -1]]
    levels = {"start": first, "end": last, "size": second - first, "showlabels": True}
    contour(chart.z, levels | {"labelfont": {"color": GREY}}, line=_GUIDE, showlegend=False)
    for boundary in chart.boundaries:
        line = {"color": colour(boundary.style), "dash": _DASHES[dash(boundary.style)], "width": 3}
        only_zero = {"start": 0, "end": 0, "size": 1}
        contour(boundary.z, only_zero, line=line, name=_text(boundary.label), showlegend=True)
    _draw_points(figure, chart.scatter)
    for trace in figure.traces:
        if trace["type"] == "scatter":
            trace.update(cliponaxis=False, textposition="top right")
    figure.set(height=500, xaxis={"showgrid": False}, yaxis={"showgrid": False})
