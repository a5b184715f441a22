"""The pieces that the PDF template can lay out. They reach it as JSON, so text stays text."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from edufair_core.auditing.sentences import Finding
from edufair_core.charts.kinds import Chart, LineChart
from edufair_core.errors import printable

Block = dict[str, Any]


def heading(text: str, level: int = 1) -> Block:
    return {"kind": "heading", "text": printable(text), "level": level}


def paragraph(text: str) -> Block:
    return {"kind": "paragraph", "text": printable(text)}


def bullets(texts: Iterable[str]) -> Block:
    return {"kind": "bullets", "items": [printable(text) for text in texts]}


def verdict(finding: Finding, most: int) -> Block:
    return {
        "kind": "verdict",
        "verdict": finding.verdict,
        "headline": printable(finding.headline),
        "sentences": [printable(text) for text in (*finding.sentences[:most], *finding.asides)],
    }


def table(frame: pd.DataFrame) -> Block:
    rows = [[printable(str(cell)) for cell in row] for row in frame.itertuples(index=False)]
    header = [printable(str(name)) for name in frame.columns]
    # A column's width follows its longest text, within limits, so that no name crowds out figures.
    longest = 28 if len(header) > 4 else 50 if len(header) > 2 else 90
    columns = list(zip(header, *rows, strict=True))
    words = [max(" ".join(cells).split(), key=len, default="") for cells in columns]
    shares = [
        max(1, min(longest, max(map(len, cells))) - min(20, len(word)))
        for cells, word in zip(columns, words, strict=True)
    ]
    return {
        "kind": "table",
        "header": header,
        "rows": rows,
        "longest_words": words,
        "shares": shares,
    }


def figures(*charts: Chart | None, across: int = 2) -> Block:
    """They are drawn only if a PDF is made."""
    if any(isinstance(chart, LineChart) and not chart.shareable for chart in charts):
        raise ValueError("A line can follow single students, so a report takes only stepped ones.")
    return {"kind": "figures", "charts": [c for c in charts if c is not None], "across": across}


def code(text: str) -> Block:
    return {"kind": "code", "text": "\n".join(map(printable, text.splitlines()))}
