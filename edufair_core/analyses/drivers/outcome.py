"""The outcome as a number for each row: itself, or 1 for yes and 0 for no."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats
from edufair_core.cohort.outcomes.yes_no import OutcomeWords, read_yes_no
from edufair_core.data.columns import Column
from edufair_core.data.roles.suggestion import suggest_positive
from edufair_core.data.table import Table
from edufair_core.errors import InputError, quoted
from edufair_core.study import Study
from edufair_core.study.drivers import Drivers


@dataclass(frozen=True, eq=False)
class Response:
    """Arrays have one entry for each row of the table. Only a yes/no outcome has `words`."""

    column: Column
    values: Floats
    unusable: dict[str, Bools]
    words: OutcomeWords | None = None
    positive: tuple[str, ...] = ()
    pass_mark: float | None = None
    """This is the audit's pass mark, if it has one for this column."""
    notices: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.column.name


def read_response(table: Table, study: Study, numeric: bool, name: str) -> Response:
    column, choices = table[name], study.drivers or Drivers()
    audited = study if study.outcome and table[study.outcome] is column else Study()
    if column.missing.all():
        raise InputError(f'The outcome "{column.name}" is empty. Choose another column.')
    positive = choices.positive or audited.positive
    if not positive and numeric and not _is_zero_or_one(column):
        unusable = {
            f'no value for "{column.name}"': column.missing,
            f'something other than a number in "{column.name}"': ~np.isfinite(column.numbers),
        }
        mark = audited.below if audited.at_least is None else audited.at_least
        return Response(column, column.numbers, unusable, pass_mark=mark)
    positive = positive or _likely_positive(column)
    name_in_words = audited.outcome_name if positive == audited.positive else None
    found = read_yes_no(column, Study(positive=positive, outcome_name=name_in_words))
    values = found.outcome.positive.astype(float)
    return Response(
        column, values, found.unusable, found.outcome.words, tuple(positive), notices=found.notices
    )


def _is_zero_or_one(column: Column) -> bool:
    return set(np.unique(column.numbers[np.isfinite(column.numbers)])) == {0, 1}


def _likely_positive(column: Column) -> list[str]:
    found = column.categories
    values = [found.values[code] for code in np.unique(found.codes[~column.missing])]
    if column.mostly_numbers and _is_zero_or_one(column):
        return [column.texts[np.argmax(column.numbers == 1)]]
    if len(values) <= 2:
        return values[-1:]
    if adverse := suggest_positive(column).get("positive"):
        return list(adverse)
    raise InputError(
        f'The outcome "{column.name}" holds categories ({quoted(values, 5)}). '
        "Name the positive values: those that count as yes."
    )
