"""The pictures of the options and of the trade-off."""

from collections.abc import Sequence

import numpy as np

from edufair_core.auditing.judging.judgement import Judgement
from edufair_core.auditing.measures.catalogue import MAIN_GAPS
from edufair_core.auditing.measures.gap_kinds import FigureGap
from edufair_core.auditing.measures.wording import RateWording, capitalised
from edufair_core.document.charts import Axis, Line, LineChart
from edufair_core.vocabulary import GroupUse

FOUND_AXIS = Axis("Students found, compared with now")
# Styles that the first groups do not use: these marks are remedies.
USE_STYLES: dict[GroupUse, int] = {"none": 4, "training": 6, "decision": 2}


def gap_size_axis(metric: str, attribute: str) -> Axis:
    measure = MAIN_GAPS[metric]
    unit = {"points": "points", "ratio": "1 less the ratio"}.get(measure.unit, "ABROCA")
    return Axis(f"Gap in {measure.wording.short} for {attribute} ({unit})")


def on_axis(measure: FigureGap, gap: float) -> float:
    """Return a gap's size in the unit of its `gap_size_axis`."""
    size = float(measure.size(np.array(gap)))
    return 100 * size if measure.unit == "points" else size


def figure_title(measure: FigureGap) -> str:
    """Name the figure that a gap compares, as in "Missed"."""
    if isinstance(measure.wording, RateWording):
        return capitalised(measure.wording.did)
    return "Ranked in the right order"


def before_after_charts(judgements: Sequence[Judgement]) -> list[LineChart]:
    """Draw each remedy's two groups from before to after. All share one scale."""
    rates = [
        [np.array([side.figure.before.value, side.figure.after.value]) for side in own.sides]
        for own in judgements
    ]
    every = np.concatenate([rate for own in rates for rate in own])
    room = 0.12 * float(np.ptp(every)) or 0.01
    span = float(every.min()) - room, float(every.max()) + room
    return [
        LineChart(
            "Before and after",
            Axis("", ticks=((0, "Before"), (1, "After"))),
            Axis(figure_title(judgement.measure), span, percent=True),
            tuple(
                Line(side.label, np.arange(2.0), rate, side.position)
                for side, rate in zip(judgement.sides, own, strict=True)
            ),
        )
        for judgement, own in zip(judgements, rates, strict=True)
    ]
