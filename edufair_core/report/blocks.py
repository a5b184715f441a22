"""The pieces that the PDF template can lay out. They reach it as JSON, so text stays text."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from edufair_core.auditing.sentences import Finding
from edufair_core.charts.kinds import (
    BarChart,
    Chart,
    ContourChart,
    HeatMap,
    Histogram,
    IntervalChart,
    LineChart,
    ScatterChart,
)

Block = dict[str, Any]

_PAGE_INCHES = 6.7


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def heading(text: str, level: int = 1, new_page: bool = False) -> Block:
    return {"kind": "heading", "text": _printable(text), "level": level, "new_page": new_page}


def paragraph(text: str) -> Block:
    return {"kind": "paragraph", "text": _printable(text)}


def bullets(texts: Iterable[str]) -> Block:
    return {"kind": "bullets", "items": [_printable(text) for text in texts]}


def verdict(finding: Finding, most: int) -> Block:
    return {
        "kind": "verdict",
        "verdict": finding.verdict,
        "headline": _printable(finding.headline),
        "sentences": [
            _printable(text) for text in (*finding.sentences[:most], finding.other_gaps) if text
        ],
    }


def table(frame: pd.DataFrame) -> Block:
    rows = [[_printable(str(cell)) for cell in row] for row in frame.itertuples(index=False)]
    header = [_printable(str(name)) for name in frame.columns]
    # A column's width follows its longest text, within limits, so that no name crowds out figures.
    longest = 28 if len(header) > 2 else 90
    columns = list(zip(header, *rows, strict=True))
    words = [max(" ".join(cells).split(), key=len, default="") for cells in columns]
    shares = [
        max(1, min(longest, max(map(len, cells))) - len(word))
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
    # Matplotlib is slow to load, and JSON results pass through this module's importers too.
    from edufair_core.charts.svg_renderer import to_svg

    drawn = [
        {
            "svg": to_svg(chart, _PAGE_INCHES / across),
            "title": _printable(chart.title),
            "subtitle": _printable(chart.subtitle),
            "alt": _printable(_describe(chart)),
        }
        for chart in charts
        if chart is not None
    ]
    return {"kind": "figures", "figures": drawn, "across": across}


def _describe(chart: Chart) -> str:
    match chart:
        case LineChart():
            labels = ", ".join(line.label for line in chart.lines)
            content = f"{chart.y.title} against {chart.x.title} for {labels}"
        case IntervalChart():
            content = "; ".join(f"{row.label} {row.estimate.value:.2f}" for row in chart.rows)
        case BarChart():
            content = "; ".join(f"{bar.label} {bar.value:.2f}" for bar in chart.bars)
        case ScatterChart():
            content = f"{chart.y.title} against {chart.x.title} for {len(chart.points)} models"
        case Histogram():
            bars = zip(chart.at, chart.heights, strict=True)
            names = dict(chart.x.ticks)
            content = "; ".join(f"{names.get(at, f'{at:g}')}: {height:g}" for at, height in bars)
        case HeatMap():
            content = "; ".join(
                f"{row}: {', '.join(f'{value:.2f}' for value in values)}"
                for row, values in zip(chart.rows, chart.values, strict=True)
            )
        case ContourChart():
            content = "; ".join(point.label for point in chart.points)
    return f"{chart.title}: {content}. {chart.subtitle}."
