"""Jiang and Nachum's correction of label bias: reweight, refit, and look at the decisions."""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

import numpy as np
from scipy.special import expit

from edufair_core.arrays import Bools, Floats
from edufair_core.debias.base import Context, FitDebiaser, Rows
from edufair_core.debias.cards import Card, Setting, Slot
from edufair_core.modelling.learners import Model

_CLOSE_ENOUGH = 0.005


def _card(suffix: str, name: str, goal: str) -> Card:
    return Card(
        f"label-debias-{suffix}",
        f"Label correction ({name})",
        f"Retrains again and again, shifting weight between each group's outcomes until {goal}.",
        "Jiang and Nachum 2020",
        Slot.FITTING,
        "label",
        uses_cutoff=True,
        settings=(
            Setting("rounds", "Most rounds, logistic regression", 100, (1, 500)),
            Setting("tree_rounds", "Most rounds, other models", 15, (1, 100)),
            Setting("step", "Step size", 1.0, (0.01, 5)),
        ),
    )


class LabelDebias(FitDebiaser):
    events: ClassVar[tuple[list[int], list[int]]]
    """The classes whose decisions steer the weight of negatives, and of positives."""

    def fit(self, rows: Rows, context: Context) -> Model:
        most = self.number("rounds" if context.learner == "logistic" else "tree_rounds")
        best, smallest = rows.weight, np.inf
        for weight, violation in islice(self.rounds(rows, context), int(most)):
            if violation < smallest:
                best, smallest = weight, violation
            if violation < _CLOSE_ENOUGH:
                break
        return context.fit(rows.x, rows.y, best)

    def rounds(self, rows: Rows, context: Context) -> Iterator[tuple[Floats, float]]:
        """Yield each round's weights, and the largest gap to the overall rate that they leave."""
        multipliers = np.zeros((2, rows.groups))
        model: Model | None = None
        while True:
            weight = rows.weight * 2 * expit(multipliers * [[-2], [2]]).ravel()[rows.cell]
            if context.learner == "logistic":
                model = context.fit(rows.x, rows.y, weight, start=model)
                score = model.predict(rows.x)
            else:
                score = context.out_of_fold(rows, weight)
            shortfall = self._shortfall(rows, score >= context.cutoff(score, rows))
            yield weight, float(np.abs(shortfall).max())
            multipliers += self.number("step") * shortfall

    def _shortfall(self, rows: Rows, flagged: Bools) -> Floats:
        hits, totals = rows.cell_totals(flagged), rows.cell_totals()
        return np.array(
            [
                hits[event].sum() / totals[event].sum()
                - hits[event].sum(axis=0) / totals[event].sum(axis=0)
                for event in self.events
            ]
        )


class LabelDebiasDp(LabelDebias):
    card = _card("dp", "equal flagging", "all groups are flagged equally often")
    events = ([0, 1], [0, 1])


class LabelDebiasEqOpp(LabelDebias):
    card = _card("eqopp", "equal misses", "all groups are missed equally often")
    events = ([1], [1])


class LabelDebiasEqOdds(LabelDebias):
    card = _card("eqodds", "equal error rates", "both kinds of error are equally common in all")
    events = ([0], [1])
