"""The measures of predicted marks. An error is the predicted mark less the real one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import exp, sqrt

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.auditing.measures import gaps
from edufair_core.auditing.measures.distances import TwoGroups
from edufair_core.auditing.measures.figure_kinds import GroupFigure, RateFigure
from edufair_core.auditing.measures.gap_kinds import FigureGap, RateGap
from edufair_core.auditing.measures.mark_wording import AccuracyWording, FarOffWording, LevelWording
from edufair_core.auditing.result import NOBODY, Audit, Gap, GroupAudit
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.outcomes.marks import Marks
from edufair_core.stats.agreement import Agreement
from edufair_core.stats.rates import RATES
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.estimate import Estimate, exact, undefined
from edufair_core.stats.uncertainty.means import Mean, mean_difference
from edufair_core.study import Study

# A group's own spread of errors is trusted sooner than the spread of their squares.
_TRUSTED_FOR_MEANS, _TRUSTED_FOR_SQUARES = 10, 100


@dataclass(frozen=True, kw_only=True)
class MarkFigure(GroupFigure):
    estimate: Callable[[Agreement], Estimate]
    screen: tuple[float, float] = (-np.inf, np.inf)
    """The field flags a value outside this range."""
    needs_second_rater: bool = False

    def why_undefined(self, cohort: Cohort, sample: Sample) -> str:
        return "" if len(sample) else NOBODY


@dataclass(frozen=True, kw_only=True)
class MarkGap(FigureGap):
    """The difference of two groups' mean errors. Each group keeps its `means` by figure."""

    def estimate(self, two: TwoGroups) -> Gap:
        return self.of_groups(two.own.group, two.other.group)

    def of_groups(self, own: GroupAudit, other: GroupAudit) -> Gap:
        if not all(group.figures[self.figure].defined for group in (own, other)):
            return gaps.missing_gap(self.figure, own, other)
        return self._of_defined(own, other)

    def _of_defined(self, own: GroupAudit, other: GroupAudit) -> Gap:
        return gap_of_means(own.means[self.figure], other.means[self.figure])

    def rough_gaps(
        self, groups: Sequence[GroupAudit], a: Ints, b: Ints, study: Study
    ) -> tuple[Floats, Floats, Floats]:
        value, low, high = self._values_and_ends(groups)
        ends = [self.tolerances_apart(high[i], low[j], study) for i, j in ((a, b), (b, a))]
        size = self.tolerances_apart(value[a], value[b], study)
        return size, size, np.maximum(*ends)


class RmseRatio(MarkGap):
    def _of_defined(self, own: GroupAudit, other: GroupAudit) -> Gap:
        a, b = own.means[self.figure], other.means[self.figure]
        if a.value > 0 and b.value > 0:
            gap = gap_of_means(a.logged(), b.logged(), _TRUSTED_FOR_SQUARES)
            return replace(gap, estimate=gap.estimate.mapped(lambda logs: exp(logs / 2)))
        # A group without any error has no size of errors, so it is compared in how often they come.
        gap = gaps.rate_difference(own.rates[ANY_ERROR], other.rates[ANY_ERROR])
        if a.value == b.value:
            return replace(gap, estimate=exact(1.0))
        ratio = gap.ratio and gap.ratio.mapped(sqrt)
        estimate = ratio if ratio and b.value else undefined(f"no error among {other.label}")
        return replace(gap, estimate=estimate, ratio=ratio)


def gap_of_means(a: Mean, b: Mean, trusted_from: float = _TRUSTED_FOR_MEANS) -> Gap:
    estimate, p_value = mean_difference(a, b, trusted_from)
    few_clusters = gaps.in_few_clusters(a.spread, b.spread)
    return Gap(estimate, p_value, (a.students, b.students), few_clusters=few_clusters)


ANY_ERROR = "any_error"
MEAN_ERROR = MarkFigure(
    "mean_error",
    "Mean error",
    "The predicted less the real mark, on average: below 0, the group is marked too low.",
    "signed marks",
    estimate=Agreement.mean_error,
)
RMSE = MarkFigure(
    "rmse",
    "Typical error (RMSE)",
    "The root of the mean squared error, in marks.",
    "marks",
    estimate=Agreement.rmse,
    improves=-1,
)
QWK = MarkFigure(
    "qwk",
    "QWK",
    "Quadratic weighted kappa: agreement with the real marks, where 0 is chance and 1 is perfect.",
    "area",
    estimate=Agreement.qwk,
    screen=(0.7, np.inf),
)
DSM = MarkFigure(
    "dsm",
    "DSM",
    "The difference of standardised means: the group's mean error once predicted and real marks "
    "have the same mean and spread, in standard deviations.",
    "signed area",
    estimate=Agreement.dsm,
    screen=(-0.1, 0.1),
)
RATER_QWK = MarkFigure(
    "rater_qwk",
    "QWK of the two raters",
    "Their agreement on the work that both marked.",
    "area",
    estimate=Agreement.rater_qwk,
    needs_second_rater=True,
)
_ESTIMATED = (
    MEAN_ERROR,
    RMSE,
    MarkFigure(
        "mae",
        "Mean absolute error",
        "The mean size of an error, in marks.",
        "marks",
        estimate=Agreement.mae,
    ),
    MarkFigure(
        "correlation",
        "Correlation",
        "Pearson's, between predicted and real marks.",
        "area",
        estimate=Agreement.correlation,
    ),
    QWK,
    MarkFigure(
        "smd",
        "SMD",
        "The standardised mean difference: the mean error in standard deviations of the group's "
        "real marks.",
        "signed area",
        estimate=Agreement.smd,
        screen=(-0.15, 0.15),
    ),
    DSM,
    MarkFigure(
        "exact_agreement",
        "Exact agreement",
        "The share whose predicted mark, rounded to the scale, is the real one.",
        "share",
        estimate=lambda marks: marks.within_steps(0),
    ),
    MarkFigure(
        "adjacent_agreement",
        "Adjacent agreement",
        "The share whose rounded mark is at most one step of the scale out.",
        "share",
        estimate=lambda marks: marks.within_steps(1),
    ),
    RATER_QWK,
    MarkFigure(
        "prmse",
        "PRMSE",
        "Proportional reduction in mean squared error: how well the model predicts the mark that "
        "many raters would give on average. At 1 it does so perfectly.",
        "area",
        estimate=Agreement.prmse,
        needs_second_rater=True,
    ),
)
MARK_FIGURES = {figure.key: figure for figure in _ESTIMATED}

MEAN_ERROR_GAP = MarkGap(
    "mean_error_difference",
    "Mean error gap",
    "Mean error: the group minus the reference.",
    "signed marks",
    of=MEAN_ERROR,
    tolerated="mark_tolerance",
    tested_with="mean_error_difference",
    told_as=LevelWording("who is marked too low or too high", "mean error"),
)
RMSE_RATIO = RmseRatio(
    "rmse_ratio",
    "Typical error ratio",
    "Typical error (RMSE): the group divided by the reference.",
    "ratio",
    of=RMSE,
    tolerated="ratio_tolerance",
    tested_with="rmse_ratio",
    told_as=AccuracyWording("how accurately students are marked", "accuracy"),
)
MARK_LEADS = {gap.key: gap for gap in (MEAN_ERROR_GAP, RMSE_RATIO)}


def _far_off(side: str, direction: str) -> RateGap:
    about = f"The share marked too {direction} by more than the typical error of all students."
    did, cells = f"{side}-marked", RATES["selection_rate"]
    rate = RateFigure(f"{side}_marked", did.capitalize(), about, "share", cells=cells, improves=-1)
    wording = FarOffWording(f"who is {did}", did, rate, f"{side}-marks", did, "not")
    name = f"{did.capitalize()} gap"
    return RateGap(f"{rate.key}_difference", name, about, "points", of=rate, told_as=wording)


UNDER_MARKED, OVER_MARKED = _far_off("under", "low"), _far_off("over", "high")
MARK_GAPS: dict[str, FigureGap] = {
    gap.key: gap for gap in (*MARK_LEADS.values(), UNDER_MARKED, OVER_MARKED)
}


def errors_of(audit: Audit) -> Floats:
    """Return the error of each scored row."""
    return audit.scores.score - Marks.of(audit.cohort.outcome).real[audit.scores.rows]


def rise_in_rmse(before: Audit, after: Audit) -> Estimate:
    """Return the change in all students' typical error, paired by student."""
    both = sum(audit.overall.figures[RMSE.key].value for audit in (before, after))
    # A difference of squares, divided by the sum, is the difference of the roots.
    change = (errors_of(after) ** 2 - errors_of(before) ** 2) / max(both, 1e-12)
    return Mean.of(change, after.overall.sample).interval()


def far_off(errors: Floats, weight: Floats) -> dict[str, Bools]:
    """Mark the under-marked and the over-marked among all students, by the key of that figure."""
    margin = float(f"{sqrt(np.average(errors**2, weights=weight)):.2g}") + 1e-9
    return {UNDER_MARKED.figure: errors < -margin, OVER_MARKED.figure: errors > margin}
