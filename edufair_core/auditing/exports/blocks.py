"""The report's chapter on an audit of a yes/no outcome, with most room for the gaps."""

from collections.abc import Iterator

from edufair_core.auditing.charts import exact
from edufair_core.auditing.charts.stepped import MOST_PAIRS_DRAWN, SteppedCharts
from edufair_core.auditing.exports import tables
from edufair_core.auditing.exports.within import within_section
from edufair_core.auditing.result import VERDICTS, AttributeAudit, GroupAudit
from edufair_core.auditing.sentences.findings import (
    MOST_SENTENCES,
    Finding,
    by_concern,
    callout,
    findings,
)
from edufair_core.auditing.sentences.headline import by_urgency, leading_attribute
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.charts import Chart

MOST_GROUPS_IN_FULL = 8
_GROUPS_ACROSS = 4


def audit_blocks(curves: SteppedCharts) -> Iterator[Block]:
    audit = curves.audit
    has_curves = audit.cohort.scale.kind != "decision"
    by_name = {finding.attribute: finding for finding in findings(audit)}
    attributes = by_urgency(audit)
    # All students take a free column of the first table that has one.
    roomy = (own for own in attributes if len(_tabled(own)) % _GROUPS_ACROSS)
    host = next(roomy, None)
    for attribute in attributes:
        yield from _attribute(curves, attribute, by_name[attribute.name])
        if groups := _tabled(attribute):
            yield blocks.Heading("Each group", 3)
            yield from _figures_tables([*groups, audit.overall] if attribute is host else groups)
        elif any(group.n for group in attribute.groups):
            yield blocks.Paragraph("The workbook and the JSON have the other measures.", quiet=True)
    tradeoff = curves.tradeoff() if has_curves else None
    if tradeoff or host is None:
        yield blocks.Heading("All students together", 2)
        yield blocks.Figures.of(tradeoff, across=1)
    if host is None:
        yield from _figures_tables([audit.overall])
    if has_curves:
        yield blocks.Paragraph(curves.note, quiet=True)


def _tabled(attribute: AttributeAudit) -> list[GroupAudit]:
    """Return the groups whose every figure is printed."""
    shown = [group for group in attribute.groups if not group.withheld]
    return [] if attribute.crossed or len(shown) > MOST_GROUPS_IN_FULL else shown


def _attribute(
    curves: SteppedCharts, attribute: AttributeAudit, finding: Finding
) -> Iterator[Block]:
    audit, reference = curves.audit, attribute.reference
    yield blocks.Heading(attribute.name, 2)
    in_full = attribute.verdict == "gap" and not attribute.crossed
    yield callout(finding, most=MOST_SENTENCES + 2 if in_full else 1)
    compared = [group for group in by_concern(attribute) if group.n and reference.n]
    # An intersection counts the same students again, so it gets curves only if it leads.
    with_curves = not attribute.crossed or attribute is leading_attribute(audit)
    if len(compared) > MOST_GROUPS_IN_FULL or not with_curves:
        yield blocks.Figures.of(exact.gap_chart(audit, attribute, attribute.lead), across=1)
    if with_curves:
        yield blocks.Figures.of(*_charts(curves, attribute, compared))
    yield from within_section(audit, attribute)
    if compared:
        yield blocks.Heading(f"Gaps against {reference.label}", 3)
        yield _gaps_table(attribute, audit.leads if attribute.crossed else gaps_shown(attribute))


def _charts(
    curves: SteppedCharts, attribute: AttributeAudit, compared: list[GroupAudit]
) -> Iterator[Chart | None]:
    """Draw all groups together, and then the pairs that have a gap or else the first pair."""
    audit, reference = curves.audit, attribute.reference
    if 1 < len(compared) <= MOST_GROUPS_IN_FULL:
        roc = curves.roc(attribute)
        # One curve alone compares nothing.
        yield roc if roc and len(roc.lines) > 1 else None
        yield exact.gap_chart(audit, attribute, attribute.lead)
    with_gap = [own for own in compared[:MOST_PAIRS_DRAWN] if _has_gap(own, *audit.leads)]
    for group in with_gap or compared[:1]:
        yield curves.abroca(attribute, group)
        yield exact.ratio_chart(audit, group, reference)
        # Where the groups are alike, these two show only lines that lie on each other.
        if with_gap or _has_gap(group, "madd", "calibration_difference"):
            yield curves.density(attribute, group)
            yield curves.calibration(attribute, group)


def _has_gap(group: GroupAudit, *metrics: str) -> bool:
    return any(group.gaps[metric].verdict == "gap" for metric in metrics)


def _gaps_table(attribute: AttributeAudit, metrics: tuple[str, ...]) -> blocks.Table:
    """Measures that the data do not allow are left out; the limits say why."""
    known = [m for m in metrics if any(own.gaps[m].estimate.defined for own in attribute.others)]
    frame = tables.gaps_table(attribute, known or metrics)
    return blocks.Table.of(frame, gaps=frame["Verdict"] == VERDICTS["gap"])


def _figures_tables(groups: list[GroupAudit]) -> Iterator[Block]:
    for start in range(0, len(groups), _GROUPS_ACROSS):
        yield blocks.Table.of(tables.figures_table(groups[start : start + _GROUPS_ACROSS]))


def gaps_shown(attribute: AttributeAudit) -> tuple[str, ...]:
    many = sum(not group.withheld for group in attribute.groups) > MOST_GROUPS_IN_FULL
    return (attribute.lead,) if many else tables.KEY_GAPS
