"""One student's explanation as JSON and as a PDF. Both are personal data."""

from dataclasses import asdict

from edufair_core.analyses.explain.charts import waterfall_chart
from edufair_core.analyses.explain.student import StudentStory
from edufair_core.document import blocks
from edufair_core.document.blocks import Block, Document
from edufair_core.document.json import FORMAT, json_text
from edufair_core.document.renderers.pdf import render_pdf
from edufair_core.runtime.progress import Progress


def student_json(story: StudentStory) -> bytes:
    found = {"format": FORMAT, **asdict(story), "sentence": story.sentence}
    return json_text(found).encode()


def student_pdf(story: StudentStory) -> bytes:
    body: list[Block] = [
        blocks.Paragraph("This page is personal data."),
        blocks.Paragraph(story.sentence),
        blocks.Figures.of(waterfall_chart(story), across=1),
    ]
    return render_pdf(Document("One student's score", body), Progress())
