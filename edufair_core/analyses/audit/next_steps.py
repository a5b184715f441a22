"""What a school can do about an audit's verdicts, with the staff and the model that it has."""

from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.measures.counts import roughly
from edufair_core.auditing.result import AttributeAudit, Audit
from edufair_core.auditing.sentences.headline import by_urgency, hidden_gap
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.auditing.verdicts.rules import differs
from edufair_core.errors import listed

_MOST_NAMED = 3
SETTLE_FIRST = 'First settle the points under "Read with care": they can change every verdict.'


def next_steps(audit: Audit) -> list[str]:
    """Return the steps for the model as it stands, the most urgent first."""
    steps, attributes = [], by_urgency(audit)
    if audit.cohort.giveaways or why_no_verdict(audit):
        steps.append(SETTLE_FIRST)
    if audit.cutoff_is_assumed:
        steps.append("Find out which cut-off is really in use, and audit again with it.")
    if attributes[0].verdict == "gap":
        steps.append(_safeguard(audit, attributes[0]))
        if not audit.cohort.score_source.is_trained:
            steps.append("Send this brief to whoever supplies the scores, and ask for their answer.")
    elif all(own.verdict == "within_tolerance" and not hidden_gap(own) for own in attributes):
        steps.append("These results call for no change to the model.")
    if audit.study.use == "undecided":
        steps.append("Decide what happens to a flagged student, since that decides which gap matters.")
    for attribute in attributes:
        if hidden := hidden_gap(attribute):
            steps.append(
                f'Show the gap for {attribute.name} within each "{hidden[0]}" to the staff in '
                "charge there; the full report has it."
            )
            break
    if not why_no_verdict(audit):
        steps += unsettled_steps([own for own in attributes if own.verdict == "inconclusive"])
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
            flagged = roughly(audit.flagged_share * audit.overall.sample.students)
            return (
                "Let no sanction follow from a flag alone: ask for other evidence, and hear the "
                f"student. Only flagged students need this, about {flagged} here."
            )
    return f"Tell the staff who read the scores that {harm}, and let them overrule a score."


def unsettled_steps(attributes: list[AttributeAudit]) -> list[str]:
    """More students help only where the groups are not yet known to differ."""
    whole = [own for own in attributes if not own.crossed] or attributes
    close = [own.name for own in whole if differs(own.worst.gap) and not own.worst.gap.too_few]
    steps = []
    if close:
        steps.append(
            f"For {_named(close)}, the groups differ by about the tolerance. Decide whether a "
            "difference of that size is acceptable."
        )
    if unknown := [own.name for own in whole if own.name not in close]:
        steps.append(
            f"For {_named(unknown)}, do not take the result as a pass. Add earlier terms to the "
            "table, or merge small groups, and audit again."
        )
    return steps


def _named(names: list[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return listed(names)
    return listed([*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} others"])
