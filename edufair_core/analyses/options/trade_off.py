"""The balanced list from no strength to full. All is worked out once, so a slider only draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.analyses.debiasing.strengths import ListAtStrength, strengths_task
from edufair_core.analyses.options.charts import (
    FOUND_AXIS,
    USE_STYLES,
    figure_title,
    gap_size_axis,
    on_axis,
)
from edufair_core.analyses.options.standard import Remedy
from edufair_core.analysis import Analysis
from edufair_core.auditing.charts.exact import FPR, TPR, vertices
from edufair_core.auditing.judging.counts import Counts
from edufair_core.auditing.judging.figures import ModelFigures, draws_of
from edufair_core.auditing.judging.judge import Aim, RemedyJudge
from edufair_core.auditing.judging.judgement import Judgement
from edufair_core.auditing.measures.catalogue import MAIN_GAPS
from edufair_core.auditing.measures.counts import how_many
from edufair_core.auditing.measures.gap_kinds import FigureGap
from edufair_core.auditing.result import AttributeAudit, GroupAudit
from edufair_core.auditing.sentences import change
from edufair_core.document.charts import (
    Axis,
    Line,
    LineChart,
    Point,
    RateChart,
    RatePanel,
    RateRow,
    ScatterChart,
    Shade,
)
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task
from edufair_core.stats.roc import abroca
from edufair_core.study.steps import Step

_MOST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Stop:
    """The list at one strength. `gap` is signed, as the audit's leading pair has it."""

    strength: float
    gap: float
    overall: Counts
    sides: tuple[tuple[str, Counts], ...]
    rates: Mapping[str, tuple[RateRow, ...]]
    curves: tuple[Line, ...]
    abroca: float


@dataclass(frozen=True, eq=False)
class TradeOff:
    remedy: Remedy
    attribute: str
    measure: FigureGap
    stops: tuple[Stop, ...]

    def at(self, strength: float) -> Stop:
        return min(self.stops, key=lambda stop: abs(stop.strength - strength))


def trade_off_task(analysis: Analysis, attribute: str, remedy: Remedy) -> Task[TradeOff]:
    """Return the task that traces one of the two balanced lists among the options."""
    audit, study = analysis.audit, remedy.applied_to(analysis.study)
    strengths = strengths_task(analysis.with_study(study))

    def trace(progress: Progress) -> TradeOff:
        judge = RemedyJudge(audit)
        aim = judge.aim(attribute)
        stops = tuple(_stop(aim, own) for own in strengths.do(progress))
        return TradeOff(remedy, attribute, MAIN_GAPS[aim.metric], stops)

    return Task(f"trade-off of {remedy.id}", (attribute, study.read_by(Step.VERDICTS)), trace)


def _stop(aim: Aim, listed: ListAtStrength) -> Stop:
    audit, name, measure = aim.audit, aim.attribute.name, MAIN_GAPS[aim.metric]
    cohorts = (cohort for cohort, _ in draws_of(audit))
    model = ModelFigures(list(zip(cohorts, listed.by_draw, strict=True)), audit.study)

    def counts(group: GroupAudit) -> Counts:
        rows = group.rows
        return Counts.of(group.sample.outcome, audit.flagged[rows], listed.flagged[rows])

    def row(attribute: AttributeAudit, like: GroupAudit) -> RateRow:
        group = model.group(attribute.name, like)
        figure = group.figures[measure.figure]
        return RateRow(like.label, figure, like.position, how_many(group, measure.of))

    worse, better = (model.group(name, side) for side in (aim.worse, aim.better))
    curves = tuple(
        Line(side.label, *vertices(side.curve), side.position)
        for side in (worse, better)
        if side.curve
    )
    return Stop(
        listed.strength,
        model.gap(aim.attribute, worse.key, better.key, aim.metric).estimate.value,
        counts(audit.overall),
        tuple((side.people, counts(side)) for side in (aim.worse, aim.better)),
        {own.name: tuple(row(own, g) for g in groups) for own, groups in _shown_groups(aim)},
        curves,
        abroca(worse.curve, better.curve) if worse.curve and better.curve else np.nan,
    )


def _shown_groups(aim: Aim) -> list[tuple[AttributeAudit, list[GroupAudit]]]:
    """List each column's groups, or its two furthest apart if there is no room for all."""
    measure = MAIN_GAPS[aim.metric]
    others = [own for own in aim.audit.attributes if not own.crossed and own is not aim.attribute]
    attributes = [aim.attribute, *others][: _MOST_ROWS // 2]
    found = []
    for attribute in attributes:
        groups = [own for own in attribute.groups if own.n and measure.need.is_met_by(own.sample)]
        if len(groups) > _MOST_ROWS // len(attributes):
            ends = attribute.worst.worse.key, attribute.worst.better.key
            groups = [own for own in groups if own.key in ends]
        if len(groups) > 1:
            found.append((attribute, sorted(groups, key=lambda own: own.position)))
    return found


def stop_sentence(trade_off: TradeOff, stop: Stop) -> str:
    if stop.strength == 0:
        return "At no strength, this is the model as it stands."
    figures = change.from_to(trade_off.measure, trade_off.stops[0].gap, stop.gap)
    price = change.price_of(trade_off.measure, list(stop.sides), stop.overall)
    return f"At {stop.strength:.0%} strength the gap goes {figures}. {price}"


def trade_off_chart(
    trade_offs: Sequence[TradeOff],
    chosen: TradeOff,
    stop: Stop,
    others: Sequence[tuple[str, Judgement]],
) -> ScatterChart:
    """Draw each balanced list at every strength, among the `others`, which are named remedies.

    One that flags more students finds more for that reason alone, so it is left out.
    """
    measure = chosen.measure

    def point(own: TradeOff, at: Stop) -> Point:
        place, name = (on_axis(measure, at.gap), at.overall.more_found), own.remedy.name
        label, style = f"{name} at {at.strength:.0%} strength", USE_STYLES[own.remedy.group_use]
        if at is stop:
            return Point(*place, f"{at.strength:.0%}", label, "Your choice", 5, size=1.7)
        if at.strength == 0:
            return Point(*place, "Now", "The model as it stands", name, style, size=0.7)
        return Point(*place, "", label, name, style, size=0.7)

    points = [
        Point(
            on_axis(measure, own.gap.after.value),
            own.overall.more_found,
            "",
            name,
            "Others",
            -1,
            0.7,
        )
        for name, own in others
        if own.gap.change.defined and not change.more_flagged_clause(own.overall)
    ]
    points += [point(own, at) for own in trade_offs if own is not chosen for at in own.stops[1:]]
    path = [point(chosen, at) for at in chosen.stops]
    marked = sorted(path, key=lambda own: own.kind == "Your choice")
    widest = max(own.x for own in (*points, *path))
    return ScatterChart(
        "What closing the gap costs",
        replace(gap_size_axis(measure.key, chosen.attribute), range=(-widest / 15, 1.1 * widest)),
        FOUND_AXIS,
        (*marked[:-1], *points, marked[-1]),
        "Top left is best",
        path=tuple(path),
    )


def rates_chart(trade_off: TradeOff, stop: Stop) -> RateChart:
    """Draw the groups' rates at one strength, on a scale that holds for all strengths."""
    ends = (row.estimate.high for at in trade_off.stops for own in at.rates.values() for row in own)
    title = figure_title(trade_off.measure)
    return RateChart(
        f"{title}, by group",
        Axis(title, (0.0, min(1.0, 1.05 * max(ends))), percent=True),
        tuple(RatePanel(name, "inconclusive", "", rows) for name, rows in stop.rates.items()),
        "Lines are 95% intervals",
    )


def roc_chart(trade_off: TradeOff, stop: Stop) -> LineChart | None:
    if len(stop.curves) < 2:
        return None
    (a, b), before = stop.curves, trade_off.stops[0].abroca
    was, now = f"{before:.3f}", f"{stop.abroca:.3f}"
    subtitle = f"The gap in ranking (ABROCA) stays at {was}"
    if now != was:
        subtitle = f"The gap in ranking (ABROCA) {'rises' if stop.abroca > before else 'falls'}"
        subtitle += f" from {was} to {now}"
    shade = Shade("ABROCA", np.append(a.x, b.x[::-1]), np.append(a.y, b.y[::-1]))
    return LineChart("ROC curves", FPR, TPR, stop.curves, subtitle, shade, diagonal=True)
