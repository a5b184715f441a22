"""A document to a tagged PDF, by typst."""

import io
import json
from base64 import b64encode
from datetime import date
from pathlib import Path

import typst
from PIL import Image

from edufair_core.charts.as_table import as_table
from edufair_core.charts.explain_charts import waterfall_chart
from edufair_core.charts.kinds import Chart, LineChart
from edufair_core.charts.svg_renderer import to_svg
from edufair_core.errors import printable
from edufair_core.explain.student import StudentStory
from edufair_core.progress import Progress
from edufair_core.report import blocks
from edufair_core.report.blocks import Block
from edufair_core.report.export import Document
from edufair_core.report.fonts import fonts, with_numbered_names

_PAGE_INCHES = 6.7
_PAPERS = {"a4": "a4", "letter": "us-letter"}
# In points.
_LOGO_ROOM = (130, 44)


def render_pdf(document: Document, progress: Progress) -> bytes:
    document = with_numbered_names(document)
    body, choices = list[Block](), document.choices
    for block in document.body:
        progress.report("Drawing the report", len(body), len(document.body))
        body.append(_drawn(block) if block["kind"] == "figures" else block)
    content = {
        "title": printable(document.title),
        "authors": [printable(choices.author)] * bool(choices.author),
        "byline": [printable(text) for text in (choices.author, choices.institution) if text],
        "date": date.today().isoformat(),
        "paper": _PAPERS[choices.paper],
        "logo": document.logo and _logo_svg(document.logo),
        "cover": document.cover,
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


def render_student_pdf(story: StudentStory) -> bytes:
    body = [
        blocks.paragraph("This page is personal data."),
        blocks.paragraph(story.sentence),
        blocks.figures(waterfall_chart(story), across=1),
    ]
    return render_pdf(Document("One student's score", body), Progress())


def _drawn(block: Block) -> Block:
    figures = [
        {
            "svg": to_svg(chart, _PAGE_INCHES / block["across"]),
            "title": printable(chart.title),
            "subtitle": printable(chart.subtitle),
            "alt": printable(f"{chart.title}: {_content(chart)}. {chart.subtitle}."),
        }
        for chart in block["charts"]
    ]
    return {"kind": "figures", "figures": figures, "across": block["across"]}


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
