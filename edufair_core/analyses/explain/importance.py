"""Two second opinions on which columns matter: permutation, and the model's own measure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from edufair_core.analyses.explain.explainer import Explainer, Fold, r_squared
from edufair_core.analyses.explain.shap_values import Surrogate
from edufair_core.arrays import Floats, Ints
from edufair_core.debias.during.reduction import Mixture
from edufair_core.modelling.learners import Linear, Model, Trees
from edufair_core.modelling.learners.classes import OneClass
from edufair_core.runtime.progress import Progress
from edufair_core.stats.roc import roc_curve
from edufair_core.stats.sample import Sample

_MOST_ROWS = 20_000
# Columns times rows, beyond which fewer rows are shuffled.
_MOST_CELLS = 400_000
SHUFFLES = 3

Quality = Callable[[Fold, Floats, Ints], list[float]]
"""It says how well a fold's model does on each stacked copy of these held-out rows."""


@dataclass(frozen=True)
class Loss:
    """`spread` is the standard deviation over the folds and shuffles."""

    mean: float
    spread: float


def permutation_importance(
    explainer: Explainer,
    names: Sequence[str],
    seed: int,
    progress: Progress,
    quality: Quality | None = None,
) -> dict[str, Loss]:
    """Return the held-out AUC, or a surrogate's R², lost by shuffling (Breiman 2001)."""
    cohort, rng, folds = explainer.cohort, np.random.default_rng(seed), list(explainer.folds())
    quality, lost = quality or partial(_quality, explainer), list[list[Floats]]()
    most = min(_MOST_ROWS, _MOST_CELLS // len(names)) // len(folds)
    for fold in folds:
        held = rng.permutation(fold.split.test)[:most]
        x, own = explainer.encode(fold, held), list[Floats]()
        whole = quality(fold, x, held)[0]
        for name in names:
            done = len(lost) * len(names) + len(own)
            progress.report("Shuffling each column", done, len(folds) * len(names))
            span, copies = fold.spans[cohort.feature_names.index(name)], np.tile(x, (SHUFFLES, 1))
            order = np.concatenate([rng.permutation(len(x)) for _ in range(SHUFFLES)])
            copies[:, span] = x[order, span]
            own.append(whole - np.array(quality(fold, copies, held)))
        if np.isfinite(whole):
            lost.append(own)
    by_name = np.concatenate(lost, axis=1) if lost else np.zeros((len(names), SHUFFLES))
    return losses(names, by_name)


def losses(names: Sequence[str], by_name: Floats) -> dict[str, Loss]:
    """Summarise each name's row of losses, and put the largest first."""
    found = {
        n: Loss(float(v.mean()), float(v.std(ddof=1))) for n, v in zip(names, by_name, strict=True)
    }
    return dict(sorted(found.items(), key=lambda item: -item[1].mean))


def _quality(explainer: Explainer, fold: Fold, x: Floats, held: Ints) -> list[float]:
    return qualities(explainer, fold.model.predict(x).reshape(-1, len(held)), held)


def qualities(explainer: Explainer, scores: Floats, held: Ints) -> list[float]:
    """Say how good each row of `scores` is as the scores of the `held` students."""
    weight = explainer.cohort.weight[held]
    if explainer.fidelity is not None:
        return [r_squared(explainer.score_of(held), score, weight) for score in scores]
    outcome = explainer.cohort.yes_no.positive[held]
    if outcome.all() or not outcome.any():
        return [np.nan] * len(scores)
    return [roc_curve(Sample(score, outcome, weight, held)).auc for score in scores]


def own_importance(explainer: Explainer) -> dict[str, float]:
    """Return each column's share of the trees' gain, or of the absolute coefficients."""
    shares = [
        np.add.reduceat(_own(fold.model, fold.spans[-1].stop), [span.start for span in fold.spans])
        for fold in explainer.folds()
    ]
    return ranked(
        dict(zip(explainer.cohort.feature_names, np.mean(shares, axis=0).tolist(), strict=True))
    )


def _own(model: Model, width: int) -> Floats:
    raw: Any = np.zeros(width)
    if isinstance(model, OneClass):
        whole = model.model
        if whole.learner != "logistic":
            return _own(Trees(whole.learner, whole.estimator), width)
        slopes = np.abs(whole.estimator.coef_)
        raw = slopes[whole.seen == model.index].sum(axis=0) if len(slopes) > 1 else slopes[0]
    elif isinstance(model, Mixture):
        raw = np.average([_own(member, width) for member in model.members], 0, model.shares)
    elif isinstance(model, Linear):
        raw = np.abs(model.slopes)
    elif isinstance(model, Trees) and model.learner == "lightgbm":
        raw = model.estimator.booster_.feature_importance("gain")
    elif isinstance(model, Trees) and model.learner != "gradient-boosting":
        raw = model.estimator.feature_importances_
    elif isinstance(model, Trees | Surrogate):
        # scikit-learn's histogram boosting keeps its gains, but has no public view of them.
        nodes = np.concatenate(
            [tree.nodes for trees in model.estimator._predictors for tree in trees]
        )
        splits = nodes[nodes["is_leaf"] == 0]
        raw = np.bincount(splits["feature_idx"], splits["gain"], width)
    return np.asarray(raw / (np.sum(raw) or 1.0), dtype=float)


def ranked(values: dict[str, float]) -> dict[str, float]:
    return dict(sorted(values.items(), key=lambda item: -item[1]))
