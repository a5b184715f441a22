"""The calls to typst, which measures blocks, sets the PDF and turns charts into bitmaps."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from pathlib import Path
from statistics import mean
from typing import Any

import typst

from edufair_core.document.blocks import Block, Document, Figures, Table, Tiles
from edufair_core.document.json import Json
from edufair_core.document.renderers import look
from edufair_core.document.renderers.fonts import fonts
from edufair_core.document.renderers.pictures import Pictures, data_address, logo_size

_TEMPLATE = Path(__file__).with_name("template.typ")
_BITMAPS = b"""
#set page(width: auto, height: auto, margin: 0pt)
#set text(font: "DejaVu Sans")
#for svg in json(bytes(sys.inputs.document)) { page(image(bytes(svg), format: "svg")) }
"""
_PIXELS_PER_INCH = 220
# In characters.
_SHORT_CELL, _LONGEST_CELL = 28, 90


@contextmanager
def _given(content: object) -> Iterator[dict[str, Any]]:
    """Yield the arguments that hand `content` to typst, and make it forget them afterwards."""
    try:
        yield {"sys_inputs": {"document": json.dumps(content)}, "font_paths": fonts()}
    finally:
        # typst keeps its last ten documents in a cache that all visitors share. These oust them.
        for _ in range(11):
            typst.compile(b"", font_paths=fonts())


def byline(document: Document) -> list[str]:
    choices = document.choices
    return [*filter(None, (choices.author, choices.institution)), date.today().isoformat()]


def measured(
    document: Document, blocks: Sequence[Block], pictures: Pictures
) -> tuple[float, list[float]]:
    """Return the height of the document's masthead, and of each block with the space above it."""
    content = _settings(document) | {"measure": [_plain(block, pictures) for block in blocks]}
    with _given(content) as arguments:
        found = typst.query(_TEMPLATE, "<heights>", field="value", one=True, **arguments)
    masthead, *heights = json.loads(found)
    return masthead, heights


def typeset(document: Document, pages: Sequence[Sequence[Block]], pictures: Pictures) -> bytes:
    content = _settings(document) | {
        "brief": [[_plain(block, pictures) for block in page] for page in pages],
        "body": [_plain(block, pictures) for block in document.body],
    }
    with _given(content) as arguments:
        pdf: bytes = typst.compile(_TEMPLATE, pdf_standards=["ua-1"], **arguments)
    return pdf


def bitmaps(svgs: Sequence[str]) -> list[bytes]:
    """Return a PNG of each. Unlike matplotlib, typst finds a font for any script."""
    if not svgs:
        return []
    with _given(svgs) as arguments:
        found = typst.compile(_BITMAPS, format="png", ppi=_PIXELS_PER_INCH, **arguments)
    return found if isinstance(found, list) else [found]


def _settings(document: Document) -> Json:
    choices = document.choices
    return {
        "title": document.title,
        "title_size": look.title_size(document.title),
        "authors": [choices.author] if choices.author else [],
        "byline": byline(document),
        "date": date.today().isoformat(),
        "logo": document.logo and _logo_svg(document.logo),
        "paper": look.PAPERS[choices.paper],
        "margins": [look.TOP_MARGIN, look.BOTTOM_MARGIN],
        "width": look.TEXT_WIDTH,
        "gutter": look.GUTTER,
        "colours": look.COLOURS,
        "verdicts": look.VERDICT_COLOURS,
    }


def _plain(block: Block, pictures: Pictures) -> Json:
    """Return a block as the template reads it: its kind and its fields."""
    fields: Json
    match block:
        case Figures():
            fields = {"figures": [asdict(own) for own in pictures[block]], "across": block.across}
        case Table():
            words, shares = column_needs(block)
            fields = asdict(block) | {"longest_words": words, "shares": shares}
        case Tiles():
            fields = asdict(block) | {"shares": block.shares}
        case _:
            fields = asdict(block)
    return {"kind": type(block).__name__.lower(), **fields}


def column_needs(table: Table) -> tuple[list[str], list[int]]:
    """Return each column's longest word, and its share of the room that those words leave.

    Where cells must wrap, the table is shortest if the share follows how much text a column holds.
    Short cells, such as figures, count in full so that they stay on one line.
    """
    columns = list(zip(table.header, *table.rows, strict=True))
    words = [max(" ".join(cells).split(), key=len, default="") for cells in columns]
    shares = []
    for cells, word in zip(columns, words, strict=True):
        lengths = [min(len(cell), _LONGEST_CELL) for cell in cells]
        wanted = max(min(max(lengths), _SHORT_CELL), max(lengths) // 2, round(mean(lengths)))
        shares.append(max(1, wanted - min(20, len(word))))
    return words, shares


def _logo_svg(png: bytes) -> str:
    """JSON holds only text, and an SVG can carry an image as text."""
    box = 'width="{:.1f}pt" height="{:.1f}pt"'.format(*logo_size(png))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {box}><image {box} '
        f'href="{data_address(png, "png")}"/></svg>'
    )
