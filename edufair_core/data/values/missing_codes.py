"""A school's own codes for a missing value, such as -99."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from edufair_core.data.columns import Column
from edufair_core.data.values.numbers import parse_numbers
from edufair_core.data.values.typed import typed
from edufair_core.data.values.value_labels import codes_of
from edufair_core.errors import quoted


def without_codes(frame: pd.DataFrame, codes: Sequence[str]) -> pd.DataFrame:
    """Return the frame with blanks for these values. An identifier may be 99, so keeps them."""
    if not codes:
        return frame
    numbers = parse_numbers(pd.Series(codes, dtype=str))
    clean, counts = frame.copy(deep=False), {}
    labelled = codes_of(frame)
    for place, (name, series) in enumerate(frame.items()):
        column = Column(str(name), series, labelled.get(str(name)))
        is_text = series.dtype.kind not in "iuf"
        rows = np.isin(column.numbers, numbers) | (is_text and column.categories.holds(codes))
        if rows.any() and not column.named_as_id:
            counts[name] = int(rows.sum())
            texts = pa.chunked_array([np.where(rows, "", column.texts)]) if is_text else None
            clean.isetitem(place, typed(texts).array if is_text else series.mask(rows).array)
    if counts:
        note = (
            f"The missing codes {quoted(codes)} were read as blanks in {quoted(counts)} "
            f"({sum(counts.values()):,} cells)."
        )
        clean.attrs["notes"] = (*frame.attrs.get("notes", ()), note)
    return clean
