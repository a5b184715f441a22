"""The charts that set the learners side by side."""

import numpy as np

from edufair_core.analyses.models.comparison import ModelComparison, ModelRow
from edufair_core.auditing.charts.exact import FPR, TPR, gap_axis, interval_chart, vertices
from edufair_core.auditing.measures.catalogue import FIGURES
from edufair_core.document.charts import Axis, Interval, IntervalChart, Line, LineChart
from edufair_core.stats.roc import RocCurve
from edufair_core.vocabulary import LEARNERS

_RECALLS = np.linspace(0.005, 1, 200)


def _style(row: ModelRow) -> int:
    return [*LEARNERS, row.id].index(row.id)


def _curves(found: ModelComparison) -> list[tuple[ModelRow, RocCurve]]:
    return [(row, curve) for row in found.rows if (curve := row.audit.overall.curve) is not None]


def auc_chart(found: ModelComparison) -> IntervalChart:
    rows = tuple(Interval(row.name, row.auc, _style(row)) for row in found.rows if row.auc.defined)
    x = Axis("AUC", (min([0.5, *(row.estimate.low for row in rows)]) - 0.02, 1.0))
    subtitle = "Lines are 95% intervals; 0.5 is guessing, and 1 is perfect"
    return IntervalChart("How well each puts the students in order", x, rows, 0.5, None, subtitle)


def roc_chart(found: ModelComparison) -> LineChart:
    lines = tuple(
        Line(f"{row.name} ({row.auc.value:.3f})", *vertices(curve), _style(row))
        for row, curve in _curves(found)
    )
    subtitle = "With AUC; the diagonal is guessing"
    return LineChart("ROC curves", FPR, TPR, lines, subtitle, diagonal=True)


def precision_recall_chart(found: ModelComparison) -> LineChart:
    rate, lines = found.majority.figures["outcome_rate"].value, []
    for row, curve in _curves(found):
        # Each recall has the precision of the first cut-off that reaches it, as in PR-AUC.
        reached = np.searchsorted(curve.tpr, _RECALLS)
        hits = rate * curve.tpr[reached]
        precision = hits / (hits + (1 - rate) * curve.fpr[reached])
        area = row.audit.overall.figures["pr_auc"].value
        lines.append(Line(f"{row.name} ({area:.3f})", _RECALLS, precision, _style(row)))
    lines.append(Line(f"Guessing ({rate:.3f})", np.array([0.0, 1.0]), np.full(2, rate), -1))
    return LineChart(
        "Precision-recall curves",
        Axis(FIGURES["tpr"].name, (0.0, 1.0), percent=True),
        Axis(FIGURES["precision"].name, (0.0, 1.02), percent=True),
        tuple(lines),
        "With PR-AUC; higher is better",
    )


def gap_chart(found: ModelComparison, attribute: str, key: str) -> IntervalChart | None:
    best, rows = found.best.audit, []
    shown = best.attribute(attribute)
    for row in found.rows:
        gap = row.audit.attribute(attribute).group(key).gaps[shown.lead]
        rows.append(Interval(row.name, gap.estimate, _style(row)))
    title = f"{shown.group(key).label} against {shown.reference.label}"
    return interval_chart(best, shown.lead, title, gap_axis(shown.lead), rows)
