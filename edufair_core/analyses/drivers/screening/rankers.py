"""The folds of the screening, and its two linear ways of scoring terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from edufair_core.analyses.drivers.screening.l1_logistic import l1_logistic
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.modelling.learners import Linear
from edufair_core.runtime.progress import Progress

FOLDS = 5

_STRENGTHS = np.logspace(-2, 0, 9)
# This many held-out rows are enough to choose a penalty.
ENOUGH_HELD_OUT = 5_000

Split = tuple[Ints, Ints]
"""The rows to fit on, and those held out."""


def deal(student: Ints, stratum: Ints, rng: np.random.Generator) -> list[Split]:
    """Deal five folds of whole students, each with its share of every stratum."""
    _, first, own = np.unique(student, return_index=True, return_inverse=True)
    order = np.lexsort((rng.random(len(first)), stratum[first]))
    fold = (np.argsort(order) % FOLDS)[own]
    return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]


def cross_validated_lasso(z: Floats, y: Floats, weight: Floats, folds: Sequence[Split]) -> Any:
    """`z` must be standardised. The result has `coef_` and `alpha_`."""
    from sklearn.linear_model import LassoCV

    lasso = LassoCV(alphas=30, eps=0.03, cv=folds, max_iter=5_000)
    return lasso.fit(z, y / y.std(), sample_weight=weight)


def lasso_again(z: Floats, y: Floats, weight: Floats, penalty: float, rows: Ints) -> Floats:
    from sklearn.linear_model import Lasso

    lasso = Lasso(alpha=penalty, max_iter=5_000, precompute=len(rows) > z.shape[1])
    return np.asarray(lasso.fit(z[rows], y[rows] / y.std(), sample_weight=weight[rows]).coef_)


@dataclass(frozen=True, eq=False)
class TargetClasses:
    """`members` has a row for each class that is set against the rest: one for pass or fail."""

    label: Ints
    codes: tuple[int, ...]

    @property
    def members(self) -> Bools:
        return np.asarray(self.label == np.array(self.codes)[:, None])


def logistic_fits(
    z: Floats,
    classes: TargetClasses,
    weight: Floats,
    strength: float,
    rows: Ints,
    starts: Sequence[Linear] = (),
) -> list[Linear]:
    """Return a fit for each class. `starts` are those of a similar penalty or of similar rows."""
    x = np.asfortranarray(z[rows])
    return [
        l1_logistic(x, member[rows], weight[rows], strength, starts[index] if starts else None)
        for index, member in enumerate(classes.members)
    ]


def best_strength(
    z: Floats, classes: TargetClasses, weight: Floats, folds: Sequence[Split], progress: Progress
) -> float:
    """Choose by held-out log loss. Weak penalties are slow, so stop after two worse steps."""
    losses: list[float] = []
    folds = folds[: -(-ENOUGH_HELD_OUT // len(folds[0][1]))]
    fits: list[list[Linear]] = [[] for _ in folds]
    for strength in _STRENGTHS:
        loss = 0.0
        for fold, (train, test) in enumerate(folds):
            progress.check()
            fits[fold] = logistic_fits(z, classes, weight, strength, train, fits[fold])
            for fit, member in zip(fits[fold], classes.members, strict=True):
                logit = z[test] @ fit.slopes + fit.intercept
                signed = np.where(member[test], -logit, logit)
                loss += float(weight[test] @ np.logaddexp(0, signed))
        losses.append(loss)
        if len(losses) > 2 and losses[-3] < losses[-2] < losses[-1]:
            break
    return float(_STRENGTHS[np.argmin(losses)])
