"""Turning a column of texts into numbers, where it holds nothing else."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.values.numbers import (
    MISSING_MARKS,
    decimal_comma_lead,
    is_missing_mark,
    is_number,
    parse_numbers,
    reads_both_ways,
    spell_number,
)

# Leading zeros, or more digits than a float keeps, mark a code that must stay as written.
_CODE = r"^(0[0-9]+|0[xX].+|[0-9]{16,})$"
# As numbers, 12.1 and 12.10 would be one student, and so would 12E3 and 120E2.
_NO_PLAIN_ID = r"[0-9][eE]|[.,][0-9]*[1-9]"
# Pasting and joining files bring these along: zero-width and direction marks, soft hyphens.
INVISIBLE = "\0\u200b\u200e\u200f\u2060\ufeff\u00ad"
# Word processors and phones change quotation marks and hyphens as they are typed.
PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
)
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_NO_TEXT = pa.scalar(None, pa.string())


def decimal_mark(grid: pa.Table, report: ReadingReport) -> str:
    """Return the file's decimal mark. 1,234 reads both ways, so its other numbers decide."""
    top = grid.slice(0, min(1000, 10**6 // grid.num_columns))
    texts = pa.chunked_array([chunk for column in top.columns for chunk in column.chunks])
    texts = texts.unique().to_pandas()
    if lead := decimal_comma_lead(texts):
        return "," if lead > 0 else "."
    doubtful = texts[reads_both_ways(texts)]
    commas, semicolons = doubtful.str.contains(",").any(), report.separator == ";"
    mark = "," if semicolons and (commas or doubtful.empty) else "."
    if commas or (semicolons and len(doubtful)):
        report.notes.append(
            "Nothing in the file shows whether its numbers have decimal points or decimal commas. "
            f"1{',' if commas else '.'}234 was read as "
            f"{'over a thousand' if commas and not semicolons else 'a little over one'}; "
            "if that is wrong, set the decimal mark."
        )
    return mark


def trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the texts without spaces and invisible marks at their ends.

    Most parts have no space at all, nor any byte beyond ASCII, and need no copy.
    """
    parts = [
        part
        if np.frombuffer(part.buffers()[2] or b"", np.int8).min(initial=127) > ord(" ")
        else pc.utf8_trim_whitespace(pc.utf8_trim(part, f" {INVISIBLE}"))
        for part in column.chunks
    ]
    return pa.chunked_array(parts, column.type)


def typed(
    column: pa.ChunkedArray, decimal_comma: bool = False, is_id: bool = False
) -> "pd.Series[Any]":
    """Return the column as numbers if it holds only numbers and blanks, or else as texts.

    Codes, such as those with leading zeros, stay texts.
    """
    head = column.slice(0, 100).unique().to_pylist()
    marks = [text for text in head if text and text.lower() in MISSING_MARKS]
    # One value that is a number in no notation spares a look at all the others.
    words = any(not is_number(text) for text in head if text and text not in marks)
    if words and not (decimal_comma and any(map(is_number, head))):
        return _texts(column)
    counts = all(text.isdigit() for text in head)
    numbers = _cast(column, pa.int64()) if counts else None
    if numbers is None:
        if is_id and pc.any(pc.match_substring_regex(column, _NO_PLAIN_ID)).as_py():
            return _texts(column)
        plain = _blanked(column, marks)
        numbers = _cast(_swapped(plain) if decimal_comma else plain, pa.float64())
    if numbers is None:
        codes, distinct = pd.factorize(column.to_pandas())
        texts = pd.Series(distinct, dtype=str)
        numbers = parse_numbers(texts, decimal_comma)
        if not is_missing_mark(texts[np.isnan(numbers)]).all():
            if (
                decimal_comma
                and np.isnan(numbers[codes]).mean() < 0.5
                and not decimal_comma_lead(texts)
            ):
                # Later steps see this column alone, and would take 1.200 for 1.2.
                doubtful = reads_both_ways(texts).to_numpy() & ~np.isnan(numbers)
                texts[doubtful] = np.array(list(map(spell_number, numbers[doubtful])), object)
                column = pa.chunked_array([pa.array(texts.to_numpy(), pa.string()).take(codes)])
            return _texts(column)
        numbers = numbers[codes]
    if (np.trunc(numbers[:100]) < numbers[:100]).any() and not any(
        re.match(_CODE, text) for text in head
    ):
        return pd.Series(numbers, copy=False)
    largest = max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers))
    if np.isnan(largest) or _has_codes(column, largest):
        return _texts(column)
    if numbers.dtype.kind == "f" and largest < 2**53 and (numbers == np.trunc(numbers)).all():
        numbers = numbers.astype(np.int64)
    return pd.Series(numbers, copy=False)


def _has_codes(column: pa.ChunkedArray, largest: float) -> bool:
    if largest < 1e15:
        long = pc.greater(pc.binary_length(column), pa.scalar(1, pa.int32()))
        if not pc.any(long).as_py():
            return False
        column = column.filter(pc.and_(long, pc.starts_with(column, "0")))
    return bool(pc.any(pc.match_substring_regex(column, _CODE)).as_py())


def _blanked(column: pa.ChunkedArray, marks: list[str]) -> pa.ChunkedArray:
    blank = pc.is_in(column, pa.array(["", *marks])) if marks else pc.equal(column, "")
    return pc.if_else(blank, _NO_TEXT, column) if pc.any(blank).as_py() else column


def _texts(column: pa.ChunkedArray) -> "pd.Series[str]":
    return pd.Series(_blanked(column, []).to_pandas(), dtype=str, copy=False)


def _cast(column: pa.ChunkedArray, kind: pa.DataType) -> NDArray[Any] | None:
    """Return the numbers by Arrow's quick cast, or None if it cannot read every one."""
    try:
        # Arrow is slow to fail, so a few values go first.
        column.slice(0, 100).cast(kind)
        return np.concatenate([np.asarray(part.cast(kind)) for part in column.chunks])
    except pa.ArrowInvalid:
        return None


def _swapped(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the texts with commas and points exchanged, in one pass over the bytes."""
    parts = []
    for part in column.chunks:
        valid, offsets, data = part.buffers()
        buffers = [valid, offsets, pa.py_buffer(bytes(data or b"").translate(_SWAP_MARKS))]
        parts.append(pa.Array.from_buffers(part.type, len(part), buffers, offset=part.offset))
    return pa.chunked_array(parts, column.type)
