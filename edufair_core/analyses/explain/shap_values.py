"""SHAP values (Lundberg and Lee 2017) of any model in EduFair, in one shape and checked."""

from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import numpy as np
from scipy.special import expit, logit, logsumexp, softmax

from edufair_core.analyses.explain.sklearn_trees import boosting_values, forest_values
from edufair_core.arrays import Floats
from edufair_core.debias.during.reduction import Mixture
from edufair_core.errors import InputError
from edufair_core.modelling.learners import Linear, Model, Trees
from edufair_core.modelling.learners.classes import ClassModel, OneClass
from edufair_core.modelling.learners.estimators import threads_for
from edufair_core.modelling.learners.marks import Line, RegressionTrees

_NODES = 64


@dataclass(frozen=True)
class Surrogate:
    """A regression that imitates supplied scores."""

    estimator: Any

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.estimator.predict(x))


@dataclass(frozen=True, eq=False)
class Parts:
    """For each row, `base` plus its `values` is the model's output in `unit`."""

    values: Floats
    base: Floats
    unit: str

    @property
    def total(self) -> Floats:
        return np.asarray(self.base + self.values.sum(axis=1))

    def in_scores(self) -> "Parts":
        if self.unit != "log-odds":
            return self
        return self.stretched(expit(self.base), expit(self.total))

    def stretched(self, base: Floats, total: Floats) -> "Parts":
        """Move the output to a new scale, on which each row's parts keep their proportions."""
        moved = self.total - self.base
        slope = np.divide(total - base, moved, out=base * (1 - base), where=np.abs(moved) > 1e-9)
        return Parts(self.values * slope[:, None], base, "probability")


def shap_values(model: Model, x: Floats, background: Floats) -> Parts:
    parts = _parts(model, x, background)
    score = model.predict(x)
    if not np.allclose(parts.in_scores().total, score, rtol=1e-6, atol=1e-4):
        raise InputError(
            "The SHAP values do not add up to this model's scores, so they are not shown. "
            "Choose another model."
        )
    return parts


def _parts(model: Model, x: Floats, background: Floats) -> Parts:
    if isinstance(model, OneClass):
        return _class_parts(model, x, background)
    if isinstance(model, Mixture):
        members = [_parts(member, x, background) for member in model.members]
        if len(members) == 1 and members[0].unit == "log-odds":
            return replace(members[0], base=logit(model.at_cutoff(expit(members[0].base))))
        members = [member.in_scores() for member in members]
        mean = Parts(
            np.average([member.values for member in members], axis=0, weights=model.shares),
            np.average([member.base for member in members], axis=0, weights=model.shares),
            "probability",
        )
        return mean.stretched(model.at_cutoff(mean.base), model.predict(x))
    if not isinstance(model, Linear | Trees | Surrogate):
        return Parts(np.zeros_like(x), model.predict(x), "probability")
    if isinstance(model, Linear):
        values, base = _linear_values(model.slopes[None], model.intercept, x, background)
    else:
        values, base = _tree_values(model, x)
    if isinstance(model, Surrogate | Line | RegressionTrees):
        unit = "score"
    elif isinstance(model, Trees) and model.learner == "random-forest":
        unit = "probability"
    else:
        unit = "log-odds"
    return Parts(values[..., -1].astype(float), np.full(len(x), base[-1]), unit)


def _linear_values(
    slopes: Floats, intercepts: Floats | float, x: Floats, background: Floats
) -> tuple[Floats, Floats]:
    """A column's value is its slope times its distance from the mean. Each output has a row."""
    mean = background.mean(axis=0)
    return (x - mean)[..., None] * slopes.T, slopes @ mean + intercepts


def _tree_values(model: Trees | ClassModel | Surrogate, x: Floats) -> tuple[Floats, Floats]:
    """Return TreeSHAP's values by row, column and output, and then each output's base value."""
    estimator, threads = model.estimator, threads_for(len(x) * x.shape[1])
    match None if isinstance(model, Surrogate) else model.learner:
        case "lightgbm":
            found = estimator.booster_.predict(x, pred_contrib=True, num_threads=threads)
        case "xgboost":
            from xgboost import DMatrix

            found = estimator.get_booster().predict(DMatrix(x, nthread=1), pred_contribs=True)
        case "catboost":
            from catboost import Pool

            found = estimator.get_feature_importance(Pool(x), "ShapValues", thread_count=threads)
        case "random-forest":
            return forest_values(estimator, x)
        case _:
            return boosting_values(estimator, x)
    # Each output's base value follows its columns.
    found = np.reshape(found, (len(x), -1, x.shape[1] + 1))
    return found[..., :-1].swapaxes(1, 2), found[0, :, -1].astype(float)


def _class_parts(one: OneClass, x: Floats, background: Floats) -> Parts:
    model, own = one.model, one.model.seen == one.index
    if not own.any():
        return Parts(np.zeros_like(x), np.zeros(len(x)), "probability")
    key = sha256(x.tobytes()).digest()
    values, base = model.explained.get(key, lambda: _all_classes(model, x, background))
    if model.learner == "random-forest":
        return Parts(values[..., own.argmax()], np.full(len(x), base[own.argmax()]), "probability")
    # A class's log-odds are its margin less the log-sum-exp of the others'. Each of those counts
    # by its mean share on the way from the typical student to this one, so the parts add up.
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    moved, shares = values.sum(axis=1)[:, ~own], np.zeros((len(x), len(base) - 1))
    for node, weight in zip(nodes, weights, strict=True):
        shares += weight / 2 * softmax(base[~own] + (node + 1) / 2 * moved, axis=1)
    parts = values[..., own.argmax()] - np.einsum("rck,rk->rc", values[..., ~own], shares)
    return Parts(parts, np.full(len(x), base[own.argmax()] - logsumexp(base[~own])), "log-odds")


def _all_classes(model: ClassModel, x: Floats, background: Floats) -> tuple[Floats, Floats]:
    """Return the values by row, column and class, and then each class's base value."""
    if model.learner == "logistic":
        fit = model.estimator
        values, base = _linear_values(fit.coef_, fit.intercept_, x, background)
    else:
        values, base = _tree_values(model, x)
    values = values.astype(np.float32)
    if len(base) == 1:
        # Only two classes were seen, and the first one's margin is 0.
        return np.concatenate([0 * values, values], axis=2), np.array([0, base[-1]])
    return values, base
