"""An audit's verdicts in plain words, in the user's own labels."""

from dataclasses import dataclass

import numpy as np

from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit, Pair, Verdict
from edufair_core.auditing.sentences.pairs import (
    HEADLINES,
    need_text,
    observation,
    pair_sentence,
    tolerance_text,
)
from edufair_core.auditing.sentences.within import hiding_columns, within_sentences
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.document.blocks import Callout
from edufair_core.errors import listed, quoted

MOST_SENTENCES = 4


@dataclass(frozen=True)
class Finding:
    """The verdict on one attribute: a headline, then sentences on its groups, worst first."""

    attribute: str
    verdict: Verdict
    headline: str
    sentences: tuple[str, ...]
    asides: tuple[str, ...]
    """What must be read with the first sentence: other gaps, strata, and who was not judged."""

    @property
    def texts(self) -> list[str]:
        return [self.headline, *self.sentences, *self.asides]


def lead_question(audit: Audit) -> str:
    if len(audit.leads) == 1:
        return GAPS[audit.leads[0]].wording.question
    return listed([GAPS[lead].wording.short for lead in audit.leads])


def lead_tolerances(audit: Audit) -> str:
    return listed([f"{GAPS[lead].name} {tolerance_text(lead, audit)}" for lead in audit.leads])


def findings(audit: Audit) -> list[Finding]:
    return [_finding(audit, attribute) for attribute in audit.attributes]


def by_concern(attribute: AttributeAudit, metric: str | None = None) -> list[GroupAudit]:
    """Order the groups other than the reference: the worst-served, then gaps by their size."""
    metric, worst = metric or attribute.lead, attribute.worst
    named = worst.better if worst.starts_at_reference else worst.worse

    def concern(group: GroupAudit) -> tuple[bool, bool, bool, float]:
        gap = group.gaps[metric]
        featured = metric == worst.metric and not worst.gap.too_few and group.key == named.key
        size = float(GAPS[metric].size(np.nan_to_num(np.array(gap.estimate.value))))
        return not featured, gap.verdict != "gap", gap.too_few or not gap.estimate.defined, -size

    return sorted(attribute.others, key=concern)


def answer(audit: Audit, attribute: AttributeAudit) -> str:
    """Give an attribute's verdict as a clause that follows its name."""
    if attribute.verdict == "gap":
        return f"{HEADLINES['gap']} in {GAPS[attribute.lead].wording.question}"
    if reason := why_no_verdict(audit):
        return f"no verdict, because {reason}"
    text = f"{HEADLINES[attribute.verdict]} {about_leads(audit, attribute.verdict)}"
    if attribute.rest_within:
        text = "too few students to tell for some groups, and within the tolerance for the rest"
    if columns := hiding_columns(attribute):
        text = f"{text} overall, but there is a gap within {quoted(columns)}"
    return text


def about_leads(audit: Audit, verdict: Verdict) -> str:
    """Name the measures that a verdict other than a gap rests on, to follow its `HEADLINES`."""
    measures = listed([GAPS[lead].wording.short for lead in audit.leads])
    if verdict == "within_tolerance":
        return f"for {measures}"
    return f"whether {measures} differ by more than the tolerance"


def _finding(audit: Audit, attribute: AttributeAudit) -> Finding:
    asides = [_beside(audit, pair) for pair in attribute.beside]
    asides += [sentence for within in attribute.within for sentence in within_sentences(within)]
    if attribute.unjudged and not attribute.worst.gap.too_few:
        asides.append(_unjudged(audit, attribute))
    if labels := [label for _, label in audit.cohort.grouping(attribute.name).set_aside]:
        asides.append(f"Not judged, with too few students: {'; '.join(labels)}.")
    return Finding(
        attribute.name,
        attribute.verdict,
        f"{attribute.name}: {answer(audit, attribute)}.",
        tuple(pair_sentence(audit, pair) for pair in attribute.pairs),
        tuple(asides),
    )


def would_matter(metric: str) -> str:
    """Name the use under which a gap that no verdict rests on would count."""
    wording = GAPS[metric].wording
    return f"A gap in {wording.question} would matter if {wording.matters_if}"


def _beside(audit: Audit, pair: Pair) -> str:
    wording = GAPS[pair.metric].wording
    opening = f"There is also a gap in {wording.question}."
    if pair.metric not in audit.leads:
        if wording.follows_outcomes(pair):
            return observation(audit, pair)
        opening = f"{would_matter(pair.metric)}."
    if pair.worse.withheld or pair.better.withheld:
        return f"{opening} Its figures are withheld."
    return f"{opening} {observation(audit, pair)}"


def _unjudged(audit: Audit, attribute: AttributeAudit) -> str:
    labels = [group.label for group in attribute.unjudged]
    names = "; ".join(labels[:MOST_SENTENCES])
    if len(labels) > MOST_SENTENCES:
        names += f" and {len(labels) - MOST_SENTENCES} more"
    if attribute.verdict == "within_tolerance":
        return f"Not judged, with too few students: {names}."
    return (
        f"Not judged in full: {names}. There are too few students to tell, as a verdict needs "
        f"{need_text(audit, audit.leads[0])}."
    )


def callout(finding: Finding, most: int) -> Callout:
    """A finding for a report, with `most` of its sentences."""
    return Callout(finding.verdict, finding.headline, [*finding.sentences[:most], *finding.asides])
