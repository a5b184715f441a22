"""Newton's method for logistic regression, with the penalty of scikit-learn's default.

A comparison makes hundreds of these fits. scikit-learn spends most of each on a new Hessian for
every step. Here one serves for as long as the steps converge quickly, and is summed in single
precision. The gradient is exact, so the optimum is the same.
"""

import numpy as np
from scipy.special import expit

from edufair_core.arrays import Bools, Floats
from edufair_core.modelling.matrices import Matrix, dense_blocks

# A fit ends once a step promises to lower the loss, summed over all rows, by less than this.
_TOLERANCE = 1e-6
# A Hessian is kept while each step promises at most this share of what the one before did.
_QUICK_ENOUGH = 0.2
_MOST_STEPS = 200
_STEP_SIZES = 0.5 ** np.arange(30)
# A block stays in the processor's cache, and is too short for single precision to lose much.
_ROWS_IN_A_BLOCK = 2048


def best_coefficients(x: Matrix, y: Bools, weight: Floats, start: Floats) -> Floats:
    """Return the slopes and then the intercept that minimise the weighted, penalised loss."""
    is_slope, against = np.append(np.ones(x.shape[1]), 0), np.where(y, -1.0, 1.0)

    def log_odds(coefficients: Floats) -> Floats:
        return np.asarray(x @ coefficients[:-1] + coefficients[-1])

    def loss(coefficients: Floats, odds: Floats) -> float:
        return float(weight @ np.logaddexp(0, against * odds) + is_slope @ coefficients**2 / 2)

    # From a start that is worse than knowing nothing, Newton's steps could be lost.
    starts = (start, log_odds(start)), (np.zeros(len(start)), np.zeros(len(y)))
    coefficients, odds = min(starts, key=lambda own: loss(*own))
    lowest, hessian, promised = loss(coefficients, odds), None, np.inf
    for _ in range(_MOST_STEPS):
        chance = expit(odds)
        error = weight * (chance - y)
        gradient = np.append(error @ x, error.sum()) + is_slope * coefficients
        step = None if hessian is None else np.linalg.solve(hessian, gradient)
        if step is None or gradient @ step > max(_TOLERANCE, _QUICK_ENOUGH * promised):
            hessian = _hessian(x, weight * chance * expit(-odds)) + np.diag(is_slope)
            step = np.linalg.solve(hessian, gradient)
        if (promised := gradient @ step) < _TOLERANCE:
            return np.asarray(coefficients - step)
        move = log_odds(step)
        for size in _STEP_SIZES:
            trial = coefficients - size * step, odds - size * move
            if (reached := loss(*trial)) < lowest:
                (coefficients, odds), lowest = trial, reached
                break
        else:
            break
    return coefficients


def _hessian(x: Matrix, curvature: Floats) -> Floats:
    roots, done = np.sqrt(curvature).astype(np.float32)[:, None], 0
    total = np.zeros((x.shape[1] + 1, x.shape[1] + 1))
    for block in dense_blocks(x, _ROWS_IN_A_BLOCK):
        scaled = np.ones((len(block), len(total)), np.float32)
        scaled[:, :-1] = block
        scaled *= roots[done : (done := done + len(block))]
        total += scaled.T @ scaled
    return total
