"""The charts of writing and of activity logs."""

from collections.abc import Sequence

import numpy as np

from edufair_core.analyses.explain.charts import DOWN, MOST_DOTS, UP
from edufair_core.analyses.explain.explanation import Explanation
from edufair_core.analyses.explain.telling_words import TellingWords
from edufair_core.analyses.first_phase.tracing import Tracing
from edufair_core.analyses.sources.finding import Cloud, SourceFinding
from edufair_core.auditing.charts.exact import MOST_LINES
from edufair_core.document.charts import (
    Axis,
    Bar,
    BarChart,
    Interval,
    IntervalChart,
    Line,
    LineChart,
)

_MOST_BARS = 16
# An ellipse of this many standard deviations holds two thirds of a normal cloud.
_RADIUS = 1.48


def map_chart(finding: SourceFinding, dots: bool) -> LineChart | None:
    """Draw a dot for each student or, for a report, only each group's outline."""
    clouds = sorted(finding.clouds, key=lambda cloud: -len(cloud.x))[:MOST_LINES]
    if len(clouds) < 2:
        return None
    most = MOST_DOTS // len(clouds)
    lines = [
        Line(c.label, c.x[:most], c.y[:most], c.group, dots=True) if dots else _outline(c)
        for c in clouds
    ]
    return LineChart(
        "A map of what the model reads",
        Axis(f"How much it looks like {finding.bars[0].label}", percent=True),
        Axis("Main direction of variation"),
        tuple(lines),
        ("One dot per row" if dots else "Each outline holds about two thirds of a group")
        + "; groups that overlap are hard to tell apart",
        shareable=not dots,
    )


def _outline(cloud: Cloud) -> Line:
    variances, axes = np.linalg.eigh(np.cov(cloud.x, cloud.y))
    turn = np.linspace(0, 2 * np.pi, 60)
    x, y = _RADIUS * (axes * np.sqrt(np.abs(variances))) @ np.array([np.cos(turn), np.sin(turn)])
    return Line(cloud.label, x + cloud.x.mean(), y + cloud.y.mean(), cloud.group)


def tracing_charts(tracing: Tracing, attribute: str) -> Sequence[IntervalChart | BarChart]:
    groups, charts = tracing.groups.get(attribute, ()), list[IntervalChart | BarChart]()
    if rows := tuple(Interval(g.label, g.auc, g.position) for g in groups if g.auc.defined):
        axis = Axis("Next-answer AUC", (min(0.45, *(row.estimate.low for row in rows)), 1))
        subtitle = "Held-out students; the line marks a coin toss"
        charts.append(
            IntervalChart("How well answers are foreseen", axis, rows, 0.5, None, subtitle)
        )
    if not (groups := [group for group in groups if group.knowledge.defined]):
        return charts
    axis = Axis("Chance of a right answer", (0, 1), percent=True)
    rows = tuple(Interval(g.label, g.knowledge, g.position) for g in groups)
    charts.append(IntervalChart(tracing.measure, axis, rows, 0.0, None, "Over all skills"))
    groups = groups[: _MOST_BARS // 2]
    shared = [s for s in groups[0].by_skill if all(s in group.by_skill for group in groups)]
    skills = sorted(shared, key=lambda s: -np.ptp([g.by_skill[s] for g in groups]))
    bars = tuple(
        Bar(f"{skill}: {group.label}", group.by_skill[skill], group.position)
        for skill in skills[: _MOST_BARS // len(groups)]
        for group in groups
    )
    subtitle = "Largest differences first; some will be chance"
    if bars:
        charts.append(BarChart(f"{tracing.measure} by skill", axis, bars, subtitle))
    return charts


def pushes_chart(explanation: Explanation, least: int) -> BarChart | None:
    if not (found := explanation.words.strongest(least) if explanation.words else {}):
        return None
    return BarChart(
        "Words that push the score",
        Axis(f"Push when the word is used ({explanation.parts.unit})"),
        tuple(Bar(word, push, UP if push > 0 else DOWN) for word, push in found.items()),
        "Right is towards being flagged",
        guide=0.0,
    )


def telling_chart(found: TellingWords) -> BarChart | None:
    if not found.shares:
        return None
    bars = tuple(
        Bar(
            f"{word} ({own:.0%} to {other:.0%})",
            own - other,
            (found.group if own > other else found.reference).position,
        )
        for word, (own, other) in found.shares.items()
    )
    axis = Axis("Difference in the share of students who use it", percent=True)
    subtitle = f"Right: more of {found.group.label}. Left: more of {found.reference.label}"
    return BarChart("Words that give the group away", axis, bars, subtitle, guide=0.0)
