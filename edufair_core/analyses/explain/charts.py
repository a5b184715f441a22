"""The charts of SHAP values."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from edufair_core.analyses.explain.explanation import Explanation, Pushes
from edufair_core.analyses.explain.groups import ExplainedGroup, ScoreGap, dependence, signed
from edufair_core.analyses.explain.importance import Loss
from edufair_core.analyses.explain.student import StudentStory
from edufair_core.arrays import Floats, Ints
from edufair_core.document.charts import (
    Axis,
    Bar,
    BarChart,
    Beeswarm,
    Interval,
    IntervalChart,
    Line,
    LineChart,
    Swarm,
)
from edufair_core.stats.uncertainty.estimate import Estimate

MOST_COLUMNS = 12
MOST_DOTS = 1000
_MOST_PAIRS = 4
# Styles that the first groups do not use: these bars are not groups.
UP, DOWN, COLUMN = 5, 4, 6

_PUSH_SIZE = Axis("How far it moves a score, on average")

_BOTH_WAYS = "Pushes up and down count alike"
OWN_BIAS = (
    "Where the three measures disagree, trust the model's own least. In trees it favours columns "
    "with many different values, even useless ones (Strobl and colleagues 2007). In a regression "
    "it favours columns with many categories."
)


def _top(values: Mapping[str, float], most: int = MOST_COLUMNS) -> tuple[Bar, ...]:
    return tuple(Bar(*item, COLUMN) for item in islice(values.items(), most))


def importance_chart(explanation: Pushes, most: int = MOST_COLUMNS) -> BarChart:
    subject = "model" if explanation.explainer.fidelity is None else "surrogate"
    # What a supplied model has seen is not known here.
    held_out = f" that the {subject} did not see" if explanation.explainer.scores.folds else ""
    return BarChart(
        f"What the {subject} relies on",
        _PUSH_SIZE,
        _top(explanation.importance, most),
        f"Measured on {len(explanation.rows):,} rows{held_out}",
    )


def permutation_chart(
    lost: Mapping[str, Loss], measure: str, most: int = MOST_COLUMNS
) -> IntervalChart:
    rows = tuple(
        Interval(name, Estimate(own.mean, own.mean - own.spread, own.mean + own.spread), COLUMN)
        for name, own in islice(lost.items(), most)
    )
    ends = [0.0, *(end for row in rows for end in (row.estimate.low, row.estimate.high))]
    margin = 0.05 * (max(ends) - min(ends)) or 0.01
    axis = Axis(f"{measure} lost", (min(ends) - margin, max(ends) + margin))
    subtitle = "Permutation importance; lines span a standard deviation"
    return IntervalChart(
        "What is lost when a column is shuffled", axis, rows, 0.0, subtitle=subtitle
    )


def own_chart(explanation: Explanation) -> BarChart:
    subtitle = "Share of the trees' gain, or of the coefficients"
    share = Axis("Share", percent=True)
    return BarChart("The model's own measure", share, _top(explanation.own), subtitle)


def group_importance_chart(explanation: Explanation, groups: Sequence[ExplainedGroup]) -> BarChart:
    sizes = [explanation.mean_size(explanation.parts, group.members) for group in groups]
    bars = tuple(
        Bar(f"{name}: {group.audit.label}", size[name], group.audit.position)
        for name in islice(explanation.importance, _MOST_PAIRS)
        for group, size in zip(groups, sizes, strict=True)
    )
    return BarChart("What matters in each group", _PUSH_SIZE, bars, _BOTH_WAYS)


def before_after_chart(before: Explanation, after: Explanation) -> BarChart:
    """Compare on the scale of the scores, which both models share even if their units differ."""
    old, new = before.importance_in_scores, after.importance_in_scores
    names = sorted(old, key=lambda name: -max(old[name], new[name]))[:_MOST_PAIRS]
    bars = tuple(
        Bar(f"{name}: {when}", sizes[name], style)
        for name in names
        for when, sizes, style in (("before", old, -1), ("after", new, COLUMN))
    )
    return BarChart("Before and after debiasing", _PUSH_SIZE, bars, _BOTH_WAYS)


def _steps(parts: Mapping[str, float], start: float) -> list[Bar]:
    """Each part begins where the last one ended. The small ones are shown as one."""
    shown = list(parts.items())
    if len(rest := shown[MOST_COLUMNS - 2 :]) > 2:
        shown[MOST_COLUMNS - 2 :] = [(f"{len(rest)} others", sum(part for _, part in rest))]
    starts = np.cumsum([start, *(part for _, part in shown)]).tolist()
    return [
        Bar(f"{name} ({signed(part)})", part, UP if part > 0 else DOWN, at)
        for (name, part), at in zip(shown, starts, strict=False)
    ]


def score_gap_chart(gap: ScoreGap) -> BarChart:
    bars = (*_steps(gap.parts, 0.0), Bar(f"All together ({signed(gap.total)})", gap.total, -1))
    axis = Axis(f"Mean score: {gap.group} − {gap.reference}")
    return BarChart(
        "Why the average scores differ",
        axis,
        bars,
        "The parts add up to the whole difference",
        guide=0.0,
    )


def waterfall_chart(story: StudentStory) -> BarChart:
    subtitle = f"From a typical student's {story.base:.3g} to this one's {story.score:.3g} (line)"
    bars = tuple(_steps(story.parts, story.base))
    return BarChart("How the score adds up", Axis("Score"), bars, subtitle, guide=story.score)


def _dots(rows: Ints, most: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def dependence_chart(
    explanation: Explanation, name: str, groups: Sequence[ExplainedGroup]
) -> LineChart | None:
    """Draw a dot for each student, so it is for the page only."""
    found, lines = dependence(explanation, name), []
    for index, group in enumerate(groups):
        rows = _dots(np.flatnonzero(group.members & ~np.isnan(found.x)), MOST_DOTS // len(groups))
        x, y = found.x[rows], found.push[rows]
        if found.names:
            x = x + 0.5 * ((index + 0.5) / len(groups) - 0.5)
        if len(x):
            lines.append(Line(group.audit.label, x, y, group.audit.position, dots=True))
    if not lines:
        return None
    return LineChart(
        f"How {name} pushes the score",
        Axis(name, ticks=tuple(enumerate(found.names))),
        Axis("Push on the score"),
        tuple(lines),
        "One dot per student; blanks are left out",
    )


def beeswarm_chart(explanation: Explanation) -> Beeswarm:
    shown = _dots(np.arange(len(explanation.rows)), MOST_DOTS)
    pushes, features = explanation.parts.values[shown], explanation.features.iloc[shown]
    rows, width = [], float(np.ptp(pushes)) / 80 or 1.0
    for name in islice(explanation.importance, MOST_COLUMNS):
        x = pushes[:, explanation.columns.index(name)]
        column: pd.Series[Any] = features[name] if name in features else pd.Series([name] * len(x))
        if column.dtype.kind == "f":
            level, texts = _level(column), column.map("{:g}".format)
        else:
            level, texts = np.full(len(x), np.nan), column.astype(str)
        values = tuple(texts.where(column.notna(), "blank"))
        rows.append(Swarm(name, x, _offsets(x, width), level, values))
    return Beeswarm(
        "Which way each column pushes",
        Axis("Push on the score: right is towards being flagged"),
        tuple(rows),
        f"One dot for each of {len(shown):,} students; grey dots have no number",
    )


def _level(column: "pd.Series[float]") -> Floats:
    """Scale the bulk of the values from 0 to 1, so that no outlier takes all the colour."""
    low, high = column.quantile([0.05, 0.95])
    if low == high:
        low, high = column.min(), column.max()
    return np.asarray(((column - low) / (high - low)).clip(0, 1))


def _offsets(x: Floats, width: float) -> Floats:
    """Dots with nearly the same value fan out above and below their row."""
    place = pd.Series(x).groupby(np.floor(x / width)).cumcount().to_numpy()
    side = np.where(place % 2, 1, -1)
    return np.asarray(0.4 * side * np.ceil(place / 2) / max(5, place.max() / 2))
