"""An audit that is safe to pass on: no figure of a small group can be read or worked out."""

from dataclasses import replace

import numpy as np

from edufair_core.auditing.decisions import with_rate_gaps, with_rates
from edufair_core.auditing.disclosure import COMBINED, combined_label, withheld_groups
from edufair_core.auditing.distances import Areas, Redrawn
from edufair_core.auditing.pairs import Judge, judge_attribute
from edufair_core.auditing.pooling import pool_group
from edufair_core.auditing.ranking import Ranker
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, GroupAudit, Pair, Within
from edufair_core.cohort.needs import needed_rows
from edufair_core.metrics.estimate import undefined
from edufair_core.study import Study

WITHHELD = undefined("withheld to protect a small group")


def withheld_sentence(study: Study) -> str:
    return (
        f"Some figures are withheld: those of groups under {study.min_group_size} students, "
        "and those of other groups from which they could be worked out. Merging small groups "
        "avoids this."
    )


def protect(audit: Audit) -> Audit:
    least = audit.study.min_group_size
    if audit.overall.sample.students < least:
        attributes = tuple(_without(audit, own, set(own.groups)) for own in audit.attributes)
        return replace(audit, overall=_withheld(audit.overall), attributes=attributes)
    hidden = _groups_to_withhold(audit)
    if not hidden and not any(attribute.within for attribute in audit.attributes):
        return audit
    return replace(audit, attributes=tuple(_without(audit, a, hidden) for a in audit.attributes))


def _groups_to_withhold(audit: Audit) -> set[GroupAudit]:
    groupings = [grouping.take(audit.scores.rows) for grouping in audit.cohort.groupings]
    hidden = withheld_groups(groupings, audit.overall.sample.student, audit.study.min_group_size)
    return {
        group
        for attribute, withheld in zip(audit.attributes, hidden, strict=True)
        for group in attribute.groups
        if withheld[group.position]
    }


def _withheld(group: GroupAudit) -> GroupAudit:
    nobody = group.rows[:0]
    figures = dict.fromkeys(group.figures, WITHHELD)
    return replace(
        group,
        rows=nobody,
        sample=group.sample.take(nobody),
        curve=None,
        figures=figures,
        measured={},
        rates={},
        withheld=True,
    )


def _without(audit: Audit, attribute: AttributeAudit, hidden: set[GroupAudit]) -> AttributeAudit:
    keys = {group.key for group in attribute.groups if group in hidden}
    # A verdict is no figure, but a small group's own would say something about its members.
    small = {g.key for g in attribute.groups if g.sample.students < audit.study.min_group_size}
    within = tuple(_within(audit, attribute, own, keys) for own in attribute.within)
    if not keys:
        return replace(attribute, within=within)
    attribute, reference = judge_attribute(audit, attribute, small), attribute.reference

    def gap(shown: Gap, *sides: GroupAudit) -> Gap:
        if keys.isdisjoint(side.key for side in sides):
            return shown
        few = not small.isdisjoint(side.key for side in sides)
        return Gap(WITHHELD, verdict="inconclusive" if few else shown.verdict, too_few=few)

    def shareable(group: GroupAudit) -> GroupAudit:
        gaps = {metric: gap(own, group, reference) for metric, own in group.gaps.items()}
        return replace(_withheld(group) if group.key in keys else group, gaps=gaps)

    groups = {group.key: shareable(group) for group in attribute.groups}

    def pair(own: Pair) -> Pair:
        worse, better = groups[own.worse.key], groups[own.better.key]
        return Pair(worse, better, own.metric, gap(own.gap, worse, better))

    others = [groups[group.key] for group in attribute.others]
    pooled = [group for group in attribute.others if group.key in keys]
    if len(pooled) > 1 and not attribute.crossed and reference.key not in keys:
        others += _combined(audit, attribute, pooled)
    return replace(
        attribute,
        reference=groups[reference.key],
        others=tuple(others),
        pairs=(pair(attribute.worst), *(pair(p) for p in attribute.pairs[1:] if pair(p).worse.n)),
        beside=tuple(map(pair, attribute.beside)),
        unjudged=tuple(groups[group.key] for group in attribute.unjudged),
        within=within,
    )


def _within(audit: Audit, attribute: AttributeAudit, within: Within, hidden: set[str]) -> Within:
    strata = next(own for own in audit.strata if own.column == within.column)
    least, reference = max(audit.study.min_group_size, 10), attribute.reference

    def too_small(group: GroupAudit) -> set[str]:
        """The strata with few of either outcome, and enough more that no remainder is small."""
        if group.key in hidden:
            return set(strata.values)
        codes, sample = strata.codes[group.rows], group.sample
        sizes = np.array(
            [
                [sample.take(rows & (codes == code)).students for code in range(len(strata.values))]
                for rows in needed_rows("abroca", sample)
            ]
        )
        out = np.asarray(((sizes > 0) & (sizes < least)).any(axis=0))
        for code in np.argsort(sizes.min(axis=0), kind="stable"):
            rest = sizes[:, out].sum(axis=1)
            out[code] |= bool(((rest > 0) & (rest < least)).any())
        return {value for value, own in zip(strata.values, out, strict=True) if own}

    small = {group.key: too_small(group) for group in attribute.groups}

    def shown(value: str, *keys: str) -> bool:
        return not any(value in small[key] for key in keys)

    patterns = tuple(
        replace(
            own,
            strata={v: e if shown(v, *keys) else WITHHELD for v, e in own.strata.items()},
        )
        for own in within.patterns
        if hidden.isdisjoint(keys := (own.raw.worse.key, own.raw.better.key))
    )
    gaps = {
        key: own if hidden.isdisjoint((key, reference.key)) else dict.fromkeys(own, Gap(WITHHELD))
        for key, own in within.gaps.items()
    }
    each = {
        value: {
            key: own if shown(value, key, reference.key) else dict.fromkeys(own, WITHHELD)
            for key, own in groups.items()
        }
        for value, groups in within.strata.items()
    }
    return Within(within.column, patterns, gaps, each)


def _combined(
    audit: Audit, attribute: AttributeAudit, pooled: list[GroupAudit]
) -> list[GroupAudit]:
    """The withheld groups as one. Its counts already follow from the totals, so it adds no risk."""
    rows = np.sort(np.concatenate([group.rows for group in pooled]))
    if audit.overall.sample.take(rows).students < audit.study.min_group_size:
        return []
    label = combined_label([group.label for group in pooled])
    position = max(pooled, key=lambda group: group.n).position

    def measured(draw: Audit) -> GroupAudit:
        reference = draw.attribute(attribute.name).reference
        ranker = Ranker(draw.cohort, draw.overall.sample, audit.study)
        own = ranker.group(COMBINED, label, position, rows)
        ranked = ranker.compared(own, Redrawn(reference, audit.study), Areas(audit.study))
        return with_rate_gaps(with_rates(draw.cohort, ranked, draw.flagged), reference)

    group = pool_group([measured(draw) for draw in audit.draws or [audit]])
    return [Judge(audit, attribute).group(group)]
