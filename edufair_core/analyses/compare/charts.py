"""The charts of a comparison. A point's number is its method's in the leaderboard."""

from collections.abc import Callable
from dataclasses import replace
from math import isnan

from edufair_core.analyses.compare.leaderboard import Comparison, Row
from edufair_core.analyses.compare.sentences import gap_measure
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.debias.cards import STAGES
from edufair_core.document.charts import Axis, Interval, IntervalChart, Point, ScatterChart

# Styles that the first groups do not use: these marks are methods.
_STYLES = {"first": 3, "pre": 4, "in": 5, "post": 6, "recipe": 2}
_KINDS = {**{str(stage): name for stage, name in STAGES.items()}, "recipe": "Recipe"}


def _axis(comparison: Comparison, title: str) -> Axis:
    return Axis(title, percent=GAPS[comparison.lead].unit == "points")


def _points(comparison: Comparison, place: Callable[[Row], tuple[float, float]]) -> list[Point]:
    return [
        Point(*place(row), str(number), row.recipe.name, _KINDS[row.stage], _STYLES[row.stage])
        for number, row in comparison.numbered
        if row.gap.change.defined
    ]


def frontier_chart(comparison: Comparison) -> ScatterChart | None:
    if not (points := _points(comparison, lambda row: (row.gap.after.value, row.auc.after.value))):
        return None
    points.append(
        Point(comparison.gap.value, comparison.auc.value, "0", "No debiasing", "No debiasing", -1)
    )
    frontier: list[Point] = []
    for point in sorted(points, key=lambda point: (point.x, -point.y)):
        if not frontier or point.y > frontier[-1].y:
            frontier.append(point)
    return ScatterChart(
        "AUC against the gap",
        _axis(comparison, gap_measure(comparison.lead).name),
        Axis("AUC"),
        tuple(points),
        "Top left is best; nothing beats the points on the line on both counts",
        path=tuple(frontier),
    )


def spill_over_chart(comparison: Comparison, other: str) -> ScatterChart | None:
    points = _points(
        comparison, lambda row: (row.gap.change.value, row.spill_over[other].change.value)
    )
    if not (points := [point for point in points if not isnan(point.y)]):
        return None
    return ScatterChart(
        "Spill-over",
        _axis(comparison, f"Change in the gap for {comparison.attribute}"),
        _axis(comparison, f"Change for {other}"),
        tuple(points),
        "Bottom left narrows both gaps; top left shifts the gap to others",
        zero_lines=True,
    )


def changes_chart(comparison: Comparison) -> IntervalChart | None:
    rows = tuple(
        Interval(
            f"{number}. {row.short_name}",
            row.gap.change,
            _STYLES[row.stage],
            row.gap.verdict == "unclear",
        )
        for number, row in comparison.numbered
        if row.gap.change.defined
    )
    if not rows:
        return None
    low = min(0.0, *(row.estimate.low for row in rows))
    high = max(0.0, *(row.estimate.high for row in rows))
    room = (high - low) / 20 or 0.01
    x = _axis(comparison, f"Change in {gap_measure(comparison.lead).name}")
    return IntervalChart(
        "How each method changes the gap",
        replace(x, range=(low - room, high + room)),
        rows,
        no_gap=0.0,
        subtitle="Left of 0 is narrower. A hollow point could be chance",
    )
