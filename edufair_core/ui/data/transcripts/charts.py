"""How credits are spread over the students, beside the thresholds that cut them."""

import numpy as np

from edufair_core.arrays import Bools, Floats
from edufair_core.document.charts import Axis, Line, LineChart
from edufair_core.prepare.transcripts import Preparation

_BINS = 30


def first_year_chart(work: Preparation) -> LineChart:
    loads = work.loads.first_year
    return _histogram(
        "Credits attempted in the first 12 months",
        f"The upright line is the first-year load, {work.first_credits:g}",
        loads,
        {"All students": np.ones(len(loads), dtype=bool)},
        work.first_credits,
    )


def total_chart(work: Preparation) -> LineChart:
    title, loads = "Total credits passed", work.loads
    if work.counts_credits:
        kinds = {"No longer taking courses": loads.stopped, "Still taking courses": ~loads.stopped}
        subtitle = f"The upright line is a degree, {work.degree_credits:g}"
        return _histogram(title, subtitle, loads.passed, kinds, work.degree_credits)
    completed = work.completion.completed
    kinds = {"Completed": completed == 1, "Dropped out": completed == 0}
    kinds["Left out"] = np.isnan(completed)
    return _histogram(title, "Credits do not decide who completed", loads.passed, kinds, None)


def _histogram(
    title: str, subtitle: str, credits: Floats, kinds: dict[str, Bools], mark: float | None
) -> LineChart:
    """The last bin also holds the few students beyond it."""
    top = max(float(np.quantile(credits, 0.995)), mark or 0, 1.0)
    # Bins that are no multiple of the usual course would be full and empty by turns.
    values, counts = np.unique(np.diff(np.unique(credits.round(2))).round(2), return_counts=True)
    step = values[counts.argmax()] if len(values) else 1.0
    width = step * np.ceil(top / _BINS / step)
    edges = np.arange(np.ceil(top / width) + 3) * width - step / 2
    lines = tuple(
        Line(
            label,
            edges.repeat(2),
            np.pad(np.histogram(np.minimum(credits[who], top), edges)[0].repeat(2), 1) * 1.0,
            style,
        )
        for style, (label, who) in enumerate(kinds.items())
        if who.any()
    )
    return LineChart(title, Axis("Credits"), Axis("Students"), lines, subtitle, cutoff=mark)
