"""Trees are pruned before they are saved, so that they tell nothing of a few students.

Each leaf is the tree's mean over enough students. Each threshold is a round number that is nobody's
value, with enough students between it and the next threshold of that feature in any tree.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.modelling.saved.blurring import StudentMinimum
from edufair_core.modelling.saved.trees import BoostedTrees, Forest, Split, Tree
from edufair_core.runtime.progress import Progress
from edufair_core.stats.round_numbers import between

Ensemble = TypeVar("Ensemble", bound=Forest | BoostedTrees)


def pruned(model: Ensemble, x: Floats, minimum: StudentMinimum, progress: Progress) -> Ensemble:
    """Return the trees with safe thresholds and leaves. `x` holds the training rows."""
    # Most of the libraries compare in single precision.
    x = np.asfortranarray(x, dtype=np.float32)
    feature = np.concatenate([np.where(t.left > 0, t.feature.astype(int), -1) for t in model.trees])
    threshold = np.concatenate([tree.threshold for tree in model.trees]).astype(np.float32)
    moved = np.zeros(len(threshold))
    for column in np.unique(feature[feature >= 0]):
        progress.check()
        own = feature == column
        moved[own] = _moved_thresholds(threshold[own], x[:, column], minimum)
    trees, start = [], 0
    for tree in model.trees:
        progress.check()
        nodes = slice(start, start + len(tree.left))
        output = replace(tree, threshold=threshold[nodes]).predict(x)
        trees.append(
            _without_small_leaves(replace(tree, threshold=moved[nodes]), output, x, minimum)
        )
        start = nodes.stop
    return replace(model, trees=tuple(trees))


def _moved_thresholds(thresholds: Floats, values: Floats, minimum: StudentMinimum) -> Floats:
    """Return the nearest safe place for each threshold, which is infinite beyond everybody."""
    order = np.argsort(values)
    ordered = values[order]
    # A threshold's rank is the number of rows that go left.
    ranks = np.searchsorted(ordered, thresholds, side="right")
    kept = [0]
    for rank in np.unique(ranks).tolist():
        if minimum.is_met_by(order[kept[-1] : rank]) and minimum.is_met_by(order[rank:]):
            kept.append(rank)
    inner = [between(float(ordered[rank - 1]), float(ordered[rank])) for rank in kept[1:]]
    places = np.array([*kept, len(values)])
    nearest = np.searchsorted((places[:-1] + places[1:]) / 2, ranks)
    return np.asarray(np.array([-np.inf, *inner, np.inf])[nearest])


def _without_small_leaves(tree: Tree, output: Floats, x: Floats, minimum: StudentMinimum) -> Tree:
    """Return the tree without the splits that set too few students apart.

    Those students go the way of the others, and each leaf is the mean `output` of its rows.
    """

    def expand(place: tuple[int, Ints]) -> Split | float:
        node, rows = place
        while tree.left[node] > 0:
            feature, threshold = tree.feature[node], tree.threshold[node]
            goes_left = x[:, feature][rows] <= threshold
            left, right = rows[goes_left], rows[~goes_left]
            if minimum.is_met_by(left) and minimum.is_met_by(right):
                return Split(feature, threshold, (tree.left[node], left), (tree.right[node], right))
            node = tree.left[node] if len(left) > len(right) else tree.right[node]
        return float(output[rows].mean())

    return Tree.grown((0, np.arange(len(x))), expand)
