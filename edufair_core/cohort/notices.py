"""Signs that a table's values are not what the study takes them for."""

import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.cohort.groups import Grouping
from edufair_core.data.columns import fold
from edufair_core.data.table import Table
from edufair_core.errors import quoted
from edufair_core.study import Study


def names_without_values(table: Table, study: Study, groupings: list[Grouping]) -> list[str]:
    """Return notices about values that the study names but no row has, as after a renaming."""
    notices = []
    for rule in (grouping.rules[0] for grouping in groupings if not grouping.crossed):
        found, named = table[rule.column].categories, study.names.get(rule.column, {})
        if gone := [v for v in named if fold(v) not in rule.keys and found.find(v) is None]:
            notices.append(
                f'The study names {quoted(gone)} in "{rule.column}", which no row has. If it was '
                "renamed, name the new value too."
            )
    return notices


def words_among_numbers(table: Table, features: pd.DataFrame, rows: Ints) -> list[str]:
    names = [
        name for name in features.select_dtypes("number") if table[str(name)].words[rows].any()
    ]
    if not names:
        return []
    return [f"Words among the numbers of {quoted(names)} were treated as missing values."]
