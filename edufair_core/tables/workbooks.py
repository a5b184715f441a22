"""One sheet of an Excel or OpenDocument workbook."""

import re
from collections.abc import Iterator
from typing import IO, BinaryIO
from zipfile import is_zipfile

import pandas as pd
import pyarrow as pa
from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

from edufair_core.study.reading import Layout
from edufair_core.tables.archives import checked_archive
from edufair_core.tables.damage import refusing_damage
from edufair_core.tables.found import Found
from edufair_core.tables.limits import MOST_SHEET_CELLS, check_size
from edufair_core.tables.numbers import spell_number
from edufair_core.tables.tidying import Keep, chosen, find_header, tidy

_FILLED_XLSX_CELL = re.compile(rb'c r="([A-Z]+)([0-9]+)"[^>/]*>')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell)?((?: [^>]*)?)>")
_ODS_REPEATS = re.compile(rb'-repeated="([0-9]+)"')


def read_workbook(
    source: BinaryIO, name: str, keep: Keep | None, layout: Layout, found: Found
) -> pd.DataFrame:
    with refusing_damage(
        f'"{name}" is cut off, has a password or is not a workbook. Save it again as .xlsx.'
    ):
        if is_zipfile(source):
            _check_reach(source, name)
        source.seek(0)
        book = load_workbook(source)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sizes = dict.fromkeys((sheet.name for sheet in sheets), 0)
        for sheet in sheets:
            if (
                layout.sheet is None
                and len(sheets) > 1
                and sheet.visible == SheetVisibleEnum.Visible
            ):
                area = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                sizes[sheet.name] = area.height * area.width
        title = found.choose_sheet(layout.sheet, sizes or {"": 0}, name)
        area = book.get_sheet_by_name(title, load_merged_cells=False)
        check_size(name, area.height, area.width, MOST_SHEET_CELLS)
        rows = area.to_python()
    first = area.start[0] + 1 if area.start else 1
    numbered = ((line, list(map(_text, row))) for line, row in enumerate(rows, first))
    line, names = find_header(numbered, layout.header_row, found)
    body, places = rows[line - first + 1 :], chosen(names, keep)
    columns = [pa.chunked_array([[_text(row[i]) for row in body]], pa.string()) for i in places]
    # A cell that holds a number is always spelled with a point.
    return tidy([names[place] for place in places], columns, ".", found)


def _text(cell: object) -> str:
    return spell_number(cell) if isinstance(cell, float) else str(cell)


def _check_reach(source: BinaryIO, name: str) -> None:
    """calamine lays a sheet out in full, so one stray cell far away would cost gigabytes."""
    archive = checked_archive(source, name)
    for member in archive.namelist():
        reach = _ods_reach if member == "content.xml" else _xlsx_reach
        for rows, columns in reach(archive.open(member)):
            check_size(name, rows, columns, MOST_SHEET_CELLS)


def _blocks(xml: IO[bytes]) -> Iterator[bytes]:
    """Parts of the file, cut between tags."""
    rest = b""
    while block := xml.read(2**22):
        whole, _, rest = (rest + block).rpartition(b"<")
        rest = b"<" + rest[:4096]
        yield whole


def _xlsx_reach(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The rows and columns up to the last filled cell so far."""
    width = 0
    for cells in filter(None, map(_FILLED_XLSX_CELL.findall, _blocks(xml))):
        for letters in {letters for letters, _ in cells}:
            width = max(width, sum((c - 64) * 26**n for n, c in enumerate(reversed(letters))))
        yield int(cells[-1][1]), width


def _ods_reach(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    row = column = width = 0
    for block in _blocks(xml):
        for kind, attributes in _ODS_TAG.findall(block):
            count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
            if kind == b"-cell":
                column += count
                if b"value-type" in attributes:
                    yield row, (width := max(width, column))
            elif kind:
                row, column = row + count, 0
            else:
                row = width = 0
