"""What an audit knows about an outcome that other columns define."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Self

import pandas as pd

from edufair_core.arrays import Bools
from edufair_core.cohort.prepared import Derivation
from edufair_core.data import pisa
from edufair_core.data.table import Table
from edufair_core.errors import InputError
from edufair_core.prepare.note import NOTE_COLUMN, read_note
from edufair_core.prepare.resilience import COLUMN, derive, resolved
from edufair_core.study import Resilience, Study


@dataclass(frozen=True, eq=False)
class Definition(Derivation):
    spec: Resilience
    weight: str | None
    """The column that weighted the percentiles."""

    @classmethod
    def of(cls, spec: Resilience, weight: str | None, eligible: Bools, draws: int) -> Self:
        inputs = tuple(name for name in (spec.status, *spec.scores, spec.country) if name)
        return cls(COLUMN, inputs, spec.status, eligible, draws, spec, weight)

    def kept_out(self, names: list[str]) -> dict[str, str]:
        """Return the columns that are no features unless the user names them, with the reasons."""
        reasons = unmatched_plausible_values(names, 1)
        reasons |= dict.fromkeys(
            [*self.spec.scores, self.spec.country or ""], "defines the outcome"
        )
        reasons = other_plausible_values(names, self.spec.scores[0]) | reasons
        weights = (self.weight, pisa.find(names, pisa.WEIGHT))
        reasons |= {name: "a survey weight" for name in weights if name}
        return {name: reason for name, reason in reasons.items() if name in names}


def unmatched_plausible_values(names: list[str], number: int) -> dict[str, str]:
    """Return the plausible values of any subject that have another number, with the reason."""
    return {
        name: "another plausible value"
        for name in names
        if (parts := pisa.PLAUSIBLE_VALUE.fullmatch(name)) and int(parts[1]) != number
    }


def other_plausible_values(names: list[str], outcome: str | None) -> dict[str, str]:
    """If the outcome is a plausible value, return the others of its subject, with the reason.

    They are near copies of it, so are no features.
    """
    if not (own := pisa.PLAUSIBLE_VALUE.fullmatch(outcome or "")):
        return {}
    return {
        name: "another plausible value"
        for name in names
        if (parts := pisa.PLAUSIBLE_VALUE.fullmatch(name)) and parts[2].upper() == own[2].upper()
    }


_DefinedOutcome = tuple[Definition, "pd.Series[Any]"]


def with_outcome(table: Table, study: Study, draw: int) -> tuple[Table, Study, Definition | None]:
    """Return the table and study with resilience as an ordinary outcome, and its definition.

    With any other outcome they come back unchanged, and the definition is None. For a later `draw`,
    that plausible value stands in for the first in every column.
    """
    if study.resilience is not None:
        found = _worked_out(table, study.resilience, study.weight, draw)
    elif study.outcome != COLUMN or study.positive != ("1",) or COLUMN not in table.columns:
        return table, study, None
    elif NOTE_COLUMN in table.columns:
        found = _as_noted(table, draw)
    elif recognised := _recognised(table, study, draw):
        found = recognised
    else:
        return table, study, None
    definition, outcome = found
    names, swapped = list(table.columns), {COLUMN: outcome}
    for name in names:
        if draw and len(values := pisa.plausible_values(names, name)) > draw:
            swapped[name] = table[values[draw]].series
    name = study.outcome_name or "showed resilience"
    study = study.updated(outcome=study.outcome or COLUMN, positive=["1"], outcome_name=name)
    if not study.plausible_values:
        definition = replace(definition, draws=1)
    return table.replacing(swapped), study, definition


def _worked_out(
    table: Table, choices: Resilience, weight: str | None, draw: int
) -> _DefinedOutcome:
    spec = resolved(choices, list(table.columns))
    derived = derive(table, spec, weight, draw)
    definition = Definition.of(spec, weight, derived.eligible, len(spec.scores))
    return definition, pd.Series(derived.resilient)


def _as_noted(table: Table, draw: int) -> _DefinedOutcome:
    """Read the definition and outcome of a prepared table from its note column.

    The table may since have lost rows, or the columns behind its outcome.
    """
    note, names = read_note(table[NOTE_COLUMN]), list(table.columns)
    gone = [usual[0] for usual in (pisa.STATUS, pisa.MATHS) if not pisa.find(names, usual)]
    spec = resolved(note.choices, [*names, *gone])
    later = list(takewhile(names.__contains__, spec.scores[1:]))[: len(note.later)]
    outcome = table[COLUMN].series
    if draw:
        outcome = pd.Series(note.later[draw - 1]).mask(table[COLUMN].missing)
    return Definition.of(spec, note.weight, note.eligible, 1 + len(later)), outcome


def _recognised(table: Table, study: Study, draw: int) -> _DefinedOutcome | None:
    """Return PISA's definition and outcome if they give exactly a column made elsewhere."""
    names = list(table.columns)
    with suppress(InputError):
        spec = resolved(Resilience(), names)
        for weight in dict.fromkeys([None, study.weight, pisa.find(names, pisa.WEIGHT)]):
            if derive(table, spec, weight).matches(table):
                return _worked_out(table, spec, weight, draw)
    return None
