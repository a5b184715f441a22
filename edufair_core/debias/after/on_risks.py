"""A post-processor that needs probabilities, applied to scores of another scale."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.debias.base import Adjustment, Applicants
from edufair_core.debias.risk_curve import RiskCurve


@dataclass(frozen=True, eq=False)
class OnRisks(Adjustment):
    """Turns scores into risks, adjusts those, and gives them back in the scores' own units."""

    curve: RiskCurve
    inner: Adjustment

    def scores(self, score: Floats, applicants: Applicants) -> Floats:
        risk = self.curve.risk(score)
        adjusted = self.inner.scores(risk, applicants)
        return np.where(adjusted == risk, score, self.curve.score(adjusted))

    def shared_score(self, group: int) -> float | None:
        risk = self.inner.shared_score(group)
        return None if risk is None else float(self.curve.score(risk))
