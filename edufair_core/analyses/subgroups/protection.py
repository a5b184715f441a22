"""Which subgroups can be exported without exposing a few students.

Counts add up. So a reader can work out the figures of any linear combination of the published
sets of students: the total, the groups of the audit and the subgroups. Subgroups are admitted one
by one, as long as each brings no combination that rests on too few students, or only on students
who share an uncommon outcome.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from edufair_core.analyses.subgroups.result import Mistake, Subgroup
from edufair_core.analyses.subgroups.searching.candidates import cross, indicators
from edufair_core.analyses.subgroups.subtraction import Published
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.auditing.disclosure.groupings import exposes, uncommon_outcomes
from edufair_core.runtime.progress import Progress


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
    progress: Progress | None = None,
) -> tuple[Subgroup, ...]:
    """Return the subgroups that may be exported together. The earlier ones have priority.

    `columns`, `mistakes`, `student` and `weight` are those of the search, and `outcome` holds each
    row's class. `published` has the codes of every grouping whose figures the exports give, such
    as each sensitive column and their intersection, with -1 in the rows of a withheld group.
    """
    if min_group_size <= 1 or not subgroups:
        return tuple(subgroups)
    student = np.arange(len(outcome)) if student is None else student
    progress = progress or Progress()
    counted = np.ones(len(outcome), dtype=bool) if weight is None else weight > 0
    can_suffer = {mistake.metric: mistake.can_suffer & counted for mistake in mistakes}
    atom, example = cross([*columns.values(), *published])
    columns_by_atom = {name: codes[example] for name, codes in columns.items()}
    total = np.zeros_like(example)
    groupings = [total, *(codes[example] for codes in published)]
    groups = sparse.vstack([indicators(codes) for codes in groupings], format="csr")

    def among(rows: Bools) -> Published:
        return Published(groups, _students_by_atom(atom[rows], student[rows], len(example)))

    everybody = among(counted)
    # A rate rests only on those who can suffer the mistake, and fewer of them may be left over.
    by_metric = {metric: among(rows) for metric, rows in can_suffer.items()}
    # A combination that cancels everybody with another outcome leaves only those with this one.
    with_another_outcome = [
        among(counted & (outcome != own))
        for own in np.flatnonzero(uncommon_outcomes(outcome, min_group_size))
    ]

    def is_safe(atoms: Bools, metric: str) -> bool:
        rows = atoms[atom] & counted
        if len(np.unique(student[rows & can_suffer[metric]])) < min_group_size:
            return False
        if exposes(rows, student, outcome, min_group_size):
            return False
        few = min_group_size - 1
        if everybody.might_isolate(atoms, few) or by_metric[metric].might_isolate(atoms, few):
            return False
        return everybody.imply(atoms) or not any(own.imply(atoms) for own in with_another_outcome)

    admitted = []
    for subgroup in subgroups:
        progress.check()
        atoms = subgroup.members(columns_by_atom)
        if is_safe(atoms, subgroup.metric):
            admitted.append(subgroup)
            everybody = everybody.plus(atoms)
            by_metric[subgroup.metric] = by_metric[subgroup.metric].plus(atoms)
            with_another_outcome = [own.plus(atoms) for own in with_another_outcome]
    return tuple(admitted)


def _students_by_atom(atom: Ints, student: Ints, atoms: int) -> Floats:
    """Count the students of each atom.

    A student in several atoms is split among them, so that no set seems larger than it is.
    """
    if not len(atom):
        return np.zeros(atoms)
    pairs = cross([atom, student])[1]
    _, own, atoms_of_student = np.unique(student[pairs], return_inverse=True, return_counts=True)
    return np.bincount(atom[pairs], 1 / atoms_of_student[own], atoms).astype(float, copy=False)
