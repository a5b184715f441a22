"""Where a gap arises, in plain words. No column is ever said to explain a gap away."""

from math import inf

from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.measures.wording import RateWording
from edufair_core.auditing.result import AttributeAudit, Pair, Pattern, Within
from edufair_core.auditing.sentences.pairs import HEADLINES
from edufair_core.auditing.verdicts.opened_gaps import OpenedGap
from edufair_core.errors import quoted


def hiding_columns(attribute: AttributeAudit) -> list[str]:
    return [w.column for w in attribute.within if any(p.kind == "hidden" for p in w.patterns)]


def within_sentences(within: Within) -> list[str]:
    shown = [pattern for pattern in within.patterns if pattern.raw.gap.estimate.defined]
    sentences = [_sentence(within.column, pattern) + _exceptions(pattern) for pattern in shown]
    if any(pattern.kind in ("between", "reversed") for pattern in shown):
        sentences[-1] += (
            f' The overall gap still falls on real students, and "{within.column}" may stand in '
            "for the group."
        )
    return sentences


def _exceptions(pattern: Pattern) -> str:
    own = [value for value in pattern.standing_out if pattern.strata[value].defined]
    if not own or pattern.pooled.verdict == "gap":
        return ""
    return f" The average hides a gap in {quoted(own, 4)}."


def _how_often(pair: Pair, gap: float) -> str:
    """Put a gap in words, with a ratio the same way up as in the tables."""
    if not GAPS[pair.metric].is_ratio:
        return f"{100 * abs(gap):.1f} points {'less' if gap < 0 else 'more'} often"
    if pair.starts_at_reference:
        gap = 1 / gap if gap else inf
    return "far more often" if gap == inf else f"{gap:.2f} times as often"


def _comparison(pair: Pair, gap: float) -> str:
    measure, own, other = GAPS[pair.metric], pair.worse, pair.better
    assert isinstance(measure.wording, RateWording)
    if measure.is_ratio and pair.starts_at_reference:
        own, other = other, own
    link = "as" if (often := _how_often(pair, gap)).endswith("as often") else "than"
    return f"{own.people} are {measure.wording.did} {often} {link} {other.people}"


def _sentence(column: str, pattern: Pattern) -> str:
    pair, pooled = pattern.raw, pattern.pooled.estimate
    question = GAPS[pair.metric].wording.question
    if not pooled.defined:
        return f'Within each "{column}", the gap in {question} is not known: {pooled.reason}.'
    alike = f'among students with the same "{column}"'
    opening = {
        "between": f"The gap in {question} is much smaller {alike}",
        "reversed": f"The gap in {question} runs the other way {alike}",
        "hidden": f"A gap in {question} appears {alike}",
        "alike": f'On average within "{column}": {HEADLINES[pattern.pooled.verdict]}',
    }[pattern.kind]
    return f"{opening}. {overall_and_within(column, pattern)}"


def overall_and_within(column: str, pattern: Pattern) -> str:
    pair, pooled = pattern.raw, pattern.pooled.estimate
    if not (pair.gap.estimate.defined and pooled.defined):
        return ""
    return (
        f"Overall, {_comparison(pair, pair.gap.estimate.value)}; with the same "
        f'"{column}", {_how_often(pair, pooled.value)}.'
    )


def opened_gap_sentence(opened: OpenedGap) -> str:
    pair, before, after = opened.pair, opened.before.estimate, opened.after.estimate
    return (
        f'It opens a gap within each "{opened.column}": there, {_comparison(pair, after.value)}. '
        f"Before, it was {_how_often(pair, before.value)}."
    )
