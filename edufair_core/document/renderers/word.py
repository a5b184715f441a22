"""A document to a Word file with real headings, lists and tables, for a committee to edit."""

import io
from collections.abc import Sequence
from typing import Any

from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt

from edufair_core.document.blocks import (
    Block,
    Bullets,
    Callout,
    Code,
    Document,
    Figures,
    Heading,
    Paragraph,
    Table,
    Tiles,
)
from edufair_core.document.renderers import look, word_styles
from edufair_core.document.renderers.fonts import with_numbered_names
from edufair_core.document.renderers.layout import Layout, lay_out
from edufair_core.document.renderers.pictures import Picture, logo_size
from edufair_core.document.renderers.typesetting import bitmaps, byline, column_needs
from edufair_core.document.renderers.word_styles import element, shading
from edufair_core.runtime.progress import Progress

_POINTS_PER_LETTER = 5.2
_MOST_ROWS_KEPT_TOGETHER = 6


def render_word(document: Document) -> bytes:
    layout = lay_out(with_numbered_names(document), Progress())
    writer = _Writer(layout)
    writer.masthead(layout.document)
    for number, blocks in enumerate([*layout.pages, layout.document.body]):
        for index, block in enumerate(blocks):
            if number and not index:
                writer.start_page(block)
            else:
                writer.write(block)
    writer.file.save(content := io.BytesIO())
    return content.getvalue()


class _Writer:
    """All text goes in through python-docx, which writes it as text and never as a field."""

    def __init__(self, layout: Layout) -> None:
        self.file: WordFile = word_styles.empty_file(layout.document)
        self.pictures = layout.pictures
        figures = [block for block in layout.blocks if isinstance(block, Figures)]
        svgs = [picture.svg for block in figures for picture in self.pictures[block]]
        self.bitmaps = dict(zip(svgs, bitmaps(svgs), strict=True))
        # python-docx searches all styles whenever one is given by name.
        self.style_ids = {style.name: style.style_id for style in self.file.styles}

    def masthead(self, document: Document) -> None:
        lines = [(document.title, "Title"), (" · ".join(byline(document)), "Subtitle")]
        if document.logo:
            width, _ = logo_size(document.logo)
            names, corner = self._grid([look.TEXT_WIDTH - width - look.GUTTER, width + look.GUTTER])
            self._fill(names, lines)
            corner.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
            _add_image(corner.paragraphs[0], document.logo, width, "Logo", "Logo")
            self._paragraph("", "After Table")
        else:
            for text, style in lines:
                self._paragraph(text, style)

    def start_page(self, first: Block) -> None:
        """A break that is a paragraph of its own could leave a page empty after an edit."""
        if isinstance(first, Heading):
            opening = self._paragraph(first.text, f"Heading {first.level}")
        else:
            opening = self._paragraph("", "After Table")
            self.write(first)
        opening.paragraph_format.page_break_before = True

    def write(self, block: Block) -> None:
        match block:
            case Heading(text, level):
                self._paragraph(text, f"Heading {level}")
            case Paragraph(text, quiet):
                self._paragraph(text, "Note" if quiet else "Normal")
            case Code(text):
                self._paragraph(text, "Code")
            case Bullets(items, numbered):
                for item in items:
                    self._paragraph(item, "List Number" if numbered else "List Bullet")
            case Callout():
                self._callout(block)
            case Tiles():
                self._tiles(block)
            case Table():
                self._table(block)
            case Figures():
                self._figures(self.pictures[block], block.across)

    def _styled(self, paragraph: Any, style: str) -> Any:
        paragraph._p.style = self.style_ids[style]
        return paragraph

    def _paragraph(self, text: str, style: str) -> Any:
        return self._styled(self.file.add_paragraph(text), style)

    def _fill(self, cell: Any, lines: Sequence[tuple[str, str]]) -> None:
        """Put texts, each with its style, in a cell that is still empty."""
        for index, (text, style) in enumerate(lines):
            paragraph = cell.add_paragraph() if index else cell.paragraphs[0]
            self._styled(paragraph, style).add_run(text)

    def _new_table(self, widths: Sequence[float]) -> Any:
        table = self.file.add_table(0, len(widths))
        before = table._tbl.getprevious()
        if before is not None and before.style == self.style_ids["Normal"]:
            # A plain paragraph introduces what follows it.
            before.get_or_add_pPr().keepNext_val = True
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        return table

    def _grid(self, widths: Sequence[float], padded: bool = False) -> Any:
        """Return the cells of one row without lines, which sets things side by side."""
        table = self._new_table(widths)
        if not padded:
            margins = element("tblCellMar")
            margins.extend(element(side, w=0, type="dxa") for side in ("left", "right"))
            table._tbl.tblPr.insert_element_before(margins, "w:tblLook")
        return _add_row(table).cells

    def _callout(self, callout: Callout) -> None:
        (cell,) = self._grid([look.TEXT_WIDTH], padded=True)
        word_styles.frame_as_verdict(cell, callout.verdict)
        headline = callout.headline, "Headline" if callout.large else "Finding"
        self._fill(cell, [headline, *((text, "Normal") for text in callout.sentences)])
        self._paragraph("", "After Table")

    def _tiles(self, tiles: Tiles) -> None:
        cells = self._grid([look.TEXT_WIDTH * share for share in tiles.shares], padded=True)
        for cell, (figure, label) in zip(cells, tiles.items, strict=True):
            word_styles.fill_as_panel(cell, look.COLOURS["panel"])
            self._fill(cell, [(figure, "Large Figure"), (label, "Note")])
        self._paragraph("", "After Table")

    def _table(self, block: Table) -> None:
        table = self._new_table(_column_widths(block))
        table._tbl.tblStyle_val = self.style_ids[word_styles.TABLE_STYLE]
        for index, texts in enumerate((block.header, *block.rows), -1):
            row, is_header = _add_row(table), index < 0
            if is_header:
                row._tr.get_or_add_trPr().append(element("tblHeader"))
            short = index < len(block.rows) - 1 < _MOST_ROWS_KEPT_TOGETHER
            for cell, text in zip(row.cells, texts, strict=True):
                paragraph = self._styled(cell.paragraphs[0], "Table Text")
                paragraph.add_run(text, "Strong" if is_header else None)
                if is_header or short:
                    paragraph.paragraph_format.keep_with_next = True
                if index in block.gaps:
                    cell._tc.get_or_add_tcPr().append(shading(look.VERDICT_COLOURS["gap"][1]))
        self._paragraph("", "After Table")

    def _figures(self, pictures: Sequence[Picture], across: int) -> None:
        width = look.chart_width(across)
        for start in range(0, len(pictures), across):
            cells = self._grid([look.TEXT_WIDTH / across] * across)
            for cell, picture in zip(cells, pictures[start:], strict=False):
                self._fill(cell, [(picture.title, "Caption"), (picture.subtitle, "Note")])
                place = self._styled(cell.add_paragraph(), "Picture")
                _add_image(place, self.bitmaps[picture.svg], width, picture.title, picture.alt)
            self._paragraph("", "After Table")


def _add_row(table: Any) -> Any:
    row = table.add_row()
    row._tr.get_or_add_trPr().append(element("cantSplit"))
    return row


def _add_image(paragraph: Any, png: bytes, width: float, title: str, alt: str) -> None:
    image = paragraph.add_run().add_picture(io.BytesIO(png), width=Pt(width))
    for side in "TBLR":
        # Otherwise LibreOffice sets a margin around it, which pushes it out of its cell.
        image._inline.set(f"dist{side}", "0")
    image._inline.docPr.set("title", title)
    image._inline.docPr.set("descr", alt)


def _column_widths(table: Table) -> list[float]:
    words, shares = column_needs(table)
    padding = 2 * word_styles.CELL_PADDING
    least = [min(_POINTS_PER_LETTER * len(w) + padding, look.TEXT_WIDTH / 5) for w in words]
    if (spare := look.TEXT_WIDTH - sum(least)) < 0:
        return [width * look.TEXT_WIDTH / sum(least) for width in least]
    return [width + spare * share / sum(shares) for width, share in zip(least, shares, strict=True)]
