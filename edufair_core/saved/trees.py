"""Tree models in forms that need no pickle and outlast a library's version."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from edufair_core.arrays import Floats, Ints
from edufair_core.lazy import lazy
from edufair_core.learners import Model, Trees


@dataclass(frozen=True, eq=False)
class Tree:
    """A row goes left when its feature is at most the threshold. A leaf's `left` is 0 or less."""

    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    value: Floats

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


@dataclass(frozen=True, eq=False)
class Booster:
    """XGBoost, LightGBM or CatBoost in its own model format, as Base64."""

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


def portable(model: Trees) -> Model:
    fitted = model.estimator
    match model.learner:
        case "random-forest":
            trees = (member.tree_ for member in fitted.estimators_)
            return Forest(
                tuple(
                    Tree(
                        t.feature, t.threshold, t.children_left, t.children_right, t.value[:, 0, 1]
                    )
                    for t in trees
                )
            )
        case "gradient-boosting":
            # scikit-learn has no public view of these trees; a test compares the copy's scores.
            fields = ("feature_idx", "num_threshold", "left", "right", "value")
            members = (Tree(*(p.nodes[name] for name in fields)) for (p,) in fitted._predictors)
            return BoostedTrees(tuple(members), fitted._baseline_prediction.item())
        case "lightgbm":
            content = fitted.booster_.model_to_string().encode()
        case "xgboost":
            content = fitted.get_booster().save_raw("ubj")
        case _:
            content = fitted._serialize_model()
    return Booster(model.learner, b64encode(content).decode())
