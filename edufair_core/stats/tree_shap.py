"""The exact SHAP values of a sum of trees, with the trees' own rows as the background.

These are the values of path-dependent TreeSHAP. A column that is not known lets a `share` of the
training rows through to a leaf. One that is known lets the row through if it `meets` the column's
conditions. If each column is known with the chance t, the leaf is reached with the product of
share × (1 − t) + meets × t. A Shapley value is the mean, over t from 0 to 1, of what knowing a
column adds. That is a polynomial, so a few Gauss–Legendre points give the mean exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from edufair_core.arrays import Floats, Ints

# Arrays of this size stay in the processor's cache.
_CELLS_AT_ONCE = 100_000
# This node is the first tree's root. It asks nothing of a row, so it pads the shorter paths.
_NO_CONDITION = 0


@dataclass(frozen=True, eq=False)
class Tree:
    """Each array has an entry for each node, and the root is first. A leaf's children are −1."""

    left: Ints
    right: Ints
    column: Ints
    threshold: Floats
    """A row goes left if its value is at most this."""
    cover: Floats
    """The weight of the training rows that reach the node."""
    value: Floats
    """It has a column for each output, and is read only at the leaves."""


@dataclass(frozen=True, eq=False)
class _Paths:
    """The ways to the leaves. A node holds all conditions so far on the column that led to it."""

    column: Ints
    above: Floats
    at_most: Floats
    share: Floats
    conditions: Ints
    """For each leaf (rows), the last node of each column on the way to it."""
    value: Floats
    """These go by leaf."""


def tree_shap(trees: Sequence[Tree], x: Floats) -> tuple[Floats, Floats]:
    """Return the values by row, column and output, and then each output's base value."""
    paths = _paths(trees)
    by_column = np.ascontiguousarray(x.T)
    values = np.zeros((paths.value.shape[1], *by_column.shape))
    lengths = np.count_nonzero(paths.conditions != _NO_CONDITION, axis=1)
    for length in np.unique(lengths[lengths > 0]).tolist():
        leaves = np.flatnonzero(lengths == length)
        at_once = 1 + _CELLS_AT_ONCE // (length * max(len(x), length))
        points, weights = np.polynomial.legendre.leggauss((length + 1) // 2)
        for some in np.split(leaves, range(at_once, len(leaves), at_once)):
            nodes = paths.conditions[some, :length]
            credits = _credits(paths, nodes, by_column, (points + 1) / 2, weights / 2)
            _add_by_column(values, paths.column[nodes], credits, paths.value[some])
    return values.T, paths.share[paths.conditions].prod(axis=1) @ paths.value


def _paths(trees: Sequence[Tree]) -> _Paths:
    """Walk down all the trees together, a level at a time."""
    sizes = [len(tree.left) for tree in trees]
    nodes = np.cumsum([0, *sizes[:-1]])
    root = np.repeat(nodes, sizes)
    left, right, splits_on, threshold, cover, value = (
        np.concatenate(own) for own in zip(*(vars(tree).values() for tree in trees), strict=True)
    )
    column, share = np.full(len(root), -1), np.ones(len(root))
    above, at_most = np.full(len(root), -np.inf), np.full(len(root), np.inf)
    conditions, leaves, ways = np.empty((len(trees), 0), np.int32), [], []
    while len(nodes):
        is_leaf = left[nodes] < 0
        leaves.append(nodes[is_leaf])
        ways.append(conditions[is_leaf])
        parents, conditions = np.tile(nodes[~is_leaf], 2), np.tile(conditions[~is_leaf], (2, 1))
        conditions = np.pad(conditions, [(0, 0), (0, 1)], constant_values=_NO_CONDITION)
        goes_left = np.arange(len(parents)) < len(parents) // 2
        nodes = root[parents] + np.where(goes_left, left[parents], right[parents])
        # A node takes the place of its column's last one, or else the first free place.
        is_free = (column[conditions] == splits_on[parents, None]) | (conditions == _NO_CONDITION)
        place = np.arange(len(nodes)), is_free.argmax(axis=1)
        last, conditions[place] = conditions[place], nodes
        column[nodes] = splits_on[parents]
        share[nodes] = share[last] * cover[nodes] / cover[parents]
        above[nodes] = np.maximum(above[last], np.where(goes_left, -np.inf, threshold[parents]))
        at_most[nodes] = np.minimum(at_most[last], np.where(goes_left, threshold[parents], np.inf))
    padded = [
        np.pad(own, [(0, 0), (0, len(ways) - own.shape[1])], constant_values=_NO_CONDITION)
        for own in ways
    ]
    return _Paths(column, above, at_most, share, np.vstack(padded), value[np.concatenate(leaves)])


def _credits(paths: _Paths, nodes: Ints, by_column: Floats, t: Floats, weights: Floats) -> Floats:
    """Return the Shapley values in the chance of reaching a leaf, by leaf, condition and row."""
    own = by_column[paths.column[nodes]]
    meets = ((own > paths.above[nodes, None]) & (own <= paths.at_most[nodes, None])).astype(float)
    share = paths.share[nodes, None]
    if_failed = share * (1 - t)
    if_met = if_failed + t
    # A sum of logarithms turns the product over the conditions into a product of matrices.
    reach = np.log(if_met / if_failed).swapaxes(1, 2) @ meets
    reach += np.log(if_failed).sum(axis=1)[..., None]
    np.exp(reach, out=reach)
    # Knowing a column replaces its own factor by `meets`, where not knowing it leaves `share`.
    when_failed = -weights / (1 - t)
    credits = (weights * (1 - share) / if_met - when_failed) @ reach
    credits *= meets
    credits += (when_failed @ reach)[:, None]
    return np.asarray(credits)


def _add_by_column(values: Floats, columns: Ints, credits: Floats, leaf_values: Floats) -> None:
    used, place = np.unique(columns.ravel(), return_inverse=True)
    for output, own in zip(values, leaf_values.T, strict=True):
        entries = np.repeat(own, columns.shape[1]), place, np.arange(columns.size + 1)
        output[used] += sparse.csc_array(entries) @ credits.reshape(columns.size, -1)
