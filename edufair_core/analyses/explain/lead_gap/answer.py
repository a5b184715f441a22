"""The answer to "why is this group served worse?", in plain words."""

from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from edufair_core.analyses.explain.explanation import Pushes
from edufair_core.analyses.explain.lead_gap.differences import difference_sentence
from edufair_core.analyses.explain.lead_gap.split import (
    GapSplit,
    counted_rate,
    split_lead_gap,
)
from edufair_core.analyses.section import FurtherGap
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.measures.wording import capitalised
from edufair_core.auditing.result import AttributeAudit, Audit, Pair, Pattern
from edufair_core.auditing.sentences.headline import hidden_gap, leading_attribute
from edufair_core.auditing.sentences.pairs import has_figures
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.auditing.verdicts.rules import differs

NOT_A_CAUSE = (
    "This describes the model, and not what causes the outcome. Leaving a column out need not "
    "close the gap, because others can take its place."
)
METHOD = (
    "The parts are Shapley values. Students of one group get the other group's SHAP values, one "
    "column at a time and in random order, and each column is credited with the flags that it "
    "changes. For ABROCA it is the pairs of students that it puts in the wrong order."
)
_MOST_WORDS = 25
# Parts make the gap "mainly" from a half of it. One with three quarters of the top two is enough.
_MAINLY, _ALONE = 0.5, 0.75
_WORTH_A_SENTENCE = 0.1
_MOST_SENTENCES = 3


@dataclass(frozen=True, eq=False)
class GapAnswer:
    """Without a `split`, the `headline` says why there is none."""

    audit: Audit
    attribute: AttributeAudit
    pair: Pair
    headline: str
    detail: str
    split: GapSplit | None = None
    differences: tuple[str, ...] = ()
    """These sentences say how the two groups differ in the columns that widen the gap most."""


def has_gap_to_explain(audit: Audit, attribute: AttributeAudit) -> bool:
    """Say whether the lead pair differs beyond chance, and is not known to be within tolerance."""
    gap = attribute.worst.gap
    unsettled = gap.verdict == "inconclusive" and not gap.too_few and not why_no_verdict(audit)
    return attribute.verdict == "gap" or (unsettled and differs(gap))


def gap_between(attribute: AttributeAudit, pair: Pair) -> tuple[str, Pattern] | None:
    """Return the first column, such as the module, within which the pair's gap is much smaller."""
    found = (
        (within.column, own)
        for within in attribute.within
        for own in within.patterns
        if own.kind == "between" and own.raw.metric == pair.metric
        if (own.raw.worse.key, own.raw.better.key) == (pair.worse.key, pair.better.key)
    )
    return next(found, None)


def answer_for(pushes: Pushes | None, audit: Audit, attribute: AttributeAudit) -> GapAnswer:
    """Explain the attribute's lead gap. There are no `pushes` if no model can be explained."""
    pair = attribute.worst
    if not has_gap_to_explain(audit, attribute):
        return _without_split(audit, attribute, pair, *_nothing_to_explain(audit, attribute))
    return _answer(pushes, audit, attribute, pair, f'"{attribute.name}"')


def answer_for_further_gap(pushes: Pushes | None, audit: Audit, further: FurtherGap) -> GapAnswer:
    """Explain a gap that the verdicts miss. No export may hold this split."""
    assert further.pair is not None
    return _answer(pushes, audit, leading_attribute(audit), further.pair, further.pair.worse.people)


def _figures(audit: Audit, pair: Pair) -> str:
    wording = GAPS[pair.metric].wording
    return f"{capitalised(wording.figures(audit, pair))}." if has_figures(pair) else ""


def _without_split(
    audit: Audit, attribute: AttributeAudit, pair: Pair, headline: str, remark: str = ""
) -> GapAnswer:
    return GapAnswer(audit, attribute, pair, headline, f"{_figures(audit, pair)} {remark}".strip())


def _answer(
    pushes: Pushes | None, audit: Audit, attribute: AttributeAudit, pair: Pair, whose: str
) -> GapAnswer:
    without_split = partial(_without_split, audit, attribute, pair)
    gap = f"the gap in {GAPS[pair.metric].wording.question} for {whose}"
    if not has_figures(pair):
        return without_split(f"The parts of {gap} are withheld, to protect a small group.")
    if (pushes is None or pushes.withheld) and (between := gap_between(attribute, pair)):
        return without_split(
            f'{capitalised(gap)} is much smaller among students with the same "{between[0]}".',
            f'It still falls on real students, and "{between[0]}" may stand in for the group.',
        )
    if pushes is None:
        return without_split(f"There is no model here that could explain {gap}.")
    if pushes.withheld:
        headline = (
            f"This table cannot explain {gap}: the scores seem to rest on something it lacks."
        )
        return without_split(headline, pushes.explainer.imitation)
    least = audit.study.min_group_size if audit.protected else 1
    if (split := split_lead_gap(pushes, audit, pair, least)) is None:
        return without_split(f"There are too few students to split {gap} by column.")

    main = _main_parts(split)
    detail = [_figures(audit, pair), _account(split, pair, main)]
    if "gap" not in (attribute.verdict, pair.gap.verdict):
        detail.append("The gap is more than chance, but may be within the tolerance.")
    leading = [name for name, part in split.parts.items() if split.share(part) >= _WORTH_A_SENTENCE]
    differences = (difference_sentence(pushes, audit, pair, name) for name in leading)
    return GapAnswer(
        audit,
        attribute,
        pair,
        _headline(pushes, audit, pair, split, main),
        " ".join(detail),
        split,
        tuple(filter(None, differences))[:_MOST_SENTENCES],
    )


def _nothing_to_explain(audit: Audit, attribute: AttributeAudit) -> tuple[str, str]:
    name, pair = f'"{attribute.name}"', attribute.worst
    if reason := why_no_verdict(audit):
        return "There is no verdict, and so no gap to explain.", f"That is because {reason}."
    if hidden := hidden_gap(attribute):
        return (
            f'{name} shows a gap only within each "{hidden[0]}", and none overall to split.',
            f'To explain it, audit one "{hidden[0]}" at a time.',
        )
    if attribute.verdict == "within_tolerance":
        return f"The groups of {name} are within the tolerance, so there is no gap to explain.", ""
    if pair.gap.too_few:
        return (
            f"There are too few students to show a gap for {name}, so there is none to explain.",
            "",
        )
    return (
        f"No gap beyond chance was found for {name}, so there is none to explain.",
        "A gap cannot be ruled out either.",
    )


def _main_parts(split: GapSplit) -> list[str]:
    """Return the one or two parts that make most of the gap, or none if no two do."""
    names = list(split.parts)[:2]
    shares = [split.share(split.parts[name]) for name in names]
    if shares[0] >= _MAINLY and (len(names) == 1 or shares[0] >= _ALONE * sum(shares)):
        return names[:1]
    return names if max(accumulate(shares)) >= _MAINLY else []


def _named(pushes: Pushes, names: list[str]) -> str:
    return " and ".join(f'"{name}"' if name in pushes.columns else name.lower() for name in names)


def _headline(pushes: Pushes, audit: Audit, pair: Pair, split: GapSplit, main: list[str]) -> str:
    """Return the fullest wording that is short enough."""
    wording, by_surrogate = GAPS[pair.metric].wording, pushes.explainer.fidelity is not None
    largest = _named(pushes, list(split.parts)[:1])
    if split.share(split.unexplained) >= _MAINLY:
        reasons = ["and the columns explain little of that"]
    elif main:
        surely = "seemingly" if by_surrogate else "mainly"
        reasons = [
            f"{surely} because of {_named(pushes, main)}",
            f"{'seemingly' if by_surrogate else 'above all'} because of {largest}",
        ]
    else:
        reasons = [f"for several reasons, above all {largest}"]
    harm = capitalised(wording.who_is_worse_off(audit, pair))
    openings = harm, harm.removesuffix(f" than {pair.better.people}")
    choices = [f"{opening}, {reason}." for reason in reasons for opening in openings]
    briefest = f"There is a gap in {wording.question}, {reasons[-1]}."
    return next((own for own in choices if len(own.split()) <= _MOST_WORDS), briefest)


def size_text(pair: Pair, value: float) -> str:
    """Write the size of a gap or of a part, in points for a rate and as an area for ABROCA."""
    return f"{100 * abs(value):.1f}" if counted_rate(pair) else f"{abs(value):.3f}"


def _account(split: GapSplit, pair: Pair, main: list[str]) -> str:
    """Say how large the gap is, and how much of it the `main` parts make."""
    whole = size_text(pair, split.total)
    unit = " points" if counted_rate(pair) else " (ABROCA)"
    if not main or split.share(split.unexplained) >= _MAINLY:
        return f"The gap is {whole}{unit}."
    part = sum(split.parts[name] for name in main)
    reasons = "The two main reasons add" if len(main) > 1 else "The main reason adds"
    if split.share(part) > 1:
        return f"{reasons} {size_text(pair, part)}{unit}, and others bring the gap down to {whole}."
    return f"{reasons} {size_text(pair, part)} of the gap's {whole}{unit}."
