"""Two second opinions on which columns matter: permutation, and the model's own measure."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.debias.reduction import Mixture
from edufair_core.explain.explainer import Explainer, r_squared
from edufair_core.explain.shap_values import Surrogate
from edufair_core.learners import Linear, Model, Trees
from edufair_core.metrics.roc import roc_curve
from edufair_core.metrics.sample import Sample
from edufair_core.progress import Progress

_MOST_ROWS = 20_000
_SHUFFLES = 3


def permutation_importance(
    explainer: Explainer, names: Sequence[str], seed: int, progress: Progress
) -> dict[str, float]:
    """Held-out AUC lost when a column is shuffled (Breiman 2001); for a surrogate, R² lost."""
    cohort, rng, folds = explainer.cohort, np.random.default_rng(seed), list(explainer.folds())
    held = [rng.permutation(fold.split.test)[: _MOST_ROWS // len(folds)] for fold in folds]
    encoded = [explainer.encode(fold, rows) for fold, rows in zip(folds, held, strict=True)]
    rows = np.concatenate(held)

    def quality(column: int | None) -> float:
        scores = []
        for fold, x in zip(folds, encoded, strict=True):
            copies = np.tile(x, (_SHUFFLES, 1))
            if column is not None:
                order = np.concatenate([rng.permutation(len(x)) for _ in range(_SHUFFLES)])
                copies[:, fold.spans[column]] = x[order, fold.spans[column]]
            scores.append(fold.model.predict(copies).reshape(_SHUFFLES, -1))
        return float(np.mean([measure(score) for score in np.hstack(scores)]))

    def measure(score: Floats) -> float:
        if explainer.fidelity is not None:
            return r_squared(explainer.score_of(rows), score, cohort.weight[rows])
        return roc_curve(Sample(score, cohort.outcome[rows], cohort.weight[rows], rows)).auc

    whole, lost = quality(None), dict[str, float]()
    for name in names:
        progress.report("Shuffling each column", len(lost), len(names))
        lost[name] = whole - quality(cohort.feature_names.index(name))
    return ranked(lost)


def own_importance(explainer: Explainer) -> dict[str, float]:
    """Each column's share of the trees' gain, or of a linear model's absolute coefficients."""
    shares = [
        np.add.reduceat(_own(fold.model, fold.spans[-1].stop), [span.start for span in fold.spans])
        for fold in explainer.folds()
    ]
    return ranked(
        dict(zip(explainer.cohort.feature_names, np.mean(shares, axis=0).tolist(), strict=True))
    )


def _own(model: Model, width: int) -> Floats:
    raw: Any = np.zeros(width)
    if isinstance(model, Mixture):
        raw = np.average([_own(member, width) for member in model.members], 0, model.shares)
    elif isinstance(model, Linear):
        raw = np.abs(model.slopes)
    elif isinstance(model, Trees) and model.learner == "lightgbm":
        raw = model.estimator.booster_.feature_importance("gain")
    elif isinstance(model, Trees) and model.learner != "gradient-boosting":
        raw = model.estimator.feature_importances_
    elif isinstance(model, Trees | Surrogate):
        # scikit-learn's histogram boosting keeps its gains, but has no public view of them.
        nodes = np.concatenate([tree.nodes for (tree,) in model.estimator._predictors])
        splits = nodes[nodes["is_leaf"] == 0]
        raw = np.bincount(splits["feature_idx"], splits["gain"], width)
    return np.asarray(raw / (np.sum(raw) or 1.0), dtype=float)


def ranked(values: dict[str, float]) -> dict[str, float]:
    return dict(sorted(values.items(), key=lambda item: -item[1]))
