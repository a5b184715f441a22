"""The kinds of chart, as plain data. All text in them is literal."""

from dataclasses import dataclass
from math import ceil
from textwrap import wrap
from unicodedata import east_asian_width

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.stats.uncertainty.estimate import Estimate

# Okabe and Ito's colour-blind-safe colours, less black and yellow, which vanish on one theme each,
# and with a purple in their place.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8F6BD1")
GREY = "#8A8A8A"
SHADE = "rgba(138,138,138,0.28)"
DASHES = 4
DOTS_ACROSS = 20
# Each can be read on white and on the dark theme.
VERDICT_COLOURS = {"gap": "#E04A33", "within_tolerance": "#2B86C0", "inconclusive": "#85858C"}


def colour(style: int) -> str:
    """Return the colour of a style, which is a group's position. A negative one is grey."""
    return GREY if style < 0 else _COLOURS[style % len(_COLOURS)]


def dash(style: int) -> int:
    """Return a style's dash pattern. Together with the colours, 28 groups look different."""
    return max(style, 0) % DASHES


def wrapped(text: str, width: int, most: int = 3) -> list[str]:
    """Wrap a label into at most `most` lines. East Asian characters count as twice as wide."""
    wide = sum(east_asian_width(c) in "WF" for c in text) / max(1, len(text))
    lines = wrap(text, max(2, int(width / (1 + wide))))
    return [*lines[: most - 1], f"{lines[most - 1]}…"] if len(lines) > most else lines


@dataclass(frozen=True)
class Axis:
    title: str
    range: tuple[float, float] | None = None
    percent: bool = False
    ticks: tuple[tuple[float, str], ...] = ()

    def tick_text(self, value: float) -> str:
        """Write a round value, without the noise of floating point."""
        text = f"{round(100 * value, 6):zg}%" if self.percent else f"{round(value, 10):z,.10g}"
        return text.replace("-", "−")

    def value_text(self, value: float) -> str:
        if not np.isfinite(value):
            return "–"
        return (f"{value:z.1%}" if self.percent else f"{value:z.4g}").replace("-", "−")

    def estimate_text(self, estimate: Estimate) -> str:
        value, low, high = map(self.value_text, (estimate.value, estimate.low, estimate.high))
        return f"{value} ({low} to {high})"


@dataclass(frozen=True, eq=False)
class Line:
    """A series of points. `low` and `high` add error bars; with `dots`, no line joins them."""

    label: str
    x: Floats
    y: Floats
    style: int
    low: Floats | None = None
    high: Floats | None = None
    dots: bool = False


@dataclass(frozen=True, eq=False)
class Shade:
    label: str
    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class LineChart:
    title: str
    x: Axis
    y: Axis
    lines: tuple[Line, ...]
    subtitle: str = ""
    shade: Shade | None = None
    diagonal: bool = False
    band: tuple[float, float] | None = None
    cutoff: float | None = None
    shareable: bool = False
    """Whether every point rests on enough students for a report."""


@dataclass(frozen=True)
class Interval:
    label: str
    estimate: Estimate
    style: int
    hollow: bool = False


@dataclass(frozen=True)
class IntervalChart:
    title: str
    x: Axis
    rows: tuple[Interval, ...]
    no_gap: float
    band: tuple[float, float] | None = None
    subtitle: str = ""
    log: bool = False


@dataclass(frozen=True)
class RateRow:
    """One rate, with `text` at its end. It is `hollow` if it has too few students to judge."""

    label: str
    estimate: Estimate
    style: int
    text: str
    hollow: bool = False


@dataclass(frozen=True)
class RatePanel:
    """Rows under one heading. The `verdict` picks the colour in which `status` is written."""

    heading: str
    verdict: str
    status: str
    rows: tuple[RateRow, ...]
    note: str = ""


@dataclass(frozen=True)
class RateChart:
    """Bars from 0 with their intervals. `guide` is the rate of all students."""

    title: str
    x: Axis
    panels: tuple[RatePanel, ...]
    subtitle: str = ""
    guide: float | None = None

    def placed(self, width: int) -> tuple[list[float], list[tuple[float, RateRow]], float]:
        """Return the middles of the headings and of the rows, and the whole height, in lines.

        A label that is wider than `width` takes up to three.
        """
        headings, rows, top = [], [], 0.0
        for panel in self.panels:
            headings.append(top + 0.75)
            top += 1.35
            for row in panel.rows:
                height = 0.3 + 0.7 * max(1, len(wrapped(row.label, width)))
                rows.append((top + height / 2, row))
                top += height
        return headings, rows, top + 0.2


@dataclass(frozen=True)
class Crowd:
    """One group's block of `total` dots, of which `marked` are filled. `text` says so."""

    label: str
    marked: int
    total: int
    style: int
    text: str


@dataclass(frozen=True)
class PeopleChart:
    """A block of dots for each group. The subtitle says what a filled dot stands for."""

    title: str
    crowds: tuple[Crowd, ...]
    subtitle: str = ""

    @property
    def depth(self) -> int:
        """The number of dots in a full column."""
        return ceil(max(crowd.total for crowd in self.crowds) / DOTS_ACROSS)

    def placed(self) -> tuple[list[tuple[float, Floats, Floats]], float]:
        """Return each crowd's heading height and its dots' places, and the whole height.

        The unit is the distance between dots. They fill by column, so a block reads like a bar.
        """
        deep = self.depth
        found: list[tuple[float, Floats, Floats]] = []
        for index, crowd in enumerate(self.crowds):
            top = index * (deep + 2.0)
            across, down = np.divmod(np.arange(float(crowd.total)), deep)
            found.append((top + 0.9, across + 0.5, top + 2.3 + down))
        return found, len(self.crowds) * (deep + 2.0)


@dataclass(frozen=True)
class Bar:
    """A bar that runs from `start` to `start + value`."""

    label: str
    value: float
    style: int = 0
    start: float = 0.0


@dataclass(frozen=True)
class BarChart:
    title: str
    x: Axis
    bars: tuple[Bar, ...]
    subtitle: str = ""
    guide: float | None = None


@dataclass(frozen=True)
class Point:
    """`mark` is written beside the point; points of one `kind` share an entry in the legend."""

    x: float
    y: float
    mark: str
    label: str
    kind: str
    style: int
    size: float = 1.0
    """On the page, its marker is this many times the usual size."""


@dataclass(frozen=True)
class ScatterChart:
    title: str
    x: Axis
    y: Axis
    points: tuple[Point, ...]
    subtitle: str = ""
    path: tuple[Point, ...] = ()
    zero_lines: bool = False

    def by_kind(self) -> dict[str, list[Point]]:
        kinds: dict[str, list[Point]] = {}
        for point in self.points:
            kinds.setdefault(point.kind, []).append(point)
        return kinds

    def marked(self) -> list[Point]:
        """Return the points that have room for their mark, favouring those on the path."""
        across, up = (
            float(np.ptp(values)) for values in np.array([(p.x, p.y) for p in self.points]).T
        )
        shown: list[Point] = []
        for point in (own for own in (*self.path, *self.points[::-1]) if own.mark):
            if all(abs(point.x - p.x) > across / 25 or abs(point.y - p.y) > up / 18 for p in shown):
                shown.append(point)
        return shown


@dataclass(frozen=True, eq=False)
class Swarm:
    """A row of dots. `level` colours each from 0 (low) to 1 (high), or is NaN for no number."""

    label: str
    x: Floats
    offset: Floats
    level: Floats
    values: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Beeswarm:
    """One dot per student, so it is drawn for the page only and never for a report."""

    title: str
    x: Axis
    rows: tuple[Swarm, ...]
    subtitle: str = ""


@dataclass(frozen=True, eq=False)
class Histogram:
    """Each bar is `width` wide, with its middle at one of `at`."""

    title: str
    x: Axis
    y: Axis
    at: Floats
    heights: Floats
    width: float
    subtitle: str = ""


@dataclass(frozen=True, eq=False)
class HeatMap:
    """`values` and `labels` go by row, from the top. Colour deepens with the distance from 0."""

    title: str
    x: Axis
    y: Axis
    columns: tuple[str, ...]
    rows: tuple[str, ...]
    values: Floats
    range: tuple[float, float]
    labels: tuple[tuple[str, ...], ...] = ()
    subtitle: str = ""

    @property
    def colours(self) -> tuple[str, ...]:
        """Colours spaced evenly over `range`, which must start at 0 or be centred on it."""
        return (colour(5), "#F4F4F4", colour(0)) if self.range[0] < 0 else ("#F4F4F4", colour(0))

    def cells(self) -> list[tuple[int, int, str, str]]:
        """Return the column, row, text and text colour of each label."""
        deep = np.abs(self.values) > 0.65 * self.range[1]
        return [
            (column, row, label, "white" if deep[row, column] else "black")
            for row, labels in enumerate(self.labels)
            for column, label in enumerate(labels)
        ]


@dataclass(frozen=True, eq=False)
class Boundary:
    """The curve on which `z` is 0."""

    label: str
    z: Floats
    style: int


@dataclass(frozen=True, eq=False)
class ContourChart:
    """`z` has a row for each of `ys`. Its contours are drawn at the evenly spaced `levels`."""

    title: str
    x: Axis
    y: Axis
    xs: Floats
    ys: Floats
    z: Floats
    levels: Floats
    boundaries: tuple[Boundary, ...]
    points: tuple[Point, ...]
    subtitle: str = ""

    @property
    def scatter(self) -> ScatterChart:
        return ScatterChart(self.title, self.x, self.y, self.points)


Chart = (
    LineChart
    | IntervalChart
    | BarChart
    | ScatterChart
    | Histogram
    | HeatMap
    | ContourChart
    | RateChart
    | PeopleChart
)
