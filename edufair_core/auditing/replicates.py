"""Every figure and gap of an audit, recomputed on redraws of the same students.

Entry 0 of each array is the figure as observed. Two audits of one cohort get the same redraws, so
the difference of their arrays is a paired bootstrap.
"""

from functools import cached_property

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.auditing.measures import GAPS
from edufair_core.auditing.ranking import Redrawn, score_span
from edufair_core.auditing.result import Audit, GroupAudit
from edufair_core.metrics import density
from edufair_core.metrics.rates import confusion_cell, rate_of
from edufair_core.metrics.resampling import GRID_WIDTHS, area_between


class Replicates:
    def __init__(self, audit: Audit, group: GroupAudit) -> None:
        self.group = group
        self._audit = audit
        self._redrawn = Redrawn(group, audit.study)

    @cached_property
    def _confusion(self) -> Floats:
        cell = confusion_cell(self.group.sample, self._audit.flagged[self.group.rows])
        return self._redrawn.bootstrap.totals(cell, 4)

    def figure(self, name: str) -> Floats:
        if name == "auc":
            return np.asarray(self._redrawn.curves @ GRID_WIDTHS)
        if name == "calibration":
            sample = self.group.sample
            return self._redrawn.bootstrap.means(sample.score - sample.outcome)
        return rate_of(name, self._confusion)

    def gap(self, metric: str, reference: "Replicates") -> Floats:
        if metric == "abroca":
            return area_between(self._redrawn.curves, reference._redrawn.curves)
        if metric == "madd":
            bins = self.group.gaps[metric].bins
            return density.madd(self._shares(bins), reference._shares(bins))
        if metric == "equalized_odds_difference":
            parts = [self.gap(part, reference) for part in ("tpr_difference", "fpr_difference")]
            return np.asarray(np.abs(parts).max(axis=0))
        own, other = (side.figure(GAPS[metric].figure) for side in (self, reference))
        with np.errstate(divide="ignore", invalid="ignore"):
            return own / other if GAPS[metric].unit == "ratio" else own - other

    def _shares(self, bins: int) -> Floats:
        span = score_span(self._audit.cohort, self._audit.overall.sample)
        cell = density.bin_of(self.group.sample.score, span, bins)
        return density.shares(self._redrawn.bootstrap.totals(cell, bins))
