"""Gaps within strata as a table, as JSON and as a part of the report."""

from collections.abc import Iterator

import pandas as pd

from edufair_core.auditing.charts.within import forest_chart
from edufair_core.auditing.exports.gap_json import gap_json
from edufair_core.auditing.exports.tables import verdict_text
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import AttributeAudit, Audit, Within
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json, estimate_json


def within_table(attribute: AttributeAudit, within: Within) -> pd.DataFrame:
    lines = [
        (
            group.label,
            GAPS[metric].name,
            GAPS[metric].text(group.gaps[metric].estimate),
            GAPS[metric].text(gap.estimate),
            verdict_text(metric, gap),
        )
        for group in attribute.others
        if not group.withheld
        for metric, gap in within.gaps.get(group.key, {}).items()
        if GAPS[metric].told_as
    ]
    against = f"Against {attribute.reference.label}"
    return pd.DataFrame(
        lines, columns=[against, "Measure", "Raw", "Pooled within", "Verdict within"]
    )


def within_json(within: Within) -> Json:
    return {
        "findings": [
            {
                "kind": own.kind,
                "group": own.raw.worse.key,
                "against": own.raw.better.key,
                "metric": own.raw.metric,
            }
            for own in within.patterns
            if own.kind != "alike"
        ],
        "gaps": {
            key: {metric: gap_json(metric, gap) for metric, gap in gaps.items()}
            for key, gaps in within.gaps.items()
        },
        "strata": {
            value: {
                key: {metric: estimate_json(estimate) for metric, estimate in gaps.items()}
                for key, gaps in groups.items()
            }
            for value, groups in within.strata.items()
        },
    }


def within_section(audit: Audit, attribute: AttributeAudit, prefix: str = "") -> Iterator[Block]:
    for within in attribute.within:
        yield blocks.Heading(f'{prefix}Within each "{within.column}"', 3)
        yield blocks.Figures.of(*(forest_chart(audit, within.column, p) for p in within.patterns))
        yield blocks.Table.of(within_table(attribute, within))
