"""A column of numbers or dates as moments on one line. Day and month are never guessed."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from edufair_core.arrays import Floats
from edufair_core.data.columns import Column
from edufair_core.data.values.numbers import is_missing_mark
from edufair_core.errors import InputError

_DAY = 86_400
_SHORT_YEAR = re.compile(r"^(\w+[-/. ]\w+[-/. ])(\d\d)(?![\d:])")


def holds_dates(column: Column) -> bool:
    return column.series.dtype.kind == "M" or not (column.mostly_numbers or column.missing.all())


def moments(column: Column) -> Floats:
    """Return the column's numbers as they are, or its dates as seconds. A blank is NaN."""
    if not holds_dates(column):
        if column.words.any():
            raise _neither(column, column.texts[column.words][0])
        return np.where(np.isfinite(column.numbers), column.numbers, np.nan)
    texts = column.spellings.mask(is_missing_mark(column.spellings))
    if (first := next(iter(texts.dropna()), None)) is None:
        return np.full(len(column.series), np.nan)
    readings = [_seconds(texts, layout) for layout in _layouts(first)]
    unread = [np.isnan(seconds) & texts.notna().to_numpy() for seconds in readings]
    whole = [seconds for seconds, failed in zip(readings, unread, strict=True) if not failed.any()]
    if not whole:
        raise _neither(column, texts[min(unread, key=np.count_nonzero)].iloc[0])
    if not all(np.array_equal(whole[0], other, equal_nan=True) for other in whole):
        raise InputError(
            f'The dates in "{column.name}", such as {first}, can be read with the day or the month '
            "first. Write them like 2024-03-31."
        )
    return np.append(whole[0], np.nan)[column.exact_codes]


def last_moment(typed: str, like: Column) -> float:
    """Return what the user typed in the units of `moments(like)`. A bare date means its end."""
    dates = holds_dates(like)
    if dates:
        value = _seconds(pd.Series([typed.strip()]), "ISO8601")[0] if typed.count("-") > 1 else None
    else:
        value = Column("", pd.Series([typed])).numbers[0]
    if value is None or not np.isfinite(value):
        wanted = "dates, so give a date like 2024-03-31" if dates else "numbers, so give a number"
        raise InputError(f'Activity cannot be used up to "{typed}": "{like.name}" holds {wanted}.')
    if dates and ":" not in typed:
        return float(value + (_DAY - 1e-3))
    return float(value)


def _layouts(example: str) -> set[str]:
    if example[:4].isdigit():
        return {"ISO8601"}
    # pandas guesses no layout for a year of two digits, which is how spreadsheets often write it.
    spelled_out = _SHORT_YEAR.sub(r"\g<1>20\2", example)
    # Nor for the afternoon of a 12-hour clock.
    morning = re.sub(r"(?i)\d+(:[\d:]+ ?)[ap]m$", r"01\1AM", spelled_out)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        guesses = {guess_datetime_format(morning, dayfirst=first) for first in (False, True)}
    year = "%Y" if spelled_out == example else "%y"
    return {layout.replace("%Y", year) if layout else "ISO8601" for layout in guesses}


def _seconds(texts: "pd.Series[str]", layout: str) -> Floats:
    dates = pd.to_datetime(texts, format=layout, errors="coerce", utc=True)
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(dtype=float)


def _neither(column: Column, value: str) -> InputError:
    return InputError(
        f'"{column.name}" has "{value}", but must hold only numbers, or only dates written in one '
        "way, like 2024-03-31 14:05."
    )
