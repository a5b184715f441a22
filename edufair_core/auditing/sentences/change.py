"""What a remedy changes, in plain words: a gap before and after, and a price in students."""

from edufair_core.auditing.judging.counts import Counts
from edufair_core.auditing.judging.judgement import Judgement, OtherGap, Shortfall
from edufair_core.auditing.judging.paired import Change
from edufair_core.auditing.measures.catalogue import AUC, MAIN_GAPS, MISS_GAP, WRONG_FLAG_GAP
from edufair_core.auditing.measures.gap_kinds import FigureGap
from edufair_core.auditing.sentences.within import opened_gap_sentence
from edufair_core.errors import listed
from edufair_core.study import Study

# A few words for a card or a table, by the reason why a remedy is not recommended.
SHORTFALLS = {
    Shortfall.UNMEASURED: "Cannot be measured",
    Shortfall.NO_GAP: "No gap to narrow",
    Shortfall.OVERSHOOTS: "Reverses the gap",
    Shortfall.WIDER: "Widens the gap",
    Shortfall.UNCLEAR: "No clear effect on the gap",
    Shortfall.LEVELS_DOWN: "Narrower, by levelling down",
    Shortfall.TOO_LITTLE: "Narrower, but not enough",
    Shortfall.OPENS_ANOTHER: "Narrower, but opens another",
    Shortfall.OPENS_WITHIN: "Narrower, but opens another",
    Shortfall.LOSES_STUDENTS: "Narrower, but loses too many",
    Shortfall.COSTLY: "Narrower, but ranks less well",
    Shortfall.LUCK: "Narrower, perhaps by luck",
}
# A gap that ends just past none is as good as closed, and its side is no news.
_WORTH_A_SIDE = 0.1


def from_to(measure: FigureGap, before: float, after: float) -> str:
    """Write a gap's two values, as in "from 21.8 to 0.2 points"."""
    if measure.is_ratio:
        return f"from a ratio of {measure.number(before)} to {measure.number(after)}"
    if measure.unit != "points":
        return f"from {measure.number(before)} to {measure.number(after)}"
    is_turned = before * after < 0 and abs(after) > _WORTH_A_SIDE * abs(before)
    sizes = f"from {100 * abs(before):.1f} to {100 * abs(after):.1f} points"
    return f"{sizes} the other way" if is_turned else sizes


def gap_from_to(judgement: Judgement) -> str:
    return _from_to(judgement.metric, judgement.gap)


def _from_to(metric: str, change: Change) -> str:
    return from_to(MAIN_GAPS[metric], change.before.value, change.after.value)


def gap_sentence(judgement: Judgement) -> str:
    """Say what became of the gap, and whether chance explains it."""
    change = judgement.gap
    if not change.change.defined:
        return f'The gap for "{judgement.attribute}" cannot be measured: {change.change.reason}.'
    worse, better = (side.people for side in judgement.sides)
    gap = f"gap in {judgement.measure.wording.question}, between {worse} and {better},"
    figures = gap_from_to(judgement)
    if change.after.value == change.before.value:
        return f"The {gap} stays as it is."
    if change.overshoots and not change.change.covers(0):
        return f"It overshoots: the {gap} goes {figures}."
    if change.verdict == "unclear":
        return f"The {gap} goes {figures}, but {change.doubt or 'that could be chance'}."
    verb = "narrows" if change.verdict == "better" else "widens"
    return f"The {gap} {verb} {figures}, which is more than chance explains."


def more_or_fewer(count: int) -> str:
    if count == 0:
        return "as many"
    return f"{abs(count):,} {'more' if count > 0 else 'fewer'}"


def price(judgement: Judgement) -> str:
    """Say who gains and who loses, in students."""
    sides = [(side.people, side.counts) for side in judgement.sides]
    return price_of(judgement.measure, sides, judgement.overall)


def price_of(measure: FigureGap, sides: list[tuple[str, Counts]], overall: Counts) -> str:
    """Do the same from the counts of two named groups, and those of all students."""
    if not overall.changed:
        return "It changes nobody's flag."
    if measure is WRONG_FLAG_GAP:
        verb, counts = "wrongly flags", [own.more_wrongly_flagged for _, own in sides]
    elif measure is MISS_GAP or not measure.needs_cutoff:
        verb, counts = "finds", [own.more_found for _, own in sides]
    else:
        verb, counts = "flags", [own.more_flagged for _, own in sides]
    in_all = f"{more_or_fewer(overall.more_found)} in all"
    if not sides:
        return f"It finds {in_all}{more_flagged_clause(overall)}."
    each = " and ".join(
        f"{more_or_fewer(count)} {_of(people)}"
        for count, (people, _) in zip(counts, sides, strict=True)
    )
    if verb != "finds":
        in_all = f"it finds {in_all}"
    return f"It {verb} {each}; {in_all}{more_flagged_clause(overall)}."


def _of(people: str) -> str:
    if people.startswith("students with "):
        return people.removeprefix("students ")
    return f"of the {people}"


def more_flagged_clause(overall: Counts) -> str:
    """Give the change in the number flagged, if it is large or accounts for those found."""
    accounts_for_it = abs(overall.more_flagged) > max(2, abs(overall.more_found) / 2)
    if overall.holds_capacity and not accounts_for_it:
        return ""
    return f", with {more_or_fewer(overall.more_flagged)} flagged"


def price_in_all(judgement: Judgement) -> str:
    """Return the price as a short clause, as in "finds 3 fewer students"."""
    overall = judgement.overall
    what = "student" if abs(overall.more_found) == 1 else "students"
    if not judgement.counts_students:
        what = "in all"
    return f"finds {more_or_fewer(overall.more_found)} {what}{more_flagged_clause(overall)}"


def unit_note(judgement: Judgement) -> list[str]:
    if judgement.counts_students:
        return []
    return ["Some students have several rows, and are counted once for each."]


def reallocation_sentences(judgement: Judgement) -> list[str]:
    if not judgement.reallocates:
        return []
    gives, takes = sorted(judgement.sides, key=lambda side: side.counts.more_flagged)
    return [
        f"That is a reallocation: places on the list move from {gives.people} to {takes.people}."
    ]


def levelling_sentences(judgement: Judgement) -> list[str]:
    if not judgement.levelled:
        return []
    return [
        f"It levels down: the model gets worse for {judgement.levelled}, and under a tenth "
        "as many students gain as lose."
    ]


def _other_gap(gap: OtherGap) -> str:
    question = MAIN_GAPS[gap.metric].wording.question
    return f"gap in {question} between {gap.worse} and {gap.better}"


def harm_sentences(judgement: Judgement) -> list[str]:
    """Tell of each harm that keeps a remedy from being recommended."""
    found = levelling_sentences(judgement)
    found += [
        f"It widens the {_other_gap(gap)}, {_from_to(gap.metric, gap.change)}."
        for gap in judgement.opened
    ]
    if judgement.opened_within:
        found.append(opened_gap_sentence(judgement.opened_within))
    return found


def side_effect_sentences(judgement: Judgement) -> list[str]:
    """Tell of the gap that remains between other groups, and of other measures that widen."""
    found = []
    if (gap := judgement.remaining) and gap not in judgement.opened:
        found.append(f"A {_other_gap(gap)} remains: it goes {_from_to(gap.metric, gap.change)}.")
    for other in judgement.also_wider:
        figures = _from_to(other.metric, other.change)
        found.append(f"It widens the gap in {_short_name(other.metric)}, {figures}.")
    return found


def also_widens(judgement: Judgement) -> str:
    """Name the other measures that widen between the same groups, or return no text."""
    names = [_short_name(other.metric) for other in judgement.also_wider]
    return f"Widens the gap in {listed(names)}." if names else ""


def _short_name(metric: str) -> str:
    measure = MAIN_GAPS[metric]
    return measure.wording.short if measure.needs_cutoff else f"ranking ({measure.name})"


def shortfall_clause(judgement: Judgement, shortfall: Shortfall, study: Study) -> str:
    """Say why a remedy is not recommended, in a clause that can follow "but" or "because"."""
    match shortfall:
        case Shortfall.UNMEASURED:
            return f"the gap cannot be measured: {judgement.gap.change.reason}"
        case Shortfall.NO_GAP:
            return "the gap itself could be chance"
        case Shortfall.OVERSHOOTS:
            return "the gap then runs the other way"
        case Shortfall.WIDER:
            return "the gap gets wider"
        case Shortfall.UNCLEAR:
            return judgement.gap.doubt or "any change in the gap could be chance"
        case Shortfall.LEVELS_DOWN:
            return f"it mostly just makes the model worse for {judgement.levelled}"
        case Shortfall.TOO_LITTLE if judgement.largest_left > judgement.size_after:
            assert judgement.remaining is not None
            return f"a {_other_gap(judgement.remaining)} remains"
        case Shortfall.TOO_LITTLE:
            return "over half of the gap remains"
        case Shortfall.OPENS_ANOTHER:
            return f"it widens the {_other_gap(judgement.opened[0])}"
        case Shortfall.OPENS_WITHIN:
            assert judgement.opened_within is not None
            return f'it opens a gap within each "{judgement.opened_within.column}"'
        case Shortfall.LOSES_STUDENTS:
            error = "misses" if judgement.measure is MISS_GAP else "wrongly flags"
            return (
                f"it {error} {judgement.lost_in_all:,} more students in all, to help "
                f"{max(judgement.helped, 0):,} of the {judgement.sides[0].people}"
            )
        case Shortfall.COSTLY:
            lost = AUC.number(-judgement.auc.change.value)
            return (
                f"it puts students in a worse order: it loses {lost} of AUC, and the limit is "
                f"{study.max_auc_loss:g}"
            )
        case Shortfall.LUCK:
            return "among so many that were tried, that could be luck"
