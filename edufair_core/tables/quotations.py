"""Quotation marks in a CSV file. A stray one would turn many students into one value."""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from edufair_core.errors import InputError

_QUOTE = ord('"')


def check_order(chunk: bytes, separator: str, before: int) -> tuple[int, bool]:
    """How many marks the chunk has, and whether each one that opens a value stands at its start.

    `before` is the number of marks in the earlier chunks.
    """
    if b'"' not in chunk:
        return 0, True
    text = np.frombuffer(b"\n" + chunk.removeprefix(codecs.BOM_UTF8), np.uint8)
    marks = np.flatnonzero(text == _QUOTE)
    preceding = text[marks[before % 2 :: 2] - 1]
    return len(marks), bool(np.isin(preceding, list(f'{separator}\r\n"'.encode())).all())


def tightened(text: bytes, separator: str) -> bytes:
    """Without spaces before a quoted value, which would make its marks part of the text."""

    def tight(value: re.Match[bytes]) -> bytes:
        if not value["closing"]:
            raise InputError(
                f"A quotation mark in line {line_at(text, value.start())} is never closed. "
                "Close or remove it."
            )
        return value[0].lstrip(b" ")

    return _quoted(separator).sub(tight, text.removeprefix(codecs.BOM_UTF8))


def check_joined_rows(text: bytes, separator: str, width: int) -> None:
    """Refuse a file in which every value of several lines is made of whole rows."""
    first = None
    for value, breaks in _values_of_several_lines(text, separator):
        if not 0 < value[0].count(separator.encode()) == (width - 1) * breaks:
            return
        first = first or value
    if first:
        raise InputError(
            f"A quotation mark in line {line_at(text, first.start())} joins several rows. "
            "Remove it."
        )


def line_at(text: bytes, place: int) -> int:
    return _breaks(text[:place]) + 1


def _values_of_several_lines(text: bytes, separator: str) -> Iterator[tuple[re.Match[bytes], int]]:
    for value in _quoted(separator).finditer(text.removeprefix(codecs.BOM_UTF8)):
        if breaks := _breaks(value[0]):
            yield value, breaks


def _breaks(text: bytes) -> int:
    return text.count(b"\n") or text.count(b"\r")


def _quoted(separator: str) -> re.Pattern[bytes]:
    return re.compile(rf'(?<![^{separator}\r\n]) *+"(?:[^"]++|"")*+(?P<closing>"?)'.encode())
