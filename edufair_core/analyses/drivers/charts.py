"""The charts of the three stages."""

import numpy as np

from edufair_core.analyses.drivers.estimating.estimation import Estimation
from edufair_core.analyses.drivers.estimating.regression import Coefficient
from edufair_core.analyses.drivers.estimating.sensitivity import Bound
from edufair_core.analyses.drivers.screening.distribution import Distribution
from edufair_core.analyses.drivers.screening.screening import Screening
from edufair_core.analyses.drivers.units import Units
from edufair_core.document.charts import (
    Axis,
    Bar,
    BarChart,
    Boundary,
    ContourChart,
    HeatMap,
    Histogram,
    Interval,
    IntervalChart,
    Point,
)
from edufair_core.stats.round_numbers import round_step

_MOST_BENCHMARKS = 12
_MOST_LEADS = 7


def distribution_chart(outcome: str, distribution: Distribution) -> Histogram | None:
    if not (bins := distribution.bins):
        return None
    return Histogram(
        f'How "{outcome}" is spread',
        Axis(outcome, ticks=tuple((own.at, own.name) for own in bins if own.name)),
        Axis("Rows"),
        np.array([own.at for own in bins]),
        np.array([own.rows for own in bins], dtype=float),
        distribution.width,
        "Bars of few students are withheld" if distribution.partial else "Every row with a value",
    )


def leads_chart(screening: Screening) -> BarChart | None:
    found = screening.correlations
    pairs = zip(found.entries, found.matrix[0, 1:].tolist(), strict=True)
    bars = [Bar(entry.term.name, r, 0 if r > 0 else 5) for entry, r in pairs]
    bars = sorted(bars, key=lambda bar: -abs(bar.value))[:_MOST_LEADS]
    title = f"How the leading terms go with {_outcome_term(screening)}"
    subtitle = "Each term by itself, with nothing held equal"
    return BarChart(title, Axis("Correlation"), tuple(bars), subtitle, 0.0) if bars else None


def _outcome_term(screening: Screening) -> str:
    outcome = screening.data.outcome
    return f"{outcome.name}={' or '.join(outcome.positive)}" if outcome.words else outcome.name


def correlation_chart(screening: Screening) -> HeatMap | None:
    found = screening.correlations
    if not found.entries:
        return None
    names = [_outcome_term(screening), *(entry.term.name for entry in found.entries)]
    return HeatMap(
        "How the outcome and the leading terms go together",
        Axis(""),
        Axis(""),
        tuple(f"({place})" for place in range(1, len(names) + 1)),
        tuple(f"{name} ({place})" for place, name in enumerate(names, 1)),
        found.matrix,
        (-1, 1),
        tuple(
            tuple(f"{r:z.2f}".replace("-", "−").replace("0.", ".") for r in row)
            for row in found.matrix
        ),
        "Correlations. Terms that go closely together can stand in for each other in a ranking",
    )


def ladder_chart(found: Estimation) -> IntervalChart | None:
    """A weak instrument's interval would mislead, so it is not drawn."""
    unsound = found.instrument and not found.instrument.sound
    rows = [
        (fit.label, own, fit is found.main or (fit is found.plain and bool(unsound)))
        for fit in found.fits
        if (own := fit.of(found.key)) and not (unsound and fit is found.main)
    ]
    subtitle = "With 95% intervals. The filled dot has the controls in force"
    return _intervals(found, f"{found.key.name}, in each fit", subtitle, rows)


def levels_chart(found: Estimation) -> IntervalChart | None:
    rows = [(own.term.name, own, own.term == found.key) for own in found.plain.factor]
    title = f"Each level against {found.question.factor}={found.reference}"
    subtitle = "With the controls in force, and 95% intervals"
    return _intervals(found, title, subtitle, rows) if len(rows) > 1 else None


def _intervals(
    found: Estimation, title: str, subtitle: str, rows: list[tuple[str, Coefficient, bool]]
) -> IntervalChart | None:
    if not rows:
        return None
    units = Units(found.data.outcome, rows[0][1].se)
    drawn = tuple(
        Interval(label, own.estimate.mapped(lambda value: value * units.scale), 0, not filled)
        for label, own, filled in rows
    )
    ends = [0, *(end for row in drawn for end in (row.estimate.low, row.estimate.high))]
    room = 0.05 * float(np.ptp(ends))
    axis = Axis(f"Difference in {units.name}", (min(ends) - room, max(ends) + room))
    return IntervalChart(title, axis, drawn, 0, subtitle=subtitle)


def contour_chart(found: Estimation) -> ContourChart | None:
    if (sensitivity := found.key_sensitivity) is None:
        return None
    units = Units(found.data.outcome, sensitivity.se)

    def point(column: str, bound: Bound, kind: str, style: int) -> Point:
        name, value = f"{bound.multiple}× {column}", units.number(bound.estimate.value)
        mark = f"{name[:24]}: {value}" if style >= 0 else ""
        label = f'Something {bound.multiple}× as strong as "{column}" could leave {value}'
        return Point(bound.r2_factor, bound.r2_outcome, mark, label, kind, style)

    bounded = [b for b in sensitivity.benchmarks if b.bounds][:_MOST_BENCHMARKS]
    points = [point(b.column, b.bounds[0], "Other controls, 1×", -1) for b in bounded[1:]]
    unadjusted = units.number(sensitivity.value)
    points.append(Point(0, 0, unadjusted, f"As estimated: {unadjusted}", "As estimated", 2))
    points += [
        point(worst.column, bound, "The most damaging control", 0)
        for worst in bounded[:1]
        for bound in worst.bounds
    ]
    least = max(0.02, 1.6 * sensitivity.robustness_value)
    xs = np.linspace(0, min(0.99, max(least, 1.25 * max(p.x for p in points))), 90)
    ys = np.linspace(0, min(1.0, max(least, 1.25 * max(p.y for p in points))), 90)
    value, se = sensitivity.adjusted(xs[None, :], ys[:, None])
    margin = np.sign(sensitivity.value) * value - sensitivity.critical * se * sensitivity.inflation
    boundaries = [Boundary("The estimate is erased", value, 5)]
    if margin.max() > 0:
        boundaries.append(Boundary("It is within chance", margin, 6))
    z = value * units.scale
    low, high = np.quantile(z, [0.02, 0.98])
    step = round_step((high - low) / 10)
    return ContourChart(
        f"What something unmeasured could do to {found.key.name}",
        Axis(f'Share of "{found.question.factor}" that it explains', (0, xs[-1]), percent=True),
        Axis(f'Share of "{found.data.outcome.name}" that it explains', (0, ys[-1]), percent=True),
        xs,
        ys,
        z,
        step * np.arange(np.floor(low / step), np.ceil(high / step) + 1),
        tuple(boundaries),
        tuple(points),
        "Each line is the estimate that would remain. Shares are of what the controls leave open",
    )
