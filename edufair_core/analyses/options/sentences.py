"""The options in plain words."""

from dataclasses import replace

from edufair_core.analyses.options.result import Option, Options
from edufair_core.analyses.options.standard import Remedy
from edufair_core.analyses.section import FurtherGap
from edufair_core.auditing.disclosure.protection import groups_to_withhold, protect
from edufair_core.auditing.judging.judgement import Judgement, Shortfall
from edufair_core.auditing.measures.catalogue import MAIN_GAPS
from edufair_core.auditing.measures.wording import capitalised
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences import change
from edufair_core.auditing.sentences.headline import hidden_gap
from edufair_core.auditing.sentences.pairs import add_students, what_would_settle
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.errors import quoted
from edufair_core.study import Study
from edufair_core.vocabulary import GroupUse

_GROUP_NOTES: dict[GroupUse, str] = {
    "none": "Makes no use of the group.",
    "training": "Uses the group in training only.",
    "decision": "Needs each student's group to decide.",
}
HOW_JUDGED = (
    "A recommended option halves the gap or brings it inside the tolerance, at a small price in "
    "students and in ranking. Finding more students need not narrow a gap."
)
WITHHELD = (
    "No remedy can be judged, because the gap's figures are withheld to protect a small group.",
    "Merging small groups would change that.",
)


def why_no_options(audit: Audit, name: str) -> tuple[str, str] | None:
    """Return why no remedy is tried and what would change that, or None if some are."""
    attribute, cohort = audit.attribute(name), audit.cohort
    if not cohort.outcome.known:
        return (
            "No remedy can be tried yet, because remedies learn from outcomes.",
            "Audit again when the outcomes are known.",
        )
    if attribute.verdict == "gap":
        if cohort.scale.kind != "decision":
            return None
        return (
            "There is a gap, but a yes/no decision has no scores or cut-off to adjust.",
            "With the scores behind them, or a model trained here, there would be options.",
        )
    if reason := why_no_verdict(audit):
        return (
            f"No remedy is offered while the audit has no verdict: {reason}.",
            "Put that right first.",
        )
    if hidden := hidden_gap(attribute):
        return (
            f'No remedy is offered: the gap for {name} shows only within each "{hidden[0]}".',
            f'Audit one "{hidden[0]}" at a time to get options for it.',
        )
    if attribute.verdict == "within_tolerance":
        return (
            "Nothing needs mending: the groups are within the tolerance.",
            "A stricter tolerance or another cut-off could change that.",
        )
    # The audit's own advice, from the figures that an export may hold.
    shown = protect(audit, groups_to_withhold(audit))
    pair = shown.attribute(name).worst
    return (
        "No remedy is offered: the audit shows no gap for certain, so none can be shown to close.",
        what_would_settle(shown, pair) or add_students(shown, pair),
    )


def beside_further_gap(options: Options, audit: Audit, further: FurtherGap | None) -> Options:
    """Keep the options from saying that there is no gap, if one lies outside the verdicts."""
    has_own_gap = audit.attribute(options.attribute).verdict == "gap"
    if further is None or has_own_gap or not audit.cohort.outcome.known:
        return options
    return replace(
        options,
        why_none="There is a gap in a subgroup, and the options only act on whole groups.",
        what_would_help=further.for_options,
    )


def effect(name: str, judgement: Judgement) -> str:
    """Say in one short sentence what a remedy does to the gap, and at what price."""
    gap = judgement.gap
    if not gap.change.defined:
        return f"{name} cannot be judged: {gap.change.reason}."
    verb = {"better": "narrows", "worse": "widens", "unclear": "takes"}[gap.verdict]
    if gap.overshoots:
        verb = "takes"
    what = f"the gap in {judgement.measure.wording.short}"
    opening = f"{name} {verb} {what} {change.gap_from_to(judgement)}"
    if gap.verdict == "unclear" and not gap.overshoots:
        return f"{opening}, but {gap.doubt or 'that could be chance'}."
    return f"{opening}, and {change.price_in_all(judgement)}."


def headline(options: Options, study: Study) -> str:
    if options.why_none:
        return options.why_none
    if not (offered := options.offered(study)):
        return f"No option can be offered for the gap for {options.attribute}."
    best = offered[0]
    if best.is_recommended:
        return effect(best.remedy.name, best.judgement)
    if best.judgement.gap.verdict != "better":
        return f"None of these options narrows the gap for {options.attribute} beyond chance."
    figures = change.gap_from_to(best.judgement)
    return f"No option is recommended. The nearest takes the gap {figures}, but {_but(best)}."


def _but(option: Option) -> str:
    return {
        Shortfall.OVERSHOOTS: "overshoots",
        Shortfall.LEVELS_DOWN: "levels down",
        Shortfall.OPENS_ANOTHER: "opens another gap",
        Shortfall.OPENS_WITHIN: "opens another gap",
        Shortfall.LOSES_STUDENTS: "loses too many students",
        Shortfall.COSTLY: "ranks students less well",
        Shortfall.LUCK: "perhaps by luck",
    }.get(option.shortfall or Shortfall.LUCK, "that is not enough")


def the_gap(options: Options) -> str:
    """Say which gap the options are for."""
    question = MAIN_GAPS[options.metric].wording.question
    if not options.trials or not (sides := options.trials[0].judgement.sides):
        return ""
    return f"The gap is in {question}, between {sides[0].people} and {sides[1].people}."


def what_would_help(options: Options, study: Study) -> str:
    """If nothing is recommended, say what would change that."""
    offered = options.offered(study)
    if options.why_none or any(option.is_recommended for option in offered):
        return options.what_would_help
    if any(option.is_recommended for option in options.offered(study.without("group_use"))):
        return "One would qualify if the group could be used further."
    if costly := [own for own in offered if own.shortfall == Shortfall.COSTLY]:
        least = min(-own.judgement.auc.change.value for own in costly)
        return f"One would be affordable if {least:.3f} of AUC could be lost."
    if offered and offered[0].shortfall == Shortfall.LOSES_STUDENTS:
        best = offered[0]
        clause = change.shortfall_clause(best.judgement, Shortfall.LOSES_STUDENTS, study)
        return f"{capitalised(clause)}. Closing only a part of the gap would lose fewer."
    if not MAIN_GAPS[options.metric].needs_cutoff:
        return (
            "No cut-off changes a gap in ranking: that takes better records of the group that is "
            "ranked less well. If flags lead to support or a sanction, say so in the audit."
        )
    if not options.trials:
        return "Finer scores, or a model that is trained here, would give more room."
    shortfalls = {option.shortfall for option in offered}
    if shortfalls & {Shortfall.OVERSHOOTS, Shortfall.OPENS_ANOTHER, Shortfall.OPENS_WITHIN}:
        return "A balanced list at less than full strength may do less harm."
    return "More students would let a remedy be fitted better, and judged more surely."


def status(option: Option) -> str:
    if option.shortfall:
        return change.SHORTFALLS[option.shortfall]
    return "Recommended" if option.is_recommended else "Narrower"


def model_note(remedy: Remedy) -> str:
    """Tell of a model that needs the group although the remedy does not, or return no text."""
    if not remedy.still_reads or remedy.group_use == "decision":
        return ""
    return f"The model itself still needs {quoted(remedy.still_reads)} to score a student."


def group_note(remedy: Remedy) -> str:
    if remedy.is_balanced_list and remedy.group_use == "training":
        return f"That may count in law as using the group. {model_note(remedy)}".strip()
    return model_note(remedy) or _GROUP_NOTES[remedy.group_use]


def why_not(option: Option, study: Study) -> list[str]:
    if option.shortfall is None:
        return []
    clause = change.shortfall_clause(option.judgement, option.shortfall, study)
    return [f"Not recommended, because {clause}."]


def in_full(option: Option, study: Study) -> list[str]:
    """Return all that there is to say of an option, besides what it does and its price."""
    judgement, remedy = option.judgement, option.remedy
    found = [change.gap_sentence(judgement), *why_not(option, study)]
    found += change.reallocation_sentences(judgement)
    found += change.harm_sentences(judgement) + change.side_effect_sentences(judgement)
    if remedy.id == "leave-out":
        found.append("The column was picked on these students, so next term's effect may be less.")
    return [*found, *remedy.cautions]
