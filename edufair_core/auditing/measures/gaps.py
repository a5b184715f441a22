"""The gaps that have a closed form, and one gap from those of several plausible values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from edufair_core.auditing.measures.measure import Measure
from edufair_core.auditing.result import Gap, GroupAudit
from edufair_core.cohort.needs import LEAST_CLUSTERS_OF_A_GROUP, ROC_CURVE
from edufair_core.stats.rates import Rate
from edufair_core.stats.uncertainty import proportions, rubin
from edufair_core.stats.uncertainty.clusters import Spread
from edufair_core.stats.uncertainty.estimate import Estimate, agreeing_p_value, undefined

# The normal quantile for two 97.5% intervals, which hold together 95% of the time.
_Z_OF_TWO = 2.241402727604947


def in_few_clusters(*spreads: Spread | None) -> bool:
    return any(spread and spread.clusters < LEAST_CLUSTERS_OF_A_GROUP for spread in spreads)


def missing_gap(figure: str, group: GroupAudit, other: GroupAudit) -> Gap:
    """Return an undefined gap that says which of the two groups lacks the figure, and why."""
    own, theirs = group.figures[figure], other.figures[figure]
    if own.reason == theirs.reason:
        return Gap(own)
    lacking = other if own.defined else group
    return Gap(undefined(f"{lacking.figures[figure].reason} among {lacking.label}"))


def figure_gap(figure: str, group: GroupAudit, other: GroupAudit) -> Gap:
    """Return the difference between two groups in a figure of the scores, such as the AUC."""
    if figure not in group.measured or figure not in other.measured:
        return missing_gap(figure, group, other)
    a, b = group.measured[figure], other.measured[figure]
    estimate = proportions.difference(a.independent(), b.independent())
    value = estimate.value
    p_value = agreeing_p_value(value, value - estimate.low if value > 0 else estimate.high - value)
    if a.spread and b.spread:
        estimate = (a.spread - b.spread).widened(estimate)
        p_value = max(p_value, (a.spread - b.spread).p_value(value))
    students = ROC_CURVE.students_in(group.sample), ROC_CURVE.students_in(other.sample)
    return Gap(estimate, p_value, students, few_clusters=in_few_clusters(a.spread, b.spread))


def rate_difference(a: Rate, b: Rate) -> Gap:
    """Return the gap a − b between two rates, with their ratio attached."""
    top, bottom = (a.share, b.share) if b.share.value else (b.share, a.share)
    return Gap(
        proportions.share_difference(a.share, b.share),
        proportions.same_share_p_value(a.share, b.share),
        (a.students, b.students),
        few_clusters=in_few_clusters(a.share.spread, b.share.spread),
        ratio=proportions.share_ratio(top, bottom) if bottom.value else None,
        highest=max(a.share.interval().high, b.share.interval().high),
    )


def as_ratio(difference: Gap, other: Rate, label: str) -> Gap:
    """Turn the difference of two rates into their ratio. `label` names the `other` group."""
    if other.share.value and difference.ratio:
        return replace(difference, estimate=difference.ratio)
    return replace(difference, estimate=undefined(f"the rate among {label} is 0"))


def larger_difference(group: GroupAudit, other: GroupAudit, parts: Mapping[str, Gap]) -> Gap:
    """Return the larger of two differences, which `parts` holds under the keys of their rates."""
    first, second = parts.values()
    for part in (first, second):
        if not part.estimate.defined:
            return Gap(part.estimate)
    both = [
        proportions.share_difference(group.rates[rate].share, other.rates[rate].share, _Z_OF_TWO)
        for rate in parts
    ]
    estimate = Estimate(
        max(abs(e.value) for e in both),
        max(max(0.0, e.low, -e.high) for e in both),
        max(max(e.high, -e.low) for e in both),
    )
    return Gap(
        estimate,
        min(1.0, 2 * min(first.p_value, second.p_value)),
        (min(first.students[0], second.students[0]), min(first.students[1], second.students[1])),
        few_clusters=first.few_clusters or second.few_clusters,
    )


def pooled_gap(measure: Measure, draws: Sequence[Gap]) -> Gap:
    """Pool the gaps that several plausible values gave into one.

    A shuffle test has no variance to pool, so the median p-value stands for all of them.
    """
    if len(draws) == 1:
        return draws[0]
    own, other = np.mean([gap.students for gap in draws], axis=0).tolist()
    ratios = [gap.ratio for gap in draws if gap.ratio]
    return Gap(
        rubin.pooled([gap.estimate for gap in draws], measure.limits),
        float(np.median([gap.p_value for gap in draws])),
        (own, other),
        float(np.mean([gap.chance for gap in draws])),
        draws[0].bins,
        any(gap.few_clusters for gap in draws),
        rubin.pooled(ratios, (0, np.inf)) if ratios else None,
        float(np.max([gap.highest for gap in draws])),
        span=draws[0].span,
    )
