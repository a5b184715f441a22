"""Which of an attribute's many pairs of groups are worth a full test, from their figures alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.auditing.measures import GAPS, tolerance
from edufair_core.auditing.result import GroupAudit
from edufair_core.auditing.verdicts import ERROR_RATIO, ERRORS
from edufair_core.cohort.needs import class_size
from edufair_core.metrics.resampling import GRID, area_between
from edufair_core.study import Study

# A full test of ABROCA takes a thousand shuffles, and one of two rates next to nothing.
_MOST_AREAS, _MOST_RATES = 5, 30
# Areas are screened on a grid, which can put them a little too low.
_GRID_ERROR = 0.9

GroupPair = tuple[GroupAudit, GroupAudit]


@dataclass(frozen=True, eq=False)
class Screening:
    """The arrays have an entry for each pair. Sizes are in tolerances, so 1 is the limit."""

    groups: Sequence[GroupAudit]
    sides: Ints
    size: Floats
    clarity: Floats
    reach: Floats
    """How large the gap may be."""
    most: int

    def _pairs(self, order: Ints) -> list[GroupPair]:
        return [(self.groups[a], self.groups[b]) for a, b in self.sides[order].tolist()]

    def largest(self) -> list[GroupPair]:
        return self._pairs(np.argsort(-self.size, kind="stable")[:1])

    def likeliest_gaps(self) -> list[GroupPair]:
        """Of the pairs outside the tolerance, the largest and the clearest."""
        outside = np.flatnonzero(self.size >= _GRID_ERROR)
        tops = [np.argsort(-by[outside], kind="stable") for by in (self.size, self.clarity)]
        return self._pairs(outside[np.union1d(*(top[: self.most] for top in tops))])

    def least_settled(self) -> list[GroupPair]:
        """If these are within the tolerance, so are the rest."""
        return self._pairs(np.argsort(-self.reach, kind="stable")[: 6 * self.most])


def screen(groups: Sequence[GroupAudit], metric: str, study: Study) -> Screening:
    """The groups must be large enough to judge."""
    groups = sorted(groups, key=lambda group: group.rows[0])
    a, b = np.triu_indices(len(groups), 1)
    figures = [group.figures[GAPS[metric].figure] for group in groups]
    value, low, high = np.array([(e.value, e.low, e.high) for e in figures]).reshape(-1, 3).T
    students = np.array([class_size(metric, group.sample) for group in groups])
    noise, limit = np.sqrt(1 / students[a] + 1 / students[b]), tolerance(metric, study)[1]
    if metric == "abroca":
        curves = np.array([np.interp(GRID, g.curve.fpr, g.curve.tpr) for g in groups if g.curve])
        area = area_between(curves[a], curves[b]) if len(a) else np.zeros(0)
        reach = area + np.hypot((high - low)[a], (high - low)[b]) / 2
        sizes = area / limit, area / noise, reach / limit
        return Screening(groups, np.column_stack([a, b]), *sizes, _MOST_AREAS)
    angle = np.arcsin(np.sqrt(value))
    reach = np.maximum(*(size_of(metric, high[i], low[j], limit) for i, j in ((a, b), (b, a))))
    sizes = size_of(metric, value[a], value[b], limit), np.abs(angle[a] - angle[b]) / noise, reach
    return Screening(groups, np.column_stack([a, b]), *sizes, _MOST_RATES)


def size_of(metric: str, a: Floats, b: Floats, limit: float) -> Floats:
    """How far two rates are apart, in tolerances."""
    times = np.abs(np.log(np.maximum(a, 1e-6) / np.maximum(b, 1e-6)))
    if GAPS[metric].unit == "ratio":
        return np.asarray(times / np.log(limit))
    points = np.abs(a - b) / limit
    if metric not in ERRORS:
        return np.asarray(points)
    # Past the limit, points decide the order: a ratio to a rate of 0 is no measure of harm.
    return np.asarray(np.maximum(points, np.minimum(times / np.log(ERROR_RATIO), 1 + points / 2)))
