"""Adversarial debiasing of a logistic model, for equalised odds."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import expit

from edufair_core.arrays import Floats
from edufair_core.debias.base import Context, FitDebiaser, Rows
from edufair_core.debias.cards import Card, Setting, Slot
from edufair_core.debias.descent import Adam, epoch_shape, with_intercept
from edufair_core.learners import Linear, Model
from edufair_core.terms import LEARNERS

_FEWEST_STEPS = 6000


@dataclass(frozen=True)
class Batch:
    """`group` is one-hot, and `weight` sums to 1."""

    x: Floats
    y: Floats
    group: Floats
    weight: Floats


def gradients(predictor: Floats, adversary: Floats, batch: Batch) -> tuple[Floats, Floats, Floats]:
    """Of the predictor's loss, and of the adversary's loss by the predictor and by the adversary.

    The adversary is its sharpness c, then weights for s, s·y, s·(1 − y) and 1 for each group.
    """
    sharpness, weights = 1 + abs(adversary[0]), adversary[1:].reshape(4, -1)
    z = batch.x @ predictor
    s = expit(sharpness * z)
    inputs = np.array([s, s * batch.y, s - s * batch.y, np.ones(len(s))])
    odds = np.exp(inputs.T @ weights)
    error = (odds / odds.sum(axis=1, keepdims=True) - batch.group) * batch.weight[:, None]
    # The first three inputs are proportional to s, so their pull on it needs no division by s.
    by_sharpened = ((weights[:3] @ error.T) * inputs[:3]).sum(axis=0) * (1 - s)
    by_adversary = np.append(np.sign(adversary[0]) * (by_sharpened @ z), inputs @ error)
    own = ((expit(z) - batch.y) * batch.weight) @ batch.x
    return own, sharpness * (by_sharpened @ batch.x), by_adversary


def opposing(own: Floats, helps_adversary: Floats, alpha: float) -> Floats:
    """The predictor's gradient with its part along the adversary's turned against it."""
    unit = helps_adversary / (np.sqrt(helps_adversary @ helps_adversary) + 1e-12)
    return np.asarray(own - (own @ unit) * unit - alpha * helps_adversary)


class AdversarialDebiasing(FitDebiaser):
    card = Card(
        "adversarial-debiasing",
        "Adversarial debiasing",
        "Trains a logistic model against a rival that tries to guess each student's group from "
        "the score and the outcome.",
        "Zhang, Lemoine and Mitchell 2018",
        Slot.FITTING,
        "model",
        settings=(
            Setting("alpha", "Weight of the rival", 0.5, (0, 5)),
            Setting("epochs", "Epochs", 100, (1, 1000)),
        ),
    )

    def fit(self, rows: Rows, context: Context) -> Model:
        if context.learner != "logistic":
            context.note(
                f"Adversarial debiasing cannot train trees, so {LEARNERS[context.learner]} was "
                "replaced by a logistic model"
            )
        x, rng, alpha = (
            with_intercept(rows.x),
            np.random.default_rng(context.seed),
            self.number("alpha"),
        )
        y, group, shape = (
            rows.y.astype(float),
            np.eye(rows.groups)[rows.group],
            epoch_shape(len(rows)),
        )
        predictor = Adam(np.zeros(x.shape[1]))
        adversary = Adam(np.append(1.0, rng.normal(0, 0.1, 4 * rows.groups)))
        for _ in range(max(int(self.number("epochs")), ceil(_FEWEST_STEPS / shape[0]))):
            context.progress.check()
            order = np.resize(rng.permutation(len(rows)), shape)
            weight = rows.weight[order] / rows.weight[order].sum(axis=1, keepdims=True)
            for batch in map(Batch, x[order], y[order], group[order], weight):
                own, helps, rival = gradients(predictor.parameters, adversary.parameters, batch)
                predictor.step(opposing(own, helps, alpha))
                adversary.step(rival)
        return Linear(predictor.parameters[:-1], float(predictor.parameters[-1]))
