"""A protected audit of marks in the brief and in the report."""

from collections.abc import Iterator
from dataclasses import replace

from edufair_core.analyses.audit import brief
from edufair_core.analyses.audit.next_steps import SETTLE_FIRST, steps_part
from edufair_core.analyses.marks import pass_mark, sentences, tables
from edufair_core.analyses.marks.charts import ScaleCharts, error_charts
from edufair_core.analyses.marks.remedies import Remedied
from edufair_core.analyses.section import AFFECTED, OPENING, Protected
from edufair_core.auditing.charts.stepped import SteppedCharts
from edufair_core.auditing.exports.tables import gaps_table
from edufair_core.auditing.exports.within import within_section
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences.findings import MOST_SENTENCES, callout, findings
from edufair_core.auditing.sentences.headline import (
    by_urgency,
    even_but_weak,
    headline,
    leading_attribute,
)
from edufair_core.auditing.sentences.pairs import has_figures
from edufair_core.auditing.verdicts.no_verdict import why_unsound
from edufair_core.document.blocks import (
    Block,
    Bullets,
    Figures,
    Heading,
    Paragraph,
    Part,
    Table,
    Tiles,
)

_GROUPS_ACROSS, _MOST_IN_THE_BRIEF, _MOST_DRAWN = 3, 4, 20
_METHOD = (
    "An error is the predicted less the real mark. A verdict rests on the gap in mean error and "
    "the ratio of typical errors, over every pair of groups of 10 students or more.",
    "A gap is reported when the estimate lies outside the tolerance and differs from no gap beyond "
    "chance, after Bonferroni's correction for all comparisons. Within tolerance means that the "
    "whole interval lies inside. Otherwise the data cannot tell.",
    "All intervals are 95% intervals from the jackknife over students, which allows for unequal "
    "spreads. They are widened if the jackknife over schools, or a survey's replicate weights, "
    "call for it.",
    "QWK, SMD, DSM and PRMSE are defined as in ETS's RSMTool, by Loukina, Madnani and colleagues.",
    tables.SCREENS,
)


def method_blocks() -> list[Block]:
    return [Bullets(_METHOD), Table.of(tables.glossary_table())]


def marks_brief(
    protected: Protected, scale: ScaleCharts, boundary: Audit | None, remedied: Remedied | None
) -> Iterator[Part]:
    """Describe the marks that the study ends with, as `scale` and `boundary` do."""
    audit, further = protected.final, protected.further_gap
    first, *rest = by_urgency(audit)
    answer = brief.answer_callout(audit, first, headline(audit), further)
    if remedied:
        history = f"This page describes the marks after a remedy. {remedied.sentence}"
        answer = replace(answer, sentences=[*answer.sentences, history])
    drawn = [first, *[own for own in rest if not own.crossed][:1]]
    charts = [Figures.of(*error_charts(audit, own, _MOST_IN_THE_BRIEF)) for own in drawn]
    yield Part(OPENING, [answer, Tiles(sentences.key_figures(audit)), *charts])
    affected = [further.affected] if further else _affected(audit)
    pull = [Paragraph(text) for text in sentences.pull_sentences(audit, first)]
    yield Part(AFFECTED, [Paragraph(" ".join(affected[:2])), *pull])
    yield brief.also_found(audit, findings(audit), [own.name for own in drawn])
    if boundary:
        table = pass_mark.pass_mark_table(boundary, boundary.attribute(first.name))
        sentence = Paragraph(pass_mark.pass_mark_sentence(boundary))
        yield Part(pass_mark.TITLE, [sentence, Table.of(table.head(_MOST_IN_THE_BRIEF))])
    if along := scale.of(first):
        note = Paragraph(sentences.DESCRIPTION_ONLY, quiet=True)
        yield Part("Along the scale", [Figures(along), note])
    yield steps_part(audit, [further.step] if further else _urgent_steps(audit))


def _affected(audit: Audit) -> list[str]:
    gaps = [own for own in by_urgency(audit) if own.verdict == "gap"]
    if not gaps:
        return ["No group is shown to be worse off beyond the tolerance."]
    pairs = [own.worst for own in [own for own in gaps if not own.crossed] or gaps]
    told = [GAPS[pair.metric].wording.affected(audit, pair) for pair in pairs if has_figures(pair)]
    return told or ["The numbers are withheld to protect a small group."]


def _urgent_steps(audit: Audit) -> list[str]:
    steps = [SETTLE_FIRST] if why_unsound(audit) or audit.cohort.giveaways else []
    if (first := leading_attribute(audit)).verdict == "gap":
        harm = GAPS[first.worst.metric].wording.who_is_worse_off(audit, first.worst)
        steps.append(
            "Let no result rest on the predicted mark alone: have a teacher check those near a "
            f"boundary, and let students appeal. Tell the markers that {harm}."
        )
    elif all(own.verdict == "within_tolerance" for own in audit.attributes):
        steps.append(
            even_but_weak(audit) or "Keep this report: nothing measured calls for a change."
        )
    return steps


def marks_blocks(scale: ScaleCharts, boundary: Audit | None) -> Iterator[Block]:
    audit = scale.audit
    yield Heading("All students together", 2)
    yield from map(Table.of, tables.figures_tables([audit.overall], 1))
    yield Paragraph(tables.SCREENS, quiet=True)
    told = {finding.attribute: finding for finding in findings(audit)}
    for attribute in by_urgency(audit):
        yield Heading(attribute.name, 2)
        yield callout(told[attribute.name], MOST_SENTENCES)
        yield from map(Paragraph, sentences.pull_sentences(audit, attribute))
        yield Figures.of(*error_charts(audit, attribute, _MOST_DRAWN))
        yield from map(Table.of, tables.figures_tables(attribute.groups, _GROUPS_ACROSS))
        yield Paragraph(f"Gaps against {attribute.reference.label}:")
        yield Table.of(
            gaps_table(attribute, audit.leads).drop(columns="By chance", errors="ignore")
        )
        if not attribute.crossed and (along := scale.of(attribute)):
            yield Figures(along)
            yield Paragraph(sentences.DESCRIPTION_ONLY, quiet=True)
        yield from within_section(audit, attribute)
    if boundary:
        yield from _pass_mark_blocks(boundary)


def after_remedy_blocks(final: Audit, boundary: Audit | None) -> Iterator[Block]:
    for attribute, finding in zip(final.attributes, findings(final), strict=True):
        yield callout(finding, 1)
        yield Figures.of(*error_charts(final, attribute, _MOST_DRAWN))
    if boundary:
        yield from _pass_mark_blocks(boundary)


def _pass_mark_blocks(boundary: Audit) -> Iterator[Block]:
    curves = SteppedCharts(boundary)
    yield Heading(pass_mark.TITLE, 2)
    yield Paragraph(f"{pass_mark.pass_mark_sentence(boundary)} {pass_mark.NOTE}")
    for attribute, finding in zip(boundary.attributes, findings(boundary), strict=True):
        yield callout(finding, 1)
        yield Table.of(pass_mark.pass_mark_table(boundary, attribute))
        if not attribute.crossed:
            yield Figures.of(curves.roc(attribute))
