"""What a debiaser changed, in plain words."""

from edufair_core.auditing.change import AttributeChange, BeforeAfter, Change, Direction
from edufair_core.auditing.measures import FIGURES, GAPS, Measure
from edufair_core.auditing.sentences import MOST_SENTENCES, by_concern

_GAP_WORDS: dict[Direction, str] = {
    "better": "The gap narrowed by more than chance explains.",
    "worse": "The gap widened by more than chance explains.",
    "unclear": "Neither a narrower nor a wider gap is shown beyond chance.",
}


def _moved(measure: Measure, change: Change) -> str:
    before, after = (measure.number(side.value) for side in (change.before, change.after))
    return f"went from {before} to {after}, a change of {measure.change.text(change.change)}"


def gap_sentences(result: BeforeAfter, attribute: AttributeChange) -> list[tuple[Direction, str]]:
    """On the lead metric: clear changes first, then the groups that were of most concern."""
    lead = result.before.lead
    concern = [group.key for group in by_concern(result.before.attribute(attribute.name), lead)]
    others = sorted(
        (other for other in attribute.others if other.gaps[lead].change.defined),
        key=lambda other: (other.gaps[lead].verdict == "unclear", concern.index(other.group.key)),
    )
    return [
        (
            (change := other.gaps[lead]).verdict,
            f"{GAPS[lead].name} between {other.group.label} and {attribute.reference.group.label} "
            f"{_moved(GAPS[lead], change)}. {_GAP_WORDS[change.verdict]}",
        )
        for other in others[:MOST_SENTENCES]
    ]


def cost_sentence(result: BeforeAfter) -> str:
    if result.scores_unchanged and not result.decisions_changed:
        return "The method changed nothing: every student has the same score as before."
    students = result.before.overall.sample.students
    rows = len(result.before.flagged)
    sentence = (
        f"The decision changed for {result.decisions_changed:,} of {rows:,} "
        f"{'students' if rows == students else 'rows'}."
    )
    for name in ("accuracy", "auc"):
        if (change := result.overall.figures[name]).change.defined:
            sentence += f" {FIGURES[name].name} {_moved(FIGURES[name], change)}."
    return sentence
