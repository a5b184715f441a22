"""A model that infers students' groups from their other columns."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from edufair_core.arrays import Floats, Ints

# Noise in a guess costs places on the list, so its slopes are shrunk more than by default.
_FREEDOM = 0.2


@dataclass(frozen=True, eq=False)
class GroupGuess:
    """A logistic model of one column. It has a column of `slopes` for each of the groups."""

    slopes: Floats
    intercepts: Floats

    @classmethod
    def fit(cls, x: Floats, group: Ints, groups: int, weight: Floats, least: int) -> "GroupGuess":
        """Learn only from the features on which at least `least` rows differ from the rest."""
        from sklearn.linear_model import LogisticRegression

        used, present = (x != np.median(x, axis=0)).sum(axis=0) >= least, np.unique(group)
        slopes = np.zeros((x.shape[1], groups))
        intercepts = np.log(np.bincount(group, weight, groups) / weight.sum() + 1e-9)
        if used.any() and len(present) > 1:
            solver = "newton-cholesky" if used.sum() * (len(present) - 1) <= 300 else "lbfgs"
            model = LogisticRegression(C=_FREEDOM, solver=solver, max_iter=1000, tol=1e-3)
            model.fit(x[:, used], group, weight / weight.mean())
            # For two groups, scikit-learn gives only the second one's log odds.
            intercepts[present] = 0
            fitted = present[-len(model.intercept_) :]
            slopes[np.ix_(used, fitted)], intercepts[fitted] = model.coef_.T, model.intercept_
        return cls(slopes, intercepts)

    def chances(self, x: Floats) -> Floats:
        """Return each row's chance of being in each group."""
        return np.asarray(softmax(x @ self.slopes + self.intercepts, axis=1))
