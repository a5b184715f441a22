"""Who is resilient, as a table, as JSON and as a section of the PDF."""

from collections.abc import Iterator
from dataclasses import asdict, astuple
from math import isfinite

import pandas as pd

from edufair_core.charts.resilience_charts import rate_charts
from edufair_core.diagnosis.resilience import ResilienceSummary
from edufair_core.report import blocks
from edufair_core.report.blocks import Block
from edufair_core.report.estimates import Json, estimate_json, number_json


def descriptions_table(summary: ResilienceSummary) -> pd.DataFrame:
    lines = [
        [name, f"{about.n:,}", *(f"{x:z,.2f}" if isfinite(x) else "–" for x in astuple(about)[1:])]
        for name, about in summary.descriptions.items()
    ]
    columns = ["Column", "Rows", "Mean", "Standard deviation", "Mean, resilient", "Mean, others"]
    return pd.DataFrame(lines, columns=columns)


def resilience_json(summary: ResilienceSummary) -> Json:
    return {
        "definition": summary.definition,
        "n": summary.n,
        "resilient": summary.resilient,
        "rate": estimate_json(summary.rate),
        "rate_among_eligible": estimate_json(summary.rate_among_eligible),
        "rates": {
            name: {group.key: {"n": group.n, "rate": estimate_json(group.rate)} for group in groups}
            for name, groups in summary.rates.items()
        },
        "columns": {
            name: {what: number_json(x) for what, x in asdict(about).items()} | {"n": about.n}
            for name, about in summary.descriptions.items()
        },
    }


def resilience_section(summary: ResilienceSummary) -> Iterator[Block]:
    yield blocks.heading("Who is resilient", 2)
    yield blocks.paragraph(" ".join(summary.sentences))
    yield blocks.table(descriptions_table(summary))
    for name in summary.rates:
        yield blocks.figures(*rate_charts(summary, name))
