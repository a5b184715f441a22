"""SHAP values (Lundberg and Lee 2017) of any of the six learners, by original column."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.build import Cohort
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.learners import Linear, Trees
from edufair_core.progress import Progress
from edufair_core.scoring.scores import Scores
from edufair_core.study import Study

MOST_ROWS = 1000
MOST_FOREST_ROWS = 400
_BACKGROUND_ROWS = 5000

NEEDS_MODEL = (
    "SHAP looks inside a model, and these scores come from one that EduFair does not have. "
    "Have a model trained to see what it relies on."
)


@dataclass(frozen=True, eq=False)
class Explanation:
    """For each explained row, `base` plus its `values` is the model's output in `unit`."""

    rows: Ints
    features: pd.DataFrame
    values: Floats
    base: Floats
    weight: Floats
    unit: str

    @lazy
    def importance(self) -> dict[str, float]:
        """Each column's mean absolute SHAP value, largest first."""
        means = np.average(np.abs(self.values), axis=0, weights=self.weight)
        return {str(self.features.columns[i]): float(means[i]) for i in np.argsort(-means)}

    @property
    def sentence(self) -> str:
        top = [f'"{name}"' for name in list(self.importance)[:3]]
        others = f", then on {' and '.join(top[1:])}" if top[1:] else ""
        return (
            f"The model relies most on {top[0]}{others}. That describes the model, and not what "
            "causes the outcome."
        )


def explain(cohort: Cohort, scores: Scores, study: Study, progress: Progress) -> Explanation:
    """A sample of students, each explained by the model that scored them."""
    if cohort.supplied is not None:
        raise InputError(NEEDS_MODEL)
    forest = study.learner == "random-forest"
    rng = np.random.default_rng(study.seed)
    per_fold = (MOST_FOREST_ROWS if forest else MOST_ROWS) // len(scores.folds)
    rows, values, bases = [], [], []
    for index, (split, pipeline) in enumerate(scores.folds):
        progress.report("Explaining the model", index, len(scores.folds))
        if not isinstance(pipeline.model, Trees | Linear) or pipeline.encoder is None:
            raise InputError("The features do not vary, so the model relies on none of them.")
        encode = pipeline.encoder.transform
        rows.append(rng.permutation(split.test)[:per_fold])
        background = encode(cohort.features.iloc[rng.permutation(split.train)[:_BACKGROUND_ROWS]])
        fine, base = shap_values(pipeline.model, encode(cohort.features.iloc[rows[-1]]), background)
        values.append(np.add.reduceat(fine, [s.start for s in pipeline.encoder.spans], axis=1))
        bases.append(np.full(len(fine), base))
    chosen = np.concatenate(rows)
    return Explanation(
        chosen,
        cohort.features.iloc[chosen],
        np.vstack(values),
        np.concatenate(bases),
        cohort.weight[chosen],
        "probability" if forest else "log-odds",
    )


def shap_values(model: Trees | Linear, x: Floats, background: Floats) -> tuple[Floats, float]:
    """One value per cell of `x` and the base value, checked against the model's own output."""
    import shap

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "LightGBM binary classifier")
        if isinstance(model, Linear):
            explainer = shap.LinearExplainer(
                (model.slopes, model.intercept), background.mean(axis=0)[None]
            )
        else:
            explainer = shap.TreeExplainer(model.estimator)
        values = np.asarray(explainer.shap_values(x), dtype=float)
    base = float(np.ravel(explainer.expected_value)[-1])
    # Only the forest has an axis for the class, and works in probabilities.
    if forest := values.ndim == 3:
        values = values[..., 1]
    total = base + values.sum(axis=1)
    if not np.allclose(total if forest else expit(total), model.predict(x), rtol=0, atol=1e-4):
        raise InputError(
            "The SHAP values do not add up to this model's scores, so they are not shown. "
            "Choose another model."
        )
    return values, base
