"""Line charts. The lines are one stretched picture, and all text lies over it as HTML."""

from urllib.parse import quote

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.document.charts import GREY, SHADE, Line, LineChart, colour, dash
from edufair_core.document.renderers.light.markup import box, percent, words
from edufair_core.document.renderers.light.scale import Scale

_DASHES = ("none", "9 6", "2.5 4", "10 4 2.5 4")
# A curve tells its figures at this many of its points, at most.
_MOST_TIPS = 40
# Two figures need this share of a small picture's height between them to be read.
_LEAST_APART = 0.17


def curves(chart: LineChart) -> str:
    x, y = _scales(chart)
    ticks = y.ticks()
    marks = [box("grid", y=y.at(value)) for value, _ in ticks]
    if chart.band:
        marks.append(box("level-band", **y.span(*chart.band)))
    if chart.cutoff is not None and x.holds(chart.cutoff):
        marks.append(box("guide firm", x=x.at(chart.cutoff)))
    marks += [_drawing(chart, x, y), *(_points(line, x, y) for line in chart.lines)]
    return box(
        "light-chart lines",
        words("y-title", chart.y.title),
        box("y-ticks", *(words("tick", text, y=y.at(value)) for value, text in ticks)),
        box("plot", *marks),
        x.below(),
        words("x-title", chart.x.title),
        _legend(chart),
    )


def slopes(chart: LineChart) -> str:
    """Draw two rates from before to after, with each end's figure in place of an axis."""
    x, y = Scale(chart.x, -0.25, 1.25), Scale.of(chart.y)
    marks = [_drawing(chart, x, y)]
    for end, side in enumerate(("before", "after")):
        lower, upper = sorted(chart.lines, key=lambda line: line.y[end])
        push = max(0.0, _LEAST_APART - (y.share(upper.y[end]) - y.share(lower.y[end]))) / 2
        for line, shift in ((lower, -push), (upper, push)):
            rate, look = line.y[end], {"x": x.at(end), "ink": colour(line.style)}
            height = percent(y.share(rate) + shift)
            marks.append(box("point shown", y=y.at(rate), **look))
            marks.append(words(f"end {side}", f"{100 * rate:.0f}", y=height, **look))
    return box("light-chart slopes", box("plot", *marks), x.below())


def _scales(chart: LineChart) -> tuple[Scale, Scale]:
    across = [line.x for line in chart.lines]
    up = [own for line in chart.lines for own in (line.y, line.low, line.high) if own is not None]
    if chart.cutoff is not None:
        across.append(np.array([chart.cutoff]))
    if chart.band:
        up.append(np.array(chart.band))
    return Scale.of(chart.x, np.concatenate(across)), Scale.of(chart.y, np.concatenate(up))


def _drawing(chart: LineChart, x: Scale, y: Scale) -> str:
    def path(xs: Floats, ys: Floats) -> str:
        """A missing value breaks the line."""
        steps, pen = [], "M"
        for across, up in zip(x.share(xs).tolist(), y.share(ys).tolist(), strict=True):
            if np.isfinite(across + up):
                steps.append(f"{pen}{100 * across:.2f},{100 - 100 * up:.2f}")
            pen = "L" if np.isfinite(across + up) else "M"
        return "".join(steps)

    shapes = []
    if chart.diagonal:
        shapes.append(_stroke(path(np.arange(2.0), np.arange(2.0)), GREY, 1))
    if shade := chart.shade:
        shapes.append(f"<path d='{path(shade.x, shade.y)}' fill='{SHADE}'/>")
    shapes += [_line(path(line.x, line.y), line) for line in chart.lines]
    # The picture reaches a little beyond the plot, so that a line along an edge is drawn whole.
    return _picture("drawing", "-1 -1 102 102", shapes)


def _line(path: str, line: Line) -> str:
    return _stroke(path, colour(line.style), 2.5, _DASHES[dash(line.style)])


def _stroke(path: str, ink: str, width: float, dashes: str = "none") -> str:
    return (
        f"<path d='{path}' fill='none' stroke='{ink}' stroke-width='{width}' "
        f"stroke-dasharray='{dashes}' stroke-linejoin='round' vector-effect='non-scaling-stroke'/>"
    )


def _picture(kind: str, view: str, shapes: list[str]) -> str:
    """Streamlit removes SVG from HTML, but leaves an image. It holds no text."""
    svg = (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='{view}' preserveAspectRatio='none'>"
        f"{''.join(shapes)}</svg>"
    )
    return f'<img class="{kind}" alt="" src="data:image/svg+xml,{quote(svg, " ,=/")}">'


def _points(line: Line, x: Scale, y: Scale) -> str:
    """Return a line's points, which show on hover, or always if they have intervals."""
    marks, count = [], len(line.x)
    most = count if line.low is not None else min(count, _MOST_TIPS)
    for index in np.linspace(0, count - 1, most).round().astype(int).tolist():
        across, up = line.x[index], line.y[index]
        if not (x.holds(across) and y.holds(up)):
            continue
        kind, figure = "point", y.axis.value_text(up)
        if line.low is not None and line.high is not None:
            low, high = line.low[index], line.high[index]
            marks.append(box("whisker", x=x.at(across), **y.span(low, high)))
            kind = "point shown"
            figure += f" ({y.axis.value_text(low)} to {y.axis.value_text(high)})"
        place = dict(x.axis.ticks).get(across) or x.axis.value_text(across)
        tip = f"{line.label}\n{x.axis.title}: {place}\n{y.axis.title}: {figure}"
        marks.append(box(kind, tip=tip, x=x.at(across), y=y.at(up)))
    return box("series", *marks, ink=colour(line.style))


def _legend(chart: LineChart) -> str:
    keys = [
        box("", _picture("key", "0 0 2 2", [_line("M0,1H2", line)]), words("", line.label))
        for line in chart.lines
    ]
    if chart.shade:
        keys.append(box("", box("key shade"), words("", chart.shade.label)))
    return box("legend", *keys)
