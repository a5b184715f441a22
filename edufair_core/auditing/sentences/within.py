"""Where a gap arises, in plain words. No column is ever said to explain a gap away."""

from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.result import AttributeAudit, Pair, Pattern, Within
from edufair_core.auditing.sentences.pairs import HEADLINES
from edufair_core.auditing.verdicts.opened_gaps import OpenedGap


def hiding_columns(attribute: AttributeAudit) -> list[str]:
    return [w.column for w in attribute.within if any(p.kind == "hidden" for p in w.patterns)]


def within_sentences(within: Within) -> list[str]:
    shown = [pattern for pattern in within.patterns if pattern.raw.gap.estimate.defined]
    sentences = [_sentence(within.column, pattern) + _exceptions(pattern) for pattern in shown]
    if any(pattern.kind in ("between", "reversed") for pattern in shown):
        sentences[-1] += (
            f' The raw gap still falls on real students, and "{within.column}" may stand in for '
            "the group."
        )
    return sentences


def _exceptions(pattern: Pattern) -> str:
    measure = GAPS[pattern.raw.metric]
    own = [
        f'"{value}" ({measure.number(pattern.strata[value].value)})'
        for value in pattern.standing_out
        if pattern.strata[value].defined
    ]
    if not own or pattern.pooled.verdict == "gap":
        return ""
    return f" The average hides a gap in {', '.join(own[:4])}{' and others' if own[4:] else ''}."


def _about(pair: Pair) -> str:
    question = GAPS[pair.metric].wording.question
    return f"in {question}, {pair.worse.label} against {pair.better.label}"


def _sentence(column: str, pattern: Pattern) -> str:
    pair, measure, pooled = pattern.raw, GAPS[pattern.raw.metric], pattern.pooled.estimate
    if not pooled.defined:
        return f'Within each "{column}", the gap {_about(pair)}, is not known: {pooled.reason}.'
    figures = (
        f"{measure.number(pair.gap.estimate.value)} overall, and {measure.text(pooled)} on average "
        f'within "{column}"'
    )
    match pattern.kind:
        case "between":
            opening = f'The gap {_about(pair)}, arises mostly between the values of "{column}"'
        case "reversed":
            opening = f'The gap {_about(pair)}, runs the other way within "{column}"'
        case "hidden":
            opening = f'A gap {_about(pair)}, hides within "{column}"'
        case "alike":
            verdict = HEADLINES[pattern.pooled.verdict]
            return f'On average within "{column}": {verdict}. The gap {_about(pair)}, is {figures}.'
    return f"{opening}: it is {figures}."


def opened_gap_sentence(opened: OpenedGap) -> str:
    measure, before, after = GAPS[opened.pair.metric], opened.before, opened.after
    return (
        f'It opens a gap within each "{opened.column}", {_about(opened.pair)}: from '
        f"{measure.number(before.estimate.value)} to {measure.text(after.estimate)}."
    )
