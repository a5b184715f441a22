"""Adversarial debiasing of a logistic model, for equalised odds."""

from math import ceil

import numpy as np

from edufair_core.debias.base import Context, FitDebiaser, Rows
from edufair_core.debias.cards import Card, Setting, Slot
from edufair_core.modelling.learners import Model
from edufair_core.vocabulary import LEARNERS

_FEWEST_STEPS = 6000


class AdversarialDebiasing(FitDebiaser):
    card = Card(
        "adversarial-debiasing",
        "Adversarial debiasing",
        "Trains a logistic model against a rival that tries to guess each student's group from "
        "the score and the outcome.",
        "Zhang, Lemoine and Mitchell 2018",
        Slot.FITTING,
        "model",
        learner="logistic",
        settings=(
            Setting("alpha", "Weight of the rival", 0.5, (0, 5)),
            Setting("epochs", "Epochs", 100, (1, 1000)),
        ),
    )

    def fit(self, rows: Rows, context: Context) -> Model:
        from edufair_core.debias.during import descent

        if context.learner != "logistic":
            context.note(
                f"Adversarial debiasing cannot train trees, so {LEARNERS[context.learner]} was "
                "replaced by a logistic model"
            )
        x, rng = descent.with_intercept(rows.x), np.random.default_rng(context.seed)
        shape = descent.epoch_shape(len(rows))
        players = (
            descent.adam_state(np.zeros(x.shape[1])),
            descent.adam_state(np.append(1.0, rng.normal(0, 0.1, 4 * rows.groups))),
        )
        for epoch in range(max(int(self.number("epochs")), ceil(_FEWEST_STEPS / shape[0]))):
            context.progress.check()
            batches = np.resize(rng.permutation(len(rows)), shape)
            weights = rows.weight[batches] / rows.weight[batches].sum(axis=1, keepdims=True)
            drawn = x.take(batches, 0), rows.y[batches], rows.group[batches]
            descent.adversarial_epoch(
                players, epoch * shape[0], drawn, weights, self.number("alpha")
            )
        return descent.linear_model(players[0])
