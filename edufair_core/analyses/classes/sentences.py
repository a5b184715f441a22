"""An audit of many classes in plain words."""

from edufair_core.analyses.classes.audit import TOP, ClassAudit, Steering, Tally
from edufair_core.auditing.disclosure.protection import withheld_sentence
from edufair_core.auditing.measures.counts import in_100
from edufair_core.auditing.sentences.findings import MOST_SENTENCES, Finding, about_leads
from edufair_core.auditing.sentences.headline import headline as headline_of_one
from edufair_core.auditing.sentences.headline import leading_audit
from edufair_core.auditing.sentences.key_figures import KeyFigure, most_affected, students_figure
from edufair_core.auditing.sentences.notices import (
    cohort_sentences,
    giveaway_sentence,
    parts_sentence,
    source_sentence,
)
from edufair_core.auditing.sentences.pairs import HEADLINES, pair_sentence
from edufair_core.auditing.sentences.within import hiding_columns, within_sentences
from edufair_core.auditing.verdicts.no_verdict import why_unsound
from edufair_core.errors import quoted
from edufair_core.stats.uncertainty.estimate import ALPHA


def by_class_concern(found: ClassAudit, attribute: str) -> list[int]:
    """Return the class indices, those with a gap first, and then from common to rare."""
    real = found.overall.real
    return sorted(
        range(len(found.audits)),
        key=lambda index: (found.audits[index].attribute(attribute).verdict != "gap", -real[index]),
    )


def headline(found: ClassAudit) -> str:
    """Return one sentence on the class, attribute and measure that matter most."""
    audit = leading_audit(found.audits)
    sentence = headline_of_one(audit)
    words = audit.cohort.words
    if words.positive in sentence or f'"{words.one_class}"' in sentence or why_unsound(audit):
        return sentence
    return f"{words.one_class}: {sentence}"


def key_figures(found: ClassAudit) -> list[KeyFigure]:
    """Return the students, the classes, how often the model is right, and the most affected."""
    commonest = in_100(float(found.overall.real.max()))
    return [
        students_figure(found.audits[0]),
        (str(len(found.audits)), f"classes of {found.classes.column}"),
        (in_100(found.overall.accuracy.value), f"right; the commonest class gives {commonest}"),
        most_affected(leading_audit(found.audits)),
    ]


def findings(found: ClassAudit) -> list[Finding]:
    return [_finding(found, attribute) for attribute in found.attributes]


def _finding(found: ClassAudit, attribute: str) -> Finding:
    names, verdict = found.classes.names, found.verdict(attribute)
    verdicts = [audit.attribute(attribute).verdict for audit in found.audits]
    answer = f"{HEADLINES[verdict]} {about_leads(found.audits[0], verdict)}"
    if gaps := [name for name, own in zip(names, verdicts, strict=True) if own == "gap"]:
        answer = f"{HEADLINES['gap']} for {quoted(gaps, 4)}"
    elif verdict == "inconclusive" and (within := verdicts.count("within_tolerance")):
        answer = f"within the tolerance for {within} of {len(names)} classes"
        answer += f"; for the rest, {HEADLINES[verdict]}"
    if reason := why_unsound(found.audits[0]):
        answer = f"no verdict, because {reason}"
    audits = {names[index]: found.audits[index] for index in by_class_concern(found, attribute)}
    own = {name: audit.attribute(attribute) for name, audit in audits.items()}
    hiding = dict.fromkeys(column for each in own.values() for column in hiding_columns(each))
    if hiding and not gaps:
        answer += f" overall, but there is a gap within {quoted(hiding)}"
    sentences = [
        f"{name}: {pair_sentence(audits[name], own[name].worst)}"
        for name in list(own)[:MOST_SENTENCES]
    ]
    steered = [item for item in found.steering(attribute) if item.adjusted_p_value <= ALPHA]
    strata = [
        f"{name}: {sentence}"
        for name, each in own.items()
        for within in each.within
        for sentence in within_sentences(within)
    ]
    return Finding(
        attribute,
        verdict,
        f"{attribute}: {answer}.",
        tuple(sentences),
        (*(_steering_sentence(found, item) for item in steered[:2]), *strata[:2]),
    )


def _steering_sentence(found: ClassAudit, item: Steering) -> str:
    """Describe a steering, starting with the group that is further from its real share."""

    def excess(side: Tally) -> float:
        return float(side.predicted[item.index] - side.real[item.index])

    sides = sorted((item.own, item.reference), key=lambda side: -abs(excess(side)))
    steered, other = (
        f"{in_100(side.predicted[item.index])} {side.group.people}, where "
        f"{in_100(side.real[item.index])} would be right"
        for side in sides
    )
    return (
        f"The model steers {sides[0].group.people} "
        f"{'towards' if excess(sides[0]) > 0 else 'away from'} "
        f'"{found.classes.names[item.index]}", by more than chance explains. It predicts it for '
        f"{steered}, and for {other}."
    )


def accuracy_sentence(found: ClassAudit) -> str:
    overall = found.overall
    sentence = f"The model names the right class for {in_100(overall.accuracy.value)} students"
    if overall.top_accuracy.defined and len(found.audits) > TOP:
        sentence += f", and has it among its top {TOP} for {in_100(overall.top_accuracy.value)}"
    commonest = in_100(float(overall.real.max()))
    return f"{sentence}. Always naming the commonest class would be right for {commonest}."


def setting(found: ClassAudit) -> list[str]:
    return [
        *cohort_sentences(found.cohort),
        source_sentence(found.audits[0]),
        "Each class is audited against the rest, and a student counts as flagged for the class "
        "that is predicted. Verdicts are corrected for the number of classes and groups.",
    ]


def warnings(found: ClassAudit) -> list[str]:
    first = found.audits[0]
    told = [giveaway_sentence(*item) for item in found.cohort.giveaways.items()]
    if found.cohort.parts:
        told.insert(0, parts_sentence(found.cohort))
    if (found.study.cutoff, found.study.flag_share) != (None, None):
        told.append("The study's cut-off is not used: the likeliest class is predicted.")
    if first.withholds:
        told.append(withheld_sentence(first.study))
    return told
