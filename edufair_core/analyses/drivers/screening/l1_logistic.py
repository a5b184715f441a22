"""Logistic regression with an L1 penalty, as a series of weighted LASSO fits.

This is Newton's method, as in glmnet (Friedman, Hastie and Tibshirani 2010). liblinear passes over
all rows for each small step, and a column beside its own square needs thousands of those.
"""

import numpy as np
from scipy.special import expit, logit

from edufair_core.arrays import Bools, Floats
from edufair_core.modelling.learners import Linear

_MOST_STEPS = 25
# A step that moves the log-odds by about 0.03 leaves the next one next to nothing to do.
_SETTLED = 1e-3
_LEAST_VARIANCE = 1e-5


def l1_logistic(
    x: Floats, y: Bools, weight: Floats, strength: float, start: Linear | None = None
) -> Linear:
    """`strength` is scikit-learn's C. From a similar fit as the `start`, it takes fewer steps."""
    rate = np.clip(np.average(y, weights=weight), _LEAST_VARIANCE, 1 - _LEAST_VARIANCE)
    fit = start or Linear(np.zeros(x.shape[1]), float(logit(rate)))
    slopes, intercept = fit.slopes.copy(), fit.intercept
    log_odds, is_settled = x @ slopes + intercept, False
    used = slopes != 0
    for _ in range(_MOST_STEPS):
        chance = expit(log_odds)
        # A slope stays at 0 unless its gradient outweighs the penalty, so most need no fitting.
        joining = ~used & (np.abs((weight * (y - chance)) @ x) > 1 / strength)
        if is_settled and not joining.any():
            break
        used |= joining
        variance = np.maximum(chance * (1 - chance), _LEAST_VARIANCE)
        target, own = log_odds + (y - chance) / variance, x[:, used]
        step = _lasso(own, target, weight * variance, 1 / strength, slopes[used])
        slopes[used], intercept = step.slopes, step.intercept
        before, log_odds = log_odds, own @ step.slopes + intercept
        moved = (log_odds - before) ** 2 @ (weight * variance) / (weight @ variance)
        is_settled = moved < _SETTLED
    return Linear(slopes, intercept)


def _lasso(x: Floats, target: Floats, weight: Floats, penalty: float, start: Floats) -> Linear:
    """Minimise half the weighted squared error, plus `penalty` times the slopes' sizes.

    scikit-learn's `Lasso` would spend several times as long on checks as on these small fits.
    """
    from sklearn.linear_model import lasso_path

    shares, roots = weight / weight.sum(), np.sqrt(weight)
    means, mean = shares @ x, float(shares @ target)
    if not x.shape[1]:
        return Linear(start, mean)
    _, path, _ = lasso_path(
        np.asfortranarray((x - means) * roots[:, None]),
        (target - mean) * roots,
        alphas=[penalty / len(x)],
        precompute=len(x) > x.shape[1],
        coef_init=start,
        check_input=False,
        max_iter=50_000,
        tol=1e-5,
    )
    return Linear(path[:, 0], mean - float(means @ path[:, 0]))
