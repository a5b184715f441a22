"""Any table as a CSV file that is safe to open in a spreadsheet."""

import pandas as pd

# A spreadsheet runs a cell that starts like this as a formula, unless it is simply a number.
_FORMULA = r"^(?![+-]?[0-9.]*$)(?=[=+\-@\t\r])"


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 with a mark if Excel needs one to read it, and with no cell that runs as a formula."""

    def inert(texts: "pd.Series[str]") -> "pd.Series[str]":
        return texts.astype("string[python]").str.replace(_FORMULA, "'", regex=True)

    # Beside blanks, pandas holds a whole number as 12.0.
    table = table.apply(lambda c: c.convert_dtypes() if c.dtype.kind in "iuf" else inert(c))
    text: str = table.to_csv(index=False, header=list(inert(table.columns.to_series())))
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")
