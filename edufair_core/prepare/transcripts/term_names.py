"""Placing the names of terms in time, in each way that they can be read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

_SEASON_WORDS = {
    1: "winter wi win wn w ws wise wintersemester lent hilary",
    4: "spring sp spr easter trinity",
    6: "summer su sum sm ss sose sommersemester",
    9: "fall autumn fa fl f au aut michaelmas",
}
_SEASONS = {word: month for month, words in _SEASON_WORDS.items() for word in words.split()}
_MONTH_NAMES = "january february march april may june july august september october november"
_MONTHS = {
    spelling: month
    for month, name in enumerate([*_MONTH_NAMES.split(), "december"], start=1)
    for spelling in (name, name[:3])
} | {"sept": 9}
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_FILLERS = {"term", "semester", "sem", "quarter", "session", "trimester", "ay"}
_YEAR = r"(?:19|20)\d\d"
_ACADEMIC_YEAR = re.compile(rf"(?<!\d)({_YEAR}) ?[-/–] ?(?:19|20)?(\d\d)(?!\d)")
_TIME_OF_DAY = re.compile(r"[ t]\d\d?:\d\d.*")
_DATE_FORMATS = ("%Y-%m-%d", "%Y%m%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d")
_DATE_FORMATS_IN_WORDS = ("%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%d-%b-%y")


@dataclass(frozen=True, order=True)
class Moment:
    """Terms with equal moments are one term. `year` is 0 where the names give none."""

    year: int
    within: tuple[float, ...]


TermReading = list[Moment]
"""One way to read the names of terms, as a moment for each name."""


def as_dates(labels: Sequence[str]) -> list[TermReading]:
    """Read the names as dates, and return a reading for each format that fits them all."""
    texts = pd.Series([re.sub(r"[/., ]+", "-", _TIME_OF_DAY.sub("", label)) for label in labels])
    readings: list[TermReading] = []
    for layout in (*_DATE_FORMATS, *_DATE_FORMATS_IN_WORDS):
        # Without separators, the code 201911 would pass for the first of January.
        if layout != "%Y%m%d" or (texts.str.len() == 8).all():
            dates = pd.to_datetime(texts, format=layout, errors="coerce")
            if dates.notna().all():
                reading = [Moment(date.year, (date.month, date.day)) for date in dates]
                if reading not in readings:
                    readings.append(reading)
    return readings


def as_codes(labels: Sequence[str]) -> TermReading | None:
    """Read names such as 19881, 201910, 2019.1, 12019 or 1, or return None if they do not fit."""
    if not all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", label) for label in labels):
        return None
    wholes = [label.partition(".")[0] for label in labels]
    lengths, starts = {len(whole) for whole in wholes}, {whole[0] for whole in wholes}
    if len(lengths) == 1 and all(re.match(_YEAR, label) for label in labels):
        return [Moment(int(label[:4]), (float(label[4:] or 0),)) for label in labels]
    if all(re.fullmatch(rf"[0-9]{{1,2}}\.?{_YEAR}", label) for label in labels):
        return [Moment(int(label[-4:]), (float(label[:-4]),)) for label in labels]
    # Two systems of codes, or two-digit years that pass from 99 to 00.
    if max(lengths) > 2 and (len(lengths) > 1 or {"0", "9"} <= starts):
        return None
    return [Moment(0, (float(label),)) for label in labels]


def as_seasons(labels: Sequence[str]) -> TermReading | None:
    """Read names such as "Fall 2019", "SP20" or "Summer II 2020" by month, or return None."""
    moments = []
    for label in labels:
        year, academic, words, numbers = _parts(label)
        names = [word for word in words if word not in _FILLERS]
        if not year and (short := [number for number in numbers if len(number) == 2]):
            year = int(short[0]) + (1900 if int(short[0]) > 68 else 2000)
            numbers.remove(short[0])
        if not year or len(names) != 1 or not (month := (_SEASONS | _MONTHS).get(names[0])):
            return None
        moments.append(Moment(year + (academic and month < 8), (month, *map(float, numbers))))
    return moments


def names_seasons(labels: Sequence[str]) -> bool:
    """Return whether any name is a season, which does not say where in its year it lies."""
    return any(_SEASONS.keys() & {*words} and not ay for _, ay, words, _ in map(_parts, labels))


def as_numbered(labels: Sequence[str]) -> TermReading | None:
    """Read names of one wording, such as "2019-20 S1" or "Year 1 Semester 2", or return None."""
    if all(re.fullmatch(rf"{_YEAR}[-/]\d\d", label) for label in labels):
        return [Moment(int(label[:4]), (float(label[5:]),)) for label in labels]
    parts = [_parts(label) for label in labels]
    if len({(bool(year), ay, *words, len(numbers)) for year, ay, words, numbers in parts}) > 1:
        return None
    year, _, words, numbers = parts[0]
    year_first = words[:1] in (["year"], ["y"], ["yr"])
    if not year and not (len(numbers) == 1 or (numbers and year_first)):
        return None
    return [Moment(year, tuple(map(float, numbers))) for year, _, _, numbers in parts]


def _parts(label: str) -> tuple[int, bool, list[str], list[str]]:
    """Return the year, whether it starts an academic year, and the other words and numbers."""
    year, academic = 0, False
    if (span := _ACADEMIC_YEAR.search(label)) and int(span[2]) == (int(span[1]) + 1) % 100:
        year, academic, label = int(span[1]), True, label.replace(span[0], " ")
    elif single := re.search(rf"(?<!\d){_YEAR}(?!\d)", label):
        year, label = int(single[0]), label.replace(single[0], " ", 1)
    tokens = [_ROMAN.get(token, token) for token in re.findall(r"[^\W\d_]+|[0-9]+", label)]
    numbers = [token for token in tokens if token.isdecimal()]
    return year, academic, [token for token in tokens if not token.isdecimal()], numbers
