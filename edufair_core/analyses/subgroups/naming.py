"""A subgroup as a group of the audit, so that it is named and worded as the others are."""

import numpy as np

from edufair_core.analyses.subgroups.audited import AuditedSubgroups
from edufair_core.analyses.subgroups.mistakes import measure_of, told_rates
from edufair_core.analyses.subgroups.result import Subgroup
from edufair_core.arrays import Bools
from edufair_core.auditing.measures.wording import RateWording
from edufair_core.auditing.result import Gap, GroupAudit, Pair
from edufair_core.cohort.group_names import GroupName, people
from edufair_core.stats.uncertainty.estimate import Estimate

# These are positions in the palette: vermilion for a subgroup, and grey for everybody else.
_OWN_STYLE, NEUTRAL = 5, -1


def keys_of(result: AuditedSubgroups, subgroup: Subgroup) -> dict[str, str]:
    """Give a subgroup's conditions as the file spells them."""
    return {name: result.columns[name].keys[code] for name, code in subgroup.where.items()}


def label_of(result: AuditedSubgroups, subgroup: Subgroup) -> str:
    return ", ".join(name.label for name in _names(result, subgroup))


def wording_of(subgroup: Subgroup) -> RateWording:
    wording = measure_of(subgroup).wording
    assert isinstance(wording, RateWording)
    return wording


def as_group(result: AuditedSubgroups, subgroup: Subgroup) -> GroupAudit:
    members, rate = subgroup.members(result.codes()), told_rates(subgroup)[0]
    names = label_of(result, subgroup), people(_names(result, subgroup))
    return _group(result, subgroup, members, rate, *names, _style(result, subgroup, members))


def as_pair(result: AuditedSubgroups, subgroup: Subgroup) -> Pair:
    """Set a subgroup that is beyond chance against everybody else."""
    outside, (_, rate, gap) = ~subgroup.members(result.codes()), told_rates(subgroup)
    others = _group(result, subgroup, outside, rate, "Everybody else", "other students", NEUTRAL)
    return Pair(
        as_group(result, subgroup), others, measure_of(subgroup).key, Gap(gap, verdict="gap")
    )


def _style(result: AuditedSubgroups, subgroup: Subgroup, members: Bools) -> int:
    """A subgroup that is also a group of the audit keeps that group's colour."""
    row = result.audit.scores.rows[members.argmax()]
    for grouping in result.audit.cohort.groupings:
        if {rule.column for rule in grouping.rules} == subgroup.where.keys():
            return int(grouping.codes[row])
    return _OWN_STYLE


def _names(result: AuditedSubgroups, subgroup: Subgroup) -> list[GroupName]:
    columns = ((result.columns[name], code) for name, code in subgroup.where.items())
    return [column.names[column.labels[code]][0] for column, code in columns]


def _group(
    result: AuditedSubgroups,
    subgroup: Subgroup,
    members: Bools,
    rate: Estimate,
    label: str,
    phrase: str,
    style: int,
) -> GroupAudit:
    rows, figures = np.flatnonzero(members), {measure_of(subgroup).figure: rate}
    sample = result.audit.overall.sample.take(rows)
    return GroupAudit(label, label, style, rows, sample, None, figures, phrase=phrase)
