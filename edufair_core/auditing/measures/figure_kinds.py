"""The kinds of figure that one group has, each with its estimator."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from edufair_core.arrays import Floats
from edufair_core.auditing.measures.measure import Measure
from edufair_core.auditing.measures.replicates import Replicates
from edufair_core.auditing.result import NO_OUTCOMES, NOBODY
from edufair_core.cohort.cohort import Cohort
from edufair_core.stats import roc
from edufair_core.stats.calibration import CalibrationError, calibration_error
from edufair_core.stats.rates import Cells, Rate
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.estimate import Estimate
from edufair_core.stats.uncertainty.proportions import Proportion
from edufair_core.vocabulary import Use

WANTED_FLAGS: tuple[Use, ...] = ("support", "opportunity")


@dataclass(frozen=True, kw_only=True)
class GroupFigure(Measure, ABC):
    """A figure of one group, such as its miss rate or its AUC."""

    improves: int = 1
    """It is 1 if a higher value is better for the group, and -1 if a lower one is."""
    depends_on_use: bool = False
    """A higher value is better only where students want to be flagged."""

    def direction(self, use: Use) -> int:
        """Return 1 if a higher value serves the group better under this use, and else -1."""
        return -1 if self.depends_on_use and use not in WANTED_FLAGS else self.improves

    def counted_among(self, sample: Sample) -> Sample:
        """Return the rows of the one outcome that it is counted among, or else all rows."""
        return sample

    @abstractmethod
    def why_undefined(self, cohort: Cohort, sample: Sample) -> str:
        """Say why the group's rows give no such figure."""

    def redrawn(self, group: Replicates, freedom: float | None = None) -> Floats:
        """Return the figure on each redraw. `freedom` is that of the gap that it is part of."""
        raise TypeError(f"{self.name} is not estimated on redraws.")


@dataclass(frozen=True, kw_only=True)
class DecisionFigure(GroupFigure):
    """A figure that is counted from the cells of the confusion table, at one cut-off."""

    cells: Cells

    @property
    def needs_outcome(self) -> bool:
        return self.cells.needs_outcome

    def estimate(self, rate: Rate) -> Estimate:
        return rate.share.interval()

    def counted_among(self, sample: Sample) -> Sample:
        return sample if self.cells.outcome is None else sample.classes[self.cells.outcome]

    def why_undefined(self, cohort: Cohort, sample: Sample) -> str:
        if not len(sample):
            return NOBODY
        if not cohort.outcome.known:
            return NO_OUTCOMES
        if self.cells.flagged is not None:
            return "nobody is flagged" if self.cells.flagged else "everybody is flagged"
        words = cohort.words
        return f"no students {words.negative if self.cells.outcome is False else words.positive}"


class RateFigure(DecisionFigure):
    """A share of students, such as those missed among all who have the outcome."""

    def redrawn(self, group: Replicates, freedom: float | None = None) -> Floats:
        return group.stretched(group.rate(self.cells), freedom).clip(0, 1)


class F1(DecisionFigure):
    """F1 rises with the Jaccard index, which is a share and so has an interval."""

    def estimate(self, rate: Rate) -> Estimate:
        return rate.share.interval().mapped(lambda jaccard: 2 * jaccard / (1 + jaccard))


class ScoreFigure(GroupFigure):
    """A figure of the scores themselves, which no cut-off changes."""

    @abstractmethod
    def estimate(self, sample: Sample, curve: roc.RocCurve | None) -> Proportion | CalibrationError:
        """Estimate the figure for a group for which `why_undefined` gives no reason."""


@dataclass(frozen=True, kw_only=True)
class CurveArea(ScoreFigure):
    """An area that is worked out from the group's ROC curve."""

    area: Callable[[Sample, roc.RocCurve], Proportion]

    def estimate(self, sample: Sample, curve: roc.RocCurve | None) -> Proportion:
        assert curve is not None
        return self.area(sample, curve)

    def why_undefined(self, cohort: Cohort, sample: Sample) -> str:
        return why_no_curve(cohort, sample)


class Auc(CurveArea):
    def redrawn(self, group: Replicates, freedom: float | None = None) -> Floats:
        return group.stretched(group.auc, freedom)


class Calibration(ScoreFigure):
    def estimate(self, sample: Sample, curve: roc.RocCurve | None) -> CalibrationError:
        return calibration_error(sample)

    def why_undefined(self, cohort: Cohort, sample: Sample) -> str:
        if not cohort.outcome.known:
            return NO_OUTCOMES
        if cohort.scale.kind != "probability":
            return "the scores are not probabilities"
        return "" if len(sample) else NOBODY

    def redrawn(self, group: Replicates, freedom: float | None = None) -> Floats:
        errors = group.sample.score - group.sample.outcome
        return group.stretched(group.redraws.means(errors), freedom)


def why_no_curve(cohort: Cohort, sample: Sample) -> str:
    """Say why a group's rows give no ROC curve. The text is empty if they give one."""
    words = cohort.words
    if not cohort.outcome.known:
        return NO_OUTCOMES
    if cohort.scale.kind == "decision":
        return "a yes/no decision does not rank students"
    if sample.outcome.all() or not sample.outcome.any():
        return f"no students {words.negative if sample.outcome.any() else words.positive}"
    return ""
