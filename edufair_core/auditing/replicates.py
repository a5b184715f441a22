"""Figures and gaps recomputed on redraws of the same students.

Entry 0 of each array is the figure as observed. Two sets of scores get the same redraws, so the
difference of their arrays is a paired bootstrap.
"""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats
from edufair_core.auditing.measures import GAPS
from edufair_core.lazy import lazy
from edufair_core.metrics import density
from edufair_core.metrics.estimate import margin
from edufair_core.metrics.rates import confusion_cell, rate_of
from edufair_core.metrics.resampling import GRID_WIDTHS, Bootstrap, area_between
from edufair_core.metrics.roc import RocCurve, roc_curve
from edufair_core.metrics.sample import Sample

# The sign of an improvement. Being flagged leads only where it is an opportunity.
IMPROVES = {"auc": 1, "accuracy": 1, "fnr": -1, "fpr": -1, "precision": 1, "selection_rate": 1}


@dataclass(frozen=True, eq=False)
class Replicates:
    bootstrap: Bootstrap
    sample: Sample
    flagged: Bools

    @lazy
    def curve(self) -> RocCurve:
        return roc_curve(self.sample)

    @lazy
    def curves(self) -> Floats:
        return self.bootstrap.curves(self.sample, self.curve)

    @lazy
    def _confusion(self) -> Floats:
        return self.bootstrap.totals(confusion_cell(self.sample, self.flagged), 4)

    def figure(self, name: str) -> Floats:
        if name == "auc":
            binned = self.curves @ GRID_WIDTHS
            return np.asarray(binned - binned[0] + self.curve.auc)
        if name == "calibration":
            return self.bootstrap.means(self.sample.score - self.sample.outcome)
        return rate_of(name, self._confusion)

    def gap(self, metric: str, reference: "Replicates") -> Floats:
        if metric == "abroca":
            return area_between(self.curves, reference.curves)
        if metric == "equalized_odds_difference":
            parts = [self.gap(part, reference) for part in ("tpr_difference", "fpr_difference")]
            return np.asarray(np.abs(parts).max(axis=0))
        own, other = (side.figure(GAPS[metric].figure) for side in (self, reference))
        with np.errstate(divide="ignore", invalid="ignore"):
            return own / other if GAPS[metric].unit == "ratio" else own - other

    def madd(self, reference: "Replicates", span: tuple[float, float], bins: int) -> Floats:
        own, other = (
            density.shares(
                side.bootstrap.totals(density.bin_of(side.sample.score, span, bins), bins)
            )
            for side in (self, reference)
        )
        return density.madd(own, other)

    def service(self, metric: str, reference: "Replicates") -> Floats:
        """How well the group and the reference are served on a lead metric; higher is better."""
        name = GAPS[metric].figure
        return IMPROVES[name] * np.array([self.figure(name), reference.figure(name)])


def levels_down(before: Floats, after: Floats) -> bool:
    """Whether the better-served sides clearly lost, while the others gained next to nothing.

    Both arrays hold the `service` of one or more pairs of groups.
    """
    worse_first = np.argsort(before[:, :, :1], axis=1)
    gain, change = np.take_along_axis(after - before, worse_first, axis=1).mean(axis=0)
    loss = -change[0]
    return bool(loss > max(margin(change[1:] - change[0]), 1e-9) and gain[0] < 0.1 * loss)
