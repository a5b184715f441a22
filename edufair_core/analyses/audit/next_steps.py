"""What a school can do about an audit's verdicts, with the staff and the model that it has."""

from edufair_core.analyses.section import NEXT_STEPS, FurtherGap
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import AttributeAudit, Audit
from edufair_core.auditing.sentences.headline import (
    by_urgency,
    even_but_weak,
    hidden_gap,
    leading_attribute,
    misses_many,
)
from edufair_core.auditing.sentences.pairs import add_students, what_would_settle
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.document.blocks import Bullets, Part
from edufair_core.errors import listed

_MOST_UNSETTLED = 2
SETTLE_FIRST = 'First settle the points under "Read with care": they can change every verdict.'


def steps_part(audit: Audit, urgent: list[str]) -> Part:
    """Follow the `urgent` steps with the open verdicts, which are urgent only if they lead."""
    unsettled = _unsettled_steps(audit)
    leading = 1 if leading_attribute(audit).verdict == "inconclusive" else 0
    first, later = [*urgent, *unsettled[:leading]], unsettled[leading:]
    return Part(NEXT_STEPS, [Bullets(first, numbered=True)], [Bullets(later, numbered=True)])


def urgent_steps(audit: Audit, further: FurtherGap | None = None) -> list[str]:
    """Return the steps for the model as it stands, the most urgent first."""
    steps, attributes = [], by_urgency(audit)
    if audit.cohort.giveaways or why_no_verdict(audit):
        steps.append(SETTLE_FIRST)
    if audit.cutoff_is_assumed:
        steps.append("Find out which cut-off is really in use, and audit again with it.")
    if further or attributes[0].verdict == "gap":
        steps.append(further.step if further else _safeguard(audit, attributes[0]))
        if not audit.cohort.score_source.is_trained:
            steps.append("Send this brief to whoever supplies the scores, and ask for a reply.")
    elif all(own.verdict == "within_tolerance" and not hidden_gap(own) for own in attributes):
        steps.append(even_but_weak(audit) or "Keep this report. No gap calls for a change.")
    elif warning := misses_many(audit):
        steps.append(warning)
    if audit.study.use == "undecided":
        steps.append("Decide what happens to a flagged student. That decides which gap matters.")
    for attribute in attributes:
        if hidden := hidden_gap(attribute):
            steps.append(
                f'Show the gap for {attribute.name} within each "{hidden[0]}" to the staff in '
                "charge there; the full report has it."
            )
            break
    return steps


def _safeguard(audit: Audit, attribute: AttributeAudit) -> str:
    """Return what protects students now, before the model is changed."""
    pair = attribute.worst
    harm = GAPS[pair.metric].wording.who_is_worse_off(audit, pair)
    match audit.study.use:
        case "support":
            return (
                "Do not make a flag the only way to get support: let tutors refer students, and "
                f"let students ask. Tell tutors that {harm}."
            )
        case "opportunity":
            return (
                "Open a second way in: let teachers nominate students, and let students apply. "
                f"Make sure that {pair.worse.people} hear of it."
            )
        case "sanction":
            return (
                "Let no sanction follow from a flag alone: ask for other evidence, and hear the "
                f"student. Tell those who decide that {harm}."
            )
    return f"Tell the staff who read the scores that {harm}, and let them overrule a score."


def _unsettled_steps(audit: Audit) -> list[str]:
    """Say what would settle the first inconclusive verdicts. An intersection comes last."""
    if why_no_verdict(audit):
        return []
    unsettled = [own for own in by_urgency(audit) if own.verdict == "inconclusive"]
    if any(own.verdict != "within_tolerance" and not own.crossed for own in audit.attributes):
        unsettled = [own for own in unsettled if not own.crossed]
    by_advice: dict[str, list[str]] = {}
    for own in unsettled[:_MOST_UNSETTLED]:
        advice = what_would_settle(audit, own.worst) or add_students(audit, own.worst)
        by_advice.setdefault(advice, []).append(own.name)
    return [f"For {listed(names)}, the answer is open. {how}" for how, names in by_advice.items()]
