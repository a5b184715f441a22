"""The six libraries' estimators. Each is imported late: it costs time, and two need OpenMP."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, cast

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.errors import InputError
from edufair_core.vocabulary import LEARNERS, Learner

# Beyond this, a Hessian costs more than the many cheap steps of L-BFGS.
MOST_COLUMNS_FOR_NEWTON = 300
# Below this many rows, threads cost more than they save.
_ROWS_FOR_THREADS = 20_000
# A quick model has this many times fewer trees, and boosting takes as many times longer steps.
_QUICKER = 5

Size = Literal["full", "quick", "shallow"]
"""A `quick` tree model stands in for a full one in a loop. A `shallow` one cannot memorise."""


@dataclass(frozen=True)
class FitSettings:
    """The size of a fit, and the settings of the trees that follow from it."""

    rows: int
    columns: int
    seed: int
    size: Size = "full"
    classes: int = 2
    regression: bool = False

    @property
    def shallow(self) -> bool:
        return self.size == "shallow"

    @property
    def stride(self) -> int:
        return _QUICKER if self.size == "quick" else 1

    @property
    def threads(self) -> int:
        return threads_for(self.rows)

    @property
    def leaf(self) -> int:
        """A leaf has at least this many rows, so few that one classroom's table can be split."""
        return int(np.clip(self.rows // 25, 2, 20))

    @property
    def depth(self) -> int:
        if self.shallow or self.rows < 2_000:
            return 3
        return 4 if self.rows < 20_000 else 6

    @property
    def trees(self) -> int:
        if self.shallow:
            return 60
        return (100 if self.rows < 2_000 else 200) // self.stride

    @property
    def rate(self) -> float:
        return 0.1 if self.shallow else 0.05 * self.stride


def new_estimator(learner: Learner, settings: FitSettings) -> Any:
    try:
        return _ESTIMATORS[learner](settings)
    except OSError as error:
        raise InputError(
            f"{LEARNERS[learner]} could not be loaded ({error}). On macOS run "
            "`brew install libomp`, or choose another model."
        ) from None


def fit_estimator(
    learner: Learner,
    estimator: Any,
    settings: FitSettings,
    x: Floats,
    y: Ints | Floats,
    weight: Floats,
) -> Any:
    """Fit a library's estimator with the right number of threads, and return it."""
    # Several libraries take a much slower path when given weights, even equal ones.
    unequal = weight if np.ptp(weight) else None
    if learner == "gradient-boosting" and unequal is not None:
        x = _binned(x)
    with openmp_threads(learner, settings.threads):
        return estimator.fit(x, y, sample_weight=unequal)


def _binned(x: Floats) -> Floats:
    """Return `x` with each value moved to the nearest of its column's 255 quantiles.

    scikit-learn then takes those as its bins. With weights, it would find them one percentile at a
    time, at 50 times the cost of the trees.
    """
    ordered = np.sort(x[:: 1 + len(x) // 200_000], axis=0)
    binned = np.empty_like(x)
    for index, column in enumerate(ordered.T):
        if len(levels := np.unique(column)) > 255:
            levels = np.unique(column[np.linspace(0, len(column) - 1, 255).astype(int)])
        binned[:, index] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, x[:, index])]
    return binned


def threads_for(rows: int) -> int:
    if rows < _ROWS_FOR_THREADS:
        return 1
    from loky import cpu_count

    return int(os.environ.get("OMP_NUM_THREADS") or cpu_count(only_physical_cores=True))


@cache
def _openmp_pools() -> Any:
    import sklearn  # noqa: F401 (only the pools of loaded libraries are found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")


def sklearn_threads(threads: int) -> AbstractContextManager[object]:
    """Return a context that limits the threads of scikit-learn's own compiled loops."""
    return cast(AbstractContextManager[object], _openmp_pools().limit(limits=threads))


def openmp_threads(learner: Learner, threads: int) -> AbstractContextManager[object]:
    """Return that limit for gradient boosting. The other learners have a setting of their own."""
    return sklearn_threads(threads) if learner == "gradient-boosting" else nullcontext()


def _logistic(settings: FitSettings) -> Any:
    from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV

    if settings.regression:
        # Among many rows the penalty hardly matters, and choosing it would fill the memory.
        return RidgeCV(np.logspace(-2, 4, 13)) if settings.rows < _ROWS_FOR_THREADS else Ridge()
    solver = "newton-cholesky" if settings.columns <= MOST_COLUMNS_FOR_NEWTON else "lbfgs"
    return LogisticRegression(solver=solver, max_iter=1000)


def _forest(settings: FitSettings) -> Any:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestRegressor if settings.regression else RandomForestClassifier
    return kind(
        max_features=1 / 3 if settings.regression else "sqrt",
        n_estimators=60 if settings.shallow else 200 // settings.stride,
        # A tree may need a level for each class, or it never gets to the small ones.
        max_depth=6 if settings.shallow else 10 + settings.classes,
        min_samples_leaf=max(settings.leaf // 4, min(settings.rows, 100_000) // 2_000, 2),
        max_samples=100_000 if settings.rows > 100_000 else None,
        n_jobs=settings.threads,
        random_state=settings.seed,
    )


def _gradient_boosting(settings: FitSettings) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    kind = HistGradientBoostingRegressor if settings.regression else HistGradientBoostingClassifier
    return kind(
        max_iter=settings.trees,
        learning_rate=settings.rate,
        max_depth=settings.depth,
        min_samples_leaf=settings.leaf,
        l2_regularization=1.0,
        early_stopping=False,
        random_state=settings.seed,
    )


def _xgboost(settings: FitSettings) -> Any:
    from xgboost import XGBClassifier, XGBRegressor

    kind = XGBRegressor if settings.regression else XGBClassifier
    return kind(
        n_estimators=settings.trees,
        learning_rate=settings.rate,
        max_depth=settings.depth,
        importance_type="total_gain",
        n_jobs=settings.threads,
        random_state=settings.seed,
    )


def _lightgbm(settings: FitSettings) -> Any:
    from lightgbm import LGBMClassifier, LGBMRegressor

    kind = LGBMRegressor if settings.regression else LGBMClassifier
    return kind(
        n_estimators=settings.trees,
        learning_rate=settings.rate,
        max_depth=settings.depth,
        num_leaves=min(31, 2**settings.depth),
        min_child_samples=settings.leaf,
        reg_lambda=1.0,
        deterministic=True,
        force_col_wise=True,
        n_jobs=settings.threads,
        random_state=settings.seed,
        verbose=-1,
    )


def _catboost(settings: FitSettings) -> Any:
    from catboost import CatBoostClassifier, CatBoostRegressor

    kind = CatBoostRegressor if settings.regression else CatBoostClassifier
    return kind(
        iterations=settings.trees * 3 // 2,
        learning_rate=settings.rate,
        depth=settings.depth + 1,
        border_count=128,
        thread_count=settings.threads,
        random_seed=settings.seed,
        allow_writing_files=False,
        verbose=False,
    )


_ESTIMATORS: dict[Learner, Callable[[FitSettings], Any]] = {
    "logistic": _logistic,
    "random-forest": _forest,
    "gradient-boosting": _gradient_boosting,
    "xgboost": _xgboost,
    "lightgbm": _lightgbm,
    "catboost": _catboost,
}
