"""What the two gradient-trained methods share: Adam, and the size of an epoch."""

from math import ceil

import numpy as np

from edufair_core.arrays import Floats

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
    return np.column_stack([x, np.ones(len(x))])


class Adam:
    """Kingma and Ba's optimiser, at a rate of 0.001. It changes `parameters` in place."""

    def __init__(self, parameters: Floats) -> None:
        self.parameters = parameters
        self._mean, self._square = np.zeros_like(parameters), np.zeros_like(parameters)
        self._steps = 0

    def step(self, gradient: Floats) -> None:
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient * gradient - self._square)
        rate = 0.001 * (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        self.parameters -= rate * self._mean / (np.sqrt(self._square) + 1e-8)
