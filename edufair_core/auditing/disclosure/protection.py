"""An audit that is safe to pass on: no figure of a small group can be read or worked out."""

from dataclasses import dataclass, replace

import numpy as np

from edufair_core.arrays import Bools, Ints
from edufair_core.auditing.decisions import with_rate_gaps, with_rates
from edufair_core.auditing.disclosure.groupings import (
    COMBINED,
    combined_label,
    exposes,
    uncommon_outcomes,
    withheld_groups,
)
from edufair_core.auditing.measures.distances import Distances
from edufair_core.auditing.pooling import pool_group
from edufair_core.auditing.ranking import Ranker, with_score_gaps
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, GroupAudit, Pair, Within
from edufair_core.auditing.verdicts.pairs import Judge, judge_attribute
from edufair_core.cohort.outcomes.kinds import Outcome
from edufair_core.stats.uncertainty.estimate import undefined
from edufair_core.study import Study

WITHHELD = undefined("withheld to protect a small group")


def withheld_sentence(study: Study) -> str:
    return (
        f"Some figures are withheld: those of groups under {study.min_group_size} students or "
        "with the same outcome throughout, and those of other groups from which they could be "
        "worked out. Merging small groups avoids this."
    )


@dataclass(frozen=True, eq=False)
class Withheld:
    """The keys of the groups to withhold, by attribute. `outcome` goes by the scored rows."""

    keys: dict[str, set[str]]
    outcome: Ints


def groups_to_withhold(audit: Audit, whole: Outcome | None = None) -> Withheld:
    """Find the groups whose figures must not be exported.

    `whole` is the outcome to protect, if the audit is of only one part of it.
    """
    sample, rows = audit.overall.sample, audit.scores.rows
    outcome = (whole or audit.cohort.outcome).labels[rows]
    groupings = [grouping.take(rows) for grouping in audit.cohort.groupings]
    # The cells that the brief names. Whole attributes keep one order for every part of a report.
    featured = [
        (attribute.name, group.key)
        for attribute in audit.attributes
        for group in (attribute.worst.worse, attribute.worst.better)
        if attribute.crossed
    ]
    least = audit.study.min_group_size
    hidden = withheld_groups(groupings, sample.student, outcome, least, featured=featured)
    keys = {
        grouping.name: {grouping.keys[code] for code in np.flatnonzero(withheld)}
        for grouping, withheld in zip(groupings, hidden, strict=True)
    }
    return Withheld(keys, outcome)


def protect(audit: Audit, hidden: Withheld) -> Audit:
    """Return a copy of the audit without the figures of the `hidden` groups."""
    overall = audit.overall
    if overall.sample.students < audit.study.min_group_size:
        overall = _withheld(overall)
    attributes = tuple(_without(audit, attribute, hidden) for attribute in audit.attributes)
    return replace(audit, overall=overall, attributes=attributes, protected=True)


def need_protected(audit: Audit) -> None:
    if not audit.protected:
        raise ValueError("An audit must pass the gate before it is exported.")


def _exposes(audit: Audit, rows: Ints, hidden: Withheld) -> bool:
    student, least = audit.overall.sample.student, audit.study.min_group_size
    return not len(rows) or exposes(rows, student, hidden.outcome, least)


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
        means={},
        withheld=True,
    )


def without_figures(like: GroupAudit, key: str, label: str) -> GroupAudit:
    """Return a stand-in for a group that was set aside, with the measures that `like` has."""
    gaps = dict.fromkeys(like.gaps, Gap(WITHHELD, too_few=True))
    return replace(_withheld(like), key=key, label=label, phrase="", gaps=gaps)


def _without(audit: Audit, attribute: AttributeAudit, hidden: Withheld) -> AttributeAudit:
    keys = hidden.keys[attribute.name]
    # A verdict is no figure, but a small group's own would say something about its members.
    small = {key for key in keys if _exposes(audit, attribute.group(key).rows, hidden)}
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
    if (
        len(pooled) > 1
        and not attribute.crossed
        and reference.key not in keys
        and not audit.of_marks
    ):
        others += _combined(audit, attribute, pooled, hidden)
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
    known = audit.overall.sample.known_outcome
    labels = np.zeros(audit.overall.n, dtype=np.intp) if known is None else known.astype(np.intp)
    uncommon = uncommon_outcomes(labels, least)

    def tells(sizes: Ints) -> Bools:
        """`sizes` has a row for the students without the outcome, and one for the others."""
        has = sizes > 0
        alike = (has.sum(axis=0) == 1) & has[: len(uncommon)][uncommon].any(axis=0)
        return np.asarray((has & (sizes < least)).any(axis=0) | alike)

    def too_small(group: GroupAudit) -> set[str]:
        """The strata that would tell of students, and enough more that no remainder does."""
        if group.key in hidden:
            return set(strata.values)
        codes, sample = strata.codes[group.rows], group.sample
        sizes = np.array(
            [
                [sample.take(rows & (codes == code)).students for code in range(len(strata.values))]
                for rows in (labels[group.rows] == 0, labels[group.rows] == 1)
            ]
        )
        out = tells(sizes)
        for code in np.argsort(sizes.min(axis=0), kind="stable"):
            out[code] |= bool(tells(sizes[:, out].sum(axis=1)))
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
    audit: Audit, attribute: AttributeAudit, pooled: list[GroupAudit], hidden: Withheld
) -> list[GroupAudit]:
    """Return the withheld groups as one group, or nothing if that is still too small.

    Its counts already follow from the totals, so it adds no risk.
    """
    rows = np.sort(np.concatenate([group.rows for group in pooled]))
    if _exposes(audit, rows, hidden):
        return []
    label = combined_label([group.label for group in pooled])
    position = max(pooled, key=lambda group: group.n).position

    def measured(draw: Audit) -> GroupAudit:
        reference = draw.attribute(attribute.name).reference
        ranker = Ranker(draw.cohort, draw.overall.sample, audit.study)
        own = ranker.group(COMBINED, label, position, rows)
        distances = Distances(draw.cohort, draw.overall.sample, audit.study)
        own = with_rates(draw.cohort, with_score_gaps(distances.two(own, reference)), draw.flagged)
        return with_rate_gaps(distances.two(own, reference))

    group = pool_group([measured(draw) for draw in audit.draws or [audit]])
    return [Judge(audit, attribute).group(group)]
