"""A document to one HTML file, which has no script and asks for nothing from anywhere."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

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
from edufair_core.document.renderers.layout import Layout, lay_out
from edufair_core.document.renderers.look import COLOURS, VERDICT_COLOURS
from edufair_core.document.renderers.pictures import Picture, Pictures, data_address, logo_size
from edufair_core.document.renderers.typesetting import byline
from edufair_core.runtime.progress import Progress

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render_html(document: Document) -> str:
    layout = lay_out(document, Progress())
    document, pictures = layout.document, layout.pictures
    pages = [f"<section>{_blocks(page, pictures)}</section>" for page in layout.pages]
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            # Without an icon of its own, a browser would ask the server for one.
            '<link rel="icon" href="data:,">',
            f"{_tag('title', document.title)}\n<style>\n{_style()}</style>\n</head>\n<body>",
            _masthead(document),
            "<main>",
            *pages,
            *_evidence(layout),
            "</main>\n</body>\n</html>\n",
        ]
    )


def render_fragment(document: Document) -> str:
    """Return the brief for a place in another page, whose own styles it leaves alone."""
    layout = lay_out(document, Progress())
    pages = "".join(_blocks(page, layout.pictures) for page in layout.pages)
    nested = re.sub(r"(?<![\w-])(:root|body) \{", "& {", _style())
    content = f"{_masthead(layout.document)}<main>{pages}</main>"
    # The other classes keep a notebook from reading text between dollar signs as a formula.
    kinds = "edufair-brief tex2jax_ignore mathjax_ignore"
    return f'<div class="{kinds}"><style>.edufair-brief {{\n{nested}}}</style>{content}</div>'


def _style() -> str:
    colours = " ".join(f"--{name}: {colour};" for name, colour in COLOURS.items())
    verdicts = "".join(
        f"main .{verdict} {{ border-color: {colour} !important; background: {tint}; }}\n"
        for verdict, (colour, tint) in VERDICT_COLOURS.items()
    )
    rules = Path(__file__).with_name("html.css").read_text(encoding="utf-8")
    return f":root {{ {colours} }}\n{rules}{verdicts}"


def _tag(name: str, text: str, attributes: str = "") -> str:
    """Every text between tags passes through here, and so stays text."""
    return f"<{f'{name} {attributes}'.strip()}>{escape(text)}</{name}>"


def _tags(name: str, texts: Iterable[str], attributes: str = "") -> str:
    return "".join(_tag(name, text, attributes) for text in texts)


def _masthead(document: Document) -> str:
    logo = ""
    if document.logo:
        width, _ = logo_size(document.logo)
        address = data_address(document.logo, "png")
        logo = f'<img alt="Logo" style="width: {width:.0f}pt" src="{address}">'
    names = _tag("p", " · ".join(byline(document)), 'class="quiet"')
    return f"<header><div>{_tag('h1', document.title)}{names}</div>{logo}</header>"


def _evidence(layout: Layout) -> list[str]:
    links, parts = [], []
    for index, block in enumerate(layout.document.body):
        if isinstance(block, Heading) and block.level == 1:
            links.append(_tag("a", block.text, f'href="#part-{index}"'))
            parts.append(_tag("h2", block.text, f'id="part-{index}"'))
        else:
            parts.append(_block(block, layout.pictures))
    if not (links and layout.pages):
        return parts
    items = "".join(f"<li>{link}</li>" for link in links)
    return [f"<nav><h2>The evidence</h2><ul>{items}</ul></nav>", *parts]


def _blocks(blocks: Sequence[Block], pictures: Pictures) -> str:
    return "\n".join(_block(block, pictures) for block in blocks)


def _block(block: Block, pictures: Pictures) -> str:
    match block:
        case Heading(text, level):
            return _tag(f"h{level + 1}", text)
        case Paragraph(text, quiet):
            return _tag("p", text, 'class="quiet"' if quiet else "")
        case Code(text):
            return _tag("pre", text)
        case Bullets(items, numbered):
            kind = "ol" if numbered else "ul"
            return f"<{kind}>{_tags('li', items)}</{kind}>"
        case Callout(verdict, headline, sentences, large):
            kinds = escape(f"callout {verdict} large" if large else f"callout {verdict}")
            content = f"<p>{_tag('strong', headline)}</p>{_tags('p', sentences)}"
            return f'<div class="{kinds}">{content}</div>'
        case Tiles():
            return _tiles(block)
        case Table():
            return _table(block)
        case Figures(_, across):
            attributes = f'class="figures scrolls across-{across}" style="--across: {across}"'
            return f"<div {attributes}>{''.join(map(_figure, pictures[block]))}</div>"


def _tiles(tiles: Tiles) -> str:
    content = "".join(
        f'<p style="flex-grow: {100 * share:.0f}">{_tag("strong", own)} {_tag("span", label)}</p>'
        for (own, label), share in zip(tiles.items, tiles.shares, strict=True)
    )
    return f'<div class="tiles">{content}</div>'


def _table(table: Table) -> str:
    header = _tags("th", table.header, 'scope="col"')
    rows = "\n".join(
        ('<tr class="gap">' if index in table.gaps else "<tr>") + f"{_tags('td', row)}</tr>"
        for index, row in enumerate(table.rows)
    )
    content = f"<thead><tr>{header}</tr></thead><tbody>{rows}</tbody>"
    return f'<div class="scrolls"><table>{content}</table></div>'


def _figure(picture: Picture) -> str:
    """As an image, an SVG can neither run a script nor fetch anything."""
    caption = _tag("strong", picture.title) + _tag("span", picture.subtitle)
    address = data_address(picture.svg.encode(), "svg+xml")
    image = f'<img alt="{escape(picture.alt)}" src="{address}">'
    return f"<figure><figcaption>{caption}</figcaption>{image}</figure>"
