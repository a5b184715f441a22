"""Copying each library's trees into plain ones. Its own format would hold counts and extremes."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import logit

from edufair_core.modelling.learners import Trees
from edufair_core.modelling.learners.marks import RegressionTrees
from edufair_core.modelling.saved.trees import BoostedTrees, Forest, Split, SummedTrees, Tree


def plain_trees(model: Trees) -> Forest | BoostedTrees:
    """Return a plain copy of a library's fitted trees.

    Some of the attributes read here are private, so a test compares each copy's scores with the
    library's.
    """
    plain = _READERS[model.learner](model.estimator)
    if isinstance(model, RegressionTrees) and isinstance(plain, BoostedTrees):
        return SummedTrees(plain.trees, plain.start)
    return plain


def _forest(fitted: Any) -> Forest:
    return Forest(
        tuple(
            Tree(t.feature, t.threshold, t.children_left, t.children_right, t.value[:, 0, -1])
            for t in (member.tree_ for member in fitted.estimators_)
        )
    )


def _gradient_boosting(fitted: Any) -> BoostedTrees:
    fields = ("feature_idx", "num_threshold", "left", "right", "value")
    trees = (Tree(*(own.nodes[name] for name in fields)) for (own,) in fitted._predictors)
    return BoostedTrees(tuple(trees), fitted._baseline_prediction.item())


def _lightgbm(fitted: Any) -> BoostedTrees:
    def expand(node: Any) -> Split | float:
        if "leaf_value" in node:
            return float(node["leaf_value"])
        children = node["left_child"], node["right_child"]
        return Split(node["split_feature"], node["threshold"], *children)

    roots = (tree["tree_structure"] for tree in fitted.booster_.dump_model()["tree_info"])
    return BoostedTrees(tuple(Tree.grown(root, expand) for root in roots), 0.0)


def _xgboost(fitted: Any) -> BoostedTrees:
    learner, trees = json.loads(fitted.get_booster().save_raw("json"))["learner"], []
    for tree in learner["gradient_booster"]["model"]["trees"]:
        # One list holds the splits' thresholds and the leaves' values.
        numbers = np.array(tree["split_conditions"], dtype=np.float32)
        # XGBoost goes left below a threshold, and not at it.
        threshold = np.nextafter(numbers, np.float32(-np.inf))
        children = np.array(tree["left_children"]), np.array(tree["right_children"])
        feature = np.array(tree["split_indices"])
        trees.append(Tree(feature, threshold.astype(float), *children, numbers.astype(float)))
    start = float(fitted.intercept_[0])
    in_log_odds = fitted.objective == "binary:logistic"
    return BoostedTrees(tuple(trees), float(logit(start)) if in_log_odds else start)


def _catboost(fitted: Any) -> BoostedTrees:
    borders = {feature: np.array(own) for feature, own in fitted.get_borders().items()}
    scale, start = fitted.get_scale_and_bias()
    ends = np.cumsum(fitted.get_tree_leaf_counts(), dtype=int)
    trees = []
    for index, leaves in enumerate(np.split(scale * fitted.get_leaf_values(), ends[:-1])):
        levels = []
        for description in fitted._get_tree_splits(index, None):
            feature, rounded = description.split(", bin=")
            exact = borders[int(feature)]
            levels.append((int(feature), exact[np.abs(exact - float(rounded)).argmin()]))
        trees.append(_symmetric_tree(levels, leaves))
    return BoostedTrees(tuple(trees), float(start))


def _symmetric_tree(levels: list[tuple[int, float]], leaves: Any) -> Tree:
    """Return the tree in which all nodes of a level share one feature and threshold.

    Each level's answer is one bit of the number of a row's leaf.
    """

    def expand(node: tuple[int, int]) -> Split | float:
        depth, leaf = node
        if depth == len(levels):
            return float(leaves[leaf])
        return Split(*levels[depth], (depth + 1, leaf), (depth + 1, leaf + 2**depth))

    return Tree.grown((0, 0), expand)


_READERS: dict[str, Callable[[Any], Forest | BoostedTrees]] = {
    "random-forest": _forest,
    "gradient-boosting": _gradient_boosting,
    "lightgbm": _lightgbm,
    "xgboost": _xgboost,
    "catboost": _catboost,
}
