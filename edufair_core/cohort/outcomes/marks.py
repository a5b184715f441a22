"""An outcome that is a number, such as an essay's mark or a grade point average."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.inputs.features import single_column_aucs
from edufair_core.cohort.inputs.score_source import ScoreColumn, ScoreSource
from edufair_core.cohort.inputs.supplied import Scale
from edufair_core.cohort.outcomes.kinds import Outcome, OutcomeReading
from edufair_core.cohort.rows import without_number
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.data.values.numbers import spell_number
from edufair_core.errors import InputError, quoted
from edufair_core.lazy import lazy
from edufair_core.stats.likeness import is_cut_from
from edufair_core.study import Study
from edufair_core.vocabulary import REGRESSORS

_BANDS = 10
_MOST_STEPS = 100
# A column with more values than this is no set of grades that were cut from the marks.
_MOST_GRADES = 20


@dataclass(frozen=True, eq=False)
class Marks(Outcome):
    column: str
    real: Floats
    second: Floats | None
    """A second rater's marks, with NaN where there is none."""

    has_lead_measures = False
    takes_recipes = False
    learner_names = REGRESSORS

    def take(self, rows: Ints) -> Self:
        second = None if self.second is None else self.second[rows]
        return replace(self, real=self.real[rows], second=second)

    @lazy
    def _levels(self) -> Floats:
        return np.unique(self.real)

    def bands(self, most: int) -> Ints:
        """Number the marks themselves if there are few, and else bands of about equal size."""
        edges = self._levels
        if len(edges) > most:
            edges = np.unique(np.quantile(self.real, np.arange(1, most + 1) / most, method="lower"))
            edges = np.union1d(edges, self._levels[-2:-1]) if len(edges) == 1 else edges
        return np.asarray(np.searchsorted(edges, self.real))

    @lazy
    def _labels(self) -> Ints:
        return self.bands(_BANDS)

    @property
    def labels(self) -> Ints:
        return self._labels

    @lazy
    def step(self) -> float | None:
        """The distance between marks, if they all lie on a scale of up to 100 equal steps."""
        step = float(np.diff(self._levels).min())
        places = (self._levels - self._levels[0]) / step
        on_scale = places[-1] <= _MOST_STEPS + 0.5 and np.allclose(places, places.round(), 0, 1e-3)
        return step if on_scale else None

    @property
    def summary(self) -> str:
        """The lowest and the highest mark would each be one student's, so they are not told."""
        mean, spread = (
            spell_number(float(f"{v:.3g}")) for v in (self.real.mean(), self.real.std())
        )
        return f'"{self.column}" is a mark, with mean {mean} and standard deviation {spread}.'

    def obstacle(self, task: str, until_known: str = "") -> str:
        return (
            f'{task} needs two classes, and "{self.column}" is audited as a mark. To audit who '
            'passes, choose "Pass or fail" on the Data page, or give --below without '
            "--outcome-type."
        )

    def require_one_score(self, task: str) -> None:
        return

    def read_scores(self, column: Column, study: Study) -> tuple[ScoreSource, dict[str, Bools]]:
        _check_has_numbers(column, "a predicted mark")
        scale = Scale("number", reversed=study.reverse_score)
        return ScoreColumn(scale, scale.flip(column.numbers)), without_number(column)

    def check_varies(self, study: Study) -> None:
        if np.ptp(self.real) == 0:
            raise InputError(
                f'All {len(self.real):,} usable rows have the same "{self.column}", and an audit '
                "needs marks that vary. Check the outcome column."
            )
        if study.pass_mark is not None and not self.real.min() < study.pass_mark <= self.real.max():
            raise InputError(
                f'Every "{self.column}" lies on one side of the pass mark of '
                f"{spell_number(study.pass_mark)}. Correct the pass mark, or leave it out."
            )

    @property
    def needed_in_each_fold(self) -> Mapping[str, Bools]:
        return {"with a mark": np.ones(len(self.real), dtype=bool)}

    def column_aucs(self, features: pd.DataFrame) -> dict[str, float]:
        """Return each column's AUC for telling the upper half of the marks from the lower."""
        return single_column_aucs(features, self.bands(2) > 0)

    def cut_from(self, features: pd.DataFrame) -> list[str]:
        codes = {str(name): pd.factorize(own)[0] for name, own in features.items()}
        grades = {name: own for name, own in codes.items() if own.max() < _MOST_GRADES}
        return [name for name, own in grades.items() if is_cut_from(own, self.real)]


def has_marks(table: Table, study: Study, coded: Collection[str] = ()) -> bool:
    """Say whether the outcome is a mark. The numbers in `coded` columns are only labels."""
    if not study.outcome or study.positive or (column := table.find(study.outcome)) is None:
        return False
    if study.outcome_type or study.pass_mark is not None:
        return study.outcome_type == "number"
    is_number = table.type_of(column.name, study.types) == "number" and column.name not in coded
    return is_number and column.distinct > 2


def read_marks(table: Table, study: Study) -> OutcomeReading[Marks]:
    assert study.outcome is not None
    column, second, notices = table[study.outcome], None, []
    _check_has_numbers(column, "a mark")
    _check_scale(column, study)
    if study.second_rater:
        rater = table[study.second_rater]
        _check_has_numbers(rater, "a second rater's mark")
        _check_scale(rater, study)
        second = np.where(np.isfinite(rater.numbers), rater.numbers, np.nan)
        if rater.words.any():
            notices.append(f'Words in "{rater.name}" are taken to mean no second rating.')
    marks = Marks(column.name, column.numbers, second)
    return OutcomeReading(marks, without_number(column), tuple(notices))


def _check_has_numbers(column: Column, what: str) -> None:
    if not np.isfinite(column.numbers).any():
        has = f" (it has {quoted(column.categories.values, 4)})" if column.words.any() else ""
        raise InputError(
            f'"{column.name}" holds no numbers{has}, so it cannot be {what}. Choose a column that '
            "does."
        )


def _check_scale(column: Column, study: Study) -> None:
    if not study.mark_scale:
        return
    lowest, highest = study.mark_scale
    if (outside := (column.numbers < lowest) | (column.numbers > highest)).any():
        raise InputError(
            f'"{column.name}" has {spell_number(column.numbers[outside][0])} in data row '
            f"{outside.argmax() + 1}, outside the scale of {spell_number(lowest)} to "
            f"{spell_number(highest)}. Correct the scale or the mark, or name it as a code for a "
            "missing value."
        )
