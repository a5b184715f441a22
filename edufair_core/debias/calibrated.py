"""Calibrated equalised odds: raise each group's cost to that of the worst-served one."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.debias.base import Applicants, Card, Context, Rows, ScoreDebiaser, Slot


@dataclass(frozen=True)
class BaseRateLottery:
    """In each group, a share of students get the group's outcome rate in place of their score."""

    base_rates: tuple[float, ...]
    shares: tuple[float, ...]

    def apply(self, score: Floats, applicants: Applicants) -> Floats:
        group = applicants.group
        drawn = (group >= 0) & (applicants.lot < np.take(self.shares, group))
        return np.where(drawn, np.take(self.base_rates, group), score)


class CalibratedEqOdds(ScoreDebiaser):
    def fit(self, rows: Rows, score: Floats, context: Context) -> BaseRateLottery:
        totals = rows.cell_totals()
        base_rate = totals[1] / totals.sum(axis=0)
        mean_score = rows.cell_totals(score) / totals
        cost = self.cost(base_rate, mean_score[0], 1 - mean_score[1])
        room = self.cost(base_rate, base_rate, 1 - base_rate) - cost
        share = np.divide(cost.max() - cost, room, out=np.zeros(rows.groups), where=room > 0)
        for index in np.flatnonzero(share >= 1):
            context.note(
                f"Everyone in {rows.group_labels[index]} got the same score, so the model no "
                "longer tells those students apart"
            )
        return BaseRateLottery(tuple(base_rate.tolist()), tuple(np.clip(share, 0, 1).tolist()))

    @abstractmethod
    def cost(self, base_rate: Floats, false_positive: Floats, false_negative: Floats) -> Floats:
        """Each group's cost, from its mean score without the outcome and shortfall with it."""


class CalibratedEqOddsFnr(CalibratedEqOdds):
    card = Card(
        id="calibrated-eqodds-fnr",
        name="Calibrated equalised odds (misses)",
        summary="Gives randomly drawn students of the better-served groups their group's average "
        "score until misses weigh the same in every group; it never helps the worst-served group.",
        credit="Pleiss, Raghavan, Wu, Kleinberg and Weinberger 2017",
        stage="post",
        slot=Slot.SCORES,
        source="score transformation",
        needs_group=True,
        draws_lots=True,
    )

    def cost(self, base_rate: Floats, false_positive: Floats, false_negative: Floats) -> Floats:
        return false_negative
