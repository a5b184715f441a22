"""Shapley values of the columns in a difference between two groups' means.

Rescaling each student's SHAP values on their own would credit columns in which the groups are
alike. Instead, a student of one group is turned into a student of the other, one column at a time
and in random order, and each column is credited with what its turn changes.
"""

from collections.abc import Callable
from math import ceil

import numpy as np

from edufair_core.arrays import Floats, Ints

_PAIRS = 60_000
_MOST_CELLS = 1_500_000
_MOST_ROUNDS = 300


def split_gap(
    values: Floats, own: Floats, other: Floats, result_of: Callable[[Floats], Floats]
) -> Floats:
    """Split the difference in the mean of `result_of(a row's sum)` among the columns of `values`.

    `own` and `other` are the two groups' weights on the rows, and each of them sums to 1.
    """
    rng, width = np.random.default_rng(0), values.shape[1]
    pairs = min(_PAIRS, _MOST_CELLS / width)
    rounds = min(_MOST_ROUNDS, ceil(pairs / np.count_nonzero(own + other)))
    parts = np.zeros(width)
    for _ in range(rounds):
        to, start, weight = random_pairs(own, other, rng)
        forward = rng.random((len(weight), width)).argsort(axis=1)
        for order in (forward, forward[:, ::-1]):
            steps = np.take_along_axis(values[to] - values[start], order, axis=1)
            path = np.column_stack([values[start].sum(axis=1), steps]).cumsum(axis=1)
            gains = np.diff(result_of(path), axis=1) * weight[:, None]
            parts += np.bincount(order.ravel(), gains.ravel(), width)
    return parts / (2 * rounds)


def random_pairs(a: Floats, b: Floats, rng: np.random.Generator) -> tuple[Ints, Ints, Floats]:
    """Pair rows at random so that each one's weight is used up exactly, and the parts add up."""
    rows = [rng.permutation(np.flatnonzero(weight)) for weight in (a, b)]
    ends = [np.cumsum(weight[own])[:-1] for weight, own in zip((a, b), rows, strict=True)]
    starts = np.unique(np.concatenate([[0.0], *ends]))
    first, second = (
        own[np.searchsorted(end, starts, "right")] for own, end in zip(rows, ends, strict=True)
    )
    return first, second, np.diff(starts, append=1.0)
