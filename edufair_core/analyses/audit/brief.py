"""What an audit of a yes/no outcome puts in the brief."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from edufair_core.analyses.audit.next_steps import steps_part, urgent_steps
from edufair_core.analyses.section import AFFECTED, OPENING, FurtherGap, Protected
from edufair_core.auditing.charts import exact
from edufair_core.auditing.charts.overview import overview_chart, people_chart, verdict_label
from edufair_core.auditing.charts.stepped import SteppedCharts
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import VERDICTS, AttributeAudit, Audit
from edufair_core.auditing.sentences.affected import affected_sentences
from edufair_core.auditing.sentences.findings import Finding, by_concern
from edufair_core.auditing.sentences.headline import (
    by_urgency,
    caveats,
    certainty,
    headline,
    hidden_gap,
)
from edufair_core.auditing.sentences.key_figures import key_figures
from edufair_core.auditing.sentences.pairs import has_figures
from edufair_core.auditing.sentences.within import within_sentences
from edufair_core.auditing.verdicts.pairs import pair_size
from edufair_core.document.blocks import Bullets, Callout, Figures, Paragraph, Part, Tiles
from edufair_core.document.charts import Chart, LineChart, PeopleChart
from edufair_core.errors import quoted

_RANKING = "How well the model ranks each group"
_ROC_KEY = (
    "The nearer a curve lies to the top left, the better the model orders that group's students. "
    "A group can be ordered well and still be flagged less, if all its scores run lower."
)
_MOST_ATTRIBUTES, _MOST_GROUPS = 7, 10
# The overview's height in lines, and how many characters a label has on one line.
_MOST_LINES, _LABEL_WIDTH = 22, 47
_MOST_CURVES = 4
_MUCH_LARGER = 1.5


def audit_brief(protected: Protected) -> Iterator[Part]:
    audit = protected.audit
    if audit.overall.withheld:
        yield Part(OPENING, [Paragraph("There are too few students for any figure to be shown.")])
        return
    attributes = by_urgency(audit)
    first, further = attributes[0], protected.further_gap
    answer = answer_callout(audit, first, headline(audit), further)
    if protected.debiased:
        answer = replace(answer, sentences=[*answer.sentences, _after_debiasing(protected, first)])
    chart, drawn = overview(audit)
    tiles = Tiles(key_figures(audit, further.key_figure if further else None))
    yield Part(OPENING, [answer, tiles, chart])
    if further:
        yield Part(AFFECTED, [Paragraph(further.affected), _side_by_side(further.people)])
    else:
        yield affected_part(audit, first)
    yield also_found(audit, protected.findings, drawn)
    yield ranking_part(protected.curves[0], attributes)
    yield steps_part(audit, urgent_steps(audit, further))


def answer_callout(
    audit: Audit, attribute: AttributeAudit, sentence: str, further: FurtherGap | None = None
) -> Callout:
    """Return the headline with how sure it is, and what it assumes."""
    sentence, detail = (
        (further.headline, further.detail) if further else (sentence, certainty(audit))
    )
    sentences = [detail, " ".join(f"{caveat}." for caveat in caveats(audit))]
    verdict = "gap" if further or hidden_gap(attribute) else attribute.verdict
    return Callout(verdict, sentence, [own for own in sentences if own], large=True)


def _after_debiasing(protected: Protected, attribute: AttributeAudit) -> str:
    """Say where the groups end up. The size of the change is given once, with the options."""
    final = protected.final
    after = final.attribute(attribute.name)
    sentences = ["These figures are before debiasing."]
    if protected.further_gap:
        # The analysis that found that gap says what becomes of it.
        return sentences[0]
    if has_figures(pair := after.worst):
        sentences.append(f"After it, {GAPS[pair.metric].wording.figures(final, pair)}.")
    return " ".join([*sentences, f'The verdict afterwards is "{verdict_label(final, after)}".'])


def overview(audit: Audit) -> tuple[Figures, list[str]]:
    """Return the chart of as many attributes as leave room for the answer, and their names."""
    first, *rest = by_urgency(audit)
    wanted = [first, *sorted(rest, key=lambda own: own.crossed)]
    for count in range(min(len(wanted), _MOST_ATTRIBUTES), 0, -1):
        drawn = replace(audit, attributes=tuple(wanted[:count]))
        chart = overview_chart(drawn, most=_MOST_GROUPS)
        if chart is None or chart.placed(_LABEL_WIDTH)[-1] <= _MOST_LINES:
            break
    if chart and count < len(wanted):
        shown = f"{count} of {len(wanted)} attributes are drawn"
        chart = replace(chart, subtitle=f"{chart.subtitle}. {shown}")
    names = [own.name for own in wanted[:count]] if chart else []
    return Figures.of(chart, across=1), names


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
            sentences[0] += " Where these data cannot tell, one may be."
    sides = _side_by_side(people_chart(audit, attribute))
    further = [Paragraph(text) for text in sentences[1:3]]
    return Part(AFFECTED, [Paragraph(sentences[0]), sides], further)


def _side_by_side(chart: PeopleChart | None) -> Figures:
    return Figures([replace(chart, crowds=(crowd,)) for crowd in chart.crowds] if chart else [])


def also_found(audit: Audit, findings: Sequence[Finding], drawn: Collection[str]) -> Part:
    """Give what the opening leaves unsaid.

    An intersection counts the same students again, so it is left to the chart unless its gap is
    much the larger.
    """
    by_name = {finding.attribute: finding for finding in findings}
    first, *rest = by_urgency(audit)
    much_larger = _MUCH_LARGER * pair_size(audit, first.worst)
    lines = []
    for attribute in rest:
        finding = by_name[attribute.name]
        if attribute.crossed and pair_size(audit, attribute.worst) <= much_larger:
            continue
        if finding.verdict == "gap":
            lines.append(f"{finding.headline} {finding.sentences[0]}")
        elif hidden_gap(attribute):
            lines.append(finding.headline)
    # What the strata show can overturn the headline, so it goes before the other measures.
    strata = tuple(text for within in first.within for text in within_sentences(within))
    lines += sorted(by_name[first.name].asides, key=lambda aside: not aside.endswith(strata))
    undrawn = [by_name[own.name] for own in rest if not own.crossed and own.name not in drawn]
    return Part("Also found", [_verdicts_in_short(undrawn)], [Bullets(lines)])


def _verdicts_in_short(findings: Sequence[Finding]) -> Paragraph:
    names: dict[str, list[str]] = {}
    for finding in findings:
        names.setdefault(VERDICTS[finding.verdict], []).append(finding.attribute)
    return Paragraph(" ".join(f"{verdict}: {quoted(own, 4)}." for verdict, own in names.items()))


def ranking_part(curves: SteppedCharts, attributes: Sequence[AttributeAudit]) -> Part:
    """Draw the ROC curves of the first two attributes, or of one beside its disparity ratios."""
    first = attributes[0]
    wanted = [first, *(own for own in attributes[1:] if not own.crossed)]
    charts: list[Chart] = list(islice(filter(None, (_roc(curves, own) for own in wanted)), 2))
    if not charts:
        return Part(_RANKING, [])
    worst = by_concern(first)[0]
    ratios = exact.ratio_chart(curves.audit, worst, first.reference) if len(charts) < 2 else None
    return Part(
        _RANKING,
        [Figures.of(*charts, ratios)],
        [Paragraph(_ROC_KEY, quiet=True)],
    )


def _roc(curves: SteppedCharts, attribute: AttributeAudit) -> LineChart | None:
    """More than a few curves would take too much room, so the worst pair stands for many."""
    several = 2 < len(attribute.groups) <= _MOST_CURVES
    chart = curves.roc(attribute) if several else curves.abroca(attribute, by_concern(attribute)[0])
    if chart is None or len(chart.lines) < 2:
        return None
    return replace(chart, title=f"ROC curves: {attribute.name}")
