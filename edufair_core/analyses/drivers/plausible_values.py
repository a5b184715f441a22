"""An outcome with several plausible values: what its table holds under each of the later ones."""

from dataclasses import dataclass
from typing import Self

from edufair_core.analyses.drivers.outcome import Response
from edufair_core.arrays import Floats
from edufair_core.cohort.prepared import PreparedTable
from edufair_core.data import pisa
from edufair_core.data.table import Table
from edufair_core.lazy import lazy
from edufair_core.prepare.handover import prepare
from edufair_core.study import Study


@dataclass(frozen=True, eq=False)
class PlausibleValues:
    """The `table` and the `study` are as they were given, before any outcome was derived."""

    table: Table
    study: Study
    outcome: str
    count: int
    is_derived: bool

    @classmethod
    def of(cls, table: Table, study: Study, first: PreparedTable, outcome: Response) -> Self | None:
        count = first.facts.draws
        if not (is_derived := count > 1) and study.plausible_values and not outcome.words:
            count = len(pisa.plausible_values(list(table.columns), outcome.name))
        return cls(table, study, outcome.name, count, is_derived) if count > 1 else None

    def in_draw(self, name: str, draw: int) -> Floats | None:
        """Return a column under this plausible value, or None if it is the same under all."""
        if name == self.outcome and self.is_derived:
            return self._derived[draw]
        names = pisa.plausible_values(list(self.table.columns), name)
        return self.table[names[draw]].numbers if draw < len(names) else None

    @lazy
    def _derived(self) -> dict[int, Floats]:
        return {
            draw: prepare(self.table, self.study, draw).table[self.outcome].numbers
            for draw in range(1, self.count)
        }
