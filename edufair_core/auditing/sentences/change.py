"""What a debiaser changed, in plain words."""

from edufair_core.auditing.change import AttributeChange, BeforeAfter, Change, Direction
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS
from edufair_core.auditing.measures.gap_kinds import GapMeasure
from edufair_core.auditing.measures.measure import Measure
from edufair_core.auditing.sentences.findings import MOST_SENTENCES, by_concern
from edufair_core.auditing.sentences.within import opened_gap_sentence
from edufair_core.errors import quoted

_GAP_WORDS: dict[Direction, str] = {
    "better": "The gap narrowed by more than chance explains.",
    "worse": "The gap widened by more than chance explains.",
    "unclear": "Neither a narrower nor a wider gap is shown beyond chance.",
}


def moved(measure: Measure, change: Change) -> str:
    before, after = (measure.number(side.value) for side in (change.before, change.after))
    return f"went from {before} to {after}, a change of {measure.change.text(change.change)}"


def _verdict(measure: GapMeasure, change: Change) -> str:
    before, after, even = change.before, change.after, measure.no_gap
    overshot = after.high < even < before.low or before.high < even < after.low
    if overshot:
        return f"It overshot: the gap now runs the other way. {_GAP_WORDS[change.verdict]}"
    return _GAP_WORDS[change.verdict]


def gap_sentences(result: BeforeAfter, attribute: AttributeChange) -> list[tuple[Direction, str]]:
    """Describe the change in the lead measure, and in any other lead measure that widened."""
    others = (lead for lead in result.before.leads if lead != attribute.lead)
    widened = [own for m in others for own in _on(m, result, attribute)[:1] if own[0] == "worse"]
    return _on(attribute.lead, result, attribute) + widened


def _on(lead: str, result: BeforeAfter, attribute: AttributeChange) -> list[tuple[Direction, str]]:
    """Describe one measure's changes: clear ones first, then the groups of most concern."""
    concern = [group.key for group in by_concern(result.before.attribute(attribute.name))]
    others = sorted(
        (other for other in attribute.others if other.gaps[lead].change.defined),
        key=lambda other: (other.gaps[lead].verdict == "unclear", concern.index(other.group.key)),
    )
    return [
        (
            (change := other.gaps[lead]).verdict,
            f"{GAPS[lead].name} between {other.group.label} and {attribute.reference.group.label} "
            f"{moved(GAPS[lead], change)}. {_verdict(GAPS[lead], change)}",
        )
        for other in others[:MOST_SENTENCES]
    ]


def target_of(result: BeforeAfter) -> AttributeChange:
    name = result.after.cohort.grouping(result.after.study.debias_for).name
    return next(attribute for attribute in result.attributes if attribute.name == name)


def spill_over_sentence(result: BeforeAfter) -> tuple[bool, str]:
    """Return whether another attribute's gap widened, and a sentence that says so or not."""
    if not (others := [a for a in result.attributes if a is not target_of(result)]):
        return False, "Spill-over cannot be checked: only one sensitive column is audited."
    wider = [
        a.name
        for a in others
        if any(o.gaps[m].verdict == "worse" for o in a.others for m in result.before.leads)
    ]
    if wider:
        return True, f"Spill-over: a gap widened beyond chance for {quoted(wider)}."
    return (
        False,
        f"Spill-over: no gap is shown to have widened for {quoted(a.name for a in others)}.",
    )


def opened_gap_sentences(result: BeforeAfter) -> list[str]:
    return [opened_gap_sentence(own.opened_gap) for own in result.attributes if own.opened_gap]


def levelling_sentence(result: BeforeAfter) -> tuple[bool, str]:
    """Return whether a gap closed only by levelling down, and a sentence that says so or not."""
    for attribute in sorted(result.attributes, key=lambda a: a is not target_of(result)):
        for other in attribute.others:
            if other.levels_down is None:
                continue
            figure = GAPS[other.levels_down].figure
            sides = sorted(
                (other, attribute.reference),
                key=lambda side: FIGURES[figure].improves * side.figures[figure].before.value,
            )
            unhelped, harmed = (side.group.label for side in sides)
            return True, (
                f"Levelling down: a gap narrowed only because the model got worse for {harmed}, "
                f"with next to no gain for {unhelped}. For {harmed}, {FIGURES[figure].name} "
                f"{moved(FIGURES[figure], sides[1].figures[figure])}."
            )
    return False, "Levelling down: no gap is shown to have closed only by serving a group worse."


def cost_sentence(result: BeforeAfter) -> str:
    if result.after.scores.same_as(result.before.scores):
        return "The method changed nothing: every student has the same score as before."
    students = result.before.overall.sample.students
    rows = len(result.before.flagged)
    sentence = (
        f"The decision changed for {result.decisions_changed:,} of {rows:,} "
        f"{'students' if rows == students else 'rows'}."
    )
    for name in ("accuracy", "auc"):
        if (change := result.overall.figures[name]).change.defined:
            sentence += f" {FIGURES[name].name} {moved(FIGURES[name], change)}."
    return sentence
