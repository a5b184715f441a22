"""The gaps that have a closed form, and one gap from those of several plausible values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edufair_core.auditing.measures import GAPS
from edufair_core.auditing.result import Gap, GroupAudit
from edufair_core.cohort.needs import LEAST_CLUSTERS_OF_A_GROUP, class_size
from edufair_core.metrics import proportions, rubin
from edufair_core.metrics.clusters import Spread
from edufair_core.metrics.estimate import Estimate, agreeing_p_value, undefined
from edufair_core.metrics.rates import Rate

# The normal quantile for two 97.5% intervals, which hold together 95% of the time.
_Z_OF_TWO = 2.241402727604947


def in_few_clusters(*spreads: Spread | None) -> bool:
    return any(spread and spread.clusters < LEAST_CLUSTERS_OF_A_GROUP for spread in spreads)


def missing_gap(figure: str, group: GroupAudit, other: GroupAudit) -> Gap:
    """The gap of a figure that one of the two groups lacks."""
    own, theirs = group.figures[figure], other.figures[figure]
    if own.reason == theirs.reason:
        return Gap(own)
    lacking = other if own.defined else group
    return Gap(undefined(f"{lacking.figures[figure].reason} among {lacking.label}"))


def figure_gap(figure: str, group: GroupAudit, other: GroupAudit) -> Gap:
    """The difference in AUC or in calibration."""
    if figure not in group.measured or figure not in other.measured:
        return missing_gap(figure, group, other)
    a, b = group.measured[figure], other.measured[figure]
    estimate = proportions.difference(a.independent(), b.independent())
    value = estimate.value
    p_value = agreeing_p_value(value, value - estimate.low if value > 0 else estimate.high - value)
    if a.spread and b.spread:
        estimate = (a.spread - b.spread).widened(estimate)
        p_value = max(p_value, (a.spread - b.spread).p_value(value))
    students = class_size("abroca", group.sample), class_size("abroca", other.sample)
    return Gap(estimate, p_value, students, few_clusters=in_few_clusters(a.spread, b.spread))


def rate_difference(a: Rate, b: Rate) -> Gap:
    top, bottom = (a.share, b.share) if b.share.value else (b.share, a.share)
    return Gap(
        proportions.share_difference(a.share, b.share),
        proportions.same_share_p_value(a.share, b.share),
        (a.students, b.students),
        few_clusters=in_few_clusters(a.share.spread, b.share.spread),
        ratio=proportions.share_ratio(top, bottom) if bottom.value else None,
        highest=max(a.share.interval().high, b.share.interval().high),
    )


def as_measure(metric: str, difference: Gap, other: Rate, label: str) -> Gap:
    """The same two rates as a ratio, if the measure is one. `label` names the `other` group."""
    if GAPS[metric].unit != "ratio":
        return difference
    if other.share.value and difference.ratio:
        return replace(difference, estimate=difference.ratio)
    return replace(difference, estimate=undefined(f"the rate among {label} is 0"))


def rate_gaps(metrics: Sequence[str], group: GroupAudit, other: GroupAudit) -> dict[str, Gap]:
    differences: dict[str, Gap] = {}
    gaps = {}
    for metric in metrics:
        if (rate := GAPS[metric].figure) not in group.rates or rate not in other.rates:
            gaps[metric] = missing_gap(rate, group, other)
            continue
        if rate not in differences:
            differences[rate] = rate_difference(group.rates[rate], other.rates[rate])
        gaps[metric] = as_measure(metric, differences[rate], other.rates[rate], other.label)
    return gaps


def equalized_odds(group: GroupAudit, other: GroupAudit, tpr: Gap, fpr: Gap) -> Gap:
    for part in (tpr, fpr):
        if not part.estimate.defined:
            return Gap(part.estimate)
    both = [
        proportions.share_difference(group.rates[rate].share, other.rates[rate].share, _Z_OF_TWO)
        for rate in ("tpr", "fpr")
    ]
    estimate = Estimate(
        max(abs(e.value) for e in both),
        max(max(0.0, e.low, -e.high) for e in both),
        max(max(e.high, -e.low) for e in both),
    )
    return Gap(
        estimate,
        min(1.0, 2 * min(tpr.p_value, fpr.p_value)),
        (min(tpr.students[0], fpr.students[0]), min(tpr.students[1], fpr.students[1])),
        few_clusters=tpr.few_clusters or fpr.few_clusters,
    )


def pooled_gap(metric: str, draws: Sequence[Gap]) -> Gap:
    """A shuffle test has no variance to pool, so the median p-value stands for all of them."""
    if len(draws) == 1:
        return draws[0]
    own, other = np.mean([gap.students for gap in draws], axis=0).tolist()
    ratios = [gap.ratio for gap in draws if gap.ratio]
    return Gap(
        rubin.pooled([gap.estimate for gap in draws], GAPS[metric].limits),
        float(np.median([gap.p_value for gap in draws])),
        (own, other),
        float(np.mean([gap.chance for gap in draws])),
        draws[0].bins,
        any(gap.few_clusters for gap in draws),
        rubin.pooled(ratios, (0, np.inf)) if ratios else None,
        float(np.max([gap.highest for gap in draws])),
    )
