"""Methods that give each (outcome, group) cell a weight in closed form."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.debias.base import Card, Context, DataDebiaser, Rows, Slot


class CellWeights(DataDebiaser):
    def apply(self, rows: Rows, context: Context) -> Rows:
        totals = rows.cell_totals()
        factor = self.target(totals / totals.sum()) * totals.sum() / totals
        return replace(rows, weight=rows.weight * factor.ravel()[rows.cell])

    @abstractmethod
    def target(self, shares: Floats) -> Floats:
        """The share that each cell should have, by class (rows) and group (columns)."""


class Independence(CellWeights):
    card = Card(
        id="independence",
        name="Reweighing",
        summary="Weights the training students so that the outcome is equally common in every "
        "group.",
        credit="Kamiran and Calders 2012",
        stage="pre",
        slot=Slot.WEIGHTS,
        source="local stereotypical bias",
    )

    def target(self, shares: Floats) -> Floats:
        return np.outer(shares.sum(axis=1), shares.sum(axis=0))
