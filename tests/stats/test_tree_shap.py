from itertools import permutations

import numpy as np
import pytest

from edufair_core.stats import tree_shap as module
from edufair_core.stats.tree_shap import Tree, tree_shap

COLUMNS = 4


def random_tree(rng, splits):
    """Each split divides a random leaf, so paths differ in length and repeat their columns."""
    left, right, cover = [-1], [-1], [100.0]
    for _ in range(splits):
        node, share = rng.choice(np.flatnonzero(np.array(left) < 0)), rng.uniform(0.05, 0.95)
        left[node], right[node] = len(left), len(left) + 1
        left, right = [*left, -1, -1], [*right, -1, -1]
        cover += [cover[node] * share, cover[node] * (1 - share)]
    column, threshold = rng.integers(COLUMNS, size=(2, len(left)))
    value = rng.normal(size=(len(left), 2))
    return Tree(np.array(left), np.array(right), column, threshold * 1.0, np.array(cover), value)


def expected(tree, row, known, node=0):
    children = tree.left[node], tree.right[node]
    if children[0] < 0:
        return tree.value[node]
    if tree.column[node] in known:
        goes_right = row[tree.column[node]] > tree.threshold[node]
        return expected(tree, row, known, children[int(goes_right)])
    shares = tree.cover[list(children)] / tree.cover[node]
    return shares @ [expected(tree, row, known, child) for child in children]


@pytest.mark.parametrize("splits", [(0,), (0, 1, 12), (25, 3)])
def test_a_value_is_what_a_column_adds_on_average_over_every_order(splits, monkeypatch):
    monkeypatch.setattr(module, "_CELLS_AT_ONCE", 30)
    rng = np.random.default_rng(0)
    trees = [random_tree(rng, own) for own in splits]
    x, orders = rng.integers(5, size=(3, COLUMNS)) * 1.0, list(permutations(range(COLUMNS)))
    wanted = np.zeros((len(x), COLUMNS, 2))
    for index, row in enumerate(x):
        for order in orders:
            steps = [sum(expected(t, row, order[:n]) for t in trees) for n in range(COLUMNS + 1)]
            wanted[index, list(order)] += np.diff(steps, axis=0) / len(orders)
    values, base = tree_shap(trees, x)
    assert values == pytest.approx(wanted, abs=1e-12)
    assert base == pytest.approx(steps[0], abs=1e-12)
