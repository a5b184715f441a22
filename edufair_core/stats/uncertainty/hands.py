"""Many random subsets of the same students, as counts by bin: multivariate hypergeometric draws.

NumPy's own draws cost about 6 ns for each student or 70 ns for each bin. Large groups are dealt
several times faster by taking each student by lot, and then putting the total right.
"""

import numpy as np
from scipy.special import gammaln

from edufair_core.arrays import Ints
from edufair_core.stats.uncertainty.resampling import batches

# Up to this many students for each bin, it is quicker to deal them one by one.
_FEW_PER_BIN = 4
# In standard deviations. What lies further out is rarer than a double can express.
_REACH = 9
_HANDS_AT_ONCE = 128


def random_hands(counts: Ints, size: int, hands: int, rng: np.random.Generator) -> Ints:
    """Return how many of each bin's students (columns) are in each random subset of this size."""
    total = int(counts.sum())
    if 2 * size > total:
        others = random_hands(counts, total - size, hands, rng)
        return np.subtract(counts, others, out=others)
    if size <= _FEW_PER_BIN * len(counts):
        return rng.multivariate_hypergeometric(counts, size, hands, method="count")
    dealt = _taken_by_lot(counts, size / total, hands, rng)
    # No step favours any student, so all subsets of the right size are equally likely.
    while len(wrong := np.flatnonzero(surplus := dealt.sum(axis=1) - size)):
        for part in batches(len(wrong), _HANDS_AT_ONCE):
            _put_right(dealt, wrong[part], surplus[wrong[part]], counts, rng)
    return dealt


def _taken_by_lot(counts: Ints, chance: float, hands: int, rng: np.random.Generator) -> Ints:
    """Draw binomial counts: first how often each comes up in a bin, and then in which hands."""
    reach = int(_REACH * np.sqrt(counts.max() * chance * (1 - chance))) + 30
    lowest = np.maximum(0, (counts * chance).astype(int) - reach)
    taken = lowest[:, None] + np.arange(min(2 * reach, counts.max()) + 1)
    left = counts[:, None] - taken
    log_odds = taken * np.log(chance / (1 - chance)) - gammaln(taken + 1) - gammaln(left + 1)
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    times = rng.multinomial(hands, odds / odds.sum(axis=1, keepdims=True))
    # NumPy gives the last value whatever rounding leaves over, even if the bin is too small for it.
    by_bin = np.repeat(np.minimum(taken, counts[:, None]), times.ravel()).reshape(-1, hands)
    return rng.permuted(by_bin, axis=1, out=by_bin).T.astype(np.int32, order="C")


def _put_right(
    dealt: Ints, wrong: Ints, surplus: Ints, counts: Ints, rng: np.random.Generator
) -> None:
    """Move random students out of the `wrong` hands that have too many, and into the others.

    A student who is picked twice moves once, so a hand may need another turn.
    """
    movable, short = dealt[wrong], surplus < 0
    movable[short] = counts - movable[short]
    # The movable students of all these hands are numbered in one series.
    passed = movable.cumsum()
    ends = np.append(0, passed[len(counts) - 1 :: len(counts)])
    first, among = (np.repeat(own, np.abs(surplus)) for own in (ends[:-1], np.diff(ends)))
    picked = np.sort(first + (rng.random(len(first)) * among).astype(int))
    picked = picked[np.diff(picked, prepend=-1) > 0]
    hand, own_bin = np.divmod(np.searchsorted(passed, picked, "right"), len(counts))
    np.subtract.at(
        dealt.ravel(),
        wrong[hand] * len(counts) + own_bin,
        np.sign(surplus).astype(dealt.dtype)[hand],
    )
