"""What a zipped workbook's XML says before calamine lays a sheet out in full."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, BinaryIO
from zipfile import ZipFile

import numpy as np

from edufair_core.arrays import Ints
from edufair_core.tables.archives import checked_archive
from edufair_core.tables.limits import MOST_SHEET_CELLS, check_size, check_text

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last (row, column) of merged cells, from 0."""

_FILLED_XLSX_CELL = re.compile(rb'c r="([A-Z]+)([0-9]+)"[^>/]*>')
_SHARED_TEXT = re.compile(rb"[<:]si>(?<!/si>)")
_SHARED_USE = re.compile(rb't="s"[^>]*>\s*<[^>]*v>([0-9]{1,9})<')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell)?((?: [^>]*)?)>")
_ODS_REPEATS = re.compile(rb'-repeated="([0-9]+)"')
_ODS_SPAN = re.compile(rb'rows-spanned="([0-9]+)"')


def checked_sheets(source: BinaryIO, name: str) -> list[list[Merge]] | None:
    """One stray cell far away, or one long text in many cells, would cost gigabytes.

    Of an ODS file it gives each sheet's merged cells, which calamine does not.
    """
    archive = checked_archive(source, name)
    if "content.xml" in archive.namelist():
        return _check_ods(archive.open("content.xml"), name)
    lengths = _shared_lengths(archive)
    for member in archive.namelist():
        _check_xlsx(archive.open(member), lengths, name)
    return None


def column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _blocks(xml: IO[bytes]) -> Iterator[bytes]:
    """Parts of the file, cut between tags."""
    rest = b""
    while block := xml.read(2**22):
        whole, _, rest = (rest + block).rpartition(b"<")
        rest = b"<" + rest[:4096]
        yield whole


def _shared_lengths(archive: ZipFile) -> Ints:
    """Excel stores each different text once, and its cells give the text's number."""
    member = next((n for n in archive.namelist() if n.lower().endswith("sharedstrings.xml")), None)
    xml = archive.read(member) if member else b""
    starts = [found.start() for found in _SHARED_TEXT.finditer(xml)]
    return np.diff([*(starts or [0]), len(xml)])


def _check_xlsx(xml: IO[bytes], lengths: Ints, name: str) -> None:
    width = text = 0
    for block in _blocks(xml):
        used = np.array(list(map(int, _SHARED_USE.findall(block))), dtype=int)
        check_text(name, text := text + int(lengths.take(used, mode="clip").sum()))
        if cells := _FILLED_XLSX_CELL.findall(block):
            for letters in {letters for letters, _ in cells}:
                width = max(width, column_number(letters))
            check_size(name, int(cells[-1][1]), width, MOST_SHEET_CELLS)


def _check_ods(xml: IO[bytes], name: str) -> list[list[Merge]]:
    merges: dict[int, list[Merge]] = defaultdict(list)
    sheets = row = rows = column = width = text = 0
    for block in _blocks(xml):
        parts = _ODS_TAG.split(block)
        for kind, attributes, content in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
            if kind == b"-row":
                row, rows, column = row + count, count, 0
            elif not kind:
                sheets, row, width = sheets + 1, 0, 0
            else:
                column += count
                if b"value-type" not in attributes:
                    continue
                check_size(name, row, width := max(width, column), MOST_SHEET_CELLS)
                if b'"string"' in attributes:
                    check_text(name, text := text + rows * count * len(content))
                if span := _ODS_SPAN.search(attributes):
                    last = row - 2 + int(span[1]), column - 1
                    merges[sheets - 1].append(((row - 1, column - 1), last))
    return [merges[sheet] for sheet in range(sheets)]
