"""The kinds of gap between two groups, each with its estimator."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.auditing.measures import gaps
from edufair_core.auditing.measures.distances import TwoGroups
from edufair_core.auditing.measures.figure_kinds import GroupFigure, RateFigure
from edufair_core.auditing.measures.measure import Measure
from edufair_core.auditing.measures.replicates import Replicates
from edufair_core.auditing.measures.wording import Wording
from edufair_core.auditing.result import Gap, GroupAudit, Pair
from edufair_core.cohort.needs import ANY_STUDENTS, Need
from edufair_core.stats.uncertainty.estimate import Estimate, undefined
from edufair_core.stats.uncertainty.resampling import GRID, area_between
from edufair_core.study import Study

# Errors at twice another group's rate are outside the tolerance, however few points apart.
ERROR_RATIO = 2.0


@dataclass(frozen=True, kw_only=True)
class GapMeasure(Measure, ABC):
    """A measure of one group against another, with all that a verdict on it needs."""

    judged: bool = True
    tolerated: Literal[
        "difference_tolerance", "ratio_tolerance", "abroca_tolerance", "mark_tolerance"
    ] = "difference_tolerance"
    """The field of the study that sets its tolerance."""
    need: Need = ANY_STUDENTS
    """The students that each group must have for a verdict."""
    tested_with: str = "selection_ratio"
    """The main measure whose pairs of groups are counted to correct this one's p-value."""
    depends_on_model: bool = True
    """If it does not, no remedy can change it."""
    is_error: bool = False
    """Twice another group's rate is a gap too, even if it lies inside the tolerance."""
    next_to_none: float = 0.01
    """If the share flagged is this close to nobody or everybody, a small gap says nothing."""
    told_as: Wording | None = None
    """The sentences of a measure that a verdict can rest on."""

    needs_cutoff: ClassVar[bool] = False
    """If it does, it cannot be within the tolerance when everybody or nobody is flagged."""
    has_sign: ClassVar[bool] = True
    has_chance_level: ClassVar[bool] = False

    @abstractmethod
    def estimate(self, two: TwoGroups) -> Gap:
        """Estimate the gap of one group against the other. It is not judged yet."""

    @abstractmethod
    def redrawn(self, own: Replicates, other: Replicates, observed: Gap) -> Floats:
        """Return the gap on each redraw of the two groups, given the gap that was observed."""

    @property
    def figure(self) -> str:
        """The key of the group figure that it compares, which is empty if there is none."""
        return ""

    @property
    def wording(self) -> Wording:
        if self.told_as is None:
            raise TypeError(f"{self.name} has no wording, so no verdict can rest on it.")
        return self.told_as

    @property
    def is_ratio(self) -> bool:
        return self.unit == "ratio"

    @property
    def no_gap(self) -> float:
        return 1.0 if self.is_ratio else 0.0

    def tolerance(self, study: Study) -> tuple[float, float]:
        """Return the two ends of the band within which a gap is accepted."""
        limit = getattr(study, self.tolerated)
        return (limit, 1 / limit) if self.is_ratio else (-limit, limit)

    def size(self, values: Floats) -> Floats:
        """Return how far each value is from no gap. A ratio and its inverse are equally far."""
        if not self.is_ratio:
            return np.abs(values)
        return 1 - np.minimum(values, 1 / np.maximum(values, 1e-12))

    def signed_size(self, values: Floats) -> Floats:
        """Return each value's size, with the sign of the side of no gap that it lies on."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.size(values) * np.sign(values - self.no_gap))

    def reversed(self, gap: Estimate) -> Estimate:
        """Return the same gap with the two groups the other way round."""
        if not (gap.defined and self.has_sign):
            return gap
        if not self.is_ratio:
            return Estimate(-gap.value, -gap.high, -gap.low)
        if not gap.value:
            return undefined("the other group's rate is 0")
        return Estimate(1 / gap.value, 1 / gap.high, 1 / gap.low if gap.low else np.inf)

    def as_in_tables(self, pair: Pair) -> tuple[GroupAudit, GroupAudit, Estimate]:
        """Return a pair's two groups and their gap, turned so that a reference comes second."""
        if pair.starts_at_reference and (turned := self.reversed(pair.gap.estimate)).defined:
            return pair.better, pair.worse, turned
        return pair.worse, pair.better, pair.gap.estimate

    def signed(self, value: float) -> float:
        """Put a value on a scale where no gap is 0, and a gap is as large as its reverse."""
        return float(np.log(max(value, 1e-6))) if self.is_ratio else value


@dataclass(frozen=True, kw_only=True)
class FigureGap(GapMeasure):
    """The difference or the ratio of one figure in two groups."""

    of: GroupFigure

    most_tested: ClassVar[int] = 30
    """Screening passes on this many of the largest pairs, and as many of the clearest."""

    @property
    def figure(self) -> str:
        return self.of.key

    def estimate(self, two: TwoGroups) -> Gap:
        return gaps.figure_gap(self.figure, two.own.group, two.other.group)

    def between(self, own: Floats, other: Floats) -> Floats:
        """Return the gap between two groups' values of the figure."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return own / other if self.is_ratio else own - other

    def redrawn(self, own: Replicates, other: Replicates, observed: Gap) -> Floats:
        return self.between(*self._redrawn_figures(own, other))

    def _redrawn_figures(self, own: Replicates, other: Replicates) -> tuple[Floats, Floats]:
        freedom = own.freedom(other)
        return self.of.redrawn(own, freedom), self.of.redrawn(other, freedom)

    def tolerances_apart(self, a: Floats, b: Floats, study: Study) -> Floats:
        """Return how far two values of the figure are apart, where 1 is the tolerance."""
        limit = self.tolerance(study)[1]
        times = np.abs(np.log(np.maximum(a, 1e-6) / np.maximum(b, 1e-6)))
        if self.is_ratio:
            return np.asarray(times / np.log(limit))
        points = np.abs(a - b) / limit
        if not self.is_error:
            return np.asarray(points)
        # Past the limit, points decide the order: a ratio to a rate of 0 is no measure of harm.
        doublings = np.minimum(times / np.log(ERROR_RATIO), 1 + points / 2)
        return np.asarray(np.maximum(points, doublings))

    def pair_size(self, pair: Pair, study: Study) -> float:
        """Return the pair's gap in tolerances, so that different measures can be compared."""
        a, b = (np.array(group.figures[self.figure].value) for group in (pair.worse, pair.better))
        return float(np.nan_to_num(self.tolerances_apart(a, b, study)))

    def rough_gaps(
        self, groups: Sequence[GroupAudit], a: Ints, b: Ints, study: Study
    ) -> tuple[Floats, Floats, Floats]:
        """Size up the pairs of groups at the positions `a` and `b`, without a full test.

        Returns each gap in tolerances, the gap on a scale where noise depends only on the number
        of students, and how many tolerances the gap may reach.
        """
        value, low, high = self._values_and_ends(groups)
        angle = np.arcsin(np.sqrt(value))
        ends = [self.tolerances_apart(high[i], low[j], study) for i, j in ((a, b), (b, a))]
        size = self.tolerances_apart(value[a], value[b], study)
        return size, np.abs(angle[a] - angle[b]), np.maximum(*ends)

    def _values_and_ends(self, groups: Sequence[GroupAudit]) -> Floats:
        figures = [group.figures[self.figure] for group in groups]
        return np.array([(own.value, own.low, own.high) for own in figures]).reshape(-1, 3).T


@dataclass(frozen=True, kw_only=True)
class RateGap(FigureGap):
    """The difference or the ratio of a rate."""

    of: RateFigure

    needs_cutoff = True

    def estimate(self, two: TwoGroups) -> Gap:
        own, other = two.own.group, two.other.group
        if self.figure not in own.rates or self.figure not in other.rates:
            return gaps.missing_gap(self.figure, own, other)
        difference = two.rate_difference(self.figure)
        if self.is_ratio:
            return gaps.as_ratio(difference, other.rates[self.figure], other.label)
        return difference


@dataclass(frozen=True, kw_only=True)
class LargerGap(GapMeasure):
    """The larger of two differences in rates, whatever its sign."""

    parts: tuple[RateGap, RateGap]

    needs_cutoff = True
    has_sign = False

    def estimate(self, two: TwoGroups) -> Gap:
        parts = {part.figure: part.estimate(two) for part in self.parts}
        return gaps.larger_difference(two.own.group, two.other.group, parts)

    def redrawn(self, own: Replicates, other: Replicates, observed: Gap) -> Floats:
        parts = [part.redrawn(own, other, observed) for part in self.parts]
        return np.asarray(np.abs(parts).max(axis=0))


class Abroca(FigureGap):
    """The area between two ROC curves. The groups' AUCs say which is served worse."""

    has_sign = False
    has_chance_level = True
    # Each full test takes a thousand shuffles.
    most_tested = 5

    def estimate(self, two: TwoGroups) -> Gap:
        return two.distances.abroca(two.own, two.other)

    def redrawn(self, own: Replicates, other: Replicates, observed: Gap) -> Floats:
        return area_between(own.between_curves(other), np.zeros(1))

    def pair_size(self, pair: Pair, study: Study) -> float:
        beyond_chance = np.nan_to_num(pair.gap.estimate.value - pair.gap.chance)
        return float(beyond_chance) / self.tolerance(study)[1]

    def rough_gaps(
        self, groups: Sequence[GroupAudit], a: Ints, b: Ints, study: Study
    ) -> tuple[Floats, Floats, Floats]:
        _, low, high = self._values_and_ends(groups)
        curves = np.array([np.interp(GRID, g.curve.fpr, g.curve.tpr) for g in groups if g.curve])
        area = area_between(curves[a], curves[b]) if len(a) else np.zeros(0)
        reach = area + np.hypot((high - low)[a], (high - low)[b]) / 2
        limit = self.tolerance(study)[1]
        return area / limit, area, reach / limit


class Madd(GapMeasure):
    """The distance between two distributions of scores."""

    has_sign = False
    has_chance_level = True

    def estimate(self, two: TwoGroups) -> Gap:
        return two.distances.madd(two.own, two.other)

    def redrawn(self, own: Replicates, other: Replicates, observed: Gap) -> Floats:
        return own.madd(other, observed.span, observed.bins)
