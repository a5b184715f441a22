"""What adding and subtracting published sets can isolate.

`known` is a sparse matrix with a row for each published set and a column for each atom, and `new`
marks the atoms of one more set.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from edufair_core.arrays import Bools, Floats

_TOLERANCE = 1e-6
# The combinations that are searched count nobody more than this many times, if `new` counts once.
_MOST_TIMES = 3
_MOST_NODES = 500
_INFEASIBLE = 2


def follows_from(known: Any, new: Bools) -> bool:
    """Tell whether the new set is a linear combination of the known ones."""
    remainder = _remainder(known, new, np.ones(len(new)))
    return bool(np.abs(remainder).max(initial=0) < _TOLERANCE)


def isolates_few(known: Any, new: Bools, students: Floats, least: int) -> bool:
    """Tell whether a combination that needs the new set rests on fewer than `least` students.

    Two quick bounds clear most sets. The rest are searched, and count as unsafe if the search
    gives up.
    """
    remainder = _remainder(known, new, students)
    if (largest := np.abs(remainder).max(initial=0)) < _TOLERANCE:
        return False
    # Every such combination has the same product with the remainder, which few cannot make up.
    if students @ remainder**2 > largest * _MOST_TIMES * (least - 1) + _TOLERANCE:
        return False
    together = sparse.vstack([known, sparse.csr_array(new[np.newaxis].astype(float))], format="csr")
    # The students who carry a combination alone have leverages that sum to at least 1.
    if _largest_leverage(together, students, least - 1) < 1 - _TOLERANCE:
        return False
    return _search_for_few(together, students, least - 1)


def _inverse_gram(sets: Any, students: Floats) -> Floats:
    gram = (sets.multiply(students) @ sets.T).toarray()
    return np.asarray(np.linalg.pinv(gram, rcond=1e-12, hermitian=True))


def _remainder(known: Any, new: Bools, students: Floats) -> Floats:
    """Give what is left of the new set after its least-squares fit by the known ones."""
    coefficients = _inverse_gram(known, students) @ (known @ (students * new))
    return np.asarray(new - known.T @ coefficients)


def _largest_leverage(sets: Any, students: Floats, few: int) -> float:
    """Give the largest sum of leverages that any `few` students have."""
    leverage = sets.T.multiply(sets.T @ _inverse_gram(sets, students)).sum(axis=1)
    order = np.argsort(-leverage)
    counts = np.concatenate([[0], students[order].cumsum()])
    sums = np.concatenate([[0], (students * leverage)[order].cumsum()])
    return float(np.interp(few, counts, sums))


def _search_for_few(sets: Any, students: Floats, few: int) -> bool:
    """Solve for a combination that counts the last set once and rests on `few` students at most.

    The unknowns are a coefficient for each set, then a switch for each atom. The combination must
    be 0 in every atom that is switched off.
    """
    count, atoms = sets.shape
    switches = _MOST_TIMES * sparse.eye_array(atoms)
    size = np.concatenate([np.zeros(count), students])
    lowest = np.concatenate([np.full(count - 1, -np.inf), [1], np.zeros(atoms)])
    highest = np.concatenate([np.full(count - 1, np.inf), [1], students <= few + _TOLERANCE])
    result = milp(
        np.zeros(count + atoms),
        integrality=np.arange(count + atoms) >= count,
        bounds=Bounds(lowest, highest),
        constraints=[
            LinearConstraint(sparse.hstack([sets.T, switches]), lb=0),
            LinearConstraint(sparse.hstack([sets.T, -switches]), ub=0),
            LinearConstraint(size, ub=few + _TOLERANCE),
        ],
        options={"node_limit": _MOST_NODES},
    )
    return bool(result.status != _INFEASIBLE)
