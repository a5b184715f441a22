"""A document's charts and tables as objects that a script or a notebook can work with."""

from collections.abc import Container, Iterator
from itertools import count
from typing import Any

import pandas as pd

from edufair_core.document.blocks import Block, Document, Figures, Heading, Table
from edufair_core.document.renderers.plotly import with_title
from edufair_core.document.renderers.workbook import Sheets


def figures(document: Document) -> dict[str, Any]:
    """Return a Plotly figure for each chart. One that the report repeats is given once."""
    found: dict[str, Any] = {}
    seen: set[str] = set()
    blocks = [block for part in document.brief for block in (*part.blocks, *part.if_room)]
    for block in (*blocks, *document.body):
        for chart in block.charts if isinstance(block, Figures) else ():
            if (content := (figure := with_title(chart)).to_json()) not in seen:
                seen.add(content)
                found[_unused(chart.title, found)] = figure
    return found


def frames(document: Document, numbers: Sheets) -> dict[str, pd.DataFrame]:
    found = {
        name: pd.DataFrame([cells for _, cells in lines], columns=pd.Index(list(header)))
        for name, ((_, header), *lines) in numbers.items()
    }
    for heading, block in _under_headings(document):
        if isinstance(block, Table) and block.rows:
            found[_unused(heading, found)] = pd.DataFrame(block.rows, columns=list(block.header))
    return found


def _under_headings(document: Document) -> Iterator[tuple[str, Block]]:
    heading = document.title
    for block in document.body:
        if isinstance(block, Heading):
            heading = block.text
        yield heading, block


def _unused(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(own for own in numbered if own not in taken) if name in taken else name
