"""Fair classification as a series of cost-sensitive fits, by fairlearn."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit, logit

from edufair_core.arrays import Floats, Ints
from edufair_core.debias.base import Card, Context, FitDebiaser, Rows, Slot
from edufair_core.learners import Constant, Model

_EDGE = 1e-6


@dataclass(frozen=True)
class Mixture:
    """Members that decide at 0.5, averaged and then moved back to the study's cut-off."""

    members: tuple[Model, ...]
    shares: tuple[float, ...]
    cutoff: float

    def predict(self, x: Floats) -> Floats:
        mean = np.average([m.predict(x) for m in self.members], axis=0, weights=self.shares)
        return np.asarray(expit(logit(np.clip(mean, 1e-15, 1 - 1e-15)) + logit(self.cutoff)))


class _Oracle:
    """The study's learner behind the two methods that fairlearn calls."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __deepcopy__(self, memo: object) -> "_Oracle":
        return _Oracle(self._context)

    def fit(self, x: Floats, y: Any, sample_weight: Any) -> Self:
        weight = np.asarray(sample_weight, dtype=float)
        self.model = self._context.fit(x, np.asarray(y) == 1, weight, shallow=True)
        return self

    def predict(self, x: Floats) -> Ints:
        return (self.model.predict(x) >= 0.5).astype(int)


class Reduction(FitDebiaser):
    moment: ClassVar[str]
    grid_size: ClassVar[int]
    grid_limit: ClassVar[float]

    def fit(self, rows: Rows, context: Context) -> Model:
        from fairlearn import reductions

        plain = context.fit(rows.x, rows.y, rows.weight, shallow=True)
        cutoff = context.rule.resolve(plain.predict(rows.x), rows.y, rows.weight)
        cutoff = float(np.clip(cutoff, _EDGE, 1 - _EDGE))
        used = _unweighted(rows, context.seed)
        x, y, group = rows.x[used], rows.y[used].astype(int), rows.group[used]
        # Under these costs, deciding at 0.5 is deciding at the cut-off.
        costs = {"fp": 2 * cutoff, "fn": 2 * (1 - cutoff)}
        constraint = getattr(reductions, self.moment)(difference_bound=0.01)
        if rows.groups > 2:
            solver = reductions.ExponentiatedGradient(
                _Oracle(context), constraint, objective=reductions.ErrorRate(costs=costs)
            ).fit(x, y, sensitive_features=group)
            shares = solver.weights_[solver.weights_ > 1e-9]
            members = tuple(_model_of(solver.predictors_[label], x) for label in shares.index)
            return Mixture(members, tuple(shares.tolist()), cutoff)

        costs = _scaled(costs, float(y.mean()))
        # GridSearch has no setting for its objective: it asks the constraint for one.
        constraint.default_objective = lambda: reductions.ErrorRate(costs=costs)
        search = reductions.GridSearch(
            _Oracle(context), constraint, grid_size=self.grid_size, grid_limit=self.grid_limit
        )
        search.fit(x, y, sensitive_features=group)
        if not search.lambda_vecs_.iloc[:, search.best_idx_].any():
            context.note(
                f"{self.card.name} found no better trade-off than leaving the groups unconstrained"
            )
        return Mixture((_model_of(search.predictors_[search.best_idx_], x),), (1.0,), cutoff)


def _scaled(costs: dict[str, float], outcome_rate: float) -> dict[str, float]:
    """Costs under which flagging nobody or everybody costs 0.5, as it does for a 50% outcome.

    Unscaled, a rare outcome's errors count for almost nothing beside the grid's multipliers.
    """
    trivial = min(costs["fn"] * outcome_rate, costs["fp"] * (1 - outcome_rate))
    return {error: cost / (2 * trivial) for error, cost in costs.items()}


def _unweighted(rows: Rows, seed: int) -> Ints:
    """Rows for fairlearn, which takes no weights: drawn in proportion to them, cell by cell.

    The largest group comes first, because fairlearn lays its grid along the first group it meets.
    """
    used = np.arange(len(rows.y))
    if np.ptp(rows.weight) > 0:
        rng, drawn = np.random.default_rng(seed), []
        for cell in np.unique(rows.cell):
            members = used[rows.cell == cell]
            weight = rows.weight[members]
            size = max(1, round(float(weight.sum() / rows.weight.mean())))
            drawn.append(rng.choice(members, size, p=weight / weight.sum()))
        used = np.concatenate(drawn)
    sizes = np.bincount(rows.group[used])
    return used[np.lexsort((rows.y[used], rows.group[used], -sizes[rows.group[used]]))]


def _model_of(predictor: Any, x: Floats) -> Model:
    """fairlearn puts a dummy classifier in the learner's place when only one label is left."""
    if isinstance(predictor, _Oracle):
        return predictor.model
    return Constant(float(predictor.predict(x[:1])[0]))


class ReductionEqOdds(Reduction):
    card = Card(
        id="reduction-eqodds",
        name="Reduction (equal error rates)",
        summary="Retrains the model with different costs for each group's errors, and keeps the "
        "version that best balances accuracy against equal error rates.",
        credit="Agarwal, Beygelzimer, Dudík, Langford and Wallach 2018",
        stage="in",
        slot=Slot.FITTING,
        source="constraints",
        uses_cutoff=True,
    )
    moment, grid_size, grid_limit = "EqualizedOdds", 25, 1.0
