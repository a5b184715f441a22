"""Page one, which stands alone: the verdicts, who is affected, what helped and what to do."""

from collections.abc import Iterator, Sequence

from edufair_core.auditing import change_sentences as change
from edufair_core.auditing.affected import affected_sentences
from edufair_core.auditing.holds import why_no_verdict
from edufair_core.auditing.result import VERDICTS
from edufair_core.auditing.sentences import lead_question, lead_tolerances
from edufair_core.comparing.sentences import answer
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import quoted
from edufair_core.report import blocks
from edufair_core.report.blocks import Block
from edufair_core.report.evidence import Evidence
from edufair_core.report.governance import unanswered
from edufair_core.study.report import Governance
from edufair_core.terms import USES

_MOST_IN_FULL = 3
_MOST_AFFECTED = 4
_MOST_WARNINGS = 3


def cover(evidence: Evidence, source: str, answers: Governance) -> Iterator[Block]:
    audit = evidence.first
    size = "" if audit.overall.withheld else f" on {audit.overall.sample.students:,} students"
    yield blocks.paragraph(
        f"This is an audit{size}{f' ({source})' if source else ''} of a model that "
        f"{evidence.task}. {evidence.performance} Intended use: {USES[audit.study.use].lower()}. "
        f"The verdicts rest on {lead_question(audit)} (tolerance: {lead_tolerances(audit)})."
    )
    yield blocks.heading("Verdicts")
    ordered = sorted(evidence.findings, key=lambda finding: finding.verdict != "gap")
    yield from (blocks.verdict(finding, most=1) for finding in ordered[:_MOST_IN_FULL])
    yield blocks.bullets(finding.headline for finding in ordered[_MOST_IN_FULL:])
    for title, sentences in (
        ("Who is affected", _first(_affected(evidence), _MOST_AFFECTED, "gaps")),
        ("What helped, and at what cost", _remedies(evidence)),
        ("What to do next", _next_steps(evidence, answers)),
        ("Read with care", _first(evidence.warnings, _MOST_WARNINGS, "cautions")),
    ):
        if sentences:
            yield blocks.heading(title)
            yield blocks.bullets(sentences)


def _first(sentences: Sequence[str], most: int, what: str) -> list[str]:
    rest = len(sentences) - most
    return [
        *sentences[:most],
        *[f"Further {what}: {rest}. The later sections have them."] * (rest > 0),
    ]


def _with(evidence: Evidence, verdict: str) -> list[str]:
    return [finding.attribute for finding in evidence.findings if finding.verdict == verdict]


def _affected(evidence: Evidence) -> list[str]:
    """An intersection counts the same students again, so it speaks only if nothing else does."""
    for crossed in (False, True):
        if found := [
            f"{name}, " * bool(name) + sentence
            for name, audit in evidence.audits.items()
            for attribute in audit.attributes
            if attribute.crossed == crossed
            for sentence in affected_sentences(audit, attribute)
        ]:
            return found
    if _with(evidence, "gap"):
        return ["The numbers are withheld to protect a small group."]
    if (reason := why_no_verdict(evidence.first)) and len(evidence.audits) == 1:
        return [f"That cannot be said yet, because {reason}."]
    unsettled = " Where the data cannot tell, some may be." * bool(_with(evidence, "inconclusive"))
    question = lead_question(evidence.first)
    return [f"In {question}, no group is shown to be worse off beyond the tolerance.{unsettled}"]


def _remedies(evidence: Evidence) -> list[str]:
    found = []
    if (result := evidence.debiased) and not result.after.overall.withheld:
        target, recipe = change.target_of(result), Recipe.of(result.after.study)
        verdict = VERDICTS[result.after.attribute(target.name).verdict].lower()
        gaps = [sentence for _, sentence in change.gap_sentences(result, target)[:1]]
        found.append(
            " ".join([f'{recipe.name} was applied for "{target.name}".', *gaps])
            + f" The verdict is then: {verdict}."
        )
        found.append(change.cost_sentence(result))
        alarms = change.levelling_sentence(result), change.spill_over_sentence(result)
        found += [sentence for alarm, sentence in alarms if alarm]
        found += change.opened_gap_sentences(result)
    if evidence.comparison:
        found.append(answer(evidence.comparison))
    return found or ["No remedy was tried."]


def _next_steps(evidence: Evidence, answers: Governance) -> list[str]:
    audit, steps = evidence.first, []
    if audit.cohort.giveaways or (why_no_verdict(audit) and len(evidence.audits) == 1):
        steps.append(
            'Settle the points under "Read with care" first: they can change every verdict.'
        )
    if audit.study.use == "undecided":
        steps.append("Decide what happens to a flagged student. That decides which gap matters.")
    if audit.cutoff_is_assumed:
        steps.append("Audit again with the cut-off that is really in use; this one is assumed.")
    if gaps := _with(evidence, "gap"):
        steps.append(
            f"While there is a gap for {quoted(gaps, 3)}, have a person check each decision. "
            + _remedy_step(evidence)
        )
    if (unsettled := _with(evidence, "inconclusive")) and not why_no_verdict(audit):
        steps.append(
            f"For {quoted(unsettled, 3)}, inconclusive is not a pass: pool more terms, or merge "
            "small groups."
        )
    if answers.informed is False:
        steps.append("Tell students that the prediction is used, and how to appeal.")
    if count := unanswered(answers):
        steps.append(f"Answer the open questions on use, oversight and appeal ({count}).")
    return [*steps, "Repeat the audit next term with the saved study."]


def _remedy_step(evidence: Evidence) -> str:
    if result := evidence.debiased:
        target = change.target_of(result)
        verdicts = [other.gaps[target.lead].verdict for other in target.others]
        if "better" in verdicts and not (change.levelling_sentence(result)[0] or target.opened_gap):
            cautions = Recipe.of(result.after.study).cautions
            return " ".join(["Decide whether the remedy is worth its cost.", *cautions])
    if evidence.comparison is None:
        return (
            "Compare the debiasers"
            + " for each class with a gap" * (len(evidence.audits) > 1)
            + "."
        )
    if recommended := evidence.comparison.recommended:
        best = recommended[0].recipe
        return " ".join([f"Consider {best.name}.", *best.cautions])
    return "No debiaser is shown to help, so look for better data or another model."
