"""FairProjection: the scores nearest the model's own whose error rates are nearly equal."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy
from scipy.special import expit, logit, rel_entr, softmax

from edufair_core.arrays import Floats, Ints
from edufair_core.debias.base import Adjustment, Applicants, Context, Rows, ScoreDebiaser
from edufair_core.debias.cards import Card, Setting, Slot

_SMOOTHING = 1e-4
_RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Projection(Adjustment):
    """FairProjection's fitted adjustment. Its arrays are by class, then by group.

    `guess` holds the weights of a model that infers the group. Its rows belong to the features, the
    outcome and the intercept. Without it, groups are known.
    """

    alpha: float
    divergence: str
    guess: Floats | None
    cell_shares: Floats
    multipliers: Floats

    def scores(self, score: Floats, applicants: Applicants) -> Floats:
        p = _smoothed(score)
        slopes, _ = self.constraints(p, self.expected_cells(p, applicants.x, applicants.group))
        projected = self.nearest(p, slopes @ self.multipliers)
        return (
            projected
            if self.guess is not None
            else np.where(applicants.group < 0, score, projected)
        )

    def expected_cells(self, p: Floats, x: Floats, group: Ints) -> Floats:
        """Return each row's probability of lying in each cell."""
        if self.guess is None:
            member = np.eye(self.cell_shares.shape[1])[group][:, None, :]
        else:
            logits = (x @ self.guess[:-2] + self.guess[-1])[:, None, :]
            member = softmax(logits + np.outer([0, 1], self.guess[-2]), axis=2)
        return np.asarray(np.column_stack([1 - p, p])[:, :, None] * member)

    def constraints(self, p: Floats, cells: Floats) -> tuple[Floats, Floats]:
        """Return slopes and constants, with a row for each row and a column for each constraint.

        A constraint is met if score · slope + constant averages 0 or less.
        """
        own = cells / self.cell_shares
        overall = (np.column_stack([1 - p, p]) / self.cell_shares.sum(axis=1))[:, :, None]
        excess = np.concatenate(
            [own - (1 + self.alpha) * overall, (1 - self.alpha) * overall - own], axis=2
        )
        return (excess * [[-1], [1]]).reshape(len(p), -1), (excess * [[1], [0]]).reshape(len(p), -1)

    def nearest(self, p: Floats, tilt: Floats) -> Floats:
        if self.divergence == "kl":
            return np.asarray(expit(logit(p) - tilt))
        return np.asarray(2 * p / (1 + tilt + np.sqrt((1 + tilt) ** 2 - 4 * tilt * p)))

    def distance(self, p: Floats, h: Floats) -> Floats:
        h = np.clip(h, 1e-15, 1 - 1e-15)
        a, b = (h, p) if self.divergence == "kl" else (p, h)
        return np.asarray(rel_entr(a, b) + rel_entr(1 - a, 1 - b))


def _smoothed(score: Floats) -> Floats:
    return (score + _SMOOTHING) / (1 + 2 * _SMOOTHING)


class FairProjection(ScoreDebiaser):
    card = Card(
        "fair-projection",
        "FairProjection",
        "Moves the scores as little as possible to make both kinds of error about equally likely "
        "in every group.",
        "Alghamdi, Hsu, Jeong, Wang, Michalak, Asoodeh and Calmon 2022",
        Slot.SCORES,
        "scores",
        needs_probabilities=True,
        settings=(
            Setting("alpha", "Relative difference allowed", 0.01),
            Setting("mode", "A student's group is", "inferred", options=("inferred", "known")),
            Setting("divergence", "Distance", "cross-entropy", options=("cross-entropy", "kl")),
        ),
    )

    def described(self) -> Card:
        known = self.settings["mode"] == "known"
        return replace(self.card, needs_group=known, infers_group=not known)

    def without_features(self) -> Self:
        return type(self)(self.settings | {"mode": "known"})

    def fit(self, rows: Rows, score: Floats, context: Context) -> Projection:
        p, share = _smoothed(score), rows.weight / rows.weight.sum()
        guess = _group_model(rows) if self.settings["mode"] == "inferred" else None
        fitted = Projection(
            self.number("alpha"),
            str(self.settings["divergence"]),
            guess,
            np.empty((2, rows.groups)),
            np.zeros(4 * rows.groups),
        )
        cells = fitted.expected_cells(p, rows.x, rows.group)
        # Shares expected from the scores, unlike those of the labels, can always be met.
        fitted = replace(fitted, cell_shares=np.tensordot(share, cells, axes=1))
        slopes, constants = fitted.constraints(p, cells)
        constant, slopes = share @ constants, np.asfortranarray(slopes)

        def dual(multipliers: Floats) -> tuple[float, Floats]:
            context.progress.check()
            # Not `@`: NumPy's BLAS threads would contend with those of SciPy's solver.
            tilt = np.einsum("ij,j", slopes, multipliers)
            h = fitted.nearest(p, tilt)
            value = (share * (fitted.distance(p, h) + tilt * h)).sum() + constant @ multipliers
            violation = np.einsum("i,ij", share * h, slopes) + constant
            ridge = _RIDGE * multipliers
            return float(ridge @ multipliers / 2 - value), ridge - violation

        solved = scipy.optimize.minimize(
            dual,
            fitted.multipliers,
            jac=True,
            method="L-BFGS-B",
            bounds=[(0, None)] * len(fitted.multipliers),
            options={"ftol": 1e-15, "gtol": 1e-10},
        )
        return replace(fitted, multipliers=solved.x)


def _group_model(rows: Rows) -> Floats:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(max_iter=1000)
    model.fit(np.column_stack([rows.x, rows.y]), rows.group, rows.weight / rows.weight.mean())
    weights = np.vstack([model.coef_.T, model.intercept_])
    return weights if rows.groups > 2 else np.hstack([np.zeros_like(weights), weights])
