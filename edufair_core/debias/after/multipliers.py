"""Solving for the multipliers with which a list narrows its gaps and keeps its length."""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy.special import expit

from edufair_core.arrays import Bools, Floats
from edufair_core.stats.cutoffs import CutoffRule

# A correction as large as the spread of the risks counts like a gap of this many standard errors.
# Without it, a list would be shuffled to chase a gap that is noise, or that no column can reach.
_PRICE_OF_SHUFFLING = 1.0
_WEIGHT_OF_LENGTH = 5.0
_LOPSIDED = 0.15
_SHARES_TO_TRY = np.linspace(0, 2, 17)


@dataclass(frozen=True, eq=False)
class ListProblem:
    """Rows to be ranked by `risk` plus `pushes` times the multipliers, one for each group.

    Summed over the flagged rows, a column of `credits` is a group's gap in standard errors.
    """

    risk: Floats
    pushes: Floats
    credits: Floats
    weight: Floats
    flagged: Bools
    """These rows are on the list as it stands."""
    capacity: float | None

    def threshold(self, priority: Floats) -> float:
        """Return the lowest priority on a list that fits the capacity, or is as long as before."""
        return CutoffRule(share=self.capacity).resolve(priority, self.flagged, self.weight)

    def solve(self, strength: float) -> Floats:
        """Return the multipliers that shrink each gap by the share `strength`.

        Flags are smoothed, so that the gaps have slopes for Levenberg and Marquardt's method.
        """
        share = self.weight / self.weight.sum()
        spread = float(np.sqrt(share @ (self.risk - share @ self.risk) ** 2))
        centred = self.pushes - share @ self.pushes
        variances, axes = np.linalg.eigh((centred.T * share) @ centred)
        real = variances > 1e-12 * max(variances.max(), 1)
        # Along these axes, a step of 1 is a correction with the same spread as the risks.
        axes = axes[:, real] / np.sqrt(variances[real]) * spread
        width = self._smoothing(share, spread)
        moves = np.vstack([(centred @ axes).T, np.full(len(share), spread)]) / width
        length = _WEIGHT_OF_LENGTH * 2 * share / np.sqrt(share @ share)
        credits = np.vstack([self.credits.T, length])
        edge = (self.risk[self.flagged].min() + self.risk[~self.flagged].max()) / 2
        margin = (self.risk - edge) / width
        kept = np.append(np.full(len(credits) - 1, 1 - strength), 1)
        wanted = kept * (credits @ expit(margin))
        price = _PRICE_OF_SHUFFLING * np.eye(len(moves))[:-1]
        last: dict[bytes, Floats] = {}

        def flags(step: Floats) -> Floats:
            if (key := step.tobytes()) not in last:
                last.clear()
                last[key] = expit(margin + step @ moves)
            return last[key]

        def misses(step: Floats) -> Floats:
            return np.concatenate([credits @ flags(step) - wanted, price @ step])

        def slopes(step: Floats) -> Floats:
            soft = flags(step)
            return np.vstack([(credits * (soft * (1 - soft))) @ moves.T, price])

        found = scipy.optimize.least_squares(
            misses, np.zeros(len(moves)), slopes, method="lm", x_scale=1, ftol=1e-3, xtol=1e-3
        )
        multipliers: Floats = np.asarray(axes @ found.x[:-1])
        return multipliers * self._best_share(multipliers, credits, kept, found.fun[: len(kept)])

    def _smoothing(self, share: Floats, spread: float) -> float:
        """Return the width of risks over which a flag fades. More rows allow a narrower one."""
        below = 1 - float(share @ self.flagged)
        # Risks thin out at the ends. Reaching that far would give every row a part of a flag.
        room = min(below, 1 - below) / 4
        reach = min(float(np.clip(3 / np.sqrt(len(share)), 0.02, 0.15)), room)
        low, high = np.quantile(self.risk, np.clip([below - reach, below + reach], 0, 1))
        step = self.risk[self.flagged].min() - self.risk[~self.flagged].max()
        return float(max((high - low) / 4, step / 2, spread / 100))

    def _best_share(
        self, multipliers: Floats, credits: Floats, kept: Floats, left: Floats
    ) -> float:
        """Return how much of the correction to keep, which is all of it unless smoothing misled.

        Smoothed flags can split students with the same inputs, and real flags cannot. On a very
        short or long list they also understate the correction that is needed.
        """
        correction, wanted = self.pushes @ multipliers, kept * (credits @ self.flagged)

        def miss(share: float) -> float:
            priority = self.risk + share * correction
            return float(np.sum((credits @ (priority >= self.threshold(priority)) - wanted) ** 2))

        is_lopsided = min(self.flagged.mean(), 1 - self.flagged.mean()) < _LOPSIDED
        if not is_lopsided and miss(1) <= left @ left + len(kept):
            return 1.0
        return float(min(_SHARES_TO_TRY, key=miss))
