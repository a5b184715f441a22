"""The grade scale: what each grade in a file is worth, and whether it passes."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats
from edufair_core.data.columns import fold
from edufair_core.data.values.numbers import spell_number
from edufair_core.errors import quoted
from edufair_core.prepare.transcripts.coded import CodedColumn
from edufair_core.study.transcripts import Counts, Grade, Transcripts

_POINTS = {"a+": 4.0, "a": 4.0, "a-": 3.7, "b+": 3.3, "b": 3.0, "b-": 2.7}
_POINTS |= {"c+": 2.3, "c": 2.0, "c-": 1.7, "d+": 1.3, "d": 1.0, "d-": 0.7}
_WITHOUT_VALUE: dict[Counts, str] = {
    "passed": "p pass passed s s/p sat satisfactory cr credit",
    "attempted": "f fail failed u u/f unsatisfactory np nc ncr nocredit "
    "w wd wdr withdrawn withdrew withdrawal i inc incomplete ip inprogress ng nograde",
    "ignored": "au aud audit audited",
}
_WORDS = {
    word: Grade(counts=counts) for counts, words in _WITHOUT_VALUE.items() for word in words.split()
}
_BLANK = Grade(counts="attempted")

_MOST_POINTS = 4.34
# Scales out of 20 or 30 lie below this, and have no usual pass mark.
_LEAST_TOP_PERCENTAGE = 40
_PASS_POINTS, _PASS_PERCENTAGE = 0.6, 50.0


@dataclass(frozen=True)
class GradeEntry:
    """A grade that the scale spells out. `meaning` is None if it is not known."""

    label: str
    rows: int
    meaning: Grade | None


@dataclass(frozen=True, eq=False)
class GradeScale:
    """What each distinct grade is worth. If there is a `problem`, the arrays must not be used."""

    entries: tuple[GradeEntry, ...]
    number_range: tuple[float, float] | None
    pass_mark: float | None
    problem: str | None
    value: Floats
    attempted: Bools
    passed: Bools


def grade_key(text: str) -> str:
    return fold(text).replace(" ", "")


def read_scale(column: CodedColumn, spec: Transcripts) -> GradeScale:
    """Return the scale of a column of grades, from its values and the user's choices."""
    distinct = column.distinct
    keys = [grade_key(text) for text in distinct.texts]
    own = {grade_key(label): grade for label, grade in spec.grades.items()}
    numbers = np.where([key in own for key in keys], np.nan, distinct.numbers)
    numeric = _in_range(numbers, column)
    span = (float(numbers[numeric].min()), float(numbers[numeric].max())) if numeric.any() else None
    on_points = span is None or span[1] <= _MOST_POINTS
    # Beside nothing but "P", or beside percentages, "F" is a fail without a mark.
    lettered = on_points and not spec.low_is_good and bool(span or _POINTS.keys() & {*keys})
    known = _WORDS | (_letters(spec.pass_mark) if lettered else {}) | own
    mark, problem = spec.pass_mark, None
    if span and mark is None:
        mark, problem = _usual_pass_mark(column, numbers, span, spec)

    value = np.where(numeric, numbers, np.nan)
    passes = np.less_equal if spec.low_is_good else np.greater_equal
    passed = passes(value, np.nan if mark is None else mark)
    attempted, entries = np.ones(len(keys), dtype=bool), dict[str, GradeEntry]()
    for index in np.flatnonzero(~numeric):
        key = keys[index]
        meaning = known.get(key, _BLANK if distinct.missing[index] else None)
        seen = entries.get(key, GradeEntry(distinct.texts[index], 0, meaning))
        entries[key] = GradeEntry(seen.label, seen.rows + int(column.counts[index]), meaning)
        if meaning:
            value[index] = np.nan if meaning.value is None else meaning.value
            attempted[index], passed[index] = (
                meaning.counts != "ignored",
                meaning.counts == "passed",
            )
    listed = tuple(sorted(entries.values(), key=_order))
    if unknown := [entry.label for entry in listed if entry.meaning is None]:
        problem = _unknown_sentence(column.name, unknown, span)
    return GradeScale(listed, span, mark, problem, value, attempted, passed)


def _letters(pass_mark: float | None) -> dict[str, Grade]:
    least = max(pass_mark or 0, _PASS_POINTS)
    return {
        letter: Grade(counts="passed" if points >= least else "attempted", value=points)
        for letter, points in (_POINTS | {"f": 0.0}).items()
    }


def _in_range(numbers: Floats, column: CodedColumn) -> Bools:
    """Return which numbers are marks. A negative one, or 999 among percentages, is a code."""
    usable = np.isfinite(numbers) & (numbers >= 0)
    high = usable & (numbers > 100)
    return usable & ~high if column.counts[high].sum() < column.counts[usable].sum() / 2 else usable


def _usual_pass_mark(
    column: CodedColumn, numbers: Floats, span: tuple[float, float], spec: Transcripts
) -> tuple[float | None, str | None]:
    """Return the usual pass mark and None, or else None and why it has to be asked for."""
    found = f'The numbers in "{column.name}" run from {span[0]:g} to {span[1]:g}'
    ask = f"{found}. Give the pass mark."
    if spec.low_is_good:
        return None, ask
    if span[1] <= _MOST_POINTS:
        return _PASS_POINTS, None
    if not _LEAST_TOP_PERCENTAGE < span[1] <= 100:
        return None, ask
    points = column.counts[(numbers > 0) & (numbers <= _MOST_POINTS)].sum()
    if points > 0.1 * column.counts[numbers > 0].sum():
        return None, (
            f"{found}, and look like grade points mixed with percentages. Put them on one scale, "
            "or give the pass mark if they are on one already."
        )
    return _PASS_PERCENTAGE, None


def _order(entry: GradeEntry) -> tuple[bool, float, str]:
    value = entry.meaning.value if entry.meaning else None
    return entry.meaning is not None, np.inf if value is None else -value, entry.label


def _unknown_sentence(name: str, unknown: list[str], span: tuple[float, float] | None) -> str:
    if span and any(grade_key(label) in _POINTS for label in unknown):
        return (
            f'"{name}" mixes numbers up to {spell_number(span[1])} with the grades '
            f"{quoted(unknown, 15)}. In the grade scale, give each its value on the numbers' scale."
        )
    return (
        f'"{name}" has grades that the scale does not know: {quoted(unknown, 15)}. '
        "Say in the grade scale how each one counts."
    )
