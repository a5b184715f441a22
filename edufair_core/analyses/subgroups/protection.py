"""Which subgroups can be exported without exposing a few students.

Counts add up. So a reader can work out the figures of any linear combination of the published
sets of students: the total, the groups of the audit and the subgroups. Subgroups are admitted one
by one, as long as each brings no combination that rests on too few students, or only on students
who share an uncommon outcome.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from edufair_core.analyses.subgroups.candidates import cross, indicators
from edufair_core.analyses.subgroups.result import Mistake, Subgroup
from edufair_core.analyses.subgroups.subtraction import follows_from, isolates_few
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.auditing.disclosure import exposes, uncommon_outcomes


def exportable_subgroups(
    subgroups: Sequence[Subgroup],
    columns: Mapping[str, Ints],
    mistakes: Sequence[Mistake],
    *,
    published: Sequence[Ints],
    outcome: Ints,
    min_group_size: int,
    student: Ints | None = None,
    weight: Floats | None = None,
) -> tuple[Subgroup, ...]:
    """Return the subgroups that may be exported together. The earlier ones have priority.

    `columns`, `mistakes`, `student` and `weight` are those of the search, and `outcome` holds each
    row's class. `published` has the codes of every grouping whose figures the exports give, such
    as each sensitive column and their intersection, with -1 in the rows of a withheld group.
    """
    if min_group_size <= 1 or not subgroups:
        return tuple(subgroups)
    student = np.arange(len(outcome)) if student is None else student
    counted = np.ones(len(outcome), dtype=bool) if weight is None else weight > 0
    members = [subgroup.members(columns) for subgroup in subgroups]
    atom, example = cross([*published, *members])
    groups = sparse.vstack(
        [indicators(codes) for codes in (np.zeros_like(example), *(c[example] for c in published))]
    )

    def ledger(rows: Bools) -> _Ledger:
        return _Ledger(groups, atom[rows], student[rows], min_group_size)

    # A rate rests only on those who can suffer the mistake, and fewer of them may be left over.
    everybody = ledger(counted)
    by_metric = {mistake.metric: ledger(mistake.can_suffer & counted) for mistake in mistakes}
    can_suffer = {mistake.metric: mistake.can_suffer & counted for mistake in mistakes}
    with_another_outcome = [
        np.bincount(atom[counted & (outcome != own)], minlength=len(example)) > 0
        for own in np.flatnonzero(uncommon_outcomes(outcome, min_group_size))
    ]

    admitted = []
    for subgroup, rows in zip(subgroups, members, strict=True):
        atoms, ledgers = rows[example], (everybody, by_metric[subgroup.metric])
        if (
            len(np.unique(student[rows & can_suffer[subgroup.metric]])) < min_group_size
            or exposes(rows & counted, student, outcome, min_group_size)
            or any(own.would_isolate_few(atoms) for own in ledgers)
            or any(everybody.would_leave_none_of(own, atoms) for own in with_another_outcome)
        ):
            continue
        admitted.append(subgroup)
        for own in ledgers:
            own.publish(atoms)
    return tuple(admitted)


class _Ledger:
    """The sets whose figures are published, as far as they concern some of the rows.

    An atom is a set of rows that no group or subgroup tells apart, so every set is made of atoms.
    """

    def __init__(self, groups: Any, atom: Ints, student: Ints, least: int) -> None:
        self._sets, self._least = sparse.csr_array(groups), least
        # A student in several atoms is split among them, so that no set's students are overcounted.
        self._students = np.zeros(groups.shape[1])
        if len(atom):
            own = np.unique(student, return_inverse=True)[1]
            pairs = cross([atom, own])[1]
            part = 1 / np.bincount(own[pairs])
            np.add.at(self._students, atom[pairs], part[own[pairs]])
        self._present = self._students > 0

    def publish(self, atoms: Bools) -> None:
        row = sparse.csr_array(atoms[np.newaxis].astype(float))
        self._sets = sparse.vstack([self._sets, row], format="csr")

    def would_isolate_few(self, atoms: Bools) -> bool:
        """Tell whether publishing these atoms gives a new combination of too few students."""
        kept = self._present
        return isolates_few(self._sets[:, kept], atoms[kept], self._students[kept], self._least)

    def would_leave_none_of(self, cancelled: Bools, atoms: Bools) -> bool:
        """Tell whether publishing these atoms gives a new combination without the `cancelled`."""
        return follows_from(self._sets[:, cancelled], atoms[cancelled]) and not follows_from(
            self._sets[:, self._present], atoms[self._present]
        )
