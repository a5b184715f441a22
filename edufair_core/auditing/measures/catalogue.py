"""The catalogue of measures. A new one is one call of `register` here, and every audit has it."""

from typing import Any, TypeVar

from edufair_core.auditing.measures.figure_kinds import (
    F1,
    Auc,
    Calibration,
    CurveArea,
    GroupFigure,
    RateFigure,
)
from edufair_core.auditing.measures.gap_kinds import (
    Abroca,
    FigureGap,
    GapMeasure,
    LargerGap,
    Madd,
    RateGap,
)
from edufair_core.auditing.measures.measure import Measure
from edufair_core.auditing.measures.wording import RankingWording, RateWording, SelectionWording
from edufair_core.cohort.needs import ROC_CURVE, need_for
from edufair_core.stats import roc
from edufair_core.stats.rates import RATES, Cells

M = TypeVar("M", bound=Measure)

# Reports list the measures in the order in which they are registered.
FIGURES: dict[str, GroupFigure] = {}
GAPS: dict[str, GapMeasure] = {}
RATE_GAPS: dict[str, RateGap] = {}


def register(measure: M) -> M:
    """Add a figure or a gap to every audit, and return it. A gap brings its figure along."""
    if measure.key in FIGURES or measure.key in GAPS:
        raise ValueError(f'There is already a measure with the key "{measure.key}".')
    if isinstance(measure, FigureGap) and FIGURES.get(measure.figure) != measure.of:
        register(measure.of)
    if isinstance(measure, GroupFigure):
        FIGURES[measure.key] = measure
    if isinstance(measure, GapMeasure):
        GAPS[measure.key] = measure
    if isinstance(measure, RateGap):
        RATE_GAPS[measure.key] = measure
    return measure


def rate(key: str, name: str, about: str, cells: Cells, **fields: Any) -> RateFigure:
    """Describe a share of students by the cells of the confusion table that it counts."""
    return RateFigure(key, name, about, "share", cells=cells, **fields)


def difference(key: str, name: str, about: str, of: RateFigure, **fields: Any) -> RateGap:
    """Describe the gap in a rate, in percentage points."""
    about = f"{about}: the group minus the reference."
    return RateGap(key, name, about, "points", of=of, need=need_for(of.cells), **fields)


def ratio(key: str, name: str, about: str, of: RateFigure, **fields: Any) -> RateGap:
    """Describe the gap in a rate, as a ratio."""
    about, need = f"{about}: the group divided by the reference.", need_for(of.cells)
    return RateGap(
        key, name, about, "ratio", of=of, need=need, tolerated="ratio_tolerance", **fields
    )


OUTCOME_RATE = register(
    rate(
        "outcome_rate",
        "Outcome rate",
        "The share of students who have the outcome.",
        RATES["outcome_rate"],
    )
)
SELECTION_RATE = register(
    rate(
        "selection_rate",
        "Flagged",
        "The share of students whom the model flags.",
        RATES["selection_rate"],
        depends_on_use=True,
    )
)
TPR = register(
    rate(
        "tpr",
        "Found (recall, TPR)",
        "Of students with the outcome, the share who are flagged.",
        RATES["tpr"],
    )
)
FNR = register(
    rate(
        "fnr",
        "Missed (FNR)",
        "Of students with the outcome, the share who are not flagged.",
        RATES["fnr"],
        improves=-1,
    )
)
FPR = register(
    rate(
        "fpr",
        "Wrongly flagged (FPR)",
        "Of students without the outcome, the share flagged.",
        RATES["fpr"],
        improves=-1,
    )
)
PRECISION = register(
    rate(
        "precision",
        "Precision",
        "Of flagged students, the share who have the outcome.",
        RATES["precision"],
    )
)
ACCURACY = register(
    rate("accuracy", "Accuracy", "The share of students whose flag is right.", RATES["accuracy"])
)
register(
    F1(
        "f1",
        "F1",
        "Precision and recall in one figure, from 0 to 1.",
        "area",
        cells=RATES["jaccard"],
    )
)
AUC = register(
    Auc(
        "auc",
        "AUC",
        "How often a student with the outcome scores above one without: 0.5 is a coin toss.",
        "area",
        area=roc.auc,
    )
)
register(
    CurveArea(
        "pr_auc",
        "PR-AUC",
        "Precision averaged over all cut-offs; guessing gives the outcome rate.",
        "area",
        area=roc.average_precision,
    )
)
CALIBRATION = register(
    Calibration(
        "calibration",
        "Calibration error",
        "Mean predicted probability minus the outcome rate: above 0, the model overestimates.",
        "points",
    )
)

ABROCA = register(
    Abroca(
        "abroca",
        "ABROCA",
        "The area between two groups' ROC curves: 0 if the model ranks both equally well.",
        "area",
        of=AUC,
        tolerated="abroca_tolerance",
        need=ROC_CURVE,
        tested_with="abroca",
        told_as=RankingWording(
            "how well students are ranked",
            "ranking",
            matters_if="the scores were used to rank students",
        ),
    )
)
register(
    FigureGap(
        "auc_difference",
        "AUC difference",
        "AUC: the group minus the reference.",
        "signed area",
        of=AUC,
        tolerated="abroca_tolerance",
    )
)
register(
    Madd(
        "madd",
        "MADD",
        "How differently two groups' scores are spread, from 0 (alike) to 2 (no overlap).",
        "area",
        judged=False,
        most=2.0,
    )
)
SELECTION_GAP = register(
    difference(
        "selection_difference", "Selection gap", "Demographic parity. Share flagged", SELECTION_RATE
    )
)
SELECTION_RATIO = register(
    ratio(
        "selection_ratio",
        "Selection ratio",
        "Disparate impact. Share flagged",
        SELECTION_RATE,
        told_as=SelectionWording(
            "who is flagged",
            "flags",
            SELECTION_RATE,
            "flags",
            "flagged",
            perfect=OUTCOME_RATE,
            matters_if="flags led to an opportunity",
        ),
    )
)
register(
    ratio(
        "outcome_ratio",
        "Outcome ratio",
        "A perfect model's selection ratio. Outcome rate",
        OUTCOME_RATE,
        judged=False,
        depends_on_model=False,
    )
)
RECALL_GAP = register(
    difference(
        "tpr_difference",
        "Recall gap",
        "Equal opportunity. Share found",
        TPR,
        tested_with="fnr_difference",
    )
)
register(ratio("tpr_ratio", "Recall ratio", "Share found", TPR, tested_with="fnr_difference"))
MISS_GAP = register(
    difference(
        "fnr_difference",
        "Miss rate gap",
        "Share missed",
        FNR,
        tested_with="fnr_difference",
        is_error=True,
        # Near either end, miss rates cannot be as far apart as their usual tolerance.
        next_to_none=0.05,
        told_as=RateWording(
            "who is missed",
            "misses",
            FNR,
            "misses",
            "missed",
            "found",
            matters_if="flags led to support",
        ),
    )
)
register(ratio("fnr_ratio", "Miss rate ratio", "Share missed", FNR, tested_with="fnr_difference"))
WRONG_FLAG_GAP = register(
    difference(
        "fpr_difference",
        "Wrong flag gap",
        "Share wrongly flagged",
        FPR,
        tested_with="fpr_difference",
        is_error=True,
        told_as=RateWording(
            "who is wrongly flagged",
            "wrong flags",
            FPR,
            "wrongly flags",
            "wrongly flagged",
            matters_if="flags led to a sanction",
        ),
    )
)
register(
    ratio(
        "fpr_ratio", "Wrong flag ratio", "Share wrongly flagged", FPR, tested_with="fpr_difference"
    )
)
EQUALISED_ODDS = register(
    LargerGap(
        "equalized_odds_difference",
        "Equalised odds gap",
        "The larger of the differences in missed and in wrongly flagged, whatever its sign.",
        "points",
        parts=(RECALL_GAP, WRONG_FLAG_GAP),
    )
)
register(
    difference("precision_difference", "Precision gap", "Predictive parity. Precision", PRECISION)
)
register(ratio("precision_ratio", "Precision ratio", "Precision", PRECISION))
register(difference("accuracy_difference", "Accuracy gap", "Accuracy", ACCURACY))
register(
    FigureGap(
        "calibration_difference",
        "Calibration gap",
        "Calibration error: the group minus the reference.",
        "points",
        of=CALIBRATION,
    )
)

# The measures that a verdict can rest on, in the order in which their gaps are told.
MAIN_GAPS: dict[str, FigureGap] = {
    gap.key: gap for gap in (MISS_GAP, WRONG_FLAG_GAP, SELECTION_RATIO, ABROCA)
}
# The gaps that are also measured within strata, such as modules.
WITHIN_GAPS = {gap.key: gap for gap in (MISS_GAP, WRONG_FLAG_GAP, SELECTION_GAP, SELECTION_RATIO)}
# The figures whose change is shown after a remedy.
CHANGED_FIGURES: tuple[GroupFigure, ...] = (AUC, ACCURACY, FNR, FPR, PRECISION, SELECTION_RATE)
