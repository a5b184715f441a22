"""An audit that is safe to pass on: no figure of a small group can be read or worked out."""

from dataclasses import replace

import numpy as np

from edufair_core.auditing.decisions import with_rate_gaps, with_rates
from edufair_core.auditing.disclosure import COMBINED, combined_label, withheld_groups
from edufair_core.auditing.pooling import pool_group
from edufair_core.auditing.ranking import Ranker, Redrawn
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, GroupAudit
from edufair_core.auditing.verdicts import judge_group, overall_verdict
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
    groups = [group for attribute in audit.attributes for group in attribute.groups]
    if audit.overall.sample.students < least:
        attributes = tuple(
            _without(audit, attribute, set(groups)) for attribute in audit.attributes
        )
        return replace(audit, overall=_withheld(audit.overall), attributes=attributes)
    if not (hidden := _groups_to_withhold(audit)):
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
        withheld=True,
    )


def _without(audit: Audit, attribute: AttributeAudit, hidden: set[GroupAudit]) -> AttributeAudit:
    reference = attribute.reference

    def shareable(group: GroupAudit) -> GroupAudit:
        if group not in hidden and reference not in hidden:
            return group
        # A verdict is no figure, but a small group's own would say something about its members.
        small = min(group.sample.students, reference.sample.students) < audit.study.min_group_size
        gaps = {
            metric: Gap(WITHHELD, verdict="inconclusive" if small else gap.verdict, too_few=small)
            for metric, gap in group.gaps.items()
        }
        return replace(_withheld(group) if group in hidden else group, gaps=gaps)

    others = [shareable(group) for group in attribute.others]
    verdict = overall_verdict(group.gaps[audit.lead].verdict for group in others)
    pooled = [group for group in attribute.others if group in hidden]
    if len(pooled) > 1 and not attribute.crossed and reference not in hidden:
        others += _combined(audit, attribute.name, pooled)
    return replace(attribute, reference=shareable(reference), others=tuple(others), verdict=verdict)


def _combined(audit: Audit, attribute: str, pooled: list[GroupAudit]) -> list[GroupAudit]:
    """The withheld groups as one. Its counts already follow from the totals, so it adds no risk."""
    rows = np.sort(np.concatenate([group.rows for group in pooled]))
    if audit.overall.sample.take(rows).students < audit.study.min_group_size:
        return []
    label = combined_label([group.label for group in pooled])
    position = max(pooled, key=lambda group: group.n).position

    def measured(draw: Audit) -> GroupAudit:
        reference = draw.attribute(attribute).reference
        ranker = Ranker(draw.cohort, draw.overall.sample, audit.study, audit.comparisons)
        own = ranker.group(COMBINED, label, position, rows)
        ranked = ranker.compared(own, Redrawn(reference, audit.study))
        return with_rate_gaps(
            *(with_rates(draw.cohort, g, draw.flagged) for g in (ranked, reference))
        )

    group = pool_group([measured(draw) for draw in audit.draws or [audit]])
    adjusted = {m: min(1.0, gap.p_value * audit.comparisons) for m, gap in group.gaps.items()}
    return [judge_group(group, adjusted, audit.study)]
