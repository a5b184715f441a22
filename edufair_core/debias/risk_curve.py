"""The calibration of supplied scores: from any scale to a risk, and back again."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.special import expit, logit, ndtri, xlogy

from edufair_core.arrays import Bools, Floats
from edufair_core.modelling.learners import Linear, fit_learner
from edufair_core.stats.cutoffs import NEVER
from edufair_core.stats.round_numbers import between, round_step

_MOST_PIECES = 20
_ROWS_PER_PIECE = 40
# A score that says nothing about the outcome must still keep its order.
_LEAST_SLOPE = 0.02


@dataclass(frozen=True)
class RiskCurve:
    """A rising line through round `scores` and their `risks`. By default a score is its own risk.

    With `whole`, the scores are the numbers of bands, and a risk goes back to the nearest band.
    """

    scores: tuple[float, ...] = (0.0, 1.0)
    risks: tuple[float, ...] = (0.0, 1.0)
    whole: bool = False

    @classmethod
    def fit(cls, score: Floats, y: Bools, weight: Floats, bands: int = 0) -> Self:
        """Fit Platt scaling to the score's place in its range or to its rank, whichever fits best.

        The first suits a probability in other units, and the second suits points or counts.
        """
        knots = np.arange(1.0, bands + 1) if bands else _round_knots(score)
        in_order = np.sort(score)
        rank = (in_order.searchsorted(knots) + in_order.searchsorted(knots, "right")) / 2
        place = (knots - knots[0]) / np.ptp(knots)
        shapes = logit(0.002 + 0.996 * place), ndtri((rank + 1) / (len(score) + 2)) + place / 100

        def loss(risks: Floats) -> float:
            risk = np.interp(score, knots, risks)
            return -float(weight @ (xlogy(y, risk) + xlogy(~y, 1 - risk)))

        fitted = [_platt(shape, np.interp(score, knots, shape), y, weight) for shape in shapes]
        return cls(tuple(knots.tolist()), tuple(min(fitted, key=loss).tolist()), bool(bands))

    def risk(self, score: Floats | float) -> Floats:
        return np.asarray(np.interp(score, self.scores, self.risks))

    def score(self, risk: Floats | float) -> Floats:
        score = np.asarray(np.interp(risk, self.risks, self.scores))
        return np.floor(score + 0.5) if self.whole else score

    def cutoff(self, risk: Floats) -> Floats:
        """Return the lowest scores that have at least these risks."""
        return np.asarray(np.interp(risk, self.risks, self.scores, left=-NEVER, right=NEVER))


def _round_knots(score: Floats) -> Floats:
    """Return round numbers between quantiles, and two coarse ends, so that no score is kept."""
    span = float(np.ptp(score)) or 1.0
    coarse = round_step(span / 4)
    low = np.floor(score.min() / coarse) * coarse
    high = max(np.ceil(score.max() / coarse) * coarse, low + coarse)
    pieces = int(np.clip(len(score) // _ROWS_PER_PIECE, 2, _MOST_PIECES))
    quantiles = np.unique(np.quantile(score, (np.arange(pieces) + 0.5) / pieces))
    return np.unique([low, *(between(*pair) for pair in pairwise(quantiles.tolist())), high])


def _platt(at_knots: Floats, at_rows: Floats, y: Bools, weight: Floats) -> Floats:
    model = fit_learner("logistic", at_rows[:, None], y, weight, 0)
    if isinstance(model, Linear) and model.slopes[0] >= _LEAST_SLOPE:
        risks = model.predict(at_knots[:, None])
    else:
        rate = np.clip(np.average(y, weights=weight), 0.001, 0.999)
        risks = expit(logit(rate) + _LEAST_SLOPE * (at_knots - at_rows.mean()))
    # Where the curve levels off at 0 or 1, it must still rise to have a way back.
    return np.asarray(risks * (1 - 1e-4) + np.linspace(1e-5, 9e-5, len(risks)))
