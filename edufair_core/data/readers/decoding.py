"""Recoding a text file as UTF-8, which is what the parser reads."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from edufair_core.data.readers.read_as import ReadingReport
from edufair_core.errors import InputError

CHUNK = 2**22
# What spreadsheets write. Left to itself, chardet also tries those of mainframes and DOS.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += [f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)]
_ENCODINGS += ["gb18030", "big5hkscs", "mac-roman"]
_WORD = re.compile(rb"[\x40-\xff]+")


def chunks(source: BinaryIO) -> Iterator[bytes]:
    """Yield the whole file, in parts that end with a line."""
    source.seek(0)
    while chunk := source.read(CHUNK) + source.readline(CHUNK):
        yield chunk


def as_utf8(source: BinaryIO, name: str, encoding: str | None, report: ReadingReport) -> BinaryIO:
    """Return the file as UTF-8. One that is UTF-8 already is checked, but not copied."""
    sample = _sample(source)
    encoding = report.encoding = encoding or (_detected(sample) if sample else "utf-8")
    if encoding is None:
        raise InputError(
            f'"{name}" is not a text table. Save it as CSV, set its encoding, or if it is a '
            "workbook, end its name in .xlsx."
        )
    try:
        if codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig"):
            # Without a sample, the file is all ASCII.
            if sample:
                for _ in codecs.iterdecode(chunks(source), "utf-8"):
                    pass
            return source
        source.seek(0)
        text = source.read().decode(encoding)
    except UnicodeError:
        raise InputError(
            f'"{name}" is not all written in {encoding}. Set its encoding, or save it as UTF-8.'
        ) from None
    if b"\0" not in sample:
        report.accented = sample.decode(encoding, "replace").split()[:5]
    return io.BytesIO(text.encode())


def _detected(sample: bytes) -> str | None:
    import chardet

    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]


def _sample(source: BinaryIO) -> bytes:
    """Return the first words beyond ASCII. Among digits and commas, chardet would miss them."""
    for chunk in chunks(source):
        # UTF-16 and files that are no text at all are known by their zero bytes.
        if b"\0" in chunk:
            return chunk[: 2**16]
        if not chunk.isascii():
            lines = b"\n".join([line for line in chunk.splitlines() if not line.isascii()][:500])
            words = dict.fromkeys(_WORD.findall(lines))
            return b" ".join(word for word in words if not word.isascii())
    return b""
