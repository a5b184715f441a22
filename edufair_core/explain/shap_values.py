"""SHAP values (Lundberg and Lee 2017) of any model in EduFair, in one shape and checked."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from edufair_core.arrays import Floats
from edufair_core.debias.reduction import Mixture
from edufair_core.errors import InputError
from edufair_core.learners import Linear, Model, Trees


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
        """After an increasing map of the output: each row's parts keep their proportions."""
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
    import shap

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
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "LightGBM binary classifier")
        if isinstance(model, Linear):
            explainer = shap.LinearExplainer(
                (model.slopes, model.intercept), background.mean(axis=0)[None]
            )
        else:
            explainer = shap.TreeExplainer(model.estimator)
        values = np.asarray(explainer.shap_values(x), dtype=float)
    base = np.full(len(x), np.ravel(explainer.expected_value)[-1], dtype=float)
    # Only the forest has an axis for the class, and works in probabilities.
    if values.ndim == 3:
        return Parts(values[..., 1], base, "probability")
    return Parts(values, base, "score" if isinstance(model, Surrogate) else "log-odds")
