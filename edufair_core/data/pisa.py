"""PISA's column names and its codes for missing answers (OECD)."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

# The official name first, then that of the learningtower package.
COUNTRY = ("CNT", "country")
STATUS = ("ESCS",)
MATHS = ("PV1MATH", "math")
GENDER = ("ST004D01T", "gender")
WEIGHT = ("W_FSTUWT", "stu_wgt")
SCHOOL = ("CNTSCHID", "school_id", "SCHOOLID", "idschool")
IDENTIFIERS = (*SCHOOL, "CNTSTUID", "student_id", "STIDSTD")
PUBLISHED_FEATURES = (
    GENDER,
    ("IMMIG",),
    ("REPEAT",),
    STATUS,
    ("PV1READ", "read"),
    ("PV1SCIE", "science"),
)

# Its codes 1, 2 and 3 are kinds of background, with no order.
BACKGROUND = "IMMIG"

PLAUSIBLE_VALUE = re.compile(r"PV(\d+)([A-Z]+)", re.IGNORECASE)
ANY_WEIGHT = re.compile(r"W_FST(UWT|URWT\d+|R\d+)|SENWT|stu_wgt", re.IGNORECASE)

_REPLICATES = 80
_WIDE = 100
_ONE_DIGIT_CODES = {"ST004D01T", "IMMIG", "REPEAT"}
_CODES = [int("9" * nines + last) for nines in range(1, 8) for last in "56789"]
_LABELS = ["valid skip", "not applicable", "invalid", "no response", "not reached"]


def find(names: Iterable[str], wanted: Sequence[str]) -> str | None:
    """Return the first of the `wanted` names that is among `names` in any letter case, or None."""
    by_upper = {name.upper(): name for name in names}
    return next((by_upper[name.upper()] for name in wanted if name.upper() in by_upper), None)


def is_pisa(names: Sequence[str]) -> bool:
    """Return whether these are the columns of a PISA table.

    A school may have "escs" and "math" too, but no country or survey weight beside them.
    """
    if find(names, STATUS):
        return bool(find(names, (MATHS[0], *COUNTRY, *WEIGHT)))
    own_names = ((GENDER[0],), (WEIGHT[0],), (SCHOOL[0],), ("PV1MATH", "PV1READ", "PV1SCIE"))
    return sum(find(names, choices) is not None for choices in own_names) >= 2


def is_wide(names: Sequence[str]) -> bool:
    """Return whether it is a wide PISA table, not counting weights and plausible values."""
    others = [n for n in names if not (ANY_WEIGHT.fullmatch(n) or PLAUSIBLE_VALUE.fullmatch(n))]
    return len(others) > _WIDE and is_pisa(names)


def replicate_weights(names: Sequence[str]) -> list[str]:
    """Return the names of all replicate weights, or none, since a few alone give no variance."""
    by_upper = {name.upper(): name for name in names}
    for start in ("W_FSTURWT", "W_FSTR"):
        wanted = [f"{start}{number}" for number in range(1, _REPLICATES + 1)]
        if all(name in by_upper for name in wanted):
            return [by_upper[name] for name in wanted]
    return []


def plausible_values(names: Sequence[str], first: str) -> list[str]:
    """Return PV1MATH, PV2MATH and so on for PV1MATH. Any other name gives only itself."""
    found, parts = [first], PLAUSIBLE_VALUE.fullmatch(first)
    while parts and parts[1] == "1" and (name := find(names, [f"PV{len(found) + 1}{parts[2]}"])):
        found.append(name)
    return found


def group_names(column: str) -> dict[str, str]:
    return {"1": "girls", "2": "boys"} if column.upper() == GENDER[0] else {}


def core_columns(names: Sequence[str], also: Iterable[str]) -> list[str]:
    """Return the columns that a study of resilience needs, with plausible values and weights."""
    wanted = [
        COUNTRY,
        MATHS,
        WEIGHT,
        *PUBLISHED_FEATURES,
        *((name,) for name in (*IDENTIFIERS, *also)),
    ]
    present = (name for choices in wanted if (name := find(names, choices)))
    found = [name for first in present for name in plausible_values(names, first)]
    return found + replicate_weights(names)


def without_missing_codes(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a PISA table with blanks for codes such as 99 and labels such as "No Response"."""
    names = list(frame.columns)
    if not is_pisa(names):
        names = [name for name in names if name.upper() in STATUS]
    exempt = {find(names, [name]) for name in (*IDENTIFIERS, *WEIGHT, *COUNTRY)}
    exempt |= {name for name in names if ANY_WEIGHT.fullmatch(name)}
    coded = {name: _is_code(name, frame[name]) for name in names if name not in exempt}
    if not (coded := {name: rows for name, rows in coded.items() if rows.any()}):
        return frame
    clean = frame.assign(**{name: frame[name].mask(rows) for name, rows in coded.items()})
    count = sum(int(rows.sum()) for rows in coded.values())
    note = f"PISA's codes for invalid or missing answers were read as blanks ({count:,} cells)."
    clean.attrs["notes"] = (*frame.attrs.get("notes", ()), note)
    return clean


def _is_code(name: str, column: "pd.Series[Any]") -> "pd.Series[bool]":
    if column.dtype.kind not in "iuf":
        texts = pd.Series(column.dropna().unique())
        found = texts[texts.astype(str).str.strip().str.lower().isin(_LABELS)]
        rest = texts.drop(found.index)
        numbers = pd.to_numeric(rest.astype(str), errors="coerce").dropna()
        return column.isin([*found, *(rest[numbers.index][_is_code(name, numbers)])])
    if name.upper() in _ONE_DIGIT_CODES:
        return (column >= 5).fillna(False)
    # 997 can be a real test score, and 95 a real count: a code lies far beyond all real values.
    if not column.count() or column.max() not in _CODES:
        return pd.Series(False, index=column.index)
    listed = column.isin(_CODES)
    if name.upper() in STATUS and not column[~listed].count():
        return listed
    largest = column[~listed].astype(float).abs().max()
    return listed & (column > 2 * largest)
