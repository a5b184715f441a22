"""An outcome column whose values are all of interest, such as majors or letter grades."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.inputs.features import single_column_aucs
from edufair_core.cohort.inputs.score_source import AnswerColumn, ScoreColumn, ScoreSource
from edufair_core.cohort.inputs.supplied import Scale
from edufair_core.cohort.outcomes.kinds import Outcome, OutcomeReading
from edufair_core.cohort.outcomes.yes_no import OutcomeWords, YesNo, unknown_outcomes
from edufair_core.cohort.prepared import TableFacts
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.data.values.tidying import unique_names
from edufair_core.errors import InputError, quoted
from edufair_core.stats.likeness import is_cut_from
from edufair_core.study import Study

LEAST_PER_CLASS = 10
MOST_CLASSES = 25
# More different numbers than this are marks, unless their type is set to category.
_MOST_NUMBERS = 10


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    """An outcome of many classes. `label` indexes `names`; `pooled` values form the last."""

    column: str
    names: tuple[str, ...]
    label: Ints
    pooled: tuple[str, ...]
    predicted: Ints | None
    """An existing model's answers."""

    has_lead_measures = False

    def take(self, rows: Ints) -> Self:
        predicted = None if self.predicted is None else self.predicted[rows]
        return replace(self, label=self.label[rows], predicted=predicted)

    @property
    def labels(self) -> Ints:
        return self.label

    @property
    def summary(self) -> str:
        return f"The classes are {quoted(self.names)}."

    def obstacle(self, task: str, until_known: str = "") -> str:
        return (
            f'{task} needs two classes, and "{self.column}" has {len(self.names)}. '
            f"Set one against the rest by naming it as positive, as in --positive "
            f"{quoted(self.names[:1])}."
        )

    def read_scores(self, column: Column, study: Study) -> tuple[ScoreSource, dict[str, Bools]]:
        unusable = {f'no prediction in "{study.score}"': unknown_outcomes(column)}
        return AnswerColumn(Scale("decision")), unusable

    def settled(self, student: Ints, facts: TableFacts) -> Self:
        """Pool the rare values into one last class."""
        values, codes = self.names, self.label
        pairs = np.unique(student * len(values) + codes)
        students: Floats = np.bincount(pairs % len(values), minlength=len(values)).astype(float)
        common = np.flatnonzero(students >= LEAST_PER_CLASS)
        if np.count_nonzero(students) > MOST_CLASSES:
            commonest = np.argsort(-students, kind="stable")[: MOST_CLASSES - 1]
            common = np.intersect1d(common, commonest)
        if len(common) < 2:
            merge = f"Merge rare {facts.class_noun}, or name" if facts.class_noun else "Name"
            raise InputError(
                f'Under two values of "{self.column}" have {LEAST_PER_CLASS} students, which is '
                f"too few for an audit of each. {merge} the positive values instead."
            )
        if 0 < len(np.unique(student[~np.isin(codes, common)])) < LEAST_PER_CLASS:
            # A class of a few students would give away their groups and their predictions.
            common = np.delete(common, students[common].argmin())
        place = np.full(len(values) + 1, len(common))
        place[common] = np.arange(len(common))
        predicted = None if self.predicted is None else place[self.predicted]
        names = [values[code] for code in common]
        pooled = tuple(values[code] for code in np.setdiff1d(np.flatnonzero(students), common))
        if pooled or (predicted is not None and (predicted == len(common)).any()):
            names = unique_names([*names, "Rare classes"])
        return replace(
            self, names=tuple(names), label=place[codes], pooled=pooled, predicted=predicted
        )

    def column_aucs(self, features: pd.DataFrame) -> dict[str, float]:
        """Return the lower of each column's AUCs for the two commonest classes."""
        first, second = (
            single_column_aucs(features, self.label == index)
            for index in np.argsort(-np.bincount(self.label))[:2]
        )
        return {name: min(auc, second[name]) for name, auc in first.items()}

    def cut_from(self, features: pd.DataFrame) -> list[str]:
        numbers = features.select_dtypes("number").items()
        return [str(name) for name, own in numbers if is_cut_from(self.label, own.to_numpy())]

    def values(self, index: int) -> tuple[str, ...]:
        last = index == len(self.names) - 1
        return self.pooled if last and self.pooled else (self.names[index],)

    def words(self, index: int) -> OutcomeWords:
        name = self.names[index]
        whose = f"whose {self.column} is"
        return OutcomeWords(f"{whose} {name}", f"{whose} not {name}", name)

    @property
    def notices(self) -> list[str]:
        if not self.pooled:
            return []
        return [
            f'"{self.names[-1]}" pools {quoted(self.pooled, 30)}: a class needs '
            f"{LEAST_PER_CLASS} students, and there can be {MOST_CLASSES} at most."
        ]


def against_rest(cohort: Cohort, index: int) -> Cohort:
    """Return the cohort with one of its classes as a yes or no."""
    classes, source = Classes.of(cohort.outcome), cohort.score_source
    if classes.predicted is not None:
        source = ScoreColumn(source.scale, (classes.predicted == index).astype(float))
    outcome = YesNo(classes.words(index), classes.label == index)
    return replace(cohort, outcome=outcome, score_source=source)


def may_be_classes(column: Column, coded: bool) -> bool:
    """Return whether it has more than two values, and is no mark. `coded` numbers are labels."""
    if not coded and column.mostly_numbers and column.distinct > _MOST_NUMBERS:
        return False
    return len(np.unique(column.categories.codes[~unknown_outcomes(column)])) > 2


def has_classes(table: Table, study: Study, facts: TableFacts) -> bool:
    """Tell whether the outcome is to be audited as many classes.

    It needs over two values, none chosen as positive, and any score column must name them too.
    """
    if not study.outcome or study.positive or (study.at_least, study.below) != (None, None):
        return False
    column = table[study.outcome]
    coded = table.type_of(column.name, study.types) == "category" or study.outcome_type == "classes"
    if not may_be_classes(column, coded or column.name in facts.coded_columns):
        return False
    if study.score is None:
        # A fitted model is audited for one class against the rest.
        return study.trains
    given = table[study.score]
    return bool((_as_values_of(column, given) >= 0).sum() > 0.5 * (~given.missing).sum())


def _as_values_of(outcome: Column, predicted: Column) -> Ints:
    codes = (outcome.categories.find(value) for value in predicted.categories.values)
    known = np.array([-1 if code is None else code for code in codes] + [-1])
    return np.asarray(known[predicted.categories.codes])


def read_classes(table: Table, study: Study) -> OutcomeReading[Classes]:
    """Read each value as a class. The rare ones are pooled when the outcome is `settled`."""
    assert study.outcome is not None
    column = table[study.outcome]
    predicted = None if study.score is None else _as_values_of(column, table[study.score])
    found = column.categories
    return OutcomeReading(
        Classes(column.name, tuple(found.values), found.codes, (), predicted),
        {f'no value for "{column.name}"': unknown_outcomes(column)},
    )
