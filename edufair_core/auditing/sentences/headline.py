"""An audit in one sentence, with what must be read beside it. A protected audit has one too."""

from collections.abc import Sequence
from itertools import islice

from edufair_core.auditing.measures.catalogue import FNR, GAPS
from edufair_core.auditing.measures.counts import how_many
from edufair_core.auditing.measures.wording import capitalised
from edufair_core.auditing.result import AttributeAudit, Audit, Pair, Pattern
from edufair_core.auditing.sentences.findings import answer, lead_question, would_matter
from edufair_core.auditing.sentences.pairs import (
    add_students,
    has_figures,
    how_sure,
    need_text,
    too_few_text,
    what_would_settle,
)
from edufair_core.auditing.sentences.within import overall_and_within
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict, why_unsound
from edufair_core.auditing.verdicts.pairs import pair_size
from edufair_core.auditing.verdicts.rules import differs, judged_estimate
from edufair_core.errors import quoted

# A longer headline drops its figures, which the chart beside it gives.
_MOST_WORDS = 30
# A model that misses this share must not pass as sound only because it misses all groups alike.
_MANY_MISSED = 0.4


def by_urgency(audit: Audit) -> list[AttributeAudit]:
    """Order the attributes: gaps, gaps hidden in strata, the unsettled, and then the rest."""
    return sorted(audit.attributes, key=lambda attribute: urgency(audit, attribute))


def urgency(audit: Audit, attribute: AttributeAudit) -> tuple[int, bool, bool, float]:
    """Return a key by which the attribute that matters most sorts first.

    An intersection counts the same students again, so it follows the attributes of its rank.
    """
    rank = {"gap": 0, "inconclusive": 2, "within_tolerance": 4}[attribute.verdict]
    if attribute.rest_within or (rank == 2 and why_no_verdict(audit)):
        rank = 3
    if rank and hidden_gap(attribute):
        rank = 1
    worst = attribute.worst
    unmeasured = worst.gap.too_few or not has_figures(worst)
    return rank, attribute.crossed, unmeasured, -pair_size(audit, worst)


def leading_attribute(audit: Audit) -> AttributeAudit:
    """Return the attribute that the headline is about, and that a page opens on."""
    return by_urgency(audit)[0]


def leading_audit(audits: Sequence[Audit]) -> Audit:
    """Of the audits of several classes, return the one that matters most."""
    return min(audits, key=lambda audit: urgency(audit, leading_attribute(audit)))


def hidden_gap(attribute: AttributeAudit) -> tuple[str, Pattern] | None:
    """Return the first column within which a gap appears that the raw figures lack."""
    found = ((w.column, p) for w in attribute.within for p in w.patterns if p.kind == "hidden")
    return next(found, None)


def headline(audit: Audit) -> str:
    """Return one sentence on the attribute and measure that matter most. Show `caveats` with it."""
    attribute = leading_attribute(audit)
    pair, wording = attribute.worst, GAPS[attribute.worst.metric].wording
    if attribute.verdict == "gap":
        if not has_figures(pair):
            return f"{attribute.name} shows a gap in {wording.question}; its figures are withheld."
        return gap_headline(audit, pair)
    if reason := why_no_verdict(audit):
        return f"There is no verdict, because {reason}."
    if hidden := hidden_gap(attribute):
        question = GAPS[hidden[1].raw.metric].wording.question
        return (
            f"{attribute.name} shows no clear gap overall, but there is a gap in {question} "
            f'within each "{hidden[0]}".'
        )
    if attribute.rest_within:
        return (
            f"Some groups of {attribute.name} are too small to judge, and the rest are within the "
            "tolerance."
        )
    opening = _opening(attribute)
    if has_figures(pair):
        figures = wording.figures(audit, pair).replace("of students who", "of those who", 1)
        if _fits(sentence := f"{opening}: {figures}."):
            return sentence
    if attribute.verdict == "within_tolerance":
        return f"{opening} in {lead_question(audit)}."
    if pair.gap.too_few:
        return f"{opening} whether {attribute.name} makes a difference to {wording.question}."
    return f"{attribute.name}: {answer(audit, attribute)}."


def gap_headline(audit: Audit, pair: Pair) -> str:
    wording = GAPS[pair.metric].wording
    figures = wording.figures(audit, pair)
    short = figures if _fits(figures) else wording.who_is_worse_off(audit, pair)
    return f"{capitalised(short)}."


def _fits(sentence: str) -> bool:
    return len(sentence.split()) <= _MOST_WORDS


def _opening(attribute: AttributeAudit) -> str:
    pair = attribute.worst
    if attribute.verdict == "within_tolerance":
        return "The groups are within the tolerance"
    if pair.gap.too_few or not judged_estimate(pair.metric, pair.gap).defined:
        return too_few_text(pair)
    if pair.gap.verdict == "within_tolerance":
        return "Too few students to judge in full"
    if differs(pair.gap):
        return "Too close to the tolerance to call"
    return "Cannot tell whether there is a gap"


def certainty(audit: Audit) -> str:
    """Say how sure the headline is. It is empty if there is no verdict, or no figure to show."""
    attribute = leading_attribute(audit)
    pair = attribute.worst
    if attribute.verdict != "gap":
        if why_no_verdict(audit):
            return ""
        if hidden := hidden_gap(attribute):
            return overall_and_within(*hidden)
    if attribute.verdict == "inconclusive" and pair.gap.verdict == "within_tolerance":
        return f"A verdict needs {need_text(audit, audit.leads[0])}."
    return "" if pair.worse.withheld or pair.better.withheld else how_sure(audit, pair)


def next_step(audit: Audit) -> str:
    """Say what to do about the headline, on the dashboard."""
    attribute = leading_attribute(audit)
    if why_unsound(audit):
        return "Answer the question below first."
    if audit.cutoff_is_assumed and audit.classes == 1:
        return "First give the cut-off that is really in use, or confirm this one."
    if attribute.verdict == "gap" or hidden_gap(attribute):
        if not audit.cohort.outcome.known:
            return "Audit again once outcomes are known, to see whether they differ as much."
        return "Next, trace it in Explain and try remedies in Debias."
    if why_no_verdict(audit):
        return "Equal rates say nothing then. Check how the model decides who is flagged."
    if attribute.verdict == "within_tolerance":
        return even_but_weak(audit) or "Keep the report, and audit again next term."
    return what_would_settle(audit, attribute.worst) or add_students(audit, attribute.worst)


def misses_many(audit: Audit, opening: str = "The model") -> str:
    """Warn of a model that misses many of all students, or return no text."""
    missed = audit.overall.figures[FNR.key]
    if audit.classes > 1 or not missed.defined or missed.value < _MANY_MISSED:
        return ""
    return (
        f"{opening} misses {how_many(audit.overall, FNR)} students "
        f"{audit.cohort.words.positive}: do not rely on its flags alone."
    )


def even_but_weak(audit: Audit) -> str:
    return misses_many(audit, "The model is even-handed, but it")


def caveats(audit: Audit) -> list[str]:
    """List, in a few words each, what the verdicts assume or cannot cover."""
    cohort, design, found = audit.cohort, audit.cohort.design, []
    if audit.cutoff_is_assumed and audit.classes == 1:
        found.append("The cut-off is assumed")
    if "cluster" in design.guessed and design.clustering:
        found.append(f'"{design.clustering.column}" is taken as schools or classes')
    if "id" in design.guessed:
        alike = f"with the same {quoted(design.joined_by)}" if design.joined_by else "that repeat"
        found.append(f"Rows {alike} are taken as one student")
    if not cohort.outcome.known:
        found.append("Outcomes are not known yet")
    if cohort.giveaways:
        found.append(f"{quoted(list(cohort.giveaways), 2)} may give away the outcome")
    if audit.overall.figures["auc"].low <= 0.5 and audit.classes == 1 and not why_no_verdict(audit):
        found.append("The model may be no better than a coin toss")
    return [*found, *_other_findings(audit)]


def _other_findings(audit: Audit) -> list[str]:
    """Name what the audit also found, if the headline would mislead without it."""
    attribute = leading_attribute(audit)
    if attribute.verdict != "gap":
        beside = [pair for own in audit.attributes for pair in own.beside]
        metrics = (p.metric for p in beside if not GAPS[p.metric].wording.follows_outcomes(p))
        # The findings tell of the rest.
        found = [would_matter(metric) for metric in islice(metrics, 1)]
        left_out = any(grouping.set_aside for grouping in audit.cohort.groupings)
        if attribute.verdict == "within_tolerance" and (
            left_out or any(own.unjudged for own in audit.attributes)
        ):
            found.append("A few students are not judged")
        return found
    where = {"between": "Much smaller", "reversed": "Reversed"}
    return [
        f'{where[pattern.kind]} among students with the same "{within.column}"'
        for within in attribute.within
        for pattern in within.patterns
        if pattern.kind in where and pattern.raw.metric == attribute.worst.metric
    ][:1]
