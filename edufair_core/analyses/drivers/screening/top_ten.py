"""Each ranker's top ten, and how often its entries recur over subsamples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edufair_core.analyses.drivers.observations import Observations
from edufair_core.analyses.drivers.screening import forest, rankers
from edufair_core.analyses.drivers.screening.outcome_forms import Target
from edufair_core.analyses.drivers.screening.rankers import Split, TargetClasses
from edufair_core.analyses.drivers.terms import (
    Term,
    TermMatrix,
    positions_by_column,
    standardised,
    students_behind,
)
from edufair_core.arrays import Floats, Ints
from edufair_core.modelling.learners import Linear
from edufair_core.runtime.progress import Progress

TOP = 10

Method = Literal["lasso", "logistic", "permutation", "gini"]


@dataclass(frozen=True)
class Entry:
    """`recurs` is the share of subsamples in whose top ten it is, or NaN if none were drawn."""

    term: Term
    score: float
    recurs: float
    students: int
    sign: int = 0


@dataclass(frozen=True)
class TopTen:
    method: Method
    target: Target
    entries: tuple[Entry, ...]
    auc: float = np.nan
    """This is the forest's AUC on held-out students."""


class TermRanker:
    """The first five splits tune the penalties. Each split's 80% is a subsample."""

    def __init__(
        self,
        data: Observations,
        design: TermMatrix,
        splits: Sequence[Split],
        subsamples: int,
        seed: int,
        progress: Progress,
    ) -> None:
        self.data, self.design, self.seed, self.progress = data, design, seed, progress
        self.splits, self.subsamples = splits[: max(rankers.FOLDS, subsamples)], subsamples
        self.folds = splits[: rankers.FOLDS]
        self.z = standardised(design.x, data.weight)[0]
        self.everyone = np.arange(len(data))

    def lasso(self) -> TopTen:
        self.progress.report("Screening by LASSO")
        given = (self.z, self.data.y, self.data.weight)
        lasso = rankers.cross_validated_lasso(*given, self.folds)
        again = self._again(lambda rows: np.abs(rankers.lasso_again(*given, lasso.alpha_, rows)))
        return TopTen("lasso", "number", self._entries(lasso.coef_, again, signed=True))

    def logistic(self, target: Target, classes: TargetClasses) -> TopTen:
        given = (self.z, classes, self.data.weight)
        strength = rankers.best_strength(*given, self.folds, self.progress)
        signed = len(classes.codes) == 1
        whole = rankers.logistic_fits(*given, strength, self.everyone)

        def scores(fits: Sequence[Linear]) -> Floats:
            slopes = [fit.slopes for fit in fits]
            return np.asarray(slopes[0] if signed else np.abs(slopes).mean(axis=0))

        again = self._again(
            lambda rows: np.abs(scores(rankers.logistic_fits(*given, strength, rows, whole)))
        )
        return TopTen("logistic", target, self._entries(scores(whole), again, signed))

    def forests(self, target: Target, classes: TargetClasses) -> Iterator[TopTen]:
        """Grow a forest on each subsample, and average what they say."""
        x, weight = self.z.astype(np.float32), self.data.weight
        columns = positions_by_column(self.design.terms)
        rng, ginis, held_out = np.random.default_rng(self.seed), [], []
        trees = max(forest.LEAST_TREES, forest.TREES // len(self.splits))
        for index, (train, test) in enumerate(self.splits):
            self.progress.check()
            fitted_on = x[train], classes.label[train], weight[train]
            grown = forest.Forest.grow(*fitted_on, trees, self.seed + index)
            ginis.append(grown.gini)
            held_out.append(
                forest.permutation_losses(grown, x, classes, weight, test, columns, rng)
            )
        aucs, losses = zip(*held_out, strict=True)
        auc = float(np.nanmean(aucs))
        loss, names = np.mean(losses, axis=0), list(columns)
        recurs = _recurrence(losses[: self.subsamples], len(names))
        entries = tuple(
            Entry(
                Term(names[at], (names[at],)),
                float(loss[at]),
                float(recurs[at]),
                max(map(self._students, columns[names[at]])),
            )
            for at in _top(loss)
        )
        yield TopTen("permutation", target, entries, auc)
        gini = self._entries(np.mean(ginis, axis=0), ginis[: self.subsamples])
        yield TopTen("gini", target, gini, auc)

    def _again(self, score: Callable[[Ints], Floats]) -> list[Floats]:
        found = []
        for rows, _ in self.splits[: self.subsamples]:
            self.progress.check()
            found.append(score(rows))
        return found

    def _students(self, position: int) -> int:
        return students_behind(self.design.x[:, position], self.data.student)

    def _entries(
        self, scores: Floats, again: Sequence[Floats], signed: bool = False
    ) -> tuple[Entry, ...]:
        recurs = _recurrence(again, len(scores))
        return tuple(
            Entry(
                self.design.terms[at],
                abs(float(scores[at])),
                float(recurs[at]),
                self._students(at),
                # A square's sign tells of a bend, not of a direction.
                int(np.sign(scores[at])) if signed and not self.design.terms[at].is_square else 0,
            )
            for at in _top(np.abs(scores))
        )


def _top(scores: Floats) -> list[int]:
    return [int(at) for at in np.argsort(-scores, kind="stable")[:TOP] if scores[at] > 1e-9]


def _recurrence(again: Sequence[Floats], size: int) -> Floats:
    if not again:
        return np.full(size, np.nan)
    return np.bincount([at for scores in again for at in _top(scores)], minlength=size) / len(again)
