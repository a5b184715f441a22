"""What calamine cannot get from an .xlsx file as it stands, or does not tell."""

import io
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import BinaryIO
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZipFile

from edufair_core.tables.sheet_xml import column_number

_WORKBOOK = "xl/workbook.xml"
_ROWS_ONLY = re.compile(rb'<(\w+:)?dimension ref="[0-9]+(:[0-9]+)?"\s*/>')
_FORMULA = re.compile(
    rb'c r="([A-Z]+)([0-9]+)"([^>]*+)(?<!/)>\s*+<(?:\w+:)?f\b[^>]*+>(?:(?<=/>)|[^<]*+<[^>]*+>)'
    rb"\s*+(?:<(?:\w+:)?v>([^<]*+))?"
)
_AWAITS_CALCULATION = re.compile(rb'fullCalcOnLoad="(1|true)"')


def is_xlsx(source: BinaryIO) -> bool:
    source.seek(0)
    return source.read(2) == b"PK" and _WORKBOOK in ZipFile(source).namelist()


def with_valid_dimensions(source: BinaryIO) -> BinaryIO:
    """Old LibreOffice gave a sheet's size in rows alone. The size is optional, so it can go."""
    archive = ZipFile(source)
    if not any(_ROWS_ONLY.search(archive.open(name).read(2**12)) for name in archive.namelist()):
        return source
    return _copy(source, lambda _, xml: _ROWS_ONLY.sub(b"", xml, count=1))


def without_formats(source: BinaryIO) -> BinaryIO:
    """In this copy, a cell that is shown as a date gives the number that it holds."""
    return _copy(source, lambda name, xml: b"<styleSheet/>" if name == "xl/styles.xml" else xml)


def uncalculated(source: BinaryIO, sheet: str) -> dict[int, list[int]]:
    """By column, the rows whose formula has no result; both from 0.

    A program that writes formulas leaves their results out, or writes 0 for every one of them.
    """
    archive = ZipFile(source)
    xml = archive.read(_member(archive, sheet))
    formulas = _FORMULA.findall(xml) if b"f>" in xml else []
    placeholders = _AWAITS_CALCULATION.search(archive.read(_WORKBOOK)) and all(
        result in (b"", b"0") for *_, result in formulas
    )
    rows = defaultdict(list)
    for letters, row, attributes, result in formulas:
        empty_text = b't="str"' in attributes
        if placeholders or not (result or empty_text):
            rows[column_number(letters) - 1].append(int(row) - 1)
    return rows


def _member(archive: ZipFile, sheet: str) -> str:
    """The name of the sheet's file in the archive."""
    sheets = ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind(".//{*}sheet")
    entry = next(entry for entry in sheets if entry.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    wanted = str(PurePosixPath("/xl") / target).lstrip("/").lower()
    return next(name for name in archive.namelist() if name.lower() == wanted)


def _copy(source: BinaryIO, edit: Callable[[str, bytes], bytes]) -> BinaryIO:
    archive, content = ZipFile(source), io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as copy:
        for name in archive.namelist():
            copy.writestr(name, edit(name, archive.read(name)))
    return content
