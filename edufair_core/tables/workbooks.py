"""One sheet of an Excel or OpenDocument workbook."""

from collections.abc import Sequence
from typing import Any, BinaryIO
from zipfile import is_zipfile

import pandas as pd
import pyarrow as pa
from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

from edufair_core.study.reading import Layout
from edufair_core.tables.damage import refusing_damage
from edufair_core.tables.found import Found
from edufair_core.tables.limits import MOST_SHEET_CELLS, check_size
from edufair_core.tables.numbers import is_number, spell_number
from edufair_core.tables.sheet_xml import Merge, checked_sheets
from edufair_core.tables.tidying import Keep, chosen, find_header, tidy
from edufair_core.tables.typed import decimal_mark

Rows = list[list[Any]]


def read_workbook(
    source: BinaryIO, name: str, keep: Keep | None, layout: Layout, found: Found
) -> pd.DataFrame:
    with refusing_damage(
        f'"{name}" is cut off, has a password or is not a workbook. Save it again as .xlsx, or '
        "if it is plain text, end its name in .csv."
    ):
        ods = checked_sheets(source, name) if is_zipfile(source) else None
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
        area = book.get_sheet_by_name(title, load_merged_cells=not ods)
        check_size(name, area.height, area.width, MOST_SHEET_CELLS)
        merges = ods[book.sheet_names.index(title)] if ods else area.merged_cell_ranges
        rows = area.to_python()
    above, beside = area.start or (0, 0)
    numbered = ((line, list(map(_text, row))) for line, row in enumerate(rows, above + 1))
    line, names = find_header(numbered, layout.header_row, found)
    body, places = rows[line - above :], chosen(names, keep)
    _fill_down(body, merges, line, beside)
    mark = _decimal_mark(body, layout, found)
    columns = [
        pa.chunked_array([[_text(row[place], mark) for row in body]], pa.string())
        for place in places
    ]
    return tidy([names[place] for place in places], columns, mark, found)


def _text(cell: object, mark: str = ".") -> str:
    return spell_number(cell).replace(".", mark) if isinstance(cell, float) else str(cell)


def _fill_down(body: Rows, merges: Sequence[Merge], above: int, beside: int) -> None:
    """A value that is merged over several rows holds for each of them."""
    for (top, left), (bottom, _) in merges:
        first, place = top - above, left - beside
        if 0 <= first < len(body) and 0 <= place < len(body[0]) and body[first][place] != "":
            for index in range(first + 1, min(bottom - above + 1, len(body))):
                if body[index][place] != "":
                    break
                body[index][place] = body[first][place]


def _decimal_mark(body: Rows, layout: Layout, found: Found) -> str:
    """Only numbers that were typed as text have one."""
    texts = {cell.strip() for row in body[:1000] for cell in row if isinstance(cell, str)}
    numbers = [text for text in texts if is_number(text) and ("," in text or "." in text)]
    if numbers or layout.decimal:
        found.decimal = layout.decimal or decimal_mark(pa.table({"": sorted(numbers)}), found)
    return found.decimal or "."
