"""Negative amounts as finance systems write them: (1,200.50) and 1,200.50-."""

import pyarrow as pa
import pyarrow.compute as pc

from edufair_core.data.values.numbers import is_number

_NEGATIVE = r"^(?:\(([^A-Za-z]*\d[^A-Za-z]*)\)|([^A-Za-z]*\d)-)$"
# "2-" is a grade in some countries, and "(45)" may be a provisional mark.
_AMOUNT = r"\d[.,]\d|\d{4}|\p{Sc}"


def with_minus_signs(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Return the column with its negative amounts written as -1,200.50, or None if it has none."""
    if not any(pc.any(pc.ends_with(column, mark)).as_py() for mark in ")-"):
        return None
    head = column.slice(0, 100)
    plain_head = pc.replace_substring_regex(head, _NEGATIVE, r"-\1\2").drop_null().to_pylist()
    if sum(map(is_number, plain_head)) <= sum(map(bool, plain_head)) / 2:
        return None
    negatives = column.filter(pc.match_substring_regex(column, _NEGATIVE))
    if not pc.any(pc.match_substring_regex(negatives, _AMOUNT)).as_py():
        return None
    return pc.replace_substring_regex(column, _NEGATIVE, r"-\1\2")
