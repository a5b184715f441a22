"""A report's tables as an Excel workbook. Text is always written as text, never as a formula."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

from edufair_core.document.blocks import (
    Bullets,
    Callout,
    Document,
    Figures,
    Heading,
    Paragraph,
    Part,
    Table,
    Tiles,
)
from edufair_core.errors import printable

_OPTIONS = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
_WIDEST = 420

Line = tuple[bool, Sequence[object]]
"""Whether it is a heading, and its cells."""
Sheets = dict[str, list[Line]]


def workbook(document: Document, numbers: Sheets) -> bytes:
    """The brief as a sheet, then the sheets of `numbers`, then each chapter's tables."""
    # Imported late, since most results never become a workbook.
    import xlsxwriter

    summary = [line for part in document.brief for line in _lines_of(part)]
    sheets: Sheets = {"Summary": [(True, [document.title]), *summary], **numbers}
    title, heading = "Tables", ""
    for block in document.body:
        if isinstance(block, Heading):
            heading = block.text
            title = heading if block.level == 1 and document.brief else title
        elif isinstance(block, Table) and block.rows:
            lines: list[Line] = [(True, [heading]), *_table_lines(block)]
            sheets.setdefault(title.partition(":")[0][:31], []).extend(lines)
    with xlsxwriter.Workbook(file := io.BytesIO(), _OPTIONS) as book:
        bold = book.add_format({"bold": True})
        for name, lines in sheets.items():
            if len(lines) > 1:
                _write(book.add_worksheet(name), lines, bold)
    return file.getvalue()


def _write(sheet: Any, lines: Sequence[Line], bold: Any) -> None:
    for row, (is_heading, cells) in enumerate(lines):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                # `write` would take "{=…}" for an array formula, whatever the options say.
                sheet.write_string(row, column, printable(cell), bold if is_heading else None)
            elif cell is not None:
                sheet.write_number(row, column, cell)
    sheet.autofit(_WIDEST)


def _table_lines(table: Table) -> list[Line]:
    return [(True, table.header), *((False, row) for row in table.rows), (False, [])]


def _lines_of(part: Part) -> Iterator[Line]:
    """A sheet has no last page, so it takes all of a part but its charts and their notes."""
    if part.blocks and all(isinstance(block, Figures) for block in part.blocks):
        return
    lines: list[Line] = []
    for block in (*part.blocks, *part.if_room):
        match block:
            case Heading(text) | Paragraph(text):
                lines.append((isinstance(block, Heading), [text]))
            case Callout(_, headline, sentences):
                lines += [(False, [text]) for text in (headline, *sentences)]
            case Bullets(items):
                lines += [(False, [text]) for text in items]
            case Tiles(figures):
                lines += [(False, [f"{figure} {label}"]) for figure, label in figures]
            case Table():
                lines += _table_lines(block)
    if lines and part.heading:
        yield True, [part.heading]
    yield from lines
