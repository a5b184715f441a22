"""Rows under the header that are not students."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from edufair_core.arrays import Bools
from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.data.values.numbers import MISSING_MARKS, is_number

_SUMMARY = re.compile(
    r"(grand |class |overall |group |sub-? ?)?(totals?|sum|average|avg\.?|mean|median"
    r"|std\.? ?dev\.?|standard deviation|summe|gesamt|mittelwert|moyenne|promedio):?",
    re.I,
)
# These may be a student's name or code, so they count only in rows shaped like a sure summary.
_PERHAPS_SUMMARY = r"^(min(imum)?|max(imum)?|highest|lowest|range|count|n|sd|std|stdev)[.:]?$"
_POINTS = re.compile(
    r"points possibles?|max(imum|\.)? (points|marks?|score|grade)|out of"
    r"|puntos posibles|pontos poss[ií]veis|mögliche punkte",
    re.I,
)
_UNIT = re.compile(
    r"\(.*\)|\[.*\]|[-:%#$£€–]+|\d+ ?(-|–|to) ?\d+|/ ?\d+|out of \d+|[dmy]+([-/.][dmy]+){2}|y/n|m/f"
    r"|units?|text|date|number|count|points?|pts|marks?|percent|years?|days?|hours?|min(ute)?s?",
    re.I,
)
# Windows adds it when it joins files.
_END_OF_FILE = "\x1a"
_STUDENT = "student|estudiante|alumno|aluno|estudante|étudiant|élève|studente|teilnehmer|cursist"
_TEST = "(de |di )?(test|teste|prueba|prova)"
_TEST_STUDENT = f"^(({_STUDENT})[, ]*{_TEST}|{_TEST}[, ]*({_STUDENT}))$"


def students_only(grid: pa.Table, report: ReadingReport) -> pa.Table:
    """Return the grid without blank rows, units, totals, closing notes and repeated headers.

    `grid` holds trimmed texts, under the header as the file spells it.
    """
    grid = _only(grid, _differs(grid, [""] * grid.num_columns))
    if described := _describing_rows(grid):
        grid = grid.slice(described)
        report.notes.append(
            "Rows under the header that describe the columns, such as units or points possible, "
            f"were skipped ({described})."
        )
    if (made_up := _canvas_test_student(grid)).any():
        grid = grid.filter(~made_up)
        report.notes.append("Canvas's test student was skipped.")
    before = grid.num_rows
    grid = _only(grid, _differs(grid, grid.column_names))
    grid = _only(grid, ~_summary_rows(grid))
    grid = grid.slice(0, grid.num_rows - _footer_rows(grid))
    if skipped := before - grid.num_rows:
        report.notes.append(
            f"Lines that are totals, closing notes or repeated headers were skipped ({skipped:,})."
        )
    return grid


def is_closing(row: list[str]) -> bool:
    """Whether the row, at the foot of a table, is a total or a lone remark."""
    filled = [cell.strip() for cell in row if cell.strip()]
    label = filled[0] if filled else ""
    remark = len(filled) == 1 and len(row) > 2 and len(label.split()) > 1
    return remark or label.startswith(("```", _END_OF_FILE)) or bool(_SUMMARY.fullmatch(label))


def _rows(grid: pa.Table) -> list[list[str]]:
    return [list(row) for row in zip(*(own.to_pylist() for own in grid.columns), strict=True)]


def _only(grid: pa.Table, rows: Bools) -> pa.Table:
    return grid if rows.all() else grid.filter(rows)


def _differs(grid: pa.Table, row: Iterable[str]) -> Bools:
    """Return which rows differ from `row`. The first column usually settles it."""
    differs = np.zeros(grid.num_rows, dtype=bool)
    for column, cell in zip(grid.columns, row, strict=True):
        differs |= np.asarray(pc.not_equal(column, cell))
        if differs.all():
            break
    return differs


def _canvas_test_student(grid: pa.Table) -> Bools:
    """Return which rows are Canvas's test student.

    A gradebook starts with the name, in one column or two, and then has Canvas's own ID.
    """
    header = [name.lower() for name in grid.column_names]
    from_canvas = any(
        name == "section" or name.startswith("sis ") or " sis" in name for name in header
    )
    if not from_canvas:
        return np.zeros(grid.num_rows, dtype=bool)
    parts = grid.columns[: 2 if header[2:3] == ["id"] else 1]
    names = pc.binary_join_element_wise(*parts, " ")
    return np.asarray(pc.match_substring_regex(names, _TEST_STUDENT, ignore_case=True))


def _describing_rows(grid: pa.Table) -> int:
    """How many rows at the top hold units, or the labels of Canvas or Qualtrics."""
    rows = _rows(grid.slice(0, 20))
    for count, row in enumerate(rows[:3], start=1):
        label = next(filter(None, row))
        if _POINTS.fullmatch(label) or label.startswith('{"ImportId"'):
            return count
    if len(rows) < 3:
        return 0
    if any(map(is_number, rows[0])):
        return 0
    over_numbers = np.mean([list(map(is_number, row)) for row in rows[1:]], axis=0) > 0.5
    # A student who was absent throughout still has an identifier or a group, which is no unit.
    units = all(
        not cell or _UNIT.fullmatch(cell) or (numeric and cell.lower() not in MISSING_MARKS)
        for cell, numeric in zip(rows[0], over_numbers, strict=True)
    )
    words = {pair for pair in enumerate(rows[0]) if pair[1] not in MISSING_MARKS}
    recurs = any(words & set(enumerate(row)) for row in rows[1:])
    return int(units and over_numbers.any() and not recurs)


def _summary_rows(grid: pa.Table) -> Bools:
    """Return which rows are totals, if the first column names students.

    In a column of ratings, "Average" is a value.
    """
    labels, head = grid[0], grid[0].slice(0, 200).to_pylist()
    if len(set(head)) <= 0.7 * len(head) or len(head) < 10:
        return np.zeros(grid.num_rows, dtype=bool)
    sure = np.asarray(
        pc.match_substring_regex(labels, f"^(?:{_SUMMARY.pattern})$", ignore_case=True)
    )
    if not sure.any():
        return sure
    perhaps = np.array(pc.match_substring_regex(labels, _PERHAPS_SUMMARY, ignore_case=True))
    shapes = {tuple(map(bool, row)) for row in _rows(grid.filter(sure)) if not all(row)}
    perhaps[perhaps] = [tuple(map(bool, row)) in shapes for row in _rows(grid.filter(perhaps))]
    return np.asarray(sure | perhaps)


def _footer_rows(grid: pa.Table) -> int:
    last_rows = _rows(grid.slice(max(grid.num_rows - 5, 0)))[::-1]
    # What follows the end of a Markdown code block is never data.
    fence = max((n for n, row in enumerate(last_rows) if row[0].startswith("```")), default=0)
    for count, row in enumerate(last_rows[fence:], start=fence):
        place = next(place for place, cell in enumerate(row) if cell)
        if not is_closing(row) or pc.sum(pc.equal(grid[place], row[place])).as_py() > 1:
            return count
    return len(last_rows)
