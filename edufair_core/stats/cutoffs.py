"""From a rule for flagging students to a number. Flagged means score ≥ cut-off."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats

# A cut-off that no score reaches. Unlike infinity, it can be written as JSON.
NEVER = float(np.finfo(float).max)


@dataclass(frozen=True)
class CutoffRule:
    """A fixed cut-off, a capacity, or with neither: flag as many as have the outcome."""

    cutoff: float | None = None
    share: float | None = None

    def resolve(self, score: Floats, outcome: Bools | None, weight: Floats) -> float:
        """Return the cut-off that the rule gives for these scores.

        Tied scores are never split, so the share flagged can differ from the one asked for.
        """
        if self.cutoff is not None:
            return self.cutoff
        distinct, step = np.unique(-score, return_inverse=True)
        flagged = np.bincount(step, weight).cumsum() / weight.sum()
        if self.share is None:
            if outcome is None:
                raise TypeError("Without outcomes, a rule needs a cut-off or a share.")
            last = int(np.abs(flagged - np.average(outcome, weights=weight)).argmin())
        else:
            last = max(0, int(np.searchsorted(flagged, self.share + 1e-9)) - 1)
        return float(0.0 - distinct[last])
