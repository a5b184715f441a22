"""Stage 1: which columns go with the outcome. It finds associations, and tests nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.drivers import rankers
from edufair_core.drivers.design import (
    FEW,
    Design,
    Term,
    Variable,
    check_size,
    count_students,
    joined,
    positions_by_column,
    standardised,
    students_behind,
)
from edufair_core.drivers.distribution import Distribution, distribution
from edufair_core.drivers.observations import Observations
from edufair_core.drivers.rankers import Classes, Split
from edufair_core.errors import InputError
from edufair_core.progress import Progress
from edufair_core.study import Study
from edufair_core.study.drivers import Drivers, Importance

TOP = 10
LEAST_STUDENTS = 30
MOST_ROWS = 50_000
_MOST_CELLS = 5_000_000
_LEAST_SAMPLED = 1_000
_SUBSAMPLE_TREES = 100
_MOST_BANDS = 10

Method = Literal["lasso", "logistic", "permutation", "gini"]
Target = Literal["number", "pass/fail", "bands"]


@dataclass(frozen=True)
class Entry:
    """`recurs` is the share of subsamples in whose top ten it is; NaN if none were drawn."""

    term: Term
    score: float
    recurs: float
    students: int
    sign: int = 0


@dataclass(frozen=True)
class Ranking:
    method: Method
    target: Target
    entries: tuple[Entry, ...]
    auc: float = np.nan
    """The forest's, on held-out students."""


@dataclass(frozen=True, eq=False)
class Correlations:
    """The outcome comes first in `matrix`, and then the entries."""

    entries: tuple[Entry, ...]
    matrix: Floats


@dataclass(frozen=True, eq=False)
class Screening:
    data: Observations
    terms: int
    blanks: dict[str, int]
    targets: dict[Target, str]
    """What each form of the outcome is, in words."""
    subsamples: int
    rankings: tuple[Ranking, ...]
    distribution: Distribution
    correlations: Correlations

    def shown(self, importance: Importance) -> list[Ranking]:
        return [r for r in self.rankings if r.method in ("lasso", "logistic", importance)]

    def union(self, importance: Importance) -> dict[str, list[tuple[Ranking, Entry]]]:
        """Each listed column with its entries. Those in more lists, and higher up, come first."""
        found: dict[str, list[tuple[Ranking, Entry]]] = {}
        places: dict[str, dict[Ranking, int]] = {}
        for ranking in self.shown(importance):
            for place, entry in enumerate(ranking.entries):
                for column in entry.term.columns:
                    found.setdefault(column, []).append((ranking, entry))
                    places.setdefault(column, {}).setdefault(ranking, place)
        order = sorted(found, key=lambda name: (-len(places[name]), sum(places[name].values())))
        return {name: found[name] for name in order}


def screen(everyone: Observations, study: Study, progress: Progress) -> Screening:
    choices, rng = study.drivers or Drivers(), np.random.default_rng(study.seed)
    if everyone.students < LEAST_STUDENTS:
        raise InputError(
            f"Screening needs at least {LEAST_STUDENTS} students with an outcome, and there are "
            f"{everyone.students}."
        )
    pairs = _pairs(everyone, choices)
    data = _affordable(everyone, pairs, rng)
    variables = {name: data.variable(name) for name in data.pool}
    design = expand(variables, pairs, len(data))
    classes, targets = _targets(data, choices)
    stratum = sum((c.label * _MOST_BANDS**i for i, c in enumerate(classes.values())), data.rows * 0)
    rounds = max(1, -(-choices.subsamples // rankers.FOLDS))
    splits = [split for _ in range(rounds) for split in rankers.deal(data.student, stratum, rng)]
    contest = _Contest(data, design, splits, choices.subsamples, study.seed, progress)

    rankings = [contest.lasso()]
    for index, (target, own) in enumerate(classes.items()):
        progress.report(f"Screening by logistic regression ({target})", 2 * index, 2 * len(classes))
        rankings.append(contest.logistic(target, own))
        progress.report(f"Screening by random forest ({target})", 2 * index + 1, 2 * len(classes))
        rankings += contest.forests(target, own)
    rankings.sort(key=lambda ranking: ranking.method not in ("lasso", "logistic"))
    return Screening(
        data=data,
        terms=len(design),
        blanks={name: int(v.blank.sum()) for name, v in variables.items() if v.blank.any()},
        targets=targets,
        subsamples=choices.subsamples,
        rankings=tuple(rankings),
        distribution=distribution(everyone),
        correlations=_correlations(data, design, rankings),
    )


def expand(variables: dict[str, Variable], pairs: Sequence[tuple[str, str]], rows: int) -> Design:
    """All terms, squares and interactions, less constants, duplicates and rare ones."""
    own = {name: variable.in_full() for name, variable in variables.items()}
    squares = [
        Design((Term(f"{name}²", (name,), is_square=True),), own[name].x[:, :1] ** 2)
        for name, variable in variables.items()
        if variable.levels is None and len(variable.distinct) > 2
    ]
    design = joined([*own.values(), *squares, *(own[a].times(own[b]) for a, b in pairs)], rows)
    kept: dict[bytes, int] = {}
    for position, values in enumerate(design.x.T):
        if np.count_nonzero(values) >= FEW and np.ptp(values) > 0:
            kept.setdefault(values.tobytes(), position)
    if not kept:
        raise InputError(
            "No column is left to screen. Add columns that describe the students, with values "
            f"that at least {FEW} of them share."
        )
    return design.only(kept.values())


def _pairs(data: Observations, choices: Drivers) -> list[tuple[str, str]]:
    pairs = [(data.table[a].name, data.table[b].name) for a, b in choices.interactions]
    for first, second in pairs:
        if first == second:
            raise InputError(f'An interaction needs two different columns, not "{first}" twice.')
        for name in sorted({first, second} - set(data.pool)):
            reason = data.kept_out.get(name, "the outcome")
            raise InputError(f'"{name}" is not screened ({reason}), so it has no interactions.')
    return pairs


def _affordable(
    data: Observations, pairs: Sequence[tuple[str, str]], rng: np.random.Generator
) -> Observations:
    """All rows, or a random sample of them if the table is very large."""
    widths, squares = {}, 0
    for variable in map(data.variable, data.pool):
        widths[variable.name], squares = variable.width, squares + (variable.levels is None)
    terms = sum(widths.values()) + squares + sum(widths[a] * widths[b] for a, b in pairs)
    rows = min(len(data), MOST_ROWS, max(_LEAST_SAMPLED, _MOST_CELLS // max(terms, 1)))
    check_size(terms - squares, rows)
    return data.without("no place in the random sample", rng.permutation(len(data)) >= rows)


def _targets(
    data: Observations, choices: Drivers
) -> tuple[dict[Target, Classes], dict[Target, str]]:
    """A class needs enough students to be in every fold. Without two such, a form is skipped."""
    outcome, y = data.outcome, data.y
    labels: dict[Target, Ints] = {}
    if outcome.words:
        texts: dict[Target, str] = {
            "number": "1 for those students, else 0",
            "pass/fail": "the same",
        }
        labels["pass/fail"] = y.astype(int)
        kinds = np.unique(outcome.column.categories.codes[data.rows], return_inverse=True)[1]
        if 2 <= kinds.max() < _MOST_BANDS:
            labels["bands"], texts["bands"] = kinds, f'each value of "{outcome.name}"'
    else:
        marks = (choices.pass_mark, outcome.pass_mark, _quantiles(y, [0.5])[0])
        mark = next(mark for mark in marks if mark is not None)
        edges = sorted(choices.bands) or _quantiles(y, [0.2, 0.4, 0.6, 0.8])
        labels = {"pass/fail": (y >= mark).astype(int), "bands": np.digitize(y, edges)}
        texts = {
            "number": f'"{outcome.name}" itself',
            "pass/fail": f"at least {mark:g} against below it"
            + " (the median)" * (marks[:2] == (None, None)),
            "bands": f"cut at {', '.join(f'{edge:g}' for edge in edges)}",
        }
    classes = {}
    for target, label in labels.items():
        large = [
            int(c) for c in np.unique(label) if count_students(data.student[label == c]) >= FEW
        ]
        if len(large) < 2:
            texts[target] += f" (skipped: it needs two classes of {FEW} students)"
        else:
            classes[target] = Classes(label, (1,) if target == "pass/fail" else tuple(large))
    return classes, texts


def _quantiles(y: Floats, shares: list[float]) -> list[float]:
    """None of them is the minimum, below which nobody would be."""
    found = np.maximum(np.quantile(y, shares, method="higher"), y[y > y.min()].min())
    return [float(edge) for edge in np.unique(found)]


class _Contest:
    """The first five splits tune and score on all rows. Each split's 80% is a subsample."""

    def __init__(
        self,
        data: Observations,
        design: Design,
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

    def lasso(self) -> Ranking:
        self.progress.report("Screening by LASSO")
        given = (self.z, self.data.y, self.data.weight)
        lasso = rankers.cross_validated_lasso(*given, self.folds)
        again = self._again(lambda rows: np.abs(rankers.lasso_again(*given, lasso.alpha_, rows)))
        return Ranking("lasso", "number", self._entries(lasso.coef_, again, signed=True))

    def logistic(self, target: Target, classes: Classes) -> Ranking:
        given = (self.z, classes, self.data.weight)
        strength = rankers.best_strength(*given, self.folds, self.progress)
        signed = len(classes.codes) == 1

        def scores(rows: Ints) -> Floats:
            slopes = [fit.coef_[0] for fit in rankers.logistic_fits(*given, strength, rows)]
            return np.asarray(slopes[0] if signed else np.abs(slopes).mean(axis=0))

        again = self._again(lambda rows: np.abs(scores(rows)))
        return Ranking("logistic", target, self._entries(scores(self.everyone), again, signed))

    def forests(self, target: Target, classes: Classes) -> Iterator[Ranking]:
        given = (self.z.astype(np.float32), classes, self.data.weight)
        columns = positions_by_column(self.design.terms)
        rng, ginis, held_out = np.random.default_rng(self.seed), [], []
        for index, (train, test) in enumerate(self.splits):
            self.progress.check()
            trees = rankers.TREES if index < rankers.FOLDS else _SUBSAMPLE_TREES
            forest = rankers.grow_forest(*given, train, trees, self.seed + index)
            ginis.append(forest.feature_importances_)
            held_out.append(rankers.permutation_losses(forest, *given, test, columns, rng))
        aucs, losses = zip(*held_out, strict=True)
        auc = float(np.nanmean(aucs[: rankers.FOLDS]))
        loss, names = np.mean(losses[: rankers.FOLDS], axis=0), list(columns)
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
        yield Ranking("permutation", target, entries, auc)
        whole = rankers.grow_forest(*given, self.everyone, rankers.TREES, self.seed)
        gini = self._entries(whole.feature_importances_, ginis[: self.subsamples])
        yield Ranking("gini", target, gini, auc)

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
                int(np.sign(scores[at])) * (signed and not self.design.terms[at].is_square),
            )
            for at in _top(np.abs(scores))
        )


def _top(scores: Floats) -> list[int]:
    return [int(at) for at in np.argsort(-scores, kind="stable")[:TOP] if scores[at] > 1e-9]


def _recurrence(again: Sequence[Floats], size: int) -> Floats:
    if not again:
        return np.full(size, np.nan)
    return np.bincount([at for scores in again for at in _top(scores)], minlength=size) / len(again)


def _correlations(data: Observations, design: Design, rankings: Sequence[Ranking]) -> Correlations:
    """Of the outcome and the leading terms of the linear rankings."""
    linear = [r.entries for r in rankings if r.method in ("lasso", "logistic")]
    by_place = [entries[at] for at in range(TOP) for entries in linear if at < len(entries)]
    leading = list({entry.term: entry for entry in by_place}.values())[:TOP]
    x = design.only(design.terms.index(entry.term) for entry in leading).x
    z = standardised(np.column_stack([data.y, x]), data.weight)[0]
    return Correlations(tuple(leading), (z.T * data.weight) @ z / len(data))
