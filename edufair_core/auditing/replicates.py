"""Figures and gaps recomputed on redraws of the same students and clusters.

The arrays are laid out as `Redraws` gives them, with the observed figure first. Two sets of scores
get the same redraws, so the difference of their arrays is paired.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from edufair_core.arrays import Bools, Floats
from edufair_core.auditing.measures import GAPS
from edufair_core.lazy import lazy
from edufair_core.metrics import density
from edufair_core.metrics.estimate import margin
from edufair_core.metrics.rates import RATES, confusion_cell, rate_of
from edufair_core.metrics.resampling import GRID_WIDTHS, Redraws, area_between, freedom_of
from edufair_core.metrics.roc import RocCurve, roc_curve
from edufair_core.metrics.sample import Sample

# The sign of an improvement. Being flagged leads only where it is an opportunity.
IMPROVES = {"auc": 1, "accuracy": 1, "fnr": -1, "fpr": -1, "precision": 1, "selection_rate": 1}


@dataclass(frozen=True, eq=False)
class Replicates:
    redraws: Redraws
    sample: Sample
    flagged: Bools

    @lazy
    def curve(self) -> RocCurve:
        return roc_curve(self.sample)

    @lazy
    def _curves(self) -> Floats:
        return self.redraws.curves(self.sample, self.curve)

    @lazy
    def _rates(self) -> dict[str, Floats]:
        def every_rate(totals: Floats) -> Floats:
            return np.stack([rate_of(name, totals) for name in RATES], axis=-1)

        drawn = self.redraws.of(every_rate, confusion_cell(self.sample, self.flagged), 4)
        return {name: drawn[..., index] for index, name in enumerate(RATES)}

    def figure(self, name: str, beside: "Replicates | None" = None) -> Floats:
        """`beside` is the group that it will be compared with."""
        freedom = self.freedom(beside) if beside else freedom_of(self.sample)
        stretched = partial(self.redraws.stretched, freedom=freedom)
        if name == "auc":
            binned = self._curves @ GRID_WIDTHS
            return stretched(binned - binned[0] + self.curve.auc)
        if name == "calibration":
            return stretched(self.redraws.means(self.sample.score - self.sample.outcome))
        return stretched(self._rates[name]).clip(0, 1)

    def freedom(self, other: "Replicates") -> float:
        return freedom_of(self.sample, other.sample)

    def between_curves(self, other: "Replicates") -> Floats:
        return self.redraws.stretched(self._curves - other._curves, self.freedom(other))

    def gap(self, metric: str, reference: "Replicates") -> Floats:
        if metric == "abroca":
            return area_between(self.between_curves(reference), np.zeros(1))
        if metric == "equalized_odds_difference":
            parts = [self.gap(part, reference) for part in ("tpr_difference", "fpr_difference")]
            return np.asarray(np.abs(parts).max(axis=0))
        own, other = self._both(GAPS[metric].figure, reference)
        with np.errstate(divide="ignore", invalid="ignore"):
            return own / other if GAPS[metric].unit == "ratio" else own - other

    def madd(self, reference: "Replicates", span: tuple[float, float], bins: int) -> Floats:
        own, other = (
            side.redraws.of(density.shares, density.bin_of(side.sample.score, span, bins), bins)
            for side in (self, reference)
        )
        between = self.redraws.stretched(own - other, self.freedom(reference))
        return density.madd(between, np.zeros(1))

    def service(self, metric: str, reference: "Replicates") -> Floats:
        """How well the group and the reference are served on a lead metric; higher is better."""
        name = GAPS[metric].figure
        return IMPROVES[name] * np.array(self._both(name, reference))

    def _both(self, figure: str, reference: "Replicates") -> tuple[Floats, Floats]:
        return self.figure(figure, reference), reference.figure(figure, self)


def levels_down(before: Floats, after: Floats) -> bool:
    """Whether the better-served sides clearly lost, while the others gained next to nothing.

    Both arrays hold the `service` of one or more pairs of groups.
    """
    worse_first = np.argsort(before[:, :, :1, :1], axis=1)
    gain, change = np.take_along_axis(after - before, worse_first, axis=1).mean(axis=0)
    loss = -change[0, 0]
    return bool(loss > max(margin(change[1:] - change[0]), 1e-9) and gain[0, 0] < 0.1 * loss)
