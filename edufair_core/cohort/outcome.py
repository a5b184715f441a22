"""The outcome column to a yes or no for each row."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools
from edufair_core.errors import InputError, quoted, suggestion
from edufair_core.study import Study
from edufair_core.tables.columns import Column
from edufair_core.tables.numbers import UNKNOWN, spell_number


@dataclass(frozen=True)
class OutcomeWords:
    """Clauses that follow "the students": "who dropped out", "whose G3 is below 10"."""

    positive: str = "with the outcome"
    negative: str = "without the outcome"


@dataclass(frozen=True, eq=False)
class Outcome:
    positive: Bools
    unusable: dict[str, Bools]
    words: OutcomeWords
    notices: tuple[str, ...] = ()


def read_outcome(column: Column, study: Study) -> Outcome:
    if study.positive:
        return _from_values(column, study)
    if study.at_least is not None:
        return _from_pass_mark(column, study, study.at_least, above=True)
    if study.below is not None:
        return _from_pass_mark(column, study, study.below, above=False)
    raise InputError(
        f'Say which "{column.name}" the model is meant to flag: name the positive values '
        f"(it has {quoted(column.categories.values)}) or give a pass mark."
    )


def unknown_outcomes(column: Column) -> Bools:
    # "None" is an answer in a column such as "Offence", where "NA" and "pending" are not.
    unknown = column.missing | column.categories.holds(UNKNOWN)
    if column.mostly_numbers:
        return unknown | column.words
    return unknown & ~column.categories.holds(["none"])


def _from_values(column: Column, study: Study) -> Outcome:
    found, codes = column.categories, []
    for value in study.positive:
        if (code := found.find(value)) is None:
            raise InputError(
                f'"{column.name}" has no value "{value}". {suggestion(value, found.values)}'
            )
        codes.append(code)
    positive = np.isin(found.codes, codes)
    values = " or ".join(found.values[code] for code in codes)
    words = _words(
        study, f"whose {column.name} is {values}", f"whose {column.name} is not {values}"
    )
    unknown = unknown_outcomes(column) & ~positive
    others = [found.values[code] for code in np.unique(found.codes[~positive & ~unknown])]
    notices = (f'In "{column.name}", {quoted(others)} count as not having the outcome.',)
    unusable = {f'no value for "{column.name}"': unknown}
    return Outcome(positive, unusable, words, notices * (len(others) > 1))


def _from_pass_mark(column: Column, study: Study, mark: float, above: bool) -> Outcome:
    if not np.isfinite(column.numbers).any():
        raise InputError(
            f'"{column.name}" holds no numbers (it has {quoted(column.categories.values, 4)}), '
            "so a pass mark does not apply. Name the positive values instead."
        )
    high = f"whose {column.name} is at least {spell_number(mark)}"
    low = f"whose {column.name} is below {spell_number(mark)}"
    unusable = {
        f'no value for "{column.name}"': column.missing,
        f'"{column.name}" is not a number': column.words | np.isinf(column.numbers),
    }
    if above:
        return Outcome(column.numbers >= mark, unusable, _words(study, high, low))
    return Outcome(column.numbers < mark, unusable, _words(study, low, high))


def _words(study: Study, positive: str, negative: str) -> OutcomeWords:
    if study.outcome_name:
        return OutcomeWords(
            f"who {study.outcome_name}", f"other than those who {study.outcome_name}"
        )
    return OutcomeWords(positive, negative)
