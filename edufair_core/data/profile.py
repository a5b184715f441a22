"""What a table holds, and which of a study's columns it lacks."""

import numpy as np
import pandas as pd

from edufair_core.data.table import Table
from edufair_core.study import Study
from edufair_core.study.columns import named_columns


def absent_columns(table: Table, study: Study) -> list[str]:
    """The columns that the study needs and the table lacks."""
    optional = {*study.features_if_present, study.embedding}
    return [
        name for name in named_columns(study) if name not in optional and table.find(name) is None
    ]


def respelled(study: Study, table: Table) -> Study:
    """The study with its columns' names in the table's own capitals."""
    for name in dict.fromkeys([*named_columns(study), *study.references, study.debias_for]):
        if name and (column := table.find(name)) and column.name != name:
            study = study.renamed(name, column.name)
    return study


def profile(table: Table, study: Study) -> pd.DataFrame:
    """One line per column: its type, how many values it has and lacks, and what they are."""
    lines = []
    for name, column in table.columns.items():
        kind = table.type_of(name, study.types)
        numbers = column.numbers[np.isfinite(column.numbers)] if kind == "number" else np.empty(0)
        if len(numbers):
            values = f"{numbers.min():g} to {numbers.max():g}, median {np.median(numbers):g}"
            missing = len(table) - len(numbers)
        else:
            found = column.categories
            commonest = np.argsort(-found.counts, kind="stable")[:4]
            values = ", ".join(found.values[code][:30] for code in commonest)
            if len(found.values) > 4:
                values += ", …"
            missing = int((found.codes < 0).sum())
        lines.append((name, kind, column.distinct, missing, values))
    return pd.DataFrame(lines, columns=["Column", "Type", "Different values", "Missing", "Values"])
