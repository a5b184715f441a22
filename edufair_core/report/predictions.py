"""The per-student file. Unlike every other export, it holds personal data."""

import pandas as pd

from edufair_core.auditing.result import Audit
from edufair_core.tables.tidying import unique_names

# A spreadsheet runs a cell that starts like this as a formula, unless it is simply a number.
_FORMULA = r"^(?![+-]?[0-9.]*$)(?=[=+\-@\t\r])"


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


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 with a mark if Excel needs one to read it, and with no cell that runs as a formula."""

    def inert(texts: "pd.Series[str]") -> "pd.Series[str]":
        return texts.astype("string[python]").str.replace(_FORMULA, "'", regex=True)

    table = table.apply(lambda column: column if column.dtype.kind in "iuf" else inert(column))
    text: str = table.to_csv(index=False, header=list(inert(table.columns.to_series())))
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")
