"""The first-year load and the credits of a degree, as a file suggests them."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats
from edufair_core.prepare.transcripts.records import Records

# A little short of a year, since the same term can start a month earlier the next time.
_YEAR = 0.9
# The published setting asks for 18 of a degree's 20 credits.
_NEARLY = 0.9
_SHORTEST_DEGREE, _USUAL_DEGREE = 2.5, 4


@dataclass(frozen=True, eq=False)
class CreditLoads:
    """Each student's credits, from which a first-year load and a degree's size are suggested."""

    first_year: Floats
    """Credits attempted in the twelve months from entry."""
    passed: Floats
    stopped: Bools
    """Whether each student took nothing in the institution's last terms."""

    @classmethod
    def of(cls, records: Records, years: Floats, idle_terms: int) -> "CreditLoads":
        entry = years[np.minimum(records.first_term, len(years) - 1)]
        credits, student, term = records.by_term(records.attempted)
        early = years[term] < entry[student] + _YEAR
        return cls(
            np.asarray(np.bincount(student, credits * early, records.students), float).round(6),
            records.totals(records.passed).round(6),
            records.stopped(idle_terms),
        )

    @property
    def first_credits(self) -> float:
        """The median of the credits that students attempted in their first year."""
        loads = self.first_year[self.first_year > 0]
        return float(np.quantile(loads, 0.5, method="lower")) if len(loads) else 1.0

    @property
    def degree_credits(self) -> float:
        """A little under what most of those who stayed for years had passed when they stopped."""
        load = self.first_credits
        stayed = self.passed[self.stopped & (self.passed >= _SHORTEST_DEGREE * load)]
        usual = float(np.quantile(stayed, 0.25)) if len(stayed) else _USUAL_DEGREE * load
        return float(round(_NEARLY * usual, 0 if usual > 10 else 1))

    @property
    def sentence(self) -> str:
        totals = self.passed[self.stopped] if self.stopped.any() else self.passed
        deciles = np.quantile(totals, np.arange(1, 10) / 10, method="lower")
        who = "students who have stopped" if self.stopped.any() else "students"
        return (
            f"The file suggests a first-year load of {self.first_credits:g} and a degree of "
            f"{self.degree_credits:g} credits. Total passed credits of the {len(totals):,} {who}, "
            f"by decile: {', '.join(f'{value:g}' for value in deciles)}."
        )
