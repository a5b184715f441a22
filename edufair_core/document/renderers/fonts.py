"""The PDF's fonts, and numbers for the names that none of them can draw.

The last-resort font draws one box for a whole script, so 男 and 女 would look the same.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import matplotlib
import pandas as pd
import typst
from matplotlib.ft2font import FT2Font

from edufair_core.document import blocks
from edufair_core.document.blocks import Block, Document, Part, with_texts

_REGULAR = ("normal", 400)
_NOTICE = (
    "The computer that made this report has no font for some names. Each has a number in square "
    "brackets, which stands for it in the charts. The full report lists them on its last page."
)
_ADVICE = (
    "To read a name, copy it into another program. To have it printed, install a font for its "
    "script, such as Noto Sans, and start EduFair again; or give the groups other names."
)


@cache
def fonts() -> typst.Fonts:
    """matplotlib brings DejaVu Sans, and a last-resort font for any character that others lack."""
    return typst.Fonts(font_paths=[Path(matplotlib.get_data_path()) / "fonts" / "ttf"])


def with_numbered_names(document: Document) -> Document:
    """Each run of characters without a font gets a number, the same one wherever it comes."""
    letters: set[str] = set()
    numbers: dict[str, int] = {}

    def noted(text: str) -> str:
        letters.update(text)
        return text

    with_texts([document.brief, document.body], noted)
    if not (lacking := _without_font(set(filter(str.isprintable, letters)))):
        return document

    runs = re.compile(f"[{re.escape(''.join(lacking))}]+")

    def number(run: re.Match[str]) -> str:
        return f"[{numbers.setdefault(run[0], len(numbers) + 1)}]"

    def numbered(block: Block) -> Block:
        if isinstance(block, blocks.Code):
            return block
        if isinstance(block, blocks.Figures):
            # In an SVG, one box would turn its whole label into boxes.
            return with_texts(block, partial(runs.sub, number))
        return with_texts(block, partial(runs.sub, lambda run: run[0] + number(run)))

    def numbered_part(part: Part) -> Part:
        always, extras = ([*map(numbered, own)] for own in (part.blocks, part.if_room))
        return replace(part, blocks=always, if_room=extras)

    brief, body = [*map(numbered_part, document.brief)], [*map(numbered, document.body)]
    if not numbers:
        return document
    notice = blocks.Paragraph(_NOTICE, quiet=True)
    if brief:
        brief.append(Part("", [notice]))
    if body:
        key = pd.DataFrame(
            [(f"[{number}]", run, _code_points(run)) for run, number in numbers.items()],
            columns=["Number", "Name", "Its first characters, in Unicode"],
        )
        heading = blocks.Heading("Names without a font")
        body += [heading, notice, blocks.Paragraph(_ADVICE), blocks.Table.of(key)]
    return replace(document, brief=brief, body=body)


def _code_points(run: str) -> str:
    return " ".join(f"U+{ord(letter):04X}" for letter in run[:8])


def _real_fonts() -> Iterator[FT2Font]:
    """One of each family, with the report's own first. Each is opened only when its turn comes."""
    by_family: dict[str, typst.FontInfo] = {}
    for font in fonts().fonts():
        # The regular style has the most characters.
        if font.path and (font.family not in by_family or (font.style, font.weight) == _REGULAR):
            by_family[font.family] = font
    for family in sorted(by_family, key=lambda name: name != "DejaVu Sans"):
        if "lastresort" not in family.lower().replace(" ", ""):
            font = by_family[family]
            with suppress(OSError, RuntimeError):
                yield FT2Font(str(font.path), face_index=font.index)


def _without_font(letters: set[str]) -> set[str]:
    for font in _real_fonts():
        if not (letters := {own for own in letters if not font.get_char_index(ord(own))}):
            break
    return letters
