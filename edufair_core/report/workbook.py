"""A report's tables as an Excel workbook. Text is always written as text, never as a formula."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import xlsxwriter

from edufair_core.auditing.measures import FIGURES, GAPS
from edufair_core.errors import printable
from edufair_core.report.blocks import Block
from edufair_core.report.estimates import Json
from edufair_core.report.export import Document

_OPTIONS = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
_ENDS = ("value", "low", "high")
_WIDEST = 420

Line = tuple[bool, Sequence[object]]
"""Whether it is a heading, and its cells."""


def workbook(document: Document, summary: Json) -> bytes:
    sheets = {"Summary": [(True, [document.title]), *_prose(document.cover)]}
    sheets |= {"Groups": list(_groups(summary)), "Gaps": list(_gaps(summary))}
    title, heading = "Tables", ""
    for block in document.body:
        if block["kind"] == "heading":
            heading = block["text"]
            title = heading if block["level"] == 1 and document.cover else title
        elif block["kind"] == "table" and block["rows"]:
            lines = [
                (True, [heading]),
                (True, block["header"]),
                *((False, r) for r in block["rows"]),
            ]
            sheets.setdefault(title.partition(":")[0][:31], []).extend([*lines, (False, [])])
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


def _prose(cover: Sequence[Block]) -> Iterator[Line]:
    for block in cover:
        texts = [
            block.get("text") or block.get("headline"),
            *block.get("sentences", ()),
            *block.get("items", ()),
        ]
        yield from ((block["kind"] == "heading", [text]) for text in texts if text)


def _attributes(summary: Json) -> Iterator[tuple[list[str], Json]]:
    """Each with the model or class that it belongs to."""
    audits = summary.get("classes") or {"As it stands": summary}
    if debias := summary.get("debias"):
        audits = {"Before debiasing": debias["before"], "After debiasing": summary}
    for name, audit in audits.items():
        for attribute, found in audit.get("attributes", {}).items():
            yield [name, attribute], found


def _groups(summary: Json) -> Iterator[Line]:
    header = ["Model or class", "Attribute", "Group", "Students", "Measure"]
    yield True, [*header, "Value", "95% from", "95% to", "Note"]
    for place, attribute in _attributes(summary):
        for group in attribute["groups"].values():
            for name, measure in FIGURES.items():
                numbers = [group[name].get(key) for key in (*_ENDS, "reason")]
                yield False, [*place, group["label"], group["students"], measure.name, *numbers]


def _gaps(summary: Json) -> Iterator[Line]:
    header = ["Model or class", "Attribute", "Group", "Reference", "Measure", "Value", "95% from"]
    yield True, [*header, "95% to", "By chance", "Adjusted p", "Verdict", "Note"]
    keys = (*_ENDS, "chance", "adjusted_p_value", "verdict", "reason")
    for place, attribute in _attributes(summary):
        for key, gaps in attribute["gaps"].items():
            labels = [attribute["groups"][own]["label"] for own in (key, attribute["reference"])]
            for name, gap in gaps.items():
                yield False, [*place, *labels, GAPS[name].name, *map(gap.get, keys)]
