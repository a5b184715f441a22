"""What an audit knows about an outcome that other columns define."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import ValidationError

from edufair_core.arrays import Bools
from edufair_core.errors import InputError
from edufair_core.prepare.resilience import COLUMN, DEFINITION_COLUMN, derive, resolved
from edufair_core.study import Resilience, Study
from edufair_core.tables import pisa
from edufair_core.tables.columns import Table


@dataclass(frozen=True, eq=False)
class Definition:
    spec: Resilience
    eligible: Bools
    """For each row of the table: whether its status allows the outcome at all."""
    draws: int
    """How many plausible values the audit repeats over."""

    def kept_out(self, names: list[str]) -> dict[str, str]:
        """Columns that are no features unless the user names them."""
        later = [
            n for n in names if (parts := pisa.PLAUSIBLE_VALUE.fullmatch(n)) and parts[1] != "1"
        ]
        reasons = dict.fromkeys(later, "another plausible value")
        reasons |= dict.fromkeys(
            [*self.spec.scores, self.spec.country or ""], "defines the outcome"
        )
        reasons |= {pisa.find(names, pisa.WEIGHT) or "": "a survey weight"}
        reasons |= {DEFINITION_COLUMN: "a note"}
        return {name: reason for name, reason in reasons.items() if name in names}


def with_outcome(table: Table, study: Study, draw: int) -> tuple[Table, Study, Definition | None]:
    """The table and study as they would be if resilience were an ordinary outcome column.

    For a later `draw`, that plausible value stands in for the first in every column.
    """
    if (found := _definition(table, study)) is None:
        return table, study, None
    spec, weight, reproduced = found
    derived, names = derive(table, spec, weight, draw), list(table.columns)
    if reproduced:
        swapped = {COLUMN: pd.Series(derived.resilient)}
        for name in names if draw else ():
            if len(values := pisa.plausible_values(names, name)) > draw:
                swapped[name] = table[values[draw]].series
        table = table.replacing(swapped)
    name = study.outcome_name or "showed resilience"
    study = study.updated(outcome=study.outcome or COLUMN, positive=["1"], outcome_name=name)
    draws = len(spec.scores) if reproduced and study.plausible_values else 1
    return table, study, Definition(spec, derived.eligible, draws)


def _definition(table: Table, study: Study) -> tuple[Resilience, str | None, bool] | None:
    """The definition, its weights, and whether it gives the very outcome that is audited."""
    names = list(table.columns)
    if study.resilience is not None:
        return resolved(study.resilience, names), study.weight, True
    if study.outcome != COLUMN or study.positive != ("1",) or COLUMN not in names:
        return None
    # A table that `edufair prepare resilience` wrote.
    written = list(table[DEFINITION_COLUMN].spellings) if DEFINITION_COLUMN in names else []
    try:
        spec = resolved(
            Resilience.model_validate_json(written[0]) if written else Resilience(), names
        )
        for weight in dict.fromkeys([None, study.weight, pisa.find(names, pisa.WEIGHT)]):
            if np.array_equal(
                derive(table, spec, weight).resilient, table[COLUMN].numbers, equal_nan=True
            ):
                return spec, weight, True
    except (InputError, ValidationError):
        return None
    return spec, None, False
