"""The terms of a file in time order, and whether that order is in doubt."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.data.columns import fold
from edufair_core.errors import InputError, quoted
from edufair_core.prepare.transcripts import term_names
from edufair_core.prepare.transcripts.coded import STUDENTS_SAMPLED, CodedColumn
from edufair_core.prepare.transcripts.term_names import Moment, TermReading

MOST_TERMS = 1000
_MOST_DATES = 30_000
_DAYS_APART = 21
_SAME = " = "


@dataclass(frozen=True, eq=False)
class Terms:
    """The terms in time order. If there is a `doubt`, the order is only a proposal."""

    order: tuple[str, ...]
    """Earliest first. Several names of one term are joined by " = "."""
    position: Ints
    """For each row: its place in the order, or -1 for a blank."""
    years: Floats
    """For each term: roughly when it starts. Without years in the names, two terms make one."""
    doubt: str | None


def read_terms(column: CodedColumn, student: CodedColumn, given: Sequence[str]) -> Terms:
    """Return the terms in the `given` order, or else in the order that their names suggest."""
    _check_count(column.name, column.size, _MOST_DATES)
    found = column.distinct.categories
    used = np.unique(found.codes[~column.distinct.missing])
    if not len(used):
        raise InputError(f'"{column.name}" is empty. Choose the column that holds the term.')
    labels = [found.values[code] for code in used]
    label = pd.Index(used).get_indexer(pd.Index(found.codes))
    rows = np.flatnonzero(student.codes < STUDENTS_SAMPLED)
    attended = pd.DataFrame({"student": student.codes[rows], "label": label[column.codes[rows]]})
    moments, doubt = _read([fold(text) for text in labels], label, attended[attended["label"] >= 0])
    rank = _ranks(moments)
    if given:
        rank, doubt = _as_given(labels, given, rank)
    _check_count(column.name, int(rank.max()) + 1, MOST_TERMS)
    starts = _years(
        [moments[index] for index in np.unique(rank, return_index=True)[1]], bool(given)
    )
    order = pd.Series(labels).groupby(rank).agg(_SAME.join)
    doubt = doubt and f'The order of the terms in "{column.name}" is not certain: {doubt}.'
    return Terms(
        tuple(order), column.each_row(np.append(rank, -1).astype(np.int16)[label]), starts, doubt
    )


def _check_count(name: str, count: int, most: int) -> None:
    if count > most:
        raise InputError(
            f'"{name}" has {count:,} different values, too many for terms. '
            "Choose the column that holds the term."
        )


def _read(
    labels: list[str], in_file: Ints, attended: pd.DataFrame
) -> tuple[TermReading, str | None]:
    if dates := term_names.as_dates(labels):
        if len(dates) == 1:
            return _by_start(dates[0]), None
        agree = all(np.array_equal(_ranks(dates[0]), _ranks(other)) for other in dates)
        most_months = max(dates, key=lambda reading: len({day.within[0] for day in reading}))
        return most_months, None if agree else "the day and the month can be read both ways"
    if seasons := term_names.as_seasons(labels):
        if term_names.names_seasons(labels):
            return _by_attendance(seasons, attended)
        return seasons, None
    codes = all(text.replace(".", "").isdecimal() for text in labels)
    if reading := (term_names.as_codes if codes else term_names.as_numbered)(labels):
        return reading, None
    if len(labels) == 1:
        return [Moment(0, ())], None
    # The best guess is by any year in the name, then by first appearance in the file.
    first_row = pd.Series(in_file).drop_duplicates()
    appears = dict(zip(first_row, first_row.index, strict=True))
    years = [re.search(r"(19|20)\d\d", text) for text in labels]
    guess = [Moment(int(y[0]) if y else 0, (appears[index],)) for index, y in enumerate(years)]
    return guess, f"names such as {quoted(labels[:4])} follow no known pattern"


def _by_start(dates: TermReading) -> TermReading:
    """Return each date's term. Its courses start within a month, or days apart across its end."""
    terms, start = {}, date.min
    for moment in sorted(set(dates)):
        day = date(moment.year, int(moment.within[0]), int(moment.within[1]))
        if day.replace(day=1) != start.replace(day=1) and (day - start).days > _DAYS_APART:
            start = day
        terms[moment] = Moment(start.year, (start.month,))
    return [terms[moment] for moment in dates]


def _by_attendance(calendar: TermReading, attended: pd.DataFrame) -> tuple[TermReading, str | None]:
    """Return the reading of the seasons that suits the students' records, and any doubt of it.

    Students mostly attend term after term, so a wrong reading leaves holes in their records.
    """
    who, term = attended.drop_duplicates().to_numpy().T

    def holes(reading: TermReading) -> int:
        seasons = sorted({moment.within for moment in reading})
        slot = np.array([m.year * len(seasons) + seasons.index(m.within) for m in reading])
        slots = pd.Series(slot[term]).groupby(who)
        return int((slots.max() - slots.min() + 1 - slots.nunique()).sum())

    def postponed(late: Callable[[float], bool]) -> TermReading:
        return [
            Moment(m.year, (m.within[0] + 11.5 * late(m.within[0]), *m.within[1:]))
            for m in calendar
        ]

    # Winter is open to doubt from the start; the other seasons only on clear evidence.
    rivals = (
        (postponed(lambda month: month == 1), 0, "winter may start or end the year that it names"),
        (postponed(lambda month: month < 8), 10, "the years seem to start in the autumn"),
    )
    usual = holes(calendar)
    close = [
        (own, index)
        for index, (reading, margin, _) in enumerate(rivals)
        if not np.array_equal(_ranks(reading), _ranks(calendar))
        and 2 * (own := holes(reading)) + margin <= usual
    ]
    if not close:
        return calendar, None
    reading, _, doubt = rivals[min(close)[1]]
    return reading if usual else calendar, doubt


def _ranks(moments: TermReading) -> Ints:
    rank = {moment: index for index, moment in enumerate(sorted(set(moments)))}
    return np.array([rank[moment] for moment in moments])


def _years(terms: TermReading, by_hand: bool) -> Floats:
    """Return each term's start in years.

    Terms that were ordered by hand, or that name no year, are spaced evenly.
    """
    year = np.array([term.year for term in terms])
    if by_hand or not year.all():
        a_year = np.ceil(np.median(np.unique(year, return_counts=True)[1])) if year.all() else 2
        return np.asarray(np.arange(len(terms)) / a_year)
    within = np.array([(*term.within, 0)[0] for term in terms], dtype=float)
    # Months are twelfths of a year, and other codes are spread over it in the same way.
    return np.asarray(year + within / max(12, within.max() + 1))


def _as_given(labels: list[str], given: Sequence[str], read: Ints) -> tuple[Ints, str | None]:
    places: dict[str, int] = {}
    for place, entry in enumerate(given):
        for name in entry.split(_SAME):
            if places.setdefault(fold(name), place) != place:
                return read, f'the order given has "{name}" twice'
    if lacking := [text for text in labels if fold(text) not in places]:
        return read, f"the order given lacks {quoted(lacking)}"
    return np.unique([places[fold(text)] for text in labels], return_inverse=True)[1], None
