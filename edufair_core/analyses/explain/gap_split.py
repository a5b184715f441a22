"""A difference in mean probability, split by column from SHAP values in log-odds.

Rescaling each student's values on their own would credit columns in which the groups are alike.
Instead, a reference student is turned into a student of the group one column at a time, in random
order, and each column is credited with the probability that its turn adds: a Shapley value.
"""

from math import ceil

import numpy as np
from scipy.special import expit

from edufair_core.arrays import Floats, Ints

_PAIRS = 20_000
_MOST_CELLS = 1_000_000


def split_probability_gap(log_odds: Floats, own: Floats, reference: Floats) -> Floats:
    """Each row of `log_odds` sums to a student's; the two groups' weights each sum to 1."""
    rng, width = np.random.default_rng(0), log_odds.shape[1]
    pairs = min(_PAIRS, _MOST_CELLS / width)
    rounds = ceil(pairs / np.count_nonzero(own + reference))
    parts = np.zeros(width)
    for _ in range(rounds):
        to, start, weight = _paired(own, reference, rng)
        forward = rng.random((len(weight), width)).argsort(axis=1)
        for order in (forward, forward[:, ::-1]):
            steps = np.take_along_axis(log_odds[to] - log_odds[start], order, axis=1)
            path = np.column_stack([log_odds[start].sum(axis=1), steps]).cumsum(axis=1)
            gains = np.diff(expit(path), axis=1) * weight[:, None]
            parts += np.bincount(order.ravel(), gains.ravel(), width)
    return parts / (2 * rounds)


def _paired(a: Floats, b: Floats, rng: np.random.Generator) -> tuple[Ints, Ints, Floats]:
    """Random pairs that use up each student's weight exactly, so that the parts add up."""
    rows = [rng.permutation(np.flatnonzero(weight)) for weight in (a, b)]
    ends = [np.cumsum(weight[own])[:-1] for weight, own in zip((a, b), rows, strict=True)]
    starts = np.unique(np.concatenate([[0.0], *ends]))
    first, second = (
        own[np.searchsorted(end, starts, "right")] for own, end in zip(rows, ends, strict=True)
    )
    return first, second, np.diff(starts, append=1.0)
