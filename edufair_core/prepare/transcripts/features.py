"""Each student's first year, by department."""

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.data.values.tidying import tidy_name
from edufair_core.errors import InputError
from edufair_core.prepare.transcripts.coded import CodedColumn
from edufair_core.prepare.transcripts.records import Records

CREDITS, GRADE = "credits_", "grade_"
_NO_DEPARTMENT = "(blank)"


def department_names(column: CodedColumn, records: Records, early: Ints) -> list[str]:
    """Return each department's commonest spelling in the `early` rows.

    No later row can then rename a column.
    """
    uses = np.bincount(column.codes[records.rows][early], minlength=column.size)
    spellings = pd.Series(uses).groupby([column.kinds, column.distinct.texts]).sum()
    best = dict(spellings.groupby(level=0).idxmax().tolist())
    return [_NO_DEPARTMENT, *(tidy_name(best[code]) for code in range(records.departments - 1))]


def first_year(records: Records, early: Ints, names: list[str], source: str) -> pd.DataFrame:
    """Return each student's credits and mean grade in each department.

    Only the `early` rows are read, even to decide which departments get columns.
    """
    rows = early[records.attempted[early] > 0]
    department = records.department[rows]
    credits, value = records.attempted[rows], records.values[records.grade[rows]]
    taken = np.flatnonzero(np.bincount(department))
    place = np.zeros(records.departments, int)
    place[taken] = np.arange(len(taken))
    cell = place[department] * records.students + records.student[rows]

    def total(amounts: Floats) -> Floats:
        sums = np.bincount(cell, amounts, len(taken) * records.students)
        return sums.astype(float, copy=False).reshape(len(taken), records.students)

    mean = total(credits * np.nan_to_num(value))
    with np.errstate(invalid="ignore"):
        mean /= total(credits * ~np.isnan(value))
    attempted = total(credits)
    if min(attempted.shape) > 30 and ((attempted > 0).sum(axis=1) == 1).mean() > 0.9:
        raise InputError(
            f'Nearly every value of "{source}" belongs to one student, so it names no '
            "departments. Choose the column that holds the department."
        )
    # Rounded, so that the order of the rows cannot show in the last digit.
    return pd.concat(
        [
            pd.DataFrame(
                values.round(10, out=values).T,
                columns=[prefix + names[code] for code in taken],
                copy=False,
            )
            for prefix, values in ((CREDITS, attempted), (GRADE, mean))
        ],
        axis="columns",
    )
