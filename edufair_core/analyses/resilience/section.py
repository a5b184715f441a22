"""Who is resilient, as a table, as JSON and as a section of the PDF."""

from collections.abc import Iterator
from dataclasses import asdict, astuple
from functools import partial
from math import isfinite

import pandas as pd

from edufair_core.analyses.resilience.charts import rate_charts
from edufair_core.analyses.resilience.summary import ResilienceSummary, summarise
from edufair_core.analyses.section import Protected, Section, Topic
from edufair_core.analysis import Analysis
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json, estimate_json, number_json
from edufair_core.runtime.tasks import Task


def resilience_task(analysis: Analysis, shareable: bool = True) -> Task[ResilienceSummary | None]:
    """Find who is resilient in the groups that a report may show, or else in every group."""
    cohorts, least = analysis.cohorts, analysis.study.min_group_size if shareable else 1
    name = "shareable resilience" if shareable else "resilience"
    return Task(name, cohorts[0], lambda _: summarise(cohorts, least), quick=True)


def _section(summary: ResilienceSummary | None, _: Protected) -> Section | None:
    if summary is None:
        return None
    return Section(
        "audit",
        lambda: {"resilience": _json(summary)},
        partial(_blocks, summary),
        summary.sentences,
        opens_chapter=True,
    )


RESILIENCE = Topic(_section, resilience_task)


def descriptions_table(summary: ResilienceSummary) -> pd.DataFrame:
    lines = [
        [name, f"{about.n:,}", *(f"{x:z,.2f}" if isfinite(x) else "–" for x in astuple(about)[1:])]
        for name, about in summary.descriptions.items()
    ]
    columns = ["Column", "Rows", "Mean", "Standard deviation", "Mean, resilient", "Mean, others"]
    return pd.DataFrame(lines, columns=columns)


def _json(summary: ResilienceSummary) -> Json:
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


def _blocks(summary: ResilienceSummary) -> Iterator[Block]:
    yield blocks.Heading("Who is resilient", 2)
    yield blocks.Paragraph(" ".join(summary.sentences))
    yield blocks.Table.of(descriptions_table(summary))
    for name in summary.rates:
        yield blocks.Figures.of(*rate_charts(summary, name))
