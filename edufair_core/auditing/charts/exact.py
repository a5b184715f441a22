"""The charts of an audit. Each has a bounded number of points, however many students there are."""

from collections.abc import Sequence

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.auditing.change import AttributeChange, BeforeAfter
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS, RATE_GAPS
from edufair_core.auditing.measures.distances import score_span
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit
from edufair_core.auditing.sentences.findings import by_concern
from edufair_core.document.charts import Axis, Interval, IntervalChart, Line, LineChart, Shade
from edufair_core.stats import density
from edufair_core.stats.calibration import reliability
from edufair_core.stats.rates import confusion_by_cutoff, rate_of
from edufair_core.stats.roc import RocCurve

MOST_LINES = 8
_MOST_VERTICES = 400
_RATIO_LIMIT = 10.0

_SHARE = (0.0, 1.0)
FPR = Axis(FIGURES["fpr"].name, _SHARE, percent=True)
TPR = Axis(FIGURES["tpr"].name, (0.0, 1.02), percent=True)


def drawn_groups(audit: Audit, attribute: AttributeAudit) -> list[GroupAudit]:
    """The reference and the groups of most concern: more lines than this cannot be told apart."""
    groups = [attribute.reference, *by_concern(attribute)]
    return [group for group in groups if group.n][:MOST_LINES]


def vertices(curve: RocCurve) -> tuple[Floats, Floats]:
    if len(curve.fpr) <= _MOST_VERTICES:
        return curve.fpr, curve.tpr
    along = curve.fpr + curve.tpr
    passed = np.searchsorted(along, np.linspace(0, 2, _MOST_VERTICES // 2))
    # Both ends of each step that is met, so that a long tie keeps its corners.
    kept = np.unique(np.clip([passed - 1, passed], 0, len(along) - 1))
    return curve.fpr[kept], curve.tpr[kept]


def _roc_lines(groups: Sequence[GroupAudit]) -> tuple[Line, ...]:
    return tuple(
        Line(f"{g.label} (AUC {g.figures['auc'].value:.2f})", *vertices(g.curve), g.position)
        for g in groups
        if g.curve is not None
    )


def roc_chart(audit: Audit, attribute: AttributeAudit) -> LineChart | None:
    if not (lines := _roc_lines(drawn_groups(audit, attribute))):
        return None
    subtitle = "Nearer the top left is better"
    if len(attribute.groups) > MOST_LINES:
        subtitle += f"; {len(lines)} of {len(attribute.groups)} groups"
    return LineChart("ROC curves", FPR, TPR, lines, subtitle, diagonal=True)


def abroca_chart(
    group: GroupAudit, reference: GroupAudit, title: str = "ROC curves"
) -> LineChart | None:
    gap = group.gaps["abroca"]
    if not gap.estimate.defined or group.curve is None or reference.curve is None:
        return None
    a, b = lines = _roc_lines([reference, group])
    shade = Shade("ABROCA", np.append(a.x, b.x[::-1]), np.append(a.y, b.y[::-1]))
    subtitle = f"ABROCA {gap.estimate.value:.3f}; chance alone gives about {gap.chance:.3f}"
    return LineChart(title, FPR, TPR, lines, subtitle, shade, diagonal=True)


def _score_axis(audit: Audit, span: tuple[float, float]) -> Axis:
    scale = audit.cohort.scale
    ranks = scale.flip(np.arange(1.0, len(scale.bands) + 1)).tolist()
    title = "Score, reversed" if scale.reversed else "Score"
    return Axis(title, span, ticks=tuple(zip(ranks, scale.bands, strict=True)))


def density_chart(audit: Audit, group: GroupAudit, reference: GroupAudit) -> LineChart | None:
    """Drawn on the bins that MADD is measured on."""
    gap = group.gaps["madd"]
    if not gap.estimate.defined:
        return None
    span = score_span(audit.cohort, audit.overall.sample)
    edges = np.linspace(*span, gap.bins + 1)[1:-1]
    return binned_density_chart(audit, group, reference, span, edges)


def binned_density_chart(
    audit: Audit,
    group: GroupAudit,
    reference: GroupAudit,
    span: tuple[float, float],
    inner_edges: Floats,
) -> LineChart:
    """Heights are shares for the width of one of MADD's bins."""
    gap, edges, lines = group.gaps["madd"], np.r_[span[0], inner_edges, span[1]], []
    x, widths = np.repeat(edges, 2)[1:-1], np.diff(edges) * gap.bins / (span[1] - span[0])
    for side in (reference, group):
        cell = np.searchsorted(inner_edges, side.sample.score, side="right")
        shares = density.shares(np.bincount(cell, side.sample.weight, len(widths)))
        lines.append(Line(side.label, x, np.repeat(shares / widths, 2), side.position))
    top = 1.08 * max(float(line.y.max()) for line in lines)
    return LineChart(
        "Score distributions",
        _score_axis(audit, span),
        Axis("Share of the group", (0.0, top), percent=True),
        tuple(lines),
        f"MADD {gap.estimate.value:.3f} on {gap.bins} bins; chance gives about {gap.chance:.3f}",
        Shade("MADD", np.append(x, x[::-1]), np.append(lines[0].y, lines[1].y[::-1])),
        cutoff=audit.cutoff,
    )


def calibration_chart(audit: Audit, groups: Sequence[GroupAudit]) -> LineChart | None:
    lines = []
    for group in groups:
        if not group.figures["calibration"].defined:
            continue
        if points := reliability(group.sample, audit.study.min_group_size):
            x, y, low, high = np.array([(at, e.value, e.low, e.high) for at, e in points]).T
            lines.append(Line(group.label, x, y, group.position, low, high))
    if not lines:
        return None
    top = min(1.0, 0.1 + max(float(max(line.x.max(), line.y.max())) for line in lines))
    return LineChart(
        "Calibration",
        Axis("Predicted probability", (0.0, top), percent=True),
        Axis("Share with the outcome", (0.0, top), percent=True),
        tuple(lines),
        "On the diagonal, predictions come true",
        diagonal=True,
    )


def gap_axis(metric: str) -> Axis:
    return Axis(GAPS[metric].name, percent=GAPS[metric].unit == "points")


def interval_chart(
    audit: Audit, metric: str, title: str, x: Axis, rows: list[Interval]
) -> IntervalChart | None:
    if not (rows := [row for row in rows if row.estimate.defined]):
        return None
    band = GAPS[metric].tolerance(audit.study)
    if not GAPS[metric].has_sign:
        band = (0.0, band[1])
    low = min(band[0], *(row.estimate.low for row in rows))
    high = max(band[1], *(row.estimate.high for row in rows))
    if log := GAPS[metric].is_ratio:
        values = [row.estimate.value for row in rows if row.estimate.value > 0] or [1.0]
        low = max(low, min(1 / _RATIO_LIMIT, *values)) / 1.1
        high = min(high, max(_RATIO_LIMIT, *values)) * 1.1
        marks = (0.01, 0.1, 0.25, 0.5, 0.8, 1, 1.25, 2, 4, 10, 100)
        crowded = (0.8, 1.25) if high / low > 8 else ()
        x = Axis(
            x.title, (low, high), ticks=tuple((m, f"{m:g}") for m in marks if m not in crowded)
        )
    else:
        x = Axis(x.title, (low - (high - low) / 20, high + (high - low) / 20), x.percent)
    subtitle = "Lines are 95% intervals; the shaded band is the tolerance"
    return IntervalChart(title, x, tuple(rows), GAPS[metric].no_gap, band, subtitle, log)


def ratio_chart(audit: Audit, group: GroupAudit, reference: GroupAudit) -> IntervalChart | None:
    rows = [
        Interval(measure.name, group.gaps[metric].estimate, group.position, not measure.judged)
        for metric, measure in GAPS.items()
        if measure.is_ratio
    ]
    x = Axis(f"{group.label} ÷ {reference.label}")
    return interval_chart(audit, "selection_ratio", "Disparity ratios", x, rows)


def gap_chart(audit: Audit, attribute: AttributeAudit, metric: str) -> IntervalChart | None:
    rows = [
        Interval(group.label, group.gaps[metric].estimate, group.position)
        for group in by_concern(attribute, metric)[:30]
    ]
    title = f"Each group against {attribute.reference.label}"
    return interval_chart(audit, metric, title, gap_axis(metric), rows)


def change_chart(result: BeforeAfter, attribute: AttributeChange) -> IntervalChart | None:
    lead, rows = attribute.lead, []
    for other in attribute.others[:15]:
        change, group = other.gaps[lead], other.group
        rows.append(Interval(f"{group.label}, before", change.before, group.position, hollow=True))
        rows.append(Interval(f"{group.label}, after", change.after, group.position))
    title = f"Before and after, against {attribute.reference.group.label}"
    return interval_chart(result.before, lead, title, gap_axis(lead), rows)


def _sweep(audit: Audit) -> tuple[Floats, tuple[float, float]]:
    score = audit.overall.sample.score
    cutoffs = np.unique(np.quantile(score, np.linspace(0, 0.995, 120), method="lower"))
    return cutoffs, score_span(audit.cohort, audit.overall.sample)


def tradeoff_chart(audit: Audit) -> LineChart:
    return swept_chart(audit, *_sweep(audit))


def swept_chart(audit: Audit, cutoffs: Floats, span: tuple[float, float]) -> LineChart:
    cells = confusion_by_cutoff(audit.overall.sample, cutoffs)
    rates = ["selection_rate"]
    if audit.cohort.outcome.known:
        rates += ["precision", "tpr"]
    # Styles that the first groups do not use: these lines are not groups.
    lines = tuple(
        Line(FIGURES[rate].name, cutoffs, rate_of(rate, cells), style)
        for rate, style in zip(rates, (-1, 6, 5), strict=False)
    )
    y = Axis("All students", (0.0, 1.02), percent=True)
    title, subtitle = (
        "Precision and recall at every cut-off",
        "The upright line is the cut-off in use",
    )
    return LineChart(title, _score_axis(audit, span), y, lines, subtitle, cutoff=audit.cutoff)


def gap_sweep_chart(audit: Audit, attribute: AttributeAudit, metric: str) -> LineChart:
    """`metric` is the difference or ratio of a rate."""
    cutoffs, span = _sweep(audit)

    def swept(group: GroupAudit) -> Floats:
        return RATE_GAPS[metric].of.cells.rate(confusion_by_cutoff(group.sample, cutoffs))

    reference, lines = swept(attribute.reference), []
    for group in drawn_groups(audit, attribute)[1:]:
        gap = RATE_GAPS[metric].between(swept(group), reference)
        lines.append(
            Line(group.label, cutoffs, np.where(np.isfinite(gap), gap, np.nan), group.position)
        )
    return LineChart(
        "The gap at every cut-off",
        _score_axis(audit, span),
        gap_axis(metric),
        tuple(lines),
        f"Against {attribute.reference.label}; the shaded band is the tolerance",
        band=GAPS[metric].tolerance(audit.study),
        cutoff=audit.cutoff,
    )
