"""The report's chapter on an audit of a yes/no outcome."""

from collections.abc import Iterator

from edufair_core.auditing.charts import exact
from edufair_core.auditing.charts.stepped import MOST_PAIRS_DRAWN, SteppedCharts
from edufair_core.auditing.exports import tables
from edufair_core.auditing.exports.within import within_section
from edufair_core.auditing.result import AttributeAudit
from edufair_core.auditing.sentences.findings import (
    MOST_SENTENCES,
    Finding,
    by_concern,
    callout,
    findings,
)
from edufair_core.document import blocks
from edufair_core.document.blocks import Block

MOST_GROUPS_IN_FULL = 8
_GROUPS_ACROSS = 4


def audit_blocks(curves: SteppedCharts) -> Iterator[Block]:
    audit = curves.audit
    if audit.cohort.scale.kind != "decision":
        yield blocks.Paragraph(curves.note)
    for attribute, finding in zip(audit.attributes, findings(audit), strict=True):
        yield from _attribute(curves, attribute, finding)
    yield blocks.Heading("All students together", 2)
    yield blocks.Table.of(tables.figures_table([audit.overall]))
    if audit.cohort.scale.kind != "decision":
        yield blocks.Figures.of(curves.tradeoff(), across=1)


def _attribute(
    curves: SteppedCharts, attribute: AttributeAudit, finding: Finding
) -> Iterator[Block]:
    audit, reference = curves.audit, attribute.reference
    yield blocks.Heading(attribute.name, 2)
    yield callout(finding, most=MOST_SENTENCES + 2)
    compared = [g for g in by_concern(attribute) if g.n and reference.n]
    if len(compared) > MOST_GROUPS_IN_FULL:
        yield blocks.Figures.of(exact.gap_chart(audit, attribute, attribute.lead), across=1)
    elif len(compared) > 1:
        yield blocks.Figures.of(
            curves.roc(attribute),
            exact.gap_chart(audit, attribute, attribute.lead),
        )
    yield from within_section(audit, attribute)
    for group in compared[: 1 if attribute.crossed else MOST_PAIRS_DRAWN]:
        yield blocks.Heading(f"{group.label} against {reference.label}", 3)
        yield blocks.Figures.of(
            curves.abroca(attribute, group),
            exact.ratio_chart(audit, group, reference),
            curves.density(attribute, group),
            curves.calibration(attribute, group),
        )
    if compared:
        yield blocks.Heading(f"Gaps against {reference.label}", 3)
        yield blocks.Table.of(tables.gaps_table(attribute, gaps_shown(attribute)))
    shown = [group for group in attribute.groups if not group.withheld]
    if len(shown) > MOST_GROUPS_IN_FULL:
        yield blocks.Paragraph(
            "With so many groups, the other measures are in the workbook and the JSON."
        )
        return
    if shown:
        yield blocks.Heading("Each group", 3)
    for start in range(0, len(shown), _GROUPS_ACROSS):
        yield blocks.Table.of(tables.figures_table(shown[start : start + _GROUPS_ACROSS]))


def gaps_shown(attribute: AttributeAudit) -> tuple[str, ...]:
    many = sum(not group.withheld for group in attribute.groups) > MOST_GROUPS_IN_FULL
    return (attribute.lead,) if many else tables.KEY_GAPS
