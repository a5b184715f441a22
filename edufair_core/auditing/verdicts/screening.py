"""Which of an attribute's many pairs of groups are worth a full test, from their figures alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.auditing.measures.gap_kinds import FigureGap
from edufair_core.auditing.result import GroupAudit
from edufair_core.study import Study

# Areas are screened on a grid, which can put them a little too low.
_GRID_ERROR = 0.9

GroupPair = tuple[GroupAudit, GroupAudit]


@dataclass(frozen=True, eq=False)
class Screening:
    """Rough sizes of the gaps between all pairs of groups, with an array entry for each pair.

    Sizes are in tolerances, so 1 is the limit.
    """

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
        """Return the largest and the clearest of the pairs that lie outside the tolerance."""
        outside = np.flatnonzero(self.size >= _GRID_ERROR)
        tops = [np.argsort(-by[outside], kind="stable") for by in (self.size, self.clarity)]
        return self._pairs(outside[np.union1d(*(top[: self.most] for top in tops))])

    def least_settled(self) -> list[GroupPair]:
        """Return the pairs that may reach furthest. If they are within the tolerance, all are."""
        return self._pairs(np.argsort(-self.reach, kind="stable")[: 6 * self.most])


def screen(groups: Sequence[GroupAudit], measure: FigureGap, study: Study) -> Screening:
    """Size up every pair of the groups, all of which must be large enough to judge."""
    groups = sorted(groups, key=lambda group: group.rows[0])
    a, b = np.triu_indices(len(groups), 1)
    students = np.array([measure.need.students_in(group.sample) for group in groups])
    noise = np.sqrt(1 / students[a] + 1 / students[b])
    size, signal, reach = measure.rough_gaps(groups, a, b, study)
    sides = np.column_stack([a, b])
    return Screening(groups, sides, size, signal / noise, reach, measure.most_tested)
