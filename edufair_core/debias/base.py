"""The contract of a debiaser. A method is one subclass of one of four kinds, with a card."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.debias.cards import Card
from edufair_core.debias.group_guess import GroupGuess
from edufair_core.debias.lookup import Lookup
from edufair_core.debias.risk_curve import RiskCurve
from edufair_core.errors import InputError, quoted
from edufair_core.lazy import lazy
from edufair_core.modelling.encoders.pretrained import Pretrained
from edufair_core.modelling.learners import Model, fit_learner
from edufair_core.modelling.learners.estimators import Size
from edufair_core.modelling.learners.refits import LightGbmRefits
from edufair_core.runtime.progress import Progress
from edufair_core.stats.cutoffs import CutoffRule
from edufair_core.study import Study
from edufair_core.vocabulary import Learner, Use

INNER_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Removal:
    """Moves every row to the mean along the orthonormal columns of `basis`."""

    basis: Floats
    mean: Floats

    def apply(self, x: Floats) -> Floats:
        return np.asarray(x - (x - self.mean) @ self.basis @ self.basis.T)


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows to learn from. Groups are numbered from 0, and each one has both outcomes.

    A copied or made-up row has the `student` that it came from.
    """

    x: Floats
    y: Bools
    group: Ints
    weight: Floats
    student: Ints
    group_labels: tuple[str, ...]
    category_spans: tuple[slice, ...] = ()
    shift: Floats | None = None
    """What was taken off each group's features, and must be taken off at prediction too."""
    vector_spans: tuple[slice, ...] = ()
    removal: Removal | None = None
    codes: tuple[Ints, ...] = ()
    """Only for a `ColumnDebiaser`: each row's code in each lookup, which has `sizes` groups."""
    sizes: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.y)

    @property
    def groups(self) -> int:
        return len(self.group_labels)

    @lazy
    def cell(self) -> Ints:
        """The number of each row's cell, which is a pairing of an outcome and a group."""
        return self.y * self.groups + self.group

    def cell_totals(self, values: Floats | Bools | None = None) -> Floats:
        """Return the sum of weights, or of weighted values, by class (rows) and group (columns)."""
        weighted = self.weight if values is None else self.weight * values
        return np.bincount(self.cell, weighted, 2 * self.groups).reshape(2, -1).astype(float)

    def cell_members(self) -> list[Ints]:
        cell = self.cell
        return [np.flatnonzero(cell == index) for index in range(2 * self.groups)]

    def take(self, rows: Ints) -> Self:
        fields = ("x", "y", "group", "weight", "student")
        return replace(self, **{name: getattr(self, name)[rows] for name in fields})

    def drawn(self, sizes: Ints, seed: int) -> Self:
        """Return unweighted rows: `sizes` from the cells, drawn in proportion to the weights."""
        rng = np.random.default_rng(seed)
        chosen = [
            rng.choice(members, size, p=self.weight[members] / self.weight[members].sum())
            for members, size in zip(self.cell_members(), sizes.ravel(), strict=True)
        ]
        return replace(self.take(np.concatenate(chosen)), weight=np.ones(sizes.sum()))

    def unweighted(self, seed: int) -> Self:
        """Return rows that are redrawn to stand for the weights, since fairlearn takes none."""
        if np.ptp(self.weight) == 0:
            return self
        sizes = np.maximum(1, np.round(self.cell_totals() / self.weight.mean())).astype(int)
        return self.drawn(sizes, seed)


@dataclass(frozen=True, eq=False)
class Corpus:
    """The texts that an encoder may train on. The `rows` hold the frozen encoder's vectors."""

    rows: Rows
    texts: NDArray[np.object_]
    evaluated: frozenset[str]
    """These texts are never trained on, wherever they turn up."""
    pool: tuple[NDArray[np.object_], Ints] | None
    """Further texts, and the group of each."""


@dataclass(frozen=True, eq=False)
class Applicants:
    """Rows to be scored. Group -1 was not seen in fitting; `lot` is a repeatable draw in [0, 1)."""

    x: Floats
    group: Ints
    lot: Floats
    codes: tuple[Ints, ...] = ()
    """Each row's code in each of the pipeline's lookups."""


@dataclass(frozen=True)
class Context:
    """What a method may use besides its rows. `note` takes a sentence for the user."""

    learner: Learner
    seed: int
    rule: CutoffRule
    use: Use
    outcome_rate: float
    """Among the training students, before any method changed the rows."""
    progress: Progress
    note: Callable[[str], None]
    least: int = 10
    """The fewest students that a group's own cut-off or multiplier may rest on."""
    curve: RiskCurve = field(default_factory=RiskCurve)
    """It turns the scores into risks."""

    def fit(
        self, x: Floats, y: Bools, weight: Floats, size: Size = "full", start: Model | None = None
    ) -> Model:
        self.progress.check()
        return fit_learner(self.learner, x, y, weight, self.seed, size, start)

    def refits(self, x: Floats, y: Bools, among: Bools) -> Callable[[Floats], Model]:
        """Return a function from the weights of the rows `among` these to a quick model."""
        if self.learner == "lightgbm":
            return LightGbmRefits(x[among], y[among], self.seed)
        return lambda weight: self.fit(x[among], y[among], weight, "quick")

    def cutoff(self, score: Floats, rows: Rows) -> float:
        """Return the study's cut-off for these scores, at the outcome rate before any balancing."""
        rate = np.average(rows.y, weights=rows.weight)
        undo = np.where(rows.y, self.outcome_rate / rate, (1 - self.outcome_rate) / (1 - rate))
        return self.rule.resolve(score, rows.y, rows.weight * undo)


class Adjustment:
    """A fitted post-processor, as plain data. It changes scores or cut-offs."""

    def scores(self, score: Floats, applicants: Applicants) -> Floats:
        return score

    def cutoffs(self, applicants: Applicants) -> Floats:
        """Return each row's own cut-off, or NaN where the study's applies."""
        return np.full(len(applicants.lot), np.nan)

    def shared_score(self, group: int) -> float | None:
        """Return the one score that many students of the group are given, or None."""
        return None


class Debiaser:
    card: ClassVar[Card]
    takes_sparse: ClassVar[bool] = False
    """Whether the features may come as sparse rows, which can only be picked and fitted."""

    def __init__(self, settings: Mapping[str, float | str] | None = None) -> None:
        known, given = {s.name: s for s in self.card.settings}, settings or {}
        if unknown := [name for name in given if name not in known]:
            has = f"It has {quoted(known)}." if known else "It has none."
            raise InputError(f'{self.card.id} has no setting "{unknown[0]}". {has}')
        self.settings = {
            name: setting.checked(self.card.id, given.get(name, setting.default))
            for name, setting in known.items()
        }

    def number(self, name: str) -> float:
        return float(self.settings[name])

    def described(self) -> Card:
        """Return the method's card as it holds under these settings."""
        return self.card

    def without_features(self) -> Self:
        """Return the form of this method for supplied scores, which come without features."""
        return self


class EncoderDebiaser(Debiaser, ABC):
    """Trains a text encoder further. That is slow, so a comparison runs it only when asked."""

    @abstractmethod
    def tune(self, frozen: Pretrained, corpus: Corpus, context: Context) -> Pretrained: ...

    @abstractmethod
    def effort(self, texts: int, groups: int, pool: int | None) -> float:
        """Return roughly what `tune` costs, as a number of texts encoded."""


class DataDebiaser(Debiaser, ABC):
    """Changes the training rows, and leaves the learner as it is."""

    @abstractmethod
    def apply(self, rows: Rows, context: Context) -> Rows: ...


class FitDebiaser(Debiaser, ABC):
    """Takes charge of fitting the model."""

    @abstractmethod
    def fit(self, rows: Rows, context: Context) -> Model: ...


class ScoreDebiaser(Debiaser, ABC):
    """Adjusts a finished model. It learns from scores of rows that the model did not see."""

    @abstractmethod
    def fit(self, rows: Rows, score: Floats, context: Context) -> Adjustment | None:
        """Return the adjustment, or None to leave the model as it is."""


class ColumnDebiaser(ScoreDebiaser, ABC):
    """A post-processor that chooses the columns that it acts on, and works in the scores' units.

    All that is slow happens in `lookups` and `guessed`, so that `fit` can follow a slider.
    """

    @abstractmethod
    def columns(self, cohort: Cohort, study: Study) -> list[Grouping]:
        """Return the columns as groups, or raise an `InputError` if the cohort has none."""

    @abstractmethod
    def lookups(self, cohort: Cohort, study: Study, train: Ints, context: Context) -> list[Lookup]:
        """Return the columns with those of their groups that the `train` rows can fit."""

    def guessed(self, rows: Rows, context: Context) -> tuple[tuple[GroupGuess, ...], Floats]:
        """Return any models that stand in for the lookups, and their chances for these rows.

        The chances take the place of the features in `fit`, and of the applicants' features.
        """
        return (), np.empty((len(rows), 0))
