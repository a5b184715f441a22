"""Charts to SVG, for the PDF. Each gets its own Figure: pyplot's state is shared by all threads."""

import io
import warnings
from threading import Lock
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as MatplotlibAxis
from matplotlib.axis import XAxis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from edufair_core.document.charts import (
    DOTS_ACROSS,
    GREY,
    VERDICT_COLOURS,
    Axis,
    BarChart,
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
from edufair_core.errors import printable

_DASHES = ("solid", "dashed", "dotted", "dashdot")
_SYMBOLS = "osP*osDX"
_TALLEST = 7.0
_SHADE = "#DDDDDD"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "edufair",
    "text.parse_math": False,
    "font.size": 7.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
# matplotlib's settings are global, and are changed while a chart is drawn.
_DRAWING = Lock()


def to_svg(chart: Chart, inches: float) -> str:
    with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # The text stays text, and the PDF's fonts draw it. The warning would log the characters.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure(layout="constrained")
        axes = figure.add_subplot()
        match chart:
            case LineChart():
                height = _draw_lines(figure, axes, chart)
            case IntervalChart():
                height = _draw_intervals(axes, chart, int(inches * 7))
            case RateChart():
                height = _draw_rates(axes, chart, int(inches * 7))
            case PeopleChart():
                height = _draw_people(axes, chart, inches)
            case BarChart():
                height = _draw_bars(axes, chart, int(inches * 7))
            case ScatterChart():
                height = _draw_points(figure, axes, chart)
            case Histogram():
                height = _draw_histogram(axes, chart)
            case HeatMap():
                height = _draw_cells(figure, axes, chart, int(inches * 7))
            case ContourChart():
                height = _draw_contours(figure, axes, chart)
        if not isinstance(chart, HeatMap | PeopleChart):
            _set_axis(axes.xaxis, chart.x, 4 if inches < 5 else 8)
            axes.set_xlim(chart.x.range)
        figure.set_size_inches(inches, height)
        svg = io.StringIO()
        # `savefig` would draw it all twice.
        canvas: Any = FigureCanvasSVG(figure)
        canvas.print_svg(svg, metadata={"Date": None})
    return svg.getvalue()


def _text(text: str, width: int, lines: int = 3) -> str:
    return "\n".join(wrapped(printable(text), width, lines))


def _set_axis(target: MatplotlibAxis, axis: Axis, most_ticks: int = 4) -> None:
    target.set_label_text(_text(axis.title, 36))
    if isinstance(target, XAxis) and target.get_scale() == "linear":
        # Half a page has no room for more labels as long as "−0.005".
        target.set_major_locator(MaxNLocator(most_ticks, steps=[1, 2, 2.5, 5, 10]))
    if axis.percent:
        target.set_major_formatter(PercentFormatter(1))
    if axis.ticks:
        target.set_ticks([at for at, _ in axis.ticks], [_text(t, 12) for _, t in axis.ticks])
        target.set_minor_locator(NullLocator())


def _name_rows(axes: Axes, labels: list[str], width: int) -> float:
    lines = int(np.clip(((_TALLEST - 0.7) / len(labels) - 0.06) // 0.11, 1, 3))
    texts = [_text(label, width, lines) for label in labels]
    axes.set_yticks(range(len(labels)), texts)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    tallest = max(text.count("\n") for text in texts) + 1
    return min(_TALLEST, 0.7 + max(len(labels), 2) * (0.12 + 0.11 * tallest))


def _draw_lines(figure: Figure, axes: Axes, chart: LineChart) -> float:
    if chart.band:
        axes.axhspan(*chart.band, color=_SHADE, linewidth=0)
    if chart.diagonal:
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    if chart.shade:
        axes.fill(chart.shade.x, chart.shade.y, color=_SHADE, linewidth=0)
    if chart.cutoff is not None:
        axes.axvline(chart.cutoff, color=GREY, linewidth=0.9)
    handles = []
    for line in chart.lines:
        shade = colour(line.style)
        handles += axes.plot(line.x, line.y, color=shade, linestyle=_DASHES[dash(line.style)])
        if line.low is not None and line.high is not None:
            axes.vlines(line.x, line.low, line.high, color=shade, linewidth=0.6)
            handles[-1].set(marker="o", markersize=3)
        if line.dots:
            handles[-1].set(marker=_SYMBOLS[line.style % len(_SYMBOLS)], linestyle="none", ms=4)
    _set_axis(axes.yaxis, chart.y)
    axes.set_ylim(chart.y.range)
    labels = [_text(line.label, 46) for line in chart.lines]
    figure.legend(handles, labels, loc="outside lower center", frameon=False, handlelength=3)
    return 2.2 + 0.16 * sum(label.count("\n") + 1 for label in labels)


def _draw_bars(axes: Axes, chart: BarChart, label_width: int) -> float:
    shades = [colour(bar.style) for bar in chart.bars]
    starts, values = [bar.start for bar in chart.bars], [bar.value for bar in chart.bars]
    axes.barh(range(len(values)), values, left=starts, color=shades)
    if chart.guide is not None:
        axes.axvline(chart.guide, color="black", linewidth=0.8)
    return _name_rows(axes, [bar.label for bar in chart.bars], label_width)


def _draw_points(figure: Figure, axes: Axes, chart: ScatterChart) -> float:
    if chart.zero_lines:
        axes.axvline(0, color=GREY, linewidth=0.6)
        axes.axhline(0, color=GREY, linewidth=0.6)
    axes.plot([p.x for p in chart.path], [p.y for p in chart.path], color=GREY, linewidth=0.8)
    for kind, points in chart.by_kind().items():
        x, y, style = [p.x for p in points], [p.y for p in points], points[0].style
        axes.plot(
            x, y, _SYMBOLS[style % len(_SYMBOLS)], color=colour(style), markersize=4, label=kind
        )
    for point in chart.marked():
        axes.annotate(point.mark, (point.x, point.y), (2, 3), textcoords="offset points", size=6)
    _set_axis(axes.yaxis, chart.y)
    figure.legend(loc="outside lower center", frameon=False, ncols=2)
    return 3.2


def _draw_intervals(axes: Axes, chart: IntervalChart, label_width: int) -> float:
    assert chart.x.range is not None
    if chart.log:
        axes.set_xscale("log")
    if chart.band:
        axes.axvspan(*chart.band, color=_SHADE, linewidth=0)
    axes.axvline(chart.no_gap, color=GREY, linewidth=0.6)
    for index, row in enumerate(chart.rows):
        estimate, shade = row.estimate, colour(row.style)
        low, value, high = np.clip([estimate.low, estimate.value, estimate.high], *chart.x.range)
        axes.plot([low, high], [index, index], color=shade)
        axes.plot(value, index, "o", color=shade, markerfacecolor="white" if row.hollow else shade)
    return _name_rows(axes, [row.label for row in chart.rows], label_width)


def _draw_rates(axes: Axes, chart: RateChart, label_width: int) -> float:
    headings, placed, height = chart.placed(label_width)
    across = {"transform": axes.get_yaxis_transform(), "va": "center"}
    for at, row in placed:
        estimate, shade = row.estimate, colour(row.style)
        axes.barh(at, estimate.value, 0.72, color=shade, alpha=0.12 if row.hollow else 0.4)
        axes.plot([estimate.low, estimate.high], [at, at], color="#555555", linewidth=0.9)
        face = "white" if row.hollow else shade
        axes.plot(estimate.value, at, "o", color=shade, mfc=face, ms=4.5, clip_on=False)
        axes.text(1.02, at, printable(row.text), None, **across)
        if chart.guide is not None:
            axes.vlines(chart.guide, at - 0.5, at + 0.5, GREY, "dotted", linewidth=0.7)
    for at, panel in zip(headings, chart.panels, strict=True):
        status = _text(f"{panel.status} {panel.note}", label_width + 10, 1)
        look = {"color": VERDICT_COLOURS[panel.verdict], "weight": "bold", "in_layout": False}
        axes.text(0.0, at, status, look, **across)
    names = [_text(panel.heading, label_width, 1) for panel in chart.panels]
    labels = [_text(row.label, label_width) for _, row in placed]
    axes.set_yticks([*headings, *(at for at, _ in placed)], [*names, *labels])
    for heading in axes.get_yticklabels()[: len(names)]:
        heading.set_fontweight("bold")
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set_ylim(height, 0)
    return min(_TALLEST, 0.55 + 0.165 * height)


def _draw_people(axes: Axes, chart: PeopleChart, inches: float) -> float:
    placed, height = chart.placed()
    for crowd, (top, x, y) in zip(chart.crowds, placed, strict=True):
        axes.plot(x[: crowd.marked], y[: crowd.marked], "o", color=colour(crowd.style), ms=6)
        rest = x[crowd.marked :], y[crowd.marked :]
        axes.plot(*rest, "o", color=GREY, mfc="white", ms=5, mew=0.6)
        heading = f"{_text(crowd.label, int(inches * 15) - len(crowd.text), 1)}: {crowd.text}"
        axes.text(0.2, top, heading, va="center", weight="bold", in_layout=False)
    # On a wide page the dots stay close together.
    axes.set(xlim=(0, max(DOTS_ACROSS, inches / 0.16)), ylim=(height, 0))
    axes.set_axis_off()
    return 0.1 + 0.125 * height


def _draw_histogram(axes: Axes, chart: Histogram) -> float:
    axes.bar(chart.at, chart.heights, 0.9 * chart.width, color=colour(0))
    _set_axis(axes.yaxis, chart.y)
    return 1.8


def _draw_cells(figure: Figure, axes: Axes, chart: HeatMap, label_width: int) -> float:
    across, down = (np.arange(len(names) + 1) - 0.5 for names in (chart.columns, chart.rows))
    shades = LinearSegmentedColormap.from_list("", chart.colours)
    low, high = chart.range
    mesh = axes.pcolormesh(across, down, chart.values, cmap=shades, vmin=low, vmax=high, ec="white")
    if not chart.labels:
        figure.colorbar(mesh)
    for column, row, label, ink in chart.cells():
        axes.text(column, row, _text(label, 14), ha="center", va="center", color=ink)
    room = max(4, 2 * label_width // len(chart.columns))
    axes.set_xticks(range(len(chart.columns)), [_text(label, room) for label in chart.columns])
    axes.set(xlabel=_text(chart.x.title, 36), ylabel=_text(chart.y.title, 36))
    axes.spines[:].set_visible(False)
    return max(1.8, _name_rows(axes, list(chart.rows), label_width))


def _draw_contours(figure: Figure, axes: Axes, chart: ContourChart) -> float:
    grid = (chart.xs, chart.ys)
    lines = axes.contour(*grid, chart.z, chart.levels, colors=GREY, linewidths=0.5, linestyles="-")
    axes.clabel(lines, fmt="%g", fontsize=6)
    for boundary in chart.boundaries:
        shade, dashes = colour(boundary.style), _DASHES[dash(boundary.style)]
        axes.contour(*grid, boundary.z, [0], colors=shade, linestyles=[dashes])
        axes.plot([], [], color=shade, linestyle=dashes, label=boundary.label)
    _draw_points(figure, axes, chart.scatter)
    for line in axes.lines:
        line.set(clip_on=False, in_layout=False)
    axes.set_ylim(chart.y.range)
    return 3.6
