"""An outcome column whose values are all of interest, such as majors or letter grades."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.outcome import OutcomeWords, unknown_outcomes
from edufair_core.errors import InputError, quoted
from edufair_core.prepare.transcripts.prepared import MAJOR, is_prepared
from edufair_core.study import Study
from edufair_core.tables.columns import Column
from edufair_core.tables.table import Table
from edufair_core.tables.tidying import unique_names

LEAST_PER_CLASS = 10
MOST_CLASSES = 25
# More different numbers than this are marks, unless their type is set to category.
_MOST_NUMBERS = 10


@dataclass(frozen=True, eq=False)
class Classes:
    """`label` indexes `names`. If values were `pooled`, they are the last class."""

    column: str
    names: tuple[str, ...]
    label: Ints
    pooled: tuple[str, ...]
    predicted: Ints | None
    """An existing model's answers."""

    def values(self, index: int) -> tuple[str, ...]:
        last = index == len(self.names) - 1
        return self.pooled if last and self.pooled else (self.names[index],)

    def words(self, index: int) -> OutcomeWords:
        name = self.names[index]
        return OutcomeWords(f"whose {self.column} is {name}", f"whose {self.column} is not {name}")

    @property
    def notices(self) -> list[str]:
        if not self.pooled:
            return []
        return [
            f'"{self.names[-1]}" pools {quoted(self.pooled, 30)}: a class needs '
            f"{LEAST_PER_CLASS} students, and there can be {MOST_CLASSES} at most."
        ]


def has_classes(table: Table, study: Study) -> bool:
    """No value is singled out, there are more than two, and any given scores name them too."""
    if not study.outcome or study.positive or (study.at_least, study.below) != (None, None):
        return False
    column = table[study.outcome]
    kind = table.type_of(column.name, study.types)
    # Departments may be known by their numbers.
    coded = kind == "category" or (column.name == MAJOR and is_prepared(table.columns))
    if not coded and column.mostly_numbers and column.distinct > _MOST_NUMBERS:
        return False
    if len(np.unique(column.categories.codes[~unknown_outcomes(column)])) <= 2:
        return False
    if study.score is None:
        return True
    given = table[study.score]
    return bool((_as_values_of(column, given) >= 0).sum() > 0.5 * (~given.missing).sum())


def _as_values_of(outcome: Column, predicted: Column) -> Ints:
    codes = (outcome.categories.find(value) for value in predicted.categories.values)
    known = np.array([-1 if code is None else code for code in codes] + [-1])
    return np.asarray(known[predicted.categories.codes])


def unusable_rows(table: Table, study: Study) -> dict[str, Bools]:
    assert study.outcome is not None
    column = table[study.outcome]
    found = {f'no value for "{column.name}"': unknown_outcomes(column)}
    if study.score is not None:
        found[f'no prediction in "{study.score}"'] = unknown_outcomes(table[study.score])
    return found


def read_classes(table: Table, study: Study, rows: Ints, student: Ints) -> Classes:
    assert study.outcome is not None
    column = table[study.outcome]
    values, codes = column.categories.values, column.categories.codes[rows]
    pairs = np.unique(student * len(values) + codes)
    students: Floats = np.bincount(pairs % len(values), minlength=len(values)).astype(float)
    common = np.flatnonzero(students >= LEAST_PER_CLASS)
    if np.count_nonzero(students) > MOST_CLASSES:
        common = np.intersect1d(common, np.argsort(-students, kind="stable")[: MOST_CLASSES - 1])
    if len(common) < 2:
        merge = "Merge rare majors, or name" if is_prepared(table.columns) else "Name"
        raise InputError(
            f'Under two values of "{column.name}" have {LEAST_PER_CLASS} students, which is too '
            f"few for an audit of each. {merge} the positive values instead."
        )
    if 0 < len(np.unique(student[~np.isin(codes, common)])) < LEAST_PER_CLASS:
        # A class of a few students would give away their groups and their predictions.
        common = np.delete(common, students[common].argmin())
    place = np.full(len(values) + 1, len(common))
    place[common] = np.arange(len(common))
    predicted = None
    if study.score is not None:
        predicted = place[_as_values_of(column, table[study.score])[rows]]
    names = [values[code] for code in common]
    pooled = tuple(values[code] for code in np.setdiff1d(np.flatnonzero(students), common))
    if pooled or (predicted is not None and (predicted == len(common)).any()):
        names = unique_names([*names, "Rare classes"])
    return Classes(column.name, tuple(names), place[codes], pooled, predicted)
