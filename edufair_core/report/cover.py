"""Page one, which stands alone: the verdicts, who is affected, what helped and what to do."""

from collections.abc import Iterator, Sequence

from edufair_core.analyses.section import Protected, Section
from edufair_core.auditing.sentences.affected import affected_sentences
from edufair_core.auditing.sentences.findings import callout, lead_question, lead_tolerances
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.errors import quoted
from edufair_core.report.governance import unanswered
from edufair_core.study.report import Governance
from edufair_core.vocabulary import USES

_MOST_IN_FULL = 3
_MOST_AFFECTED = 4
_MOST_WARNINGS = 3


def cover(
    protected: Protected, sections: Sequence[Section], source: str, answers: Governance
) -> Iterator[Block]:
    audit = protected.audit
    size = "" if audit.overall.withheld else f" on {audit.overall.sample.students:,} students"
    yield blocks.Paragraph(
        f"This is an audit{size}{f' ({source})' if source else ''} of a model that "
        f"{protected.task}. {protected.performance} Intended use: {USES[audit.study.use].lower()}. "
        f"The verdicts rest on {lead_question(audit)} (tolerance: {lead_tolerances(audit)})."
    )
    yield blocks.Heading("Verdicts")
    ordered = sorted(protected.findings, key=lambda finding: finding.verdict != "gap")
    yield from (callout(finding, most=1) for finding in ordered[:_MOST_IN_FULL])
    yield blocks.Bullets([finding.headline for finding in ordered[_MOST_IN_FULL:]])
    added: dict[str, list[Block]] = {}
    for part in (part for section in sections for part in section.brief()):
        added.setdefault(part.heading, []).extend([*part.blocks, *part.if_room])
    for title, own in added.items():
        yield blocks.Heading(title)
        yield from own
    for title, sentences in (
        ("Who is affected", _first(_affected(protected), _MOST_AFFECTED, "gaps")),
        ("What to do next", _next_steps(protected, _advice(protected, sections), answers)),
        ("Read with care", _first(protected.warnings, _MOST_WARNINGS, "cautions")),
    ):
        if sentences:
            yield blocks.Heading(title)
            yield blocks.Bullets(sentences)


def _first(sentences: Sequence[str], most: int, what: str) -> list[str]:
    rest = len(sentences) - most
    return [
        *sentences[:most],
        *[f"Further {what}: {rest}. The later sections have them."] * (rest > 0),
    ]


def _with(protected: Protected, verdict: str) -> list[str]:
    return [finding.attribute for finding in protected.findings if finding.verdict == verdict]


def _affected(protected: Protected) -> list[str]:
    """An intersection counts the same students again, so it speaks only if nothing else does."""
    for crossed in (False, True):
        if found := [
            f"{name}, " * bool(name) + sentence
            for name, audit in protected.audits.items()
            for attribute in audit.attributes
            if attribute.crossed == crossed
            for sentence in affected_sentences(audit, attribute)
        ]:
            return found
    if _with(protected, "gap"):
        return ["The numbers are withheld to protect a small group."]
    if (reason := why_no_verdict(protected.audit)) and len(protected.audits) == 1:
        return [f"That cannot be said yet, because {reason}."]
    unsettled = " Where the data cannot tell, some may be." * bool(_with(protected, "inconclusive"))
    question = lead_question(protected.audit)
    return [f"In {question}, no group is shown to be worse off beyond the tolerance.{unsettled}"]


def _next_steps(protected: Protected, advice: str, answers: Governance) -> list[str]:
    audit, steps = protected.audit, []
    if audit.cohort.giveaways or (why_no_verdict(audit) and len(protected.audits) == 1):
        steps.append(
            'Settle the points under "Read with care" first: they can change every verdict.'
        )
    if audit.study.use == "undecided":
        steps.append("Decide what happens to a flagged student. That decides which gap matters.")
    if audit.cutoff_is_assumed:
        steps.append("Audit again with the cut-off that is really in use; this one is assumed.")
    if gaps := _with(protected, "gap"):
        steps.append(
            f"While there is a gap for {quoted(gaps, 3)}, have a person check each decision. "
            + advice
        )
    if (unsettled := _with(protected, "inconclusive")) and not why_no_verdict(audit):
        steps.append(
            f"For {quoted(unsettled, 3)}, inconclusive is not a pass: pool more terms, or merge "
            "small groups."
        )
    if answers.informed is False:
        steps.append("Tell students that the prediction is used, and how to appeal.")
    if count := unanswered(answers):
        steps.append(f"Answer the open questions on use, oversight and appeal ({count}).")
    return [*steps, "Repeat the audit next term with the saved study."]


def _advice(protected: Protected, sections: Sequence[Section]) -> str:
    each = " for each class with a gap" if len(protected.audits) > 1 else ""
    return next((own.advice for own in sections if own.advice), f"Compare the debiasers{each}.")
