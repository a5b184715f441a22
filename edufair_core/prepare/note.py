"""The column in which a prepared table says, row by row, how its outcome came about.

Percentiles cannot be worked out again once rows are filtered, so each row keeps its own result.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from edufair_core.arrays import Bools, Floats
from edufair_core.data.columns import Column
from edufair_core.errors import InputError
from edufair_core.study import Resilience

NOTE_COLUMN = "resilient_definition"

_OUTCOMES = {"0": 0.0, "1": 1.0}


class _Cell(BaseModel):
    model_config = ConfigDict(extra="forbid")

    eligible: bool = False
    later: str = ""
    """One character for each further plausible value: 1, 0 or - for no outcome."""
    choices: Resilience = Resilience()
    weight: str | None = None


@dataclass(frozen=True, eq=False)
class DefinitionNote:
    choices: Resilience
    weight: str | None
    eligible: Bools
    later: Sequence[Floats]
    """The outcome under the second plausible value, the third and so on."""


def write_note(note: DefinitionNote) -> "pd.Series[str]":
    """Return the note as a column, with a short JSON text in each row."""
    states = pd.DataFrame(np.column_stack([note.eligible, *note.later])).fillna(2).astype(int)
    kind = states.groupby(list(states), sort=False).ngroup().to_numpy()
    cells = [
        _Cell(
            eligible=bool(eligible),
            later="".join("01-"[state] for state in later),
            choices=note.choices,
            weight=note.weight,
        ).model_dump_json(exclude_defaults=True)
        for eligible, *later in states.drop_duplicates().itertuples(index=False)
    ]
    return pd.Series(np.array(cells, dtype=object)[kind], dtype=str)


def read_note(column: Column) -> DefinitionNote:
    """Return the note that a column holds. One that was edited or mixed is refused."""
    try:
        cells = [_Cell.model_validate_json(text) for text in column.spellings]
    except ValidationError:
        cells = []
    kinds = {(cell.choices, cell.weight, len(cell.later)) for cell in cells}
    if len(kinds) != 1 or column.missing.any():
        raise InputError(
            f'"{NOTE_COLUMN}" was edited, or its rows were prepared with different definitions. '
            "Prepare the table again."
        )
    (choices, weight, count), rows = kinds.pop(), column.exact_codes
    later = [
        np.array([_OUTCOMES.get(cell.later[draw], np.nan) for cell in cells])[rows]
        for draw in range(count)
    ]
    return DefinitionNote(choices, weight, np.array([cell.eligible for cell in cells])[rows], later)
