"""The per-student file. Unlike every other export, it holds personal data."""

import pandas as pd

from edufair_core.auditing.result import Audit
from edufair_core.tables.tidying import unique_names


def predictions_table(audit: Audit) -> pd.DataFrame:
    cohort, scored = audit.cohort, audit.scores.rows
    rows = cohort.rows[scored]
    outcome = pd.Series(cohort.outcome[scored], dtype="Int64")
    columns: list[tuple[str, object]] = [
        ("row", rows + 1),
        ("outcome", outcome if cohort.outcome_known else outcome.mask(outcome.notna())),
        ("score", audit.scores.score),
        ("flagged", audit.flagged.astype(int)),
    ]
    named = [cohort.identifier, *(cohort.table[name] for name in audit.study.groups)]
    columns += [(column.name, column.texts[rows]) for column in named if column]
    names = unique_names(name for name, _ in columns)
    return pd.DataFrame(dict(zip(names, (values for _, values in columns), strict=True)))
