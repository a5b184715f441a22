"""Mini-batch training of a logistic model, for FairBatch and adversarial debiasing.

A fit takes tens of thousands of tiny steps, on which NumPy's overhead would outweigh the
arithmetic many times over. So the steps are plain loops that numba compiles on first use.
An epoch is given its rows by batch and place: fetching each in its turn would wait on memory.
"""

from collections.abc import Callable
from contextlib import suppress
from math import ceil, exp, sqrt
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.modelling.learners import Linear

_BATCH = 32
_MOST_BATCHES = 128
_FEWEST_BATCHES = 20

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled(function: Function) -> Function:
    """Compile a function on first use, and keep the machine code beside Python's byte code."""
    # The processor does several terms at once if sums take any order and divisions go unchecked.
    compiled: Any = njit(nogil=True, fastmath={"reassoc"}, error_model="numpy")(function)
    # numba raises this if it finds no folder that it may write to.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def epoch_shape(rows: int) -> tuple[int, int]:
    """Return the number of batches in an epoch, and of rows in a batch.

    A large table gets larger batches rather than more of them, and a small one is gone over more
    than once, so that both get about as many steps as a logistic model needs.
    """
    size = max(_BATCH, ceil(rows / _MOST_BATCHES))
    return max(_FEWEST_BATCHES, ceil(rows / size)), size


def draw_batches(weights: Floats, rng: np.random.Generator) -> Ints:
    """Return an epoch's rows by batch. They are drawn as by `rng.choice`, only faster."""
    limits, shape = weights.cumsum(), epoch_shape(len(weights))
    limits /= limits[-1]
    rows, starts = np.empty(shape, np.int64), np.empty(2 ** len(weights).bit_length(), np.int32)
    _look_up(limits, rng.random(rows.size), starts, rows.ravel())
    return rows


@_compiled
def _look_up(limits: Floats, lots: Floats, starts: Ints, rows: Ints) -> None:
    """Chen and Asau's guide table: a search starts at the first row in its slice of 0 to 1."""
    row = 0
    for part in range(len(starts)):
        while limits[row] <= part / len(starts):
            row += 1
        starts[part] = row
    for place in range(len(lots)):
        rows[place] = starts[int(lots[place] * len(starts))]
    for place in range(len(lots)):
        # One step without a branch settles nearly every search.
        row = rows[place] + (limits[rows[place]] <= lots[place])
        while limits[row] <= lots[place]:
            row += 1
        rows[place] = row


def with_intercept(x: Floats) -> Floats:
    """Return the rows in single precision, since an epoch mostly waits for them to be fetched."""
    return np.ascontiguousarray(np.column_stack([x, np.ones(len(x))]), np.float32)


def adam_state(parameters: Floats) -> Floats:
    """Return four rows: the parameters, the running mean and square, and the gradient."""
    return np.vstack([parameters, np.zeros((3, len(parameters)))])


def linear_model(state: Floats) -> Linear:
    return Linear(state[0, :-1].copy(), float(state[0, -1]))


@_compiled
def _adam(state: Floats, step: int) -> None:
    """Apply Kingma and Ba's update at a rate of 0.001, and clear the gradient."""
    rate = 0.001 * sqrt(1 - 0.999**step) / (1 - 0.9**step)
    for j in range(state.shape[1]):
        state[1, j] += 0.1 * (state[3, j] - state[1, j])
        state[2, j] += 0.001 * (state[3, j] * state[3, j] - state[2, j])
        state[0, j] -= rate * state[1, j] / (sqrt(state[2, j]) + 1e-8)
        state[3, j] = 0.0


@_compiled
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@_compiled
def _add(target: Floats, factor: float, values: Floats) -> None:
    for j in range(len(target)):
        target[j] += factor * values[j]


@_compiled
def logistic_epoch(state: Floats, steps_before: int, x: Floats, y: Bools) -> None:
    for index in range(len(x)):
        log_odds = x[index] @ state[0].astype(x.dtype)
        errors = (1 / (1 + np.exp(-log_odds)) - y[index]) / len(log_odds)
        state[3] = errors.astype(x.dtype) @ x[index]
        _adam(state, steps_before + index + 1)


@_compiled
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


@_compiled
def oppose(gradient: Floats, helps_adversary: Floats, alpha: float) -> None:
    """Remove the gradient's part along the adversary's, and push the other way."""
    length = sqrt(_dot(helps_adversary, helps_adversary)) + 1e-12
    _add(gradient, -_dot(gradient, helps_adversary) / (length * length) - alpha, helps_adversary)


@_compiled
def adversarial_epoch(
    players: tuple[Floats, Floats],
    steps_before: int,
    rows: tuple[Floats, Bools, Ints],
    weights: Floats,
    alpha: float,
) -> None:
    """Train the predictor and the adversary for one epoch. `weights` sum to 1 in each batch."""
    (predictor, adversary), (x, y, group) = players, rows
    for index in range(len(x)):
        helps = np.zeros(x.shape[2])
        for place in range(x.shape[1]):
            at = index, place
            add_gradients(predictor, adversary, helps, x[at], y[at], group[at], weights[at])
        oppose(predictor[3], helps, alpha)
        _adam(predictor, steps_before + index + 1)
        _adam(adversary, steps_before + index + 1)
