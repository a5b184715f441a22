"""What an audit of a yes/no outcome puts in the brief."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from edufair_core.analyses.audit.next_steps import next_steps
from edufair_core.analyses.section import AFFECTED, NEXT_STEPS, OPENING, Protected
from edufair_core.auditing.charts import exact
from edufair_core.auditing.charts.overview import overview_chart, people_chart, verdict_label
from edufair_core.auditing.charts.stepped import SteppedCharts
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS
from edufair_core.auditing.measures.counts import how_many, roughly
from edufair_core.auditing.measures.wording import RateWording
from edufair_core.auditing.result import AttributeAudit, Audit
from edufair_core.auditing.sentences.affected import affected_sentences
from edufair_core.auditing.sentences.findings import Finding, by_concern
from edufair_core.auditing.sentences.headline import by_urgency, caveats, headline, hidden_gap
from edufair_core.auditing.sentences.pairs import judgement
from edufair_core.document.blocks import Block, Bullets, Callout, Figures, Paragraph, Part, Tiles

OTHER_VERDICTS = "The other verdicts"
RANKING = "How well the model ranks each group"
# More attributes than this would not leave room for the headline above the chart.
MOST_ATTRIBUTES_DRAWN = 7
MOST_GROUPS_DRAWN = 10


def audit_brief(protected: Protected) -> Iterator[Part]:
    audit = protected.audit
    if audit.overall.withheld:
        yield Part(OPENING, [Paragraph("There are too few students for any figure to be shown.")])
        return
    attributes = by_urgency(audit)
    first = attributes[0]
    answer = answer_callout(audit, first, headline(audit))
    if protected.debiased:
        answer = replace(answer, sentences=[*answer.sentences, _after_debiasing(protected, first)])
    yield Part(OPENING, [answer, _tiles(audit, first), overview(audit)])
    yield affected_part(audit, first)
    by_name = {finding.attribute: finding for finding in protected.findings}
    yield other_verdicts([by_name[own.name] for own in attributes])
    yield ranking_part(protected.curves[0], attributes)
    yield Part(NEXT_STEPS, [Bullets(next_steps(audit), numbered=True)])


def answer_callout(audit: Audit, attribute: AttributeAudit, sentence: str) -> Callout:
    """Return the headline with how sure it is, and what it assumes."""
    hidden = hidden_gap(attribute) and attribute.verdict != "gap"
    sentences = [] if hidden else [judgement(audit, attribute.worst)]
    sentences.append(" ".join(f"{caveat}." for caveat in caveats(audit)))
    verdict = "gap" if hidden else attribute.verdict
    return Callout(verdict, sentence, [own for own in sentences if own], large=True)


def _after_debiasing(protected: Protected, attribute: AttributeAudit) -> str:
    """The change itself is given once, with the options."""
    verdict = verdict_label(protected.final, protected.final.attribute(attribute.name))
    return f'This is the model before debiasing. After it, the verdict is "{verdict.lower()}".'


def overview(audit: Audit) -> Figures:
    drawn = replace(audit, attributes=tuple(by_urgency(audit)[:MOST_ATTRIBUTES_DRAWN]))
    chart = overview_chart(drawn, most=MOST_GROUPS_DRAWN)
    if chart and len(drawn.attributes) < len(audit.attributes):
        shown = f"{len(drawn.attributes)} of {len(audit.attributes)} attributes are drawn"
        chart = replace(chart, subtitle=f"{chart.subtitle}. {shown}")
    return Figures.of(chart, across=1)


def _tiles(audit: Audit, attribute: AttributeAudit) -> Tiles:
    everyone, pair = audit.overall, attribute.worst
    tiles = [
        (f"{everyone.sample.students:,}", "students"),
        (how_many(everyone, FIGURES["selection_rate"]), "are flagged"),
    ]
    if everyone.figures["tpr"].defined:
        found = f"are found, of students {audit.cohort.words.positive}"
        tiles.append((how_many(everyone, FIGURES["tpr"]), found))
    wording = GAPS[pair.metric].wording
    if attribute.verdict == "gap" and isinstance(wording, RateWording) and _shown(attribute):
        excess = wording.excess(pair)
        who = f"{'fewer' if excess < 0 else 'more'} {pair.worse.people} are {wording.did}"
        tiles.append((f"About {roughly(abs(excess))}", who))
    return Tiles(tiles)


def _shown(attribute: AttributeAudit) -> bool:
    return bool(attribute.worst.worse.n and attribute.worst.better.n)


def affected_part(audit: Audit, attribute: AttributeAudit) -> Part:
    """Say how many students each gap falls on, and draw the first as people.

    An intersection counts the same students again, so it speaks only if nothing else does.
    """
    with_gaps = [own for own in by_urgency(audit) if own.verdict == "gap"]
    whole = [own for own in with_gaps if not own.crossed] or with_gaps
    sentences = [text for own in whole for text in affected_sentences(audit, own)]
    if with_gaps and not sentences:
        return Part(AFFECTED, [Paragraph("The numbers are withheld to protect a small group.")])
    if not with_gaps:
        sentences = ["No group is shown to be worse off beyond the tolerance."]
        if any(own.verdict == "inconclusive" for own in audit.attributes):
            sentences[0] += " Where the verdict is inconclusive, one may be."
    chart = people_chart(audit, attribute)
    sides = [replace(chart, crowds=(crowd,)) for crowd in chart.crowds] if chart else []
    further = [Paragraph(text) for text in sentences[1:3]]
    return Part(AFFECTED, [Paragraph(sentences[0]), Figures(sides)], further)


def other_verdicts(findings: Sequence[Finding]) -> Part:
    """Give what the opening leaves unsaid. The first finding is the headline's."""
    first, *rest = findings
    gaps = [own for own in rest if own.verdict == "gap"]
    others = [own for own in rest if own.verdict != "gap"]
    lines = [f"{own.headline} {own.sentences[0]}" for own in gaps]
    lines += [*first.asides, *(f"{own.headline} {own.sentences[0]}" for own in others)]
    return Part(OTHER_VERDICTS, [], [Bullets(lines)])


def ranking_part(curves: SteppedCharts, attributes: Sequence[AttributeAudit]) -> Part:
    """Draw the ROC curves and ratios of the first attribute, and if there is room of the next."""
    rows: list[Block] = []
    for attribute in [own for own in attributes if own is attributes[0] or not own.crossed][:2]:
        group, reference = by_concern(attribute)[0], attribute.reference
        roc = curves.abroca(attribute, group, f"ROC curves: {attribute.name}")
        if roc and reference.n and group.n:
            rows.append(Figures.of(roc, exact.ratio_chart(curves.audit, group, reference)))
    return Part(RANKING, rows[:1], rows[1:])
