"""What the search for subgroups takes, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Ints
from edufair_core.stats.uncertainty.estimate import Estimate, Z


@dataclass(frozen=True, eq=False)
class Mistake:
    """One way of serving a student badly, such as missing them. The arrays go by row."""

    metric: str
    can_suffer: Bools
    suffered: Bools
    """This is read only in the rows that can suffer the mistake."""


@dataclass(frozen=True)
class Subgroup:
    """The students who meet one to three conditions, compared with everybody else.

    The figures concern only the students who can suffer the mistake that `metric` names. Each end
    of an interval holds for all the candidates of the search at once.
    """

    where: Mapping[str, int]
    """The code that the members have in each of these columns."""
    metric: str
    n: int
    """The number of members who can suffer the mistake, counted in students and not in rows."""
    rate: Estimate
    others: Estimate
    gap: Estimate
    adjusted_p_value: float
    z: float = Z
    """How many standard errors its intervals reach to either side."""

    def members(self, columns: Mapping[str, Ints]) -> Bools:
        """Mark the rows that meet the conditions, whether or not they can suffer the mistake."""
        return np.asarray(
            np.logical_and.reduce([columns[name] == code for name, code in self.where.items()])
        )


@dataclass(frozen=True)
class SubgroupSearch:
    """The result of a search. If there are no `candidates`, nothing could be judged."""

    found: tuple[Subgroup, ...]
    """The subgroups that are served worse beyond chance, with the largest gap first."""
    within_chance: tuple[Subgroup, ...]
    """The few that came closest without being beyond chance, with the closest first."""
    candidates: int
    """The number of comparisons that the p-values and intervals are corrected for."""
