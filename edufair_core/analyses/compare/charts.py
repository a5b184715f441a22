"""The charts of a comparison. A point's number is its method's rank in the leaderboard."""

from collections.abc import Callable
from math import isfinite

from edufair_core.analyses.compare.leaderboard import Comparison, Row
from edufair_core.analyses.options.charts import FOUND_AXIS, USE_STYLES, gap_size_axis, on_axis
from edufair_core.auditing.measures.catalogue import MAIN_GAPS
from edufair_core.document.charts import Point, ScatterChart
from edufair_core.vocabulary import GROUP_NEEDS


def _points(comparison: Comparison, up: Callable[[Row], float]) -> list[Point]:
    """Place the model as it stands and each method by the gap that is left, and by `up`."""
    rows, points = (comparison.unchanged, *comparison.ranked), []
    for rank, row in enumerate(rows):
        place, use = (
            (on_axis(row.judgement.measure, row.judgement.gap.after.value), up(row)),
            row.recipe.group_use,
        )
        if not isfinite(sum(place)):
            continue
        if rank:
            kind = f"Group {GROUP_NEEDS[use].lower()}"
            points.append(Point(*place, str(rank), row.name, kind, USE_STYLES[use]))
        else:
            points.append(Point(*place, "Now", row.name, row.name, -1))
    return points if len(points) > 1 else []


def frontier_chart(comparison: Comparison) -> ScatterChart | None:
    if not (points := _points(comparison, lambda row: row.judgement.overall.more_found)):
        return None
    frontier: list[Point] = []
    for point in sorted(points, key=lambda point: (point.x, -point.y)):
        if not frontier or point.y > frontier[-1].y:
            frontier.append(point)
    return ScatterChart(
        "The gap against the students found",
        gap_size_axis(comparison.lead, comparison.attribute),
        FOUND_AXIS,
        tuple(points),
        "Top left is best; nothing beats the points on the line on both counts",
        path=tuple(frontier),
    )


def spill_over_chart(comparison: Comparison, other: str) -> ScatterChart | None:
    measure = MAIN_GAPS[comparison.leads[other]]
    points = _points(comparison, lambda row: on_axis(measure, row.spill_over[other].after.value))
    if not points:
        return None
    return ScatterChart(
        "Spill-over",
        gap_size_axis(comparison.lead, comparison.attribute),
        gap_size_axis(measure.key, other),
        tuple(points),
        "Bottom left narrows both gaps; top left shifts the gap to others",
    )
