"""The charts of an audit of many classes."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from edufair_core.analyses.classes.audit import TOP, ClassAudit, Tally
from edufair_core.analyses.classes.explanation import ClassExplanation
from edufair_core.analyses.classes.models import ClassModels
from edufair_core.arrays import Floats
from edufair_core.document.charts import Axis, HeatMap, Interval, IntervalChart

# Beyond this many columns, a cell has no room for its number.
_MOST_LABELLED = 12
_MOST_GROUPS = 12
_MOST_FEATURES = 5


def _labels(values: Floats, spec: str) -> tuple[tuple[str, ...], ...]:
    if values.shape[1] > _MOST_LABELLED:
        return ()
    return tuple(tuple(f"{100 * v:{spec}}".replace("-", "−") for v in row) for row in values)


def _numbered(names: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return column labels and row labels. If the names are long, columns get numbers."""
    if sum(map(len, names)) <= 40:
        return tuple(names), tuple(names)
    numbers = tuple(str(number) for number in range(1, len(names) + 1))
    return numbers, tuple(f"{name} ({n})" for name, n in zip(names, numbers, strict=True))


def confusion_chart(found: ClassAudit, own: Tally) -> HeatMap:
    totals = own.confusion.sum(axis=1, keepdims=True)
    shares = np.divide(own.confusion, totals, out=np.zeros_like(own.confusion), where=totals > 0)
    return HeatMap(
        f"Confusion matrix: {own.group.label}",
        Axis("Predicted"),
        Axis("Real"),
        *_numbered(found.classes.names),
        shares,
        (0, 1),
        _labels(shares, ".0f"),
        "Of 100 students in a row's class, how many are predicted to be in each",
    )


def models_chart(found: ClassModels) -> IntervalChart:
    rows = [Interval(row.name, row.accuracy, 0) for row in found.trained]
    rows += [Interval(row.name, row.accuracy, -1) for row in found.baselines]
    return IntervalChart(
        "How often each names the right class",
        Axis("Accuracy", (0, 1), percent=True),
        tuple(rows),
        found.baselines[0].accuracy.value,
        subtitle="Lines are 95% intervals; grey needs no model",
    )


def accuracy_charts(found: ClassAudit, attribute: str) -> list[IntervalChart]:
    kinds = {"accuracy": "Accuracy"}
    if found.overall.top_accuracy.defined and len(found.audits) > TOP:
        kinds["top_accuracy"] = f"Top-{TOP} accuracy"
    return [
        IntervalChart(
            f"{title} by group",
            Axis(title, (0, 1), percent=True),
            tuple(Interval(t.group.label, getattr(t, kind), t.group.position) for t in tallies),
            getattr(found.overall, kind).value,
            subtitle="The line marks all students. Groups also differ in their mix of classes",
        )
        for kind, title in kinds.items()
        if (tallies := found.tallies[attribute])
    ]


def steering_chart(found: ClassAudit, attribute: str) -> HeatMap | None:
    if not (tallies := sorted(found.tallies[attribute], key=lambda t: -t.group.n)[:_MOST_GROUPS]):
        return None
    excess = np.array([own.predicted - own.real for own in tallies]).T
    reach = max(0.05, float(np.abs(excess).max()))
    return HeatMap(
        "Who is steered towards which class",
        Axis(""),
        Axis(""),
        tuple(own.group.label for own in tallies),
        found.classes.names,
        excess,
        (-reach, reach),
        _labels(excess, "+z.0f"),
        "In 100 students, how many more are predicted than are there. Small groups vary by chance",
    )


def class_importance_chart(found: ClassExplanation) -> HeatMap:
    features = list(islice(found.permutation, _MOST_FEATURES))
    sizes = np.array([[own[name] for name in features] for own in found.by_class.values()])
    return HeatMap(
        "What each class relies on",
        Axis(""),
        Axis(""),
        tuple(features),
        tuple(found.by_class),
        sizes,
        (0, float(sizes.max()) or 1.0),
        _labels(sizes, ".0f"),
        "Mean size of the SHAP value, in points of probability",
    )
