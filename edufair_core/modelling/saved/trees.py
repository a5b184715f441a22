"""Tree models in forms that need no pickle and outlast a library's version."""

from base64 import b64decode
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from edufair_core.arrays import Floats, Ints
from edufair_core.lazy import lazy


class Split(NamedTuple):
    """A node that is no leaf. Its children are in whatever form the tree is being read from."""

    feature: int
    threshold: float
    left: Any
    right: Any


@dataclass(frozen=True, eq=False)
class Tree:
    """A row goes left when its feature is at most the threshold. A leaf's `left` is 0 or less."""

    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    value: Floats

    @classmethod
    def grown(cls, root: Any, expand: Callable[[Any], Split | float]) -> "Tree":
        """Build a tree from its root. `expand` returns a node's split, or a leaf's value."""
        waiting, nodes = deque([root]), list[tuple[int, float, int, int, float]]()
        while waiting:
            if isinstance(found := expand(waiting.popleft()), Split):
                left = len(nodes) + len(waiting) + 1
                nodes.append((found.feature, found.threshold, left, left + 1, 0.0))
                waiting += [found.left, found.right]
            else:
                nodes.append((0, 0.0, 0, 0, found))
        return cls(*map(np.array, zip(*nodes, strict=True)))

    def predict(self, x: Floats) -> Floats:
        node, moving = np.zeros(len(x), dtype=np.intp), np.arange(len(x))
        for _ in self.left:
            if not len(moving := moving[self.left[node[moving]] > 0]):
                break
            at = node[moving]
            goes_left = x[moving, self.feature[at]] <= self.threshold[at]
            node[moving] = np.where(goes_left, self.left[at], self.right[at])
        return np.asarray(self.value[node])


@dataclass(frozen=True, eq=False)
class Forest:
    trees: tuple[Tree, ...]

    def predict(self, x: Floats) -> Floats:
        # scikit-learn's forest compares in single precision.
        single = x.astype(np.float32)
        return np.asarray(sum(tree.predict(single) for tree in self.trees) / len(self.trees))


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    trees: tuple[Tree, ...]
    start: float

    def predict(self, x: Floats) -> Floats:
        return np.asarray(expit(self.start + sum(tree.predict(x) for tree in self.trees)))


class SummedTrees(BoostedTrees):
    """Boosted trees whose sum is a mark, and no log-odds."""

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.start + sum(tree.predict(x) for tree in self.trees))


@dataclass(frozen=True, eq=False)
class Booster:
    """XGBoost, LightGBM or CatBoost in its own model format, as Base64. Only format 1 has these."""

    learner: str
    content: str

    @lazy
    def _loaded(self) -> Any:
        content = b64decode(self.content)
        if self.learner == "lightgbm":
            import lightgbm

            return lightgbm.Booster(model_str=content.decode())
        if self.learner == "xgboost":
            import xgboost

            return xgboost.Booster(model_file=bytearray(content))
        import catboost

        return catboost.CatBoost().load_model(blob=content)

    def predict(self, x: Floats) -> Floats:
        if self.learner == "xgboost":
            return np.asarray(self._loaded.inplace_predict(x), dtype=float)
        raw = self._loaded.predict(x)
        return np.asarray(expit(raw) if self.learner == "catboost" else raw)
