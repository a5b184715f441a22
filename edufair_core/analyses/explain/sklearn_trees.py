"""SHAP values of scikit-learn's forests and boosted trees, which have none built in.

Both functions return the values by row, column and output, and then each output's base value.
"""

from typing import Any

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.stats.tree_shap import Tree, tree_shap


def forest_values(forest: Any, x: Floats) -> tuple[Floats, Floats]:
    trees = [
        Tree(
            own.children_left,
            own.children_right,
            own.feature,
            own.threshold,
            own.weighted_n_node_samples,
            own.value[:, 0] / len(forest.estimators_),
        )
        for own in (member.tree_ for member in forest.estimators_)
    ]
    # A forest rounds its input to single precision.
    return tree_shap(trees, x.astype(np.float32).astype(float))


def boosting_values(boosting: Any, x: Floats) -> tuple[Floats, Floats]:
    """Each output has trees of its own, of which scikit-learn has no public view."""
    outputs = [
        tree_shap([_boosted_tree(own.nodes) for own in predictors], x)
        for predictors in zip(*boosting._predictors, strict=True)
    ]
    values, base = (np.concatenate(own, axis=-1) for own in zip(*outputs, strict=True))
    return values, base + boosting._baseline_prediction.ravel()


def _boosted_tree(nodes: Any) -> Tree:
    left, right = (
        np.where(nodes["is_leaf"], -1, nodes[side].astype(int)) for side in ("left", "right")
    )
    cover, value = nodes["count"].astype(float), nodes["value"][:, None]
    return Tree(left, right, nodes["feature_idx"], nodes["num_threshold"], cover, value)
