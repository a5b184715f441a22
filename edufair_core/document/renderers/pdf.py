"""A document to a tagged PDF, by typst."""

import io
import json
from base64 import b64encode
from dataclasses import asdict
from datetime import date
from pathlib import Path

import typst
from PIL import Image

from edufair_core.document.as_table import as_table
from edufair_core.document.blocks import Block, Code, Document, Figures, Table, with_texts
from edufair_core.document.charts import Chart, LineChart
from edufair_core.document.json import Json
from edufair_core.document.renderers.fonts import fonts, with_numbered_names
from edufair_core.document.renderers.svg import to_svg
from edufair_core.errors import printable
from edufair_core.runtime.progress import Progress

_PAGE_INCHES = 6.7
_PAPERS = {"a4": "a4", "letter": "us-letter"}
# In points.
_LOGO_ROOM = (130, 44)


def render_pdf(document: Document, progress: Progress) -> bytes:
    document = with_numbered_names(document)
    body, choices = list[Json](), document.choices
    for block in document.body:
        progress.report("Drawing the report", len(body), len(document.body))
        body.append(_for_template(block))
    content = {
        "title": printable(document.title),
        "authors": [printable(choices.author)] * bool(choices.author),
        "byline": [printable(text) for text in (choices.author, choices.institution) if text],
        "date": date.today().isoformat(),
        "paper": _PAPERS[choices.paper],
        "logo": document.logo and _logo_svg(document.logo),
        "cover": [_for_template(block) for block in document.cover],
        "body": body,
    }
    try:
        return typst.compile(
            Path(__file__).with_name("template.typ"),
            sys_inputs={"document": json.dumps(content)},
            font_paths=fonts(),
            pdf_standards=["ua-1"],
        )
    finally:
        # typst keeps its last ten documents in a cache that all visitors share. These oust them.
        for _ in range(11):
            typst.compile(b"", font_paths=fonts())


def _for_template(block: Block) -> Json:
    """A block as the template reads it: its kind, and its fields with printable text."""
    fields: Json
    match block:
        case Figures():
            width = _PAGE_INCHES / block.across
            fields = {"figures": [_drawn(c, width) for c in block.charts], "across": block.across}
        case Code():
            fields = {"text": "\n".join(map(printable, block.text.splitlines()))}
        case Table():
            table = with_texts(block, printable)
            fields = asdict(table) | _column_sizes(table)
        case _:
            fields = asdict(with_texts(block, printable))
    return {"kind": type(block).__name__.lower(), **fields}


def _column_sizes(table: Table) -> Json:
    """A column's width follows its longest text, within limits, so no name crowds out figures."""
    count = len(table.header)
    longest = 28 if count > 4 else 50 if count > 2 else 90
    columns = list(zip(table.header, *table.rows, strict=True))
    words = [max(" ".join(cells).split(), key=len, default="") for cells in columns]
    shares = [
        max(1, min(longest, max(map(len, cells))) - min(20, len(word)))
        for cells, word in zip(columns, words, strict=True)
    ]
    return {"longest_words": words, "shares": shares}


def _drawn(chart: Chart, inches: float) -> Json:
    return {
        "svg": to_svg(chart, inches),
        "title": printable(chart.title),
        "subtitle": printable(chart.subtitle),
        "alt": printable(f"{chart.title}: {_content(chart)}. {chart.subtitle}."),
    }


def _content(chart: Chart) -> str:
    if isinstance(chart, LineChart):
        labels = ", ".join(line.label for line in chart.lines)
        return f"{chart.y.title} against {chart.x.title} for {labels}"
    table = as_table(chart)
    return "; ".join(", ".join(row) for row in (table.columns, *table.to_numpy()))


def _logo_svg(png: bytes) -> str:
    """JSON holds only text, and an SVG can carry an image as text."""
    size = Image.open(io.BytesIO(png)).size
    scale = min(room / side for room, side in zip(_LOGO_ROOM, size, strict=True))
    box = f'width="{size[0] * scale:.1f}pt" height="{size[1] * scale:.1f}pt"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {box}><image {box} '
        f'href="data:image/png;base64,{b64encode(png).decode()}"/></svg>'
    )
