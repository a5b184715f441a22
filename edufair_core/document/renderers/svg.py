"""Charts to SVG, for the PDF. Each gets its own Figure: pyplot's state is shared by all threads."""

import io
import warnings
from collections.abc import Iterable, Sequence
from threading import Lock
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as MatplotlibAxis
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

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
    Interval,
    IntervalChart,
    LineChart,
    PeopleChart,
    RateChart,
    RateRow,
    ScatterChart,
    colour,
    dash,
    wrapped,
)
from edufair_core.document.renderers.margins import fit_margins
from edufair_core.errors import printable

_DASHES = ("solid", "dashed", "dotted", "dashdot")
_SYMBOLS = "osP*osDX"
_POINTS_PER_INCH = 72
# In inches.
_TALLEST, _WIDE = 7.0, 5.0
_SHADE = "#DDDDDD"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "edufair",
    "text.parse_math": False,
    "font.size": 7.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
# matplotlib's settings are global, and are changed while a chart is drawn.
_DRAWING = Lock()


def to_svg(chart: Chart, inches: float) -> str:
    with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # The text stays text, and the PDF's fonts draw it. The warning would log the characters.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure(dpi=_POINTS_PER_INCH)
        axes = figure.add_axes((0, 0, 1, 1))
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
                height = _draw_points(figure, axes, chart, inches)
            case Histogram():
                height = _draw_histogram(axes, chart)
            case HeatMap():
                height = _draw_cells(figure, axes, chart, int(inches * 7))
            case ContourChart():
                height = _draw_contours(figure, axes, chart, inches)
        if not isinstance(chart, HeatMap | PeopleChart):
            # Half a page has no room for more labels as long as "−0.005".
            _set_axis(axes.xaxis, chart.x, 4 if inches < _WIDE else 8)
            axes.set_xlim(chart.x.range)
        figure.set_size_inches(inches, height)
        svg = io.StringIO()
        renderer = RendererSVG(*figure.bbox.size, svg, metadata={"Date": None})  # type: ignore[no-untyped-call]
        fit_margins(figure, axes, renderer)
        figure.draw(renderer)
        renderer.finalize()  # type: ignore[no-untyped-call]
    return svg.getvalue()


def _text(text: str, width: int, lines: int = 3) -> str:
    return "\n".join(wrapped(printable(text), width, lines))


def _set_axis(target: MatplotlibAxis, axis: Axis, most_ticks: int = 8) -> None:
    target.set_label_text(_text(axis.title, 36))
    if target.get_scale() == "linear":
        target.set_major_locator(MaxNLocator(most_ticks, steps=[1, 2, 2.5, 5, 10]))
    if axis.percent:
        target.set_major_formatter(lambda share, _: axis.tick_text(share))
    if axis.ticks:
        target.set_ticks([at for at, _ in axis.ticks], [_text(t, 12) for _, t in axis.ticks])
        target.set_minor_locator(NullLocator())


def _label_rows(axes: Axes, places: Iterable[float], texts: Iterable[str], **look: Any) -> None:
    """Write names beside the rows. As ticks, they would take five times as long."""
    axes.yaxis.set_major_locator(NullLocator())
    beside, _, _ = axes.get_yaxis_text1_transform(5)
    for at, text in zip(places, texts, strict=True):
        axes.text(0, at, text, transform=beside, ha="right", va="center_baseline", **look)


def _name_rows(axes: Axes, labels: list[str], width: int) -> float:
    lines = int(np.clip(((_TALLEST - 0.7) / len(labels) - 0.06) // 0.11, 1, 3))
    texts = [_text(label, width, lines) for label in labels]
    _label_rows(axes, range(len(labels)), texts)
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
    figure.legend(handles, labels, loc="lower center", handlelength=3)
    return 2.2 + 0.16 * sum(label.count("\n") + 1 for label in labels)


def _draw_bars(axes: Axes, chart: BarChart, label_width: int) -> float:
    shades = [colour(bar.style) for bar in chart.bars]
    starts, values = [bar.start for bar in chart.bars], [bar.value for bar in chart.bars]
    axes.barh(range(len(values)), values, left=starts, color=shades)
    if chart.guide is not None:
        axes.axvline(chart.guide, color="black", linewidth=0.8)
    return _name_rows(axes, [bar.label for bar in chart.bars], label_width)


def _draw_points(figure: Figure, axes: Axes, chart: ScatterChart, inches: float) -> float:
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
        # A long mark runs towards the middle, where it has room.
        leftwards = len(point.mark) > 3 and point.x > np.mean(axes.get_xlim())
        look: Any = {
            "textcoords": "offset points",
            "size": 6,
            "ha": "right" if leftwards else "left",
        }
        axes.annotate(point.mark, (point.x, point.y), (-2 if leftwards else 2, 3), **look)
    _set_axis(axes.yaxis, chart.y)
    figure.legend(loc="lower center", ncols=1 if inches < _WIDE else 2)
    return 3.2


def _draw_dots(
    axes: Axes, x: Any, y: Any, rows: Sequence[Interval | RateRow], size: float, **look: Any
) -> None:
    shades = [colour(row.style) for row in rows]
    faces = ["white" if row.hollow else colour(row.style) for row in rows]
    axes.scatter(x, y, size**2, facecolors=faces, edgecolors=shades, zorder=3, **look)


def _draw_intervals(axes: Axes, chart: IntervalChart, label_width: int) -> float:
    assert chart.x.range is not None
    if chart.log:
        axes.set_xscale("log")
    if chart.band:
        axes.axvspan(*chart.band, color=_SHADE, linewidth=0)
    axes.axvline(chart.no_gap, color=GREY, linewidth=0.6)
    ends = [(row.estimate.low, row.estimate.value, row.estimate.high) for row in chart.rows]
    low, value, high = np.clip(ends, *chart.x.range).T
    places, shades = range(len(chart.rows)), [colour(row.style) for row in chart.rows]
    axes.hlines(places, low, high, shades, zorder=2)
    _draw_dots(axes, value, places, chart.rows, size=6)
    return _name_rows(axes, [row.label for row in chart.rows], label_width)


def _draw_rates(axes: Axes, chart: RateChart, label_width: int) -> float:
    headings, placed, height = chart.placed(label_width)
    across = {"transform": axes.get_yaxis_transform(), "va": "center"}
    places, rows = np.array([at for at, _ in placed]), [row for _, row in placed]
    ends = [(row.estimate.low, row.estimate.value, row.estimate.high) for row in rows]
    low, value, high = np.reshape(ends, (-1, 3)).T
    tints = [(colour(row.style), 0.12 if row.hollow else 0.4) for row in rows]
    axes.barh(places, value, 0.72, color=tints)
    axes.hlines(places, low, high, "#555555", linewidth=0.9)
    _draw_dots(axes, value, places, rows, size=4.5, clip_on=False)
    if chart.guide is not None:
        guide = np.full(len(places), chart.guide)
        axes.vlines(guide, places - 0.5, places + 0.5, GREY, "dotted", linewidth=0.7)
    for at, row in placed:
        axes.text(1.02, at, printable(row.text), None, **across)
    for at, panel in zip(headings, chart.panels, strict=True):
        status = _text(f"{panel.status} {panel.note}", label_width + 10, 1)
        look = {"color": VERDICT_COLOURS[panel.verdict], "weight": "bold", "in_layout": False}
        axes.text(0.0, at, status, look, **across)
    names = [_text(panel.heading, label_width, 1) for panel in chart.panels]
    _label_rows(axes, headings, names, weight="bold")
    _label_rows(axes, places, [_text(row.label, label_width) for row in rows])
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
    shades = LinearSegmentedColormap.from_list("", chart.colours, 65)
    low, high = chart.range
    mesh = axes.pcolormesh(across, down, chart.values, cmap=shades, vmin=low, vmax=high, ec="white")
    if not chart.labels:
        bar: Any = figure.colorbar(mesh, axes.inset_axes((1.04, 0, 0.04, 1)))
        bar.solids.set(rasterized=False, edgecolor="face")
    for column, row, label, ink in chart.cells():
        axes.text(column, row, _text(label, 14), ha="center", va="center", color=ink)
    room = max(4, 2 * label_width // len(chart.columns))
    axes.set_xticks(range(len(chart.columns)), [_text(label, room) for label in chart.columns])
    axes.set(xlabel=_text(chart.x.title, 36), ylabel=_text(chart.y.title, 36))
    axes.spines[:].set_visible(False)
    return max(1.8, _name_rows(axes, list(chart.rows), label_width))


def _draw_contours(figure: Figure, axes: Axes, chart: ContourChart, inches: float) -> float:
    grid = (chart.xs, chart.ys)
    lines = axes.contour(*grid, chart.z, chart.levels, colors=GREY, linewidths=0.5, linestyles="-")
    axes.clabel(lines, fmt="%g", fontsize=6)
    for boundary in chart.boundaries:
        shade, dashes = colour(boundary.style), _DASHES[dash(boundary.style)]
        axes.contour(*grid, boundary.z, [0], colors=shade, linestyles=[dashes])
        axes.plot([], [], color=shade, linestyle=dashes, label=boundary.label)
    _draw_points(figure, axes, chart.scatter, inches)
    for line in axes.lines:
        line.set(clip_on=False, in_layout=False)
    axes.set_ylim(chart.y.range)
    return 3.6
