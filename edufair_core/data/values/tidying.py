"""Turning rows of texts into a table with a header and numeric columns."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from edufair_core.data.readers.other_rows import students_only
from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.roles.names import names_an_id
from edufair_core.data.values.negatives import with_minus_signs
from edufair_core.data.values.typed import PLAIN_PUNCTUATION, decimal_mark, trimmed, typed
from edufair_core.errors import quoted

Keep = Callable[[list[str]], Iterable[str]]
"""A function that takes all the column names of a file, and returns those that are needed."""


def tidy_name(name: str) -> str:
    """Return a column's name with single spaces, as a table knows it."""
    return " ".join(name.split())


def loose_name(name: str) -> str:
    """Return a form of a name that is the same for "Student ID" and "student_id"."""
    plain = unicodedata.normalize("NFKC", name).translate(PLAIN_PUNCTUATION)
    return tidy_name(plain.replace("_", " ")).casefold()


def matching_name(wanted: str, names: Collection[str]) -> str | None:
    """Return that name, or else the only one that differs just in case or underscores, or None."""
    if (exact := tidy_name(wanted)) in names:
        return exact
    loose = loose_name(wanted)
    alike = [name for name in names if loose_name(name) == loose]
    return alike[0] if len(alike) == 1 else None


def unique_names(names: Iterable[object]) -> list[str]:
    """Return the names trimmed, with blanks and repeats told apart by a number."""
    taken: dict[str, None] = {}
    for position, raw in enumerate(names, start=1):
        name = base = tidy_name(str(raw)) or f"Column {position}"
        copy = 1
        while name in taken:
            copy += 1
            name = f"{base} ({copy})"
        taken[name] = None
    return list(taken)


def chosen(names: Sequence[str], keep: Keep | None) -> list[int]:
    """Return the positions of the columns to read."""
    clean = unique_names(names)
    wanted = set(clean if keep is None else keep(clean))
    return [index for index, name in enumerate(clean) if name in wanted]


def tidy(
    names: list[str], columns: list[pa.ChunkedArray], decimal: str | None, report: ReadingReport
) -> pd.DataFrame:
    """Drop empty columns and the rows that are not students, and type the rest."""
    if not columns:
        return pd.DataFrame()
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        kept = [
            (name, own)
            for name, own in zip(map(str.strip, names), pool.map(trimmed, columns), strict=True)
            if name or pc.any(pc.not_equal(own, "")).as_py()
        ]
        grid = students_only(pa.table([own for _, own in kept], [name for name, _ in kept]), report)
        if not grid.num_rows:
            return pd.DataFrame()
        mark = decimal or decimal_mark(grid, report)
        if report.separator:
            report.decimal = mark
        ids = map(names_an_id, grid.column_names)
        series = pool.map(typed, grid.columns, repeat(mark == ","), ids)
        table = dict(zip(unique_names(grid.column_names), series, strict=True))
    signed = []
    for name, texts in zip(list(table), grid.columns, strict=True):
        if table[name].dtype == "str" and (plain := with_minus_signs(texts)) is not None:
            table[name] = typed(plain, mark == ",", names_an_id(name))
            signed.append(name)
    if signed:
        report.notes.append(
            f"In {quoted(signed)}, numbers in brackets or with a minus after them were read as "
            "negative."
        )
    return pd.DataFrame(table, copy=False)
