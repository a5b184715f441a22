"""A second table's columns, added to the first by student identifier."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.data.columns import Column, fold
from edufair_core.data.identifiers import likely_identifiers, match_ids
from edufair_core.data.table import Table
from edufair_core.data.values.value_labels import codes_of, keep_codes
from edufair_core.errors import InputError, counted, quoted, suggestion
from edufair_core.study.reading import Join


@dataclass(frozen=True, eq=False)
class JoinedTables:
    """The joined table, and the columns that it was joined by.

    The notes in `table.attrs` may be shared, so they hold only counts. The identifiers behind those
    counts are in `problems`.
    """

    table: pd.DataFrame
    id: str
    to: str
    problems: dict[str, list[str]]
    """The identifiers that are unmatched or duplicated, under what is the matter with them."""

    def settled(self, spec: Join) -> Join:
        return spec.model_copy(update={"id": self.id, "to": self.to})


def join_tables(
    table: pd.DataFrame, second: pd.DataFrame, id: str | None = None, to: str | None = None
) -> JoinedTables:
    """Add the columns of `second` to `table`, whose rows all stay, once each and in order.

    `id` and `to` name the identifier in `second` and in `table`; left open, they are looked for.
    Where a student's rows in `second` disagree on a value, it is left blank.
    """
    first, other = Table(table), Table(second)
    ours, theirs, student = _id_columns(first, other, id, to)
    own = np.where(ours.missing, -1, ours.exact_codes)
    matched = np.isin(own, student[student >= 0])
    taken = {fold(name) for name in first.columns}
    offered = [column for column in other.columns.values() if column is not theirs]
    added, clashing = {}, set[int]()
    for column in (column for column in offered if fold(column.name) not in taken):
        added[column.name], disputed = _values_for(own, column, student)
        clashing.update(disputed.tolist())

    def repeated(codes: Ints) -> Ints:
        return np.flatnonzero(np.bincount(codes[codes >= 0]) > 1)

    strangers = theirs.exact_codes[(student < 0) & ~theirs.missing]
    problems = {
        "only in the first table": ours.spellings[np.unique(own[~matched & (own >= 0)])],
        "only in the second table": theirs.spellings[np.unique(strangers)],
        "repeated in the first table": ours.spellings[repeated(own)],
        "repeated in the second table": ours.spellings[repeated(student)],
        "with conflicting values in the second table, left blank": ours.spellings[sorted(clashing)],
    }
    found = {what: ids.tolist() for what, ids in problems.items() if len(ids)}
    notes = [
        f'The second table was joined by its "{theirs.name}" to "{ours.name}", and has '
        f"{matched.sum():,} of the {len(first):,} rows."
    ]
    if not matched.all():
        notes[0] += " The others have blanks in its columns."
    if counts := counted({what: len(ids) for what, ids in found.items()}):
        notes.append(f"Identifiers to check: {counts}.")
    notes += [f"In the second table: {note}" for note in other.frame.attrs.get("notes", ())]
    if shared := [column.name for column in offered if column.name not in added]:
        notes.append(f"Both tables have {quoted(shared)}. The first table's values are used.")
    joined = pd.concat([first.frame, pd.DataFrame(added)], axis="columns")
    joined.attrs["notes"] = (*first.frame.attrs.get("notes", ()), *notes)
    keep_codes(joined, codes_of(second) | codes_of(table))
    return JoinedTables(joined, theirs.name, ours.name, found)


def _values_for(own: Ints, column: Column, student: Ints) -> tuple["pd.Series[Any]", Ints]:
    """Return the value for each row of the first table, and the students who have several."""
    rows = pd.DataFrame({"student": student, "value": column.exact_codes})
    rows = rows[(rows >= 0).all(axis="columns")]
    if rows["student"].duplicated().any():
        rows = rows.assign(value=column.categories.codes[rows.index]).drop_duplicates()
    disputed = rows["student"].duplicated(keep=False)
    agreed = rows[~disputed]
    row = np.append(agreed.index, -1)[pd.Index(agreed["student"]).get_indexer(pd.Index(own))]
    return column.series.reindex(row).reset_index(drop=True), rows["student"][disputed].to_numpy()


def _id_columns(
    first: Table, second: Table, id: str | None, to: str | None
) -> tuple[Column, Column, Ints]:
    """Return the two identifiers, and each row of the second table's code in the first, or -1."""
    ours, theirs = _candidates(first, to, "first"), _candidates(second, id, "second")
    pairs = [(own, other, _students(own, other)) for own, other in product(ours, theirs)]
    counts = [len(np.unique(student[student >= 0])) for _, _, student in pairs]
    best, _, student = chosen = pairs[int(np.argmax(counts))]
    if not max(counts):
        raise InputError(
            f'No "{theirs[0].name}" of the second table is in "{best.name}" of the first. It has '
            f"{quoted(theirs[0].spellings[:2]) or 'no values'}, and the first has "
            f"{quoted(best.spellings[:2])}. Choose the columns that hold the same identifiers."
        )
    # Two row numbers match perfectly too, so the most matches alone prove nothing.
    for (own, other, rival), count in zip(pairs, counts, strict=True):
        both = (student >= 0) & (rival >= 0)
        differs = _first_rows(own)[rival[both]] != _first_rows(best)[student[both]]
        if count > max(counts) / 2 and differs.sum() > 0.1 * both.sum():
            raise InputError(
                f'The tables can be joined by "{chosen[1].name}" to "{best.name}" or by '
                f'"{other.name}" to "{own.name}", with different results. Say which columns hold '
                "the student identifier."
            )
    return chosen


def _first_rows(column: Column) -> Ints:
    codes, rows = np.unique(column.exact_codes, return_index=True)
    return rows[codes >= 0]


def _candidates(table: Table, name: str | None, which: str) -> list[Column]:
    if name is not None:
        if table.find(name) is None:
            hint = suggestion(name, table.columns)
            raise InputError(f'The {which} table has no column "{name}". {hint}')
        return [table[name]]
    if not (likely := likely_identifiers(table)):
        raise InputError(
            f"Say which column of the {which} table holds the student identifier. It has "
            f"{quoted(table.columns)}."
        )
    return likely


def _students(ours: Column, theirs: Column) -> Ints:
    place = match_ids(theirs.spellings, ours.spellings, ("second table", "first"))
    return np.where(theirs.missing, -1, np.append(place, -1)[theirs.exact_codes])
