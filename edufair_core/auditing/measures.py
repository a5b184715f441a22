"""Every measure that is reported: its name, a line of help, and how it is written."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.metrics.estimate import Estimate
from edufair_core.study import Study

Unit = Literal["share", "points", "size", "area", "signed area", "ratio"]

_FORMATS: dict[Unit, tuple[float, str, str]] = {
    "share": (100, ".1f", "%"),
    "points": (100, "+z.1f", " points"),
    "size": (100, ".1f", " points"),
    "area": (1, ".3f", ""),
    "signed area": (1, "+z.3f", ""),
    "ratio": (1, ".2f", ""),
}
_CHANGE_UNITS: dict[Unit, Unit] = {
    "share": "points",
    "size": "points",
    "area": "signed area",
    "ratio": "signed area",
}


@dataclass(frozen=True)
class Measure:
    name: str
    help: str
    unit: Unit
    figure: str = ""
    """For a gap, the group figure that it compares."""
    judged: bool = True
    most: float = 1.0

    @property
    def limits(self) -> tuple[float, float]:
        """The values that it can take."""
        lowest = -1.0 if self.unit in ("points", "signed area") else 0.0
        return lowest, np.inf if self.unit == "ratio" else self.most

    @property
    def no_gap(self) -> float:
        return 1.0 if self.unit == "ratio" else 0.0

    @property
    def change(self) -> "Measure":
        """The same measure, written as a signed change."""
        return replace(self, unit=_CHANGE_UNITS.get(self.unit, self.unit))

    def number(self, value: float, with_unit: bool = True) -> str:
        factor, spec, unit = _FORMATS[self.unit]
        return format(value * factor, spec).replace("-", "−") + (unit if with_unit else "")

    def text(self, estimate: Estimate, with_unit: bool = True) -> str:
        """The value with its interval, or the reason why there is none."""
        if not estimate.defined:
            return estimate.reason
        if estimate.low == estimate.high:
            return self.number(estimate.value, with_unit)
        low, high = (self.number(end, with_unit=False) for end in (estimate.low, estimate.high))
        return f"{self.number(estimate.value, with_unit)} ({low} to {high})"


FIGURES = {
    "outcome_rate": Measure("Outcome rate", "The share of students who have the outcome.", "share"),
    "selection_rate": Measure("Flagged", "The share of students whom the model flags.", "share"),
    "tpr": Measure(
        "Found (recall, TPR)", "Of students with the outcome, the share who are flagged.", "share"
    ),
    "fnr": Measure(
        "Missed (FNR)", "Of students with the outcome, the share who are not flagged.", "share"
    ),
    "fpr": Measure(
        "Wrongly flagged (FPR)", "Of students without the outcome, the share flagged.", "share"
    ),
    "precision": Measure(
        "Precision", "Of flagged students, the share who have the outcome.", "share"
    ),
    "accuracy": Measure("Accuracy", "The share of students whose flag is right.", "share"),
    "f1": Measure("F1", "Precision and recall in one figure, from 0 to 1.", "area"),
    "auc": Measure(
        "AUC",
        "How often a student with the outcome scores above one without: 0.5 is a coin toss.",
        "area",
    ),
    "pr_auc": Measure(
        "PR-AUC", "Precision averaged over all cut-offs; guessing gives the outcome rate.", "area"
    ),
    "calibration": Measure(
        "Calibration error",
        "Mean predicted probability minus the outcome rate: above 0, the model overestimates.",
        "points",
    ),
}


def _difference(name: str, figure: str, about: str) -> Measure:
    return Measure(name, f"{about}: the group minus the reference.", "points", figure)


def _ratio(name: str, figure: str, about: str, judged: bool = True) -> Measure:
    return Measure(name, f"{about}: the group divided by the reference.", "ratio", figure, judged)


GAPS = {
    "abroca": Measure(
        "ABROCA",
        "The area between two groups' ROC curves: 0 if the model ranks both equally well.",
        "area",
        "auc",
    ),
    "auc_difference": Measure(
        "AUC difference", "AUC: the group minus the reference.", "signed area", "auc"
    ),
    "madd": Measure(
        "MADD",
        "How differently two groups' scores are spread, from 0 (alike) to 2 (no overlap).",
        "area",
        judged=False,
        most=2.0,
    ),
    "selection_difference": _difference(
        "Selection gap", "selection_rate", "Demographic parity. Share flagged"
    ),
    "selection_ratio": _ratio(
        "Selection ratio", "selection_rate", "Disparate impact. Share flagged"
    ),
    "outcome_ratio": _ratio(
        "Outcome ratio", "outcome_rate", "A perfect model's selection ratio. Outcome rate", False
    ),
    "tpr_difference": _difference("Recall gap", "tpr", "Equal opportunity. Share found"),
    "tpr_ratio": _ratio("Recall ratio", "tpr", "Share found"),
    "fnr_difference": _difference("Miss rate gap", "fnr", "Share missed"),
    "fnr_ratio": _ratio("Miss rate ratio", "fnr", "Share missed"),
    "fpr_difference": _difference("Wrong flag gap", "fpr", "Share wrongly flagged"),
    "fpr_ratio": _ratio("Wrong flag ratio", "fpr", "Share wrongly flagged"),
    "equalized_odds_difference": Measure(
        "Equalised odds gap",
        "The larger of the differences in missed and in wrongly flagged, whatever its sign.",
        "points",
    ),
    "precision_difference": _difference(
        "Precision gap", "precision", "Predictive parity. Precision"
    ),
    "precision_ratio": _ratio("Precision ratio", "precision", "Precision"),
    "accuracy_difference": _difference("Accuracy gap", "accuracy", "Accuracy"),
    "calibration_difference": _difference("Calibration gap", "calibration", "Calibration error"),
}

RATE_GAPS = {
    gap: measure
    for gap, measure in GAPS.items()
    if measure.figure and FIGURES[measure.figure].unit == "share"
}


def tolerance(gap: str, study: Study) -> tuple[float, float]:
    """The band within which a gap is accepted."""
    if GAPS[gap].unit == "ratio":
        return study.ratio_tolerance, 1 / study.ratio_tolerance
    width = study.abroca_tolerance if GAPS[gap].figure == "auc" else study.difference_tolerance
    return -width, width


def gap_size(gap: str, values: Floats) -> Floats:
    """The distance from no gap. A ratio and its inverse are equally far."""
    if GAPS[gap].unit != "ratio":
        return np.abs(values)
    return 1 - np.minimum(values, 1 / np.maximum(values, 1e-12))
