"""Where a cohort's scores come from: a model that is trained here, or a column."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.inputs.supplied import Scale
from edufair_core.study import Study
from edufair_core.vocabulary import LEARNERS


@dataclass(frozen=True, eq=False)
class ScoreSource(ABC):
    scale: Scale

    is_trained: ClassVar[bool] = False
    """Whether EduFair trains the model. If not, the scores are there from the start."""

    @property
    def scores(self) -> Floats:
        """The score of each row."""
        raise TypeError(f"{type(self).__name__} brings no scores of its own.")

    def take(self, rows: Ints) -> Self:
        return self

    @abstractmethod
    def sentence(self, study: Study, folds: int) -> str:
        """Tell the reader where the scores come from."""


@dataclass(frozen=True, eq=False)
class TrainedLearner(ScoreSource):
    scale: Scale = field(default_factory=Scale)

    is_trained = True

    def sentence(self, study: Study, folds: int) -> str:
        model = LEARNERS[study.learner]
        if folds == 1:
            return f"{model} was trained on 80% of the students and is judged on the other 20%."
        return f"{model} scored each fifth of the students after training on all the others."


@dataclass(frozen=True, eq=False)
class AnswerColumn(ScoreSource):
    """A column of an existing model's answers, which need not be numbers."""

    def sentence(self, study: Study, folds: int) -> str:
        turned = ", reversed" if study.reverse_score else ""
        return f'The scores are those in "{study.score}"{turned}.'


@dataclass(frozen=True, eq=False)
class ScoreColumn(AnswerColumn):
    values: Floats

    @property
    def scores(self) -> Floats:
        return self.values

    def take(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows])
