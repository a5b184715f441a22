"""Each of the six learners turns rows with a yes/no outcome into a model."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from scipy.special import expit, logit

from edufair_core.arrays import Bools, Floats
from edufair_core.modelling.learners.estimators import (
    MOST_COLUMNS_FOR_NEWTON,
    FitSettings,
    Size,
    fit_estimator,
    new_estimator,
    openmp_threads,
    threads_for,
)
from edufair_core.modelling.learners.logistic import best_coefficients
from edufair_core.modelling.matrices import Matrix, varies
from edufair_core.vocabulary import Learner


@runtime_checkable
class Model(Protocol):
    def predict(self, x: Floats) -> Floats:
        """Return the probability of the outcome for each row."""


@dataclass(frozen=True)
class Trees:
    learner: Learner
    estimator: Any

    def predict(self, x: Floats) -> Floats:
        threads = threads_for(x.shape[0])
        with openmp_threads(self.learner, threads):
            if self.learner == "lightgbm":
                return np.asarray(self.estimator.booster_.predict(x, num_threads=threads))
            return np.asarray(self.estimator.predict_proba(x)[:, 1], dtype=float)


@dataclass(frozen=True)
class Constant:
    """This is all that rows of one class, or features that never vary, can teach."""

    probability: float

    def predict(self, x: Floats) -> Floats:
        return np.full(x.shape[0], self.probability)


@dataclass(frozen=True, eq=False)
class Linear:
    """A logistic model, however it was trained."""

    slopes: Floats
    intercept: float

    def predict(self, x: Floats) -> Floats:
        return np.asarray(expit(x @ self.slopes + self.intercept))


def nothing_to_learn(features_vary: bool, y: Bools, weight: Floats) -> Constant | None:
    """Return the outcome's rate as a model if the rows can teach no more, and otherwise None."""
    can_teach = weight[y].any() and weight[~y].any() and features_vary
    return None if can_teach else Constant(float(np.average(y, weights=weight)))


def fit_learner(
    learner: Learner,
    x: Matrix,
    y: Bools,
    weight: Floats,
    seed: int,
    size: Size = "full",
    start: Model | None = None,
) -> Trees | Linear | Constant:
    """Fit the learner to weighted rows, and return a model of the outcome's probability.

    `start` is a similar fit, from which logistic regression gets to the same answer sooner.
    """
    if constant := nothing_to_learn(varies(x), y, weight):
        return constant
    weight = weight / weight.mean()
    if not isinstance(start, Linear):
        start = Linear(np.zeros(x.shape[1]), logit(np.average(y, weights=weight)))
    if learner == "logistic" and x.shape[1] <= MOST_COLUMNS_FOR_NEWTON:
        found = best_coefficients(x, y, weight, np.append(start.slopes, start.intercept))
        return Linear(found[:-1], float(found[-1]))
    settings = FitSettings(len(y), x.shape[1], seed, size)
    estimator = new_estimator(learner, settings)
    if learner == "logistic":
        estimator.set_params(warm_start=True)
        estimator.coef_ = start.slopes[None].copy()
        estimator.intercept_ = np.array([start.intercept])
    fit_estimator(learner, estimator, settings, x, y.astype(int), weight)
    if learner == "logistic":
        return Linear(estimator.coef_[0], float(estimator.intercept_[0]))
    return Trees(learner, estimator)


def fit_regression(x: Floats, target: Floats, weight: Floats, seed: int) -> Any:
    """Return boosted trees that follow `target` closely, to imitate another model's scores."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    settings = FitSettings(len(x), x.shape[1], seed)
    estimator = HistGradientBoostingRegressor(
        max_iter=150,
        max_depth=5,
        min_samples_leaf=max(2, settings.leaf // 2),
        early_stopping=False,
        random_state=seed,
    )
    return fit_estimator("gradient-boosting", estimator, settings, x, target, weight)
