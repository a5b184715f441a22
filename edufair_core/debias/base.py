"""The contract of a debiaser. A method is one subclass of one of three kinds, with a card."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, Literal, Protocol

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.learners import Model, fit_learner
from edufair_core.metrics.cutoffs import CutoffRule
from edufair_core.progress import Progress
from edufair_core.terms import Learner

Stage = Literal["pre", "in", "post"]
STAGES: dict[Stage, str] = {
    "pre": "Before training",
    "in": "During training",
    "post": "After training",
}


class Slot(IntEnum):
    """The order in which methods act. A recipe has at most one method in each slot."""

    WEIGHTS = 1
    FITTING = 2
    SCORES = 3


@dataclass(frozen=True)
class Card:
    """What a user needs to know before choosing a method."""

    id: str
    name: str
    summary: str
    credit: str
    stage: Stage
    slot: Slot
    source: str
    needs_group: bool = False
    edits_labels: bool = False
    draws_lots: bool = False
    uses_cutoff: bool = False


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows to learn from. Groups are numbered from 0, and each one has both outcomes."""

    x: Floats
    y: Bools
    group: Ints
    weight: Floats
    group_labels: tuple[str, ...]

    @property
    def groups(self) -> int:
        return len(self.group_labels)

    @property
    def cell(self) -> Ints:
        return self.y * self.groups + self.group

    def cell_totals(self, values: Floats | None = None) -> Floats:
        """Weight, or weighted values, by class (rows) and group (columns)."""
        weighted = self.weight if values is None else self.weight * values
        return np.bincount(self.cell, weighted, 2 * self.groups).reshape(2, -1).astype(float)


@dataclass(frozen=True, eq=False)
class Applicants:
    """Rows to be scored. Group -1 was not seen in fitting; `lot` is a repeatable draw in [0, 1)."""

    x: Floats
    group: Ints
    lot: Floats


@dataclass(frozen=True)
class Context:
    """What a method may use besides its rows. `note` takes a sentence for the user."""

    learner: Learner
    seed: int
    rule: CutoffRule
    progress: Progress
    note: Callable[[str], None]

    def fit(self, x: Floats, y: Bools, weight: Floats, shallow: bool = False) -> Model:
        self.progress.check()
        return fit_learner(self.learner, x, y, weight, self.seed, shallow)


class Adjustment(Protocol):
    def apply(self, score: Floats, applicants: Applicants) -> Floats: ...


class Debiaser:
    card: ClassVar[Card]


class DataDebiaser(Debiaser, ABC):
    """Changes the training rows, and leaves the learner as it is."""

    @abstractmethod
    def apply(self, rows: Rows, context: Context) -> Rows: ...


class FitDebiaser(Debiaser, ABC):
    """Takes charge of fitting the model."""

    @abstractmethod
    def fit(self, rows: Rows, context: Context) -> Model: ...


class ScoreDebiaser(Debiaser, ABC):
    """Adjusts a finished model's scores. It learns from scores of rows the model did not see."""

    @abstractmethod
    def fit(self, rows: Rows, score: Floats, context: Context) -> Adjustment: ...
