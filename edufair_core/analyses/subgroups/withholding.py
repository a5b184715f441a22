"""The searches of one report, less the subgroups that it may not show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from edufair_core.analyses.section import Protected
from edufair_core.analyses.subgroups.audited import AuditedSubgroups
from edufair_core.analyses.subgroups.mistakes import lead_mistakes
from edufair_core.analyses.subgroups.protection import exportable_subgroups
from edufair_core.analyses.subgroups.result import Subgroup
from edufair_core.analyses.subgroups.searching.candidates import NO_VALUE
from edufair_core.arrays import Bools, Ints
from edufair_core.auditing.result import Audit, Within
from edufair_core.cohort.groups import Grouping
from edufair_core.runtime import blas


# Sections are made outside any task, and a busy machine slows BLAS's threads a hundredfold.
@blas.one_thread()
def shareable(searches: Sequence[AuditedSubgroups], protected: Protected) -> list[AuditedSubgroups]:
    """Protect the searches before and after debiasing together, as they count the same students."""
    first = searches[0]
    audit, columns = first.audit, first.codes()
    wanted = [
        *_in_turns([own.search.found for own in searches]),
        *_in_turns([own.search.within_chance for own in searches]),
    ]
    admitted = exportable_subgroups(
        [own for own in wanted if not _is_withheld_group(own.members(columns), protected)],
        columns,
        lead_mistakes(audit),
        published=list(_published(protected)),
        outcome=protected.hidden.outcome,
        min_group_size=audit.study.min_group_size,
        student=audit.overall.sample.student,
        weight=audit.overall.sample.weight,
    )
    return [_keeping(own, admitted) for own in searches]


def _in_turns(lists: Sequence[Sequence[Subgroup]]) -> list[Subgroup]:
    return [own for turn in zip_longest(*lists) for own in turn if own]


def _keeping(result: AuditedSubgroups, admitted: Sequence[Subgroup]) -> AuditedSubgroups:
    found, closest = result.search.found, result.search.within_chance
    search = replace(
        result.search,
        found=tuple(own for own in found if own in admitted),
        within_chance=tuple(own for own in closest if own in admitted),
    )
    return replace(result, search=search, withheld=tuple(o for o in found if o not in admitted))


def _groupings(audit: Audit) -> list[Grouping]:
    return [grouping.take(audit.scores.rows) for grouping in audit.cohort.groupings]


def _is_withheld_group(members: Bools, protected: Protected) -> bool:
    """What the audit withholds stays withheld, even if the search's own proof would pass it."""
    for grouping in _groupings(protected.audit):
        code = grouping.codes[members.argmax()]
        hidden = grouping.keys[code] in protected.hidden.keys[grouping.name]
        if hidden and np.array_equal(members, grouping.codes == code):
            return True
    return False


def _published(protected: Protected) -> Iterator[Ints]:
    """Yield every grouping that has figures in the exports, with -1 where they are withheld."""
    for grouping in _groupings(protected.audit):
        hidden = np.array([key in protected.hidden.keys[grouping.name] for key in grouping.keys])
        yield np.where(hidden[grouping.codes], NO_VALUE, grouping.codes)
        for audit in dict.fromkeys([protected.audit, protected.final]):
            for within in audit.attribute(grouping.name).within:
                yield _cells_within(audit, grouping, within)


def _cells_within(audit: Audit, grouping: Grouping, within: Within) -> Ints:
    """Number the groups of each stratum. Both sides of a gap that is shown count as published."""
    strata = next(own for own in audit.strata if own.column == within.column)
    reference = grouping.keys[grouping.reference]
    gaps = [
        (value, key, reference)
        for value, groups in within.strata.items()
        for key, estimates in groups.items()
        if any(estimate.defined for estimate in estimates.values())
    ]
    gaps += [
        (value, pattern.raw.worse.key, pattern.raw.better.key)
        for pattern in within.patterns
        for value, estimate in pattern.strata.items()
        if estimate.defined
    ]
    shown = dict.fromkeys((value, key) for value, *sides in gaps for key in sides)
    cells = np.full((len(strata.values), len(grouping.keys)), NO_VALUE)
    for number, (value, key) in enumerate(shown):
        cells[strata.values.index(value), grouping.keys.index(key)] = number
    return np.asarray(cells[strata.codes, grouping.codes])
