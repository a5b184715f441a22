"""What calamine cannot get from an .xlsx file as it stands, or does not tell."""

import io
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import BinaryIO
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZipFile

from edufair_core.data.readers.sheet_xml import SheetFacts

_WORKBOOK = "xl/workbook.xml"
_ROWS_ONLY = re.compile(rb'<(\w+:)?dimension ref="[0-9]+(:[0-9]+)?"\s*/>')


def is_xlsx(source: BinaryIO) -> bool:
    source.seek(0)
    return source.read(2) == b"PK" and _WORKBOOK in ZipFile(source).namelist()


def with_valid_dimensions(source: BinaryIO) -> BinaryIO:
    """Return the file without any sheet size in rows alone, as old LibreOffice wrote it.

    calamine cannot read such a size, and the size is optional.
    """
    archive = ZipFile(source)
    if not any(_ROWS_ONLY.search(archive.open(name).read(2**12)) for name in archive.namelist()):
        return source
    return _copy(source, lambda _, xml: _ROWS_ONLY.sub(b"", xml, count=1))


def without_formats(source: BinaryIO) -> BinaryIO:
    """Return a copy in which a cell that was shown as a date gives the number that it holds."""
    return _copy(source, lambda name, xml: b"<styleSheet/>" if name == "xl/styles.xml" else xml)


def uncalculated(source: BinaryIO, sheet: str, facts: SheetFacts) -> dict[int, list[int]]:
    """Return, for each column, the rows whose formula has no result. Both are counted from 0.

    A program that writes formulas leaves their results out, or writes 0 for every one of them.
    """
    archive = ZipFile(source)
    workbook = ElementTree.fromstring(archive.read(_WORKBOOK))
    formulas = facts.formulas.get(_member(archive, workbook, sheet), [])
    awaits_calculation = any(
        settings.get("fullCalcOnLoad") in ("1", "true")
        for settings in workbook.iterfind("{*}calcPr")
    )
    placeholders = awaits_calculation and all(formula.result in ("", "0") for formula in formulas)
    rows = defaultdict(list)
    for formula in formulas:
        if placeholders or not (formula.result or formula.gives_text):
            row, column = formula.place
            rows[column].append(row)
    return rows


def _member(archive: ZipFile, workbook: ElementTree.Element, sheet: str) -> str:
    """Return the name of the sheet's file in the archive."""
    entry = next(entry for entry in workbook.iterfind(".//{*}sheet") if entry.get("name") == sheet)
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
