"""An audit that is safe to pass on: no figure of a small group can be read or worked out.

Counts and rates add up across groups. So a set of students is exposed exactly when it is a sum or
difference of published groups, that is, when its indicator lies in the span of theirs. Groups are
published one by one, as long as that leaves every small set outside the span.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.auditing.decisions import with_rate_gaps, with_rates
from edufair_core.auditing.ranking import Ranker, Redrawn
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, GroupAudit
from edufair_core.auditing.verdicts import judge_group, overall_verdict
from edufair_core.cohort.groups import cross_codes
from edufair_core.metrics.estimate import undefined

WITHHELD = undefined("withheld to protect a small group")
COMBINED = "withheld groups together"
_TOLERANCE = 1e-7


def withheld_sentence(audit: Audit) -> str:
    return (
        f"Some figures are withheld: those of groups under {audit.study.min_group_size} students, "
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


class _Atoms:
    """The combinations of all sensitive columns. Every group is a set of them."""

    def __init__(self, audit: Audit) -> None:
        plain = [g.take(audit.scores.rows) for g in audit.cohort.groupings if not g.crossed]
        self._of_row, first = cross_codes(plain)
        self.count = len(first)
        self._least = audit.study.min_group_size
        student = audit.overall.sample.student
        pairs = np.unique(student * self.count + self._of_row)
        self._student, self._atom = np.divmod(pairs, self.count)
        self.small: Bools = np.bincount(self._atom) < self._least

    def of(self, rows: Ints) -> Bools:
        return np.bincount(self._of_row[rows], minlength=self.count) > 0

    def is_small(self, atoms: Bools) -> bool:
        if not atoms.any() or not self.small[atoms].all():
            return False
        return len(np.unique(self._student[atoms[self._atom]])) < self._least


def _groups_to_withhold(audit: Audit) -> set[GroupAudit]:
    atoms = _Atoms(audit)
    if not atoms.small.any():
        return set()
    members = {g: atoms.of(g.rows) for attribute in audit.attributes for g in attribute.groups}
    hidden = {group for group, own in members.items() if atoms.is_small(own) or not group.n}
    secrets = np.array(
        [s for s in _secret_sets(audit.attributes, members, hidden) if atoms.is_small(s)],
        dtype=float,
    ).reshape(-1, atoms.count)

    # What is left of each secret, and of each single small atom, after projecting on the span.
    secrets_left, atoms_left = secrets.sum(axis=1), np.ones(int(atoms.small.sum()))
    basis: Floats = np.empty((0, atoms.count))
    everyone = (None, np.ones(atoms.count, dtype=bool))
    for group, own in [
        everyone,
        *((g, members[g]) for g in _by_priority(audit) if g not in hidden),
    ]:
        new = own - basis.T @ (basis @ own)
        if (length := np.linalg.norm(new)) < _TOLERANCE:
            continue
        new /= length
        after = secrets_left - (secrets @ new) ** 2, atoms_left - new[atoms.small] ** 2
        if group is not None and any((left < _TOLERANCE).any() for left in after):
            hidden.add(group)
        else:
            (secrets_left, atoms_left), basis = after, np.vstack([basis, new])
    return hidden


def _secret_sets(
    attributes: Sequence[AttributeAudit], members: dict[GroupAudit, Bools], small: set[GroupAudit]
) -> Iterator[Bools]:
    """Each small group; and an attribute's small groups together, overall and within each group."""
    yield from (members[group] for group in small)
    for attribute in attributes:
        if own := [members[group] for group in attribute.groups if group in small]:
            together = np.any(own, axis=0)
            yield together
            yield from (together & parent for parent in members.values())


def _by_priority(audit: Audit) -> list[GroupAudit]:
    """Whole attributes before their intersection; references first, then larger groups."""
    ranked = [
        ((attribute.crossed, group is not attribute.reference, -group.n), group)
        for attribute in audit.attributes
        for group in attribute.groups
    ]
    return [group for _, group in sorted(ranked, key=lambda entry: entry[0])]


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
            metric: Gap(WITHHELD, verdict="inconclusive" if small else gap.verdict)
            for metric, gap in group.gaps.items()
        }
        return replace(_withheld(group) if group in hidden else group, gaps=gaps)

    others = [shareable(group) for group in attribute.others]
    verdict = overall_verdict(group.gaps[audit.lead].verdict for group in others)
    pooled = [group for group in attribute.others if group in hidden]
    if len(pooled) > 1 and not attribute.crossed and reference not in hidden:
        others += _combined(audit, reference, pooled)
    return replace(attribute, reference=shareable(reference), others=tuple(others), verdict=verdict)


def _combined(audit: Audit, reference: GroupAudit, pooled: list[GroupAudit]) -> list[GroupAudit]:
    """The withheld groups as one. Its counts already follow from the totals, so it adds no risk."""
    rows = np.sort(np.concatenate([group.rows for group in pooled]))
    if audit.overall.sample.take(rows).students < audit.study.min_group_size:
        return []
    label = " plus ".join(group.label for group in pooled) if len(pooled) <= 3 else COMBINED
    position = max(pooled, key=lambda group: group.n).position
    ranker = Ranker(audit.cohort, audit.overall.sample, audit.study, audit.comparisons)
    ranked = ranker.compared(
        ranker.group(f"({COMBINED})", label, position, rows), Redrawn(reference, audit.study)
    )
    group = with_rate_gaps(
        *(with_rates(audit.cohort, side, audit.flagged) for side in (ranked, reference))
    )
    adjusted = {m: min(1.0, gap.p_value * audit.comparisons) for m, gap in group.gaps.items()}
    return [judge_group(group, adjusted, audit.study)]
