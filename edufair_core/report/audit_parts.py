"""An audit, and what a debiaser did to it, as sections of the report. Give them protected."""

from collections.abc import Iterator

from edufair_core.auditing.result import AttributeAudit
from edufair_core.auditing.sentences import MOST_SENTENCES, Finding, by_concern, findings
from edufair_core.charts import audit_charts
from edufair_core.charts.stepped_charts import MOST_PAIRS_DRAWN, SteppedCharts
from edufair_core.report import blocks, tables
from edufair_core.report.blocks import Block
from edufair_core.report.contents import Contents
from edufair_core.report.first_phase_parts import first_phase_section
from edufair_core.report.resilience_parts import resilience_section
from edufair_core.report.within_parts import within_section

MOST_GROUPS_IN_FULL = 8
_GROUPS_ACROSS = 4


def audit_section(contents: Contents) -> Iterator[Block]:
    audit, curves = contents.original, contents.curves[0]
    if contents.resilience:
        yield from resilience_section(contents.resilience)
    if audit.cohort.scale.kind != "decision":
        yield blocks.paragraph(curves.note)
    for attribute, finding in zip(audit.attributes, findings(audit), strict=True):
        yield from _attribute(curves, attribute, finding)
    yield blocks.heading("All students together", 2)
    yield blocks.table(tables.figures_table([audit.overall]))
    if audit.cohort.scale.kind != "decision":
        yield blocks.figures(curves.tradeoff(), across=1)
    if contents.first_phase:
        yield from first_phase_section(contents.first_phase)


def _attribute(
    curves: SteppedCharts, attribute: AttributeAudit, finding: Finding
) -> Iterator[Block]:
    audit, reference = curves.audit, attribute.reference
    yield blocks.heading(attribute.name, 2)
    yield blocks.verdict(finding, most=MOST_SENTENCES + 2)
    compared = [g for g in by_concern(attribute) if g.n and reference.n]
    if len(compared) > MOST_GROUPS_IN_FULL:
        yield blocks.figures(audit_charts.gap_chart(audit, attribute, attribute.lead), across=1)
    elif len(compared) > 1:
        yield blocks.figures(
            curves.roc(attribute),
            audit_charts.gap_chart(audit, attribute, attribute.lead),
        )
    yield from within_section(audit, attribute)
    for group in compared[: 1 if attribute.crossed else MOST_PAIRS_DRAWN]:
        yield blocks.heading(f"{group.label} against {reference.label}", 3)
        yield blocks.figures(
            curves.abroca(attribute, group),
            audit_charts.ratio_chart(audit, group, reference),
            curves.density(attribute, group),
            curves.calibration(attribute, group),
        )
    if compared:
        yield blocks.heading(f"Gaps against {reference.label}", 3)
        yield blocks.table(tables.gaps_table(attribute, _gaps_shown(attribute)))
    shown = [group for group in attribute.groups if not group.withheld]
    if len(shown) > MOST_GROUPS_IN_FULL:
        yield blocks.paragraph(
            "With so many groups, the other measures are in the workbook and the JSON."
        )
        return
    if shown:
        yield blocks.heading("Each group", 3)
    for start in range(0, len(shown), _GROUPS_ACROSS):
        yield blocks.table(tables.figures_table(shown[start : start + _GROUPS_ACROSS]))


def _gaps_shown(attribute: AttributeAudit) -> tuple[str, ...]:
    many = sum(not group.withheld for group in attribute.groups) > MOST_GROUPS_IN_FULL
    return (attribute.lead,) if many else tables.KEY_GAPS


def debiasing_section(contents: Contents) -> Iterator[Block]:
    if (result := contents.debiased) is None:
        return
    for card in contents.recipe.cards:
        yield blocks.paragraph(f"{card.name} ({card.credit}). {card.summary}")
    yield blocks.bullets(contents.debias_sentences)
    yield blocks.table(tables.figure_changes_table([result.overall]))
    for attribute, finding in zip(result.attributes, findings(result.after), strict=True):
        yield blocks.heading(f"{attribute.name}, after debiasing", 2)
        yield blocks.verdict(finding, most=1)
        old, (before, after) = result.before.attribute(attribute.name), contents.curves
        worst = by_concern(old)[0]
        yield blocks.figures(
            before.abroca(old, worst, "Before"),
            before.abroca_after(after, old.name, worst.key),
        )
        yield blocks.table(tables.gap_changes_table(attribute, _gaps_shown(old)))
