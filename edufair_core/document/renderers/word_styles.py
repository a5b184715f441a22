"""An empty Word file with EduFair's page and styles, so that its look can be changed in Word."""

from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Pt, RGBColor

from edufair_core.document.blocks import Document
from edufair_core.document.renderers import look
from edufair_core.document.renderers.look import COLOURS, VERDICT_COLOURS

TABLE_STYLE = "Report Table"
CELL_PADDING = 4

# By name: size, colour, whether it is bold, and the space above and below, in points.
_STYLES = {
    "Normal": (9.5, "ink", False, 0, 5),
    "Title": (19, "accent", True, 0, 2),
    "Subtitle": (9.5, "muted", False, 0, 7),
    "Heading 1": (13, "accent", True, 10, 4),
    "Heading 2": (11, "ink", True, 10, 4),
    "Heading 3": (9.5, "ink", True, 8, 4),
    "List Bullet": (9.5, "ink", False, 0, 3),
    "List Number": (9.5, "ink", False, 0, 3),
    "Caption": (9.5, "ink", True, 3, 0),
    "Footer": (8, "muted", False, 0, 0),
    "Note": (8.5, "muted", False, 0, 3),
    "Picture": (9.5, "ink", False, 0, 2),
    "Code": (8, "ink", False, 0, 5),
    "Headline": (13.5, "ink", True, 0, 5),
    "Finding": (9.5, "ink", True, 0, 4),
    "Large Figure": (16, "accent", True, 0, 0),
    "Table Text": (8.5, "ink", False, 0, 0),
    "After Table": (3, "ink", False, 0, 2),
}


def element(name: str, **attributes: object) -> Any:
    """Return an element of Word's XML, for what python-docx has no method for."""
    return OxmlElement(f"w:{name}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()})


def shading(colour: str) -> Any:
    return element("shd", val="clear", color="auto", fill=colour.removeprefix("#"))


def empty_file(document: Document) -> WordFile:
    file = docx.Document()
    _describe(file, document)
    for name in _STYLES:
        _set_style(file, name)
    file.styles["Title"].font.size = Pt(look.title_size(document.title))
    file.styles.element.append(_table_style())
    page = file.sections[0]
    width, height = look.PAPERS[document.choices.paper]
    page.page_width, page.page_height = Pt(width), Pt(height)
    page.left_margin = page.right_margin = Pt((width - look.TEXT_WIDTH) / 2)
    page.top_margin, page.bottom_margin = Pt(look.TOP_MARGIN), Pt(look.BOTTOM_MARGIN)
    page.header_distance = page.footer_distance = Pt(24)
    stops = file.styles["Footer"].paragraph_format.tab_stops
    stops.clear_all()
    stops.add_tab_stop(Pt(look.TEXT_WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    footer = page.footer.paragraphs[0]
    footer.add_run(f"EduFair · {document.title}\t")
    footer._p.append(number := element("fldSimple", instr="PAGE"))
    number.append(footer.add_run("1")._r)
    return file


def _describe(file: WordFile, document: Document) -> None:
    """The library's template has its own author, dates and preview, and an old version of Word."""
    about = file.core_properties
    about.title, about.author, about.comments = document.title, document.choices.author, ""
    about.language = "en-GB"
    about.created = about.modified = datetime.now(UTC).replace(microsecond=0)
    relations = file.part.package.rels
    for key, relation in list(relations.items()):
        if relation.reltype == RELATIONSHIP_TYPE.THUMBNAIL:
            del relations[key]
    for mode in file.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    for language in file.styles.element.xpath(".//w:docDefaults//w:lang"):
        language.set(qn("w:val"), "en-GB")


def _set_style(file: WordFile, name: str) -> None:
    size, colour, bold, above, below = _STYLES[name]
    if name not in file.styles:
        file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
    style = file.styles[name]
    # The template's theme fonts, letter spacing and rules would win over what is set here.
    for old in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
        old.getparent().remove(old)
    style.font.name = "Courier New" if name == "Code" else "Arial"
    style.font.size, style.font.bold = Pt(size), bold
    style.font.color.rgb = RGBColor.from_string(COLOURS[colour].removeprefix("#"))
    spacing = style.paragraph_format
    spacing.space_before, spacing.space_after = Pt(above), Pt(below)
    spacing.line_spacing = 1.0 if name in ("Picture", "Table Text") else 1.06


def _table_style() -> Any:
    ink, rule = (COLOURS[name].removeprefix("#") for name in ("ink", "rule"))
    side = 20 * CELL_PADDING
    return parse_xml(
        f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ReportTable">
          <w:name w:val="{TABLE_STYLE}"/>
          <w:tblPr>
            <w:tblBorders>
              <w:bottom w:val="single" w:sz="4" w:color="{rule}"/>
              <w:insideH w:val="single" w:sz="4" w:color="{rule}"/>
            </w:tblBorders>
            <w:tblCellMar>
              <w:top w:w="30" w:type="dxa"/><w:left w:w="{side}" w:type="dxa"/>
              <w:bottom w:w="30" w:type="dxa"/><w:right w:w="{side}" w:type="dxa"/>
            </w:tblCellMar>
          </w:tblPr>
          <w:tblStylePr w:type="firstRow">
            <w:tcPr><w:tcBorders>
              <w:bottom w:val="single" w:sz="6" w:color="{ink}"/>
            </w:tcBorders></w:tcPr>
          </w:tblStylePr>
        </w:style>"""
    )


def frame_as_verdict(cell: Any, verdict: str) -> None:
    colour, tint = VERDICT_COLOURS[verdict]
    borders = element("tcBorders")
    borders.append(element("left", val="single", sz=24, color=colour.removeprefix("#")))
    cell._tc.get_or_add_tcPr().append(borders)
    fill_as_panel(cell, tint)


def fill_as_panel(cell: Any, colour: str) -> None:
    margins = element("tcMar")
    for side, twips in (("top", 120), ("left", 160), ("bottom", 40), ("right", 120)):
        margins.append(element(side, w=twips, type="dxa"))
    cell._tc.get_or_add_tcPr().extend([shading(colour), margins])
