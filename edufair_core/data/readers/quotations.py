"""Quotation marks in a CSV file. A stray one would turn many students into one value."""

import codecs
import re
from typing import BinaryIO

import numpy as np

from edufair_core.errors import InputError

_QUOTE = ord('"')


def check_order(chunk: bytes, separator: str, before: int) -> tuple[int, bool]:
    """Return the chunk's number of marks, and whether each opening one starts its value.

    `before` is the number of marks in the earlier chunks.
    """
    if b'"' not in chunk:
        return 0, True
    text = np.frombuffer(b"\n" + chunk.removeprefix(codecs.BOM_UTF8), np.uint8)
    marks = np.flatnonzero(text == _QUOTE)
    preceding = text[marks[before % 2 :: 2] - 1]
    return len(marks), bool(np.isin(preceding, list(f'{separator}\r\n"'.encode())).all())


def tightened(text: bytes, separator: str) -> bytes:
    """Return the text without spaces before quoted values, which would make the marks text."""

    def tight(value: re.Match[bytes]) -> bytes:
        if not value["closing"]:
            raise InputError(
                f"A quotation mark in line {line_at(text, value.start())} is never closed. "
                "Close or remove it."
            )
        return value[0].lstrip(b" ")

    return _quoted(separator).sub(tight, text)


def check_joined_rows(source: BinaryIO, separator: str, width: int) -> None:
    """Refuse a file in which every value of several lines is made of whole rows."""
    first = None
    # Where there are essays, the top of the file settles it.
    for size in (2**18, -1):
        source.seek(0)
        text = source.read(size)
        for value in _quoted(separator).finditer(text):
            if value["closing"] and (b"\n" in value[0] or b"\r" in value[0]):
                if not 0 < value[0].count(separator.encode()) == (width - 1) * line_ends(value[0]):
                    return
                first = first or line_at(text, value.start())
    if first:
        raise InputError(f"A quotation mark in line {first} joins several rows. Remove it.")


def line_at(text: bytes, place: int) -> int:
    return line_ends(text[:place]) + 1


def line_ends(text: bytes) -> int:
    """Count the line ends of all three kinds, which a file that was pasted together may mix."""
    letters = np.frombuffer(text, np.uint8)
    ends = np.count_nonzero(letters == ord("\n")) + text.endswith(b"\r")
    if b"\r" in text:
        after_returns = letters[1:][letters[:-1] == ord("\r")]
        ends += np.count_nonzero(after_returns != ord("\n"))
    return int(ends)


def _quoted(separator: str) -> re.Pattern[bytes]:
    start = rf"(?:(?<![^{separator}\r\n])|(?<=\A\xef\xbb\xbf))"
    return re.compile(rf'{start} *+"(?:[^"]++|"")*+(?P<closing>"?)'.encode())
