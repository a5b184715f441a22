"""Mini-batch training of a logistic model, for FairBatch and adversarial debiasing.

A fit takes tens of thousands of tiny steps, on which NumPy's overhead would outweigh the
arithmetic many times over. So the steps are plain loops that numba compiles on first use.
"""

from math import ceil, exp, sqrt

import numpy as np
from numba import njit

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.learners import Linear

_BATCH = 32
_MOST_BATCHES = 128
_FEWEST_BATCHES = 20


def epoch_shape(rows: int) -> tuple[int, int]:
    """Batches per epoch and rows per batch.

    A large table gets larger batches rather than more of them, and a small one is gone over more
    than once, so that both get about as many steps as a logistic model needs.
    """
    size = max(_BATCH, ceil(rows / _MOST_BATCHES))
    return max(_FEWEST_BATCHES, ceil(rows / size)), size


def with_intercept(x: Floats) -> Floats:
    return np.ascontiguousarray(np.column_stack([x, np.ones(len(x))]))


def adam_state(parameters: Floats) -> Floats:
    """Rows: the parameters, the gradient's running mean and square, and room for the gradient."""
    return np.vstack([parameters, np.zeros((3, len(parameters)))])


def linear_model(state: Floats) -> Linear:
    return Linear(state[0, :-1].copy(), float(state[0, -1]))


@njit
def _adam(state: Floats, step: int) -> None:
    """Kingma and Ba's update, at a rate of 0.001."""
    rate = 0.001 * sqrt(1 - 0.999**step) / (1 - 0.9**step)
    for j in range(state.shape[1]):
        state[1, j] += 0.1 * (state[3, j] - state[1, j])
        state[2, j] += 0.001 * (state[3, j] * state[3, j] - state[2, j])
        state[0, j] -= rate * state[1, j] / (sqrt(state[2, j]) + 1e-8)
        state[3, j] = 0.0


@njit
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@njit
def _add(target: Floats, factor: float, values: Floats) -> None:
    for j in range(len(target)):
        target[j] += factor * values[j]


@njit(nogil=True)
def logistic_epoch(state: Floats, steps_before: int, x: Floats, y: Bools, batches: Ints) -> None:
    for index in range(len(batches)):
        for row in batches[index]:
            error = 1 / (1 + exp(-_dot(x[row], state[0]))) - y[row]
            _add(state[3], error / batches.shape[1], x[row])
        _adam(state, steps_before + index + 1)


@njit
def add_gradients(
    predictor: Floats,
    adversary: Floats,
    helps_adversary: Floats,
    x: Floats,
    y: bool,
    group: int,
    weight: float,
) -> None:
    """One row's part of each player's own gradient, and of the adversary's loss by the predictor.

    The adversary's parameters are its sharpness c, then for each group the weights of s, s·y,
    s·(1 − y) and 1, where s is the predictor's score sharpened by 1 + |c|.
    """
    rival, gradient = adversary[0], adversary[3]
    z, sharpness, side = _dot(x, predictor[0]), 1 + abs(rival[0]), 1 if y else 2
    s, total, pull = 1 / (1 + exp(-sharpness * z)), 0.0, 0.0
    for at in range(1, len(rival), 4):
        total += exp((rival[at] + rival[at + side]) * s + rival[at + 3])
    for at in range(1, len(rival), 4):
        slope = rival[at] + rival[at + side]
        error = weight * (exp(slope * s + rival[at + 3]) / total - (at // 4 == group))
        gradient[at] += error * s
        gradient[at + side] += error * s
        gradient[at + 3] += error
        pull += error * slope * s * (1 - s)
    gradient[0] += pull * (z if rival[0] >= 0 else -z)
    _add(helps_adversary, pull * sharpness, x)
    _add(predictor[3], weight * (1 / (1 + exp(-z)) - y), x)


@njit
def oppose(gradient: Floats, helps_adversary: Floats, alpha: float) -> None:
    """Remove the gradient's part along the adversary's, and push the other way."""
    length = sqrt(_dot(helps_adversary, helps_adversary)) + 1e-12
    _add(gradient, -_dot(gradient, helps_adversary) / (length * length) - alpha, helps_adversary)


@njit(nogil=True)
def adversarial_epoch(
    players: tuple[Floats, Floats],
    steps_before: int,
    rows: tuple[Floats, Bools, Ints],
    batches: Ints,
    weights: Floats,
    alpha: float,
) -> None:
    """`weights` match `batches`, and sum to 1 in each."""
    (predictor, adversary), (x, y, group) = players, rows
    for index in range(len(batches)):
        helps = np.zeros(x.shape[1])
        for place in range(batches.shape[1]):
            row = batches[index, place]
            add_gradients(
                predictor, adversary, helps, x[row], y[row], group[row], weights[index, place]
            )
        oppose(predictor[3], helps, alpha)
        _adam(predictor, steps_before + index + 1)
        _adam(adversary, steps_before + index + 1)
