"""Every file with a line for each student is laid out here."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.inputs.supplied import Scale
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.data.values.tidying import unique_names

# For an added column whose usual name one of the user's own columns has.
_LONGER_NAMES = {
    "row": "data_row",
    "outcome": "audited_outcome",
    "score": "model_score",
    "flagged": "flagged_by_model",
    "predicted_class": "audited_predicted_class",
}


def personal_table(
    table: Table, rows: Ints, added: Mapping[str, Any], own: Iterable[Column | None]
) -> pd.DataFrame:
    """Return what EduFair adds, then the user's own columns with their names, values and index."""
    given = {c.name: c.series.iloc[rows].reset_index(drop=True) for c in own if c is not None}
    columns = {}
    for name, values in {"row": rows + 1, **added}.items():
        values = pd.Series(values)
        if name not in given:
            columns[name] = values
        elif np.array_equal(Column(name, values).texts, Column(name, given[name]).texts):
            columns[name] = given[name]
        else:
            columns[unique_names([*given, _LONGER_NAMES[name]])[-1]] = values
    return pd.DataFrame(columns | given).set_axis(table.index[rows])


def supplied_scores(
    score: Floats, supplied: Floats, column: Column, rows: Ints, scale: Scale
) -> tuple[Any, Column]:
    """Return the scores in the units and direction of the supplying `column`, and that column."""
    if np.array_equal(score, supplied, equal_nan=True):
        return column.series.iloc[rows].array, column
    if column.name == "score":
        # Whoever reads "score" must get the one that the decision rests on.
        column = Column("score_before_debiasing", column.series)
    if not scale.bands:
        return scale.flip(score), column
    places = np.nan_to_num(scale.flip(score)).astype(int) - 1
    return pd.Categorical.from_codes(places, pd.Index(scale.bands)), column
