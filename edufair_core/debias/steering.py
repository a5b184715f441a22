"""The scores that steer a method which reweights and refits a tree model round after round."""

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.debias.base import INNER_FOLDS, Context, Rows
from edufair_core.stats.dealing import deal


class Steering:
    """Gives each row a score from a model that was fitted without it.

    A tree model's errors on its own training rows are near 0, and would steer nothing. Weights
    move little in one round, so each round refits only one of the inner folds, in turn.
    """

    def __init__(self, rows: Rows, context: Context) -> None:
        self._rows, self._context = rows, context
        self._fold = deal(rows.y, rows.student, INNER_FOLDS, context.seed)
        self._refits = [
            context.refits(rows.x, rows.y, self._fold != index) for index in range(INNER_FOLDS)
        ]
        self._score = np.empty(len(rows))
        self._weights: dict[int, Floats] = {}
        self._rounds = 0

    @property
    def weight(self) -> Floats:
        """The weights that the present scores stand for: the mean of those behind each fold."""
        return np.asarray(np.mean(list(self._weights.values()), axis=0))

    def scores(self, weight: Floats) -> Floats:
        """Return the scores after one more round under these weights."""
        for index in [self._rounds % INNER_FOLDS] if self._rounds else range(INNER_FOLDS):
            if index not in self._weights or not np.array_equal(self._weights[index], weight):
                self._refit(index, weight)
        self._rounds += 1
        return self._score.copy()

    def _refit(self, index: int, weight: Floats) -> None:
        rows, held = self._rows, self._fold == index
        self._context.progress.check()
        model = self._refits[index](weight[~held])
        self._score[held], self._weights[index] = model.predict(rows.x[held]), weight
