"""Outcomes that are a yes or a no, whether they are known already or not."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Ints
from edufair_core.cohort.inputs.features import single_column_aucs
from edufair_core.cohort.outcomes.kinds import Outcome, OutcomeReading
from edufair_core.cohort.rows import without_number
from edufair_core.data.columns import Column
from edufair_core.data.values.numbers import UNKNOWN, spell_number
from edufair_core.errors import InputError, quoted, suggestion
from edufair_core.study import Study


@dataclass(frozen=True)
class OutcomeWords:
    """Clauses that follow "the students": "who dropped out", "whose G3 is below 10"."""

    positive: str = "with the outcome"
    negative: str = "without the outcome"
    one_class: str = ""
    """If the outcome is one class against the rest, this is its name."""


@dataclass(frozen=True, eq=False)
class TwoSided(Outcome):
    """An outcome that a student either has or has not."""

    words: OutcomeWords


@dataclass(frozen=True, eq=False)
class YesNo(TwoSided):
    positive: Bools

    def take(self, rows: Ints) -> Self:
        return replace(self, positive=self.positive[rows])

    @property
    def labels(self) -> Ints:
        return self.positive.astype(np.intp)

    @property
    def summary(self) -> str:
        count, rows = int(self.positive.sum()), len(self.positive)
        share = count / rows
        percent = "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"
        return f"Students {self.words.positive} make up {count:,} of them ({percent})."

    def obstacle(self, task: str, until_known: str = "") -> str:
        return ""

    def check_varies(self, study: Study) -> None:
        if self.positive.all() or not self.positive.any():
            everyone = self.words.positive if self.positive[0] else self.words.negative
            raise InputError(
                f"All {len(self.positive):,} usable rows are of students {everyone}, and an audit "
                "needs both outcomes. Check the positive values or the pass mark for "
                f'"{study.outcome}".'
            )

    def positives_among(self, rows: Ints) -> Bools:
        return self.positive[rows]

    @property
    def needed_in_each_fold(self) -> Mapping[str, Bools]:
        return {self.words.positive: self.positive, self.words.negative: ~self.positive}

    def column_aucs(self, features: pd.DataFrame) -> dict[str, float]:
        return single_column_aucs(features, self.positive)


@dataclass(frozen=True, eq=False)
class NotYetKnown(TwoSided):
    """The students have scores, and their results are still to come."""

    row_count: int

    known = False

    def take(self, rows: Ints) -> Self:
        return replace(self, row_count=len(rows))

    @property
    def labels(self) -> Ints:
        """The same label for every row, since no outcome is known yet."""
        return np.zeros(self.row_count, dtype=np.intp)

    @property
    def summary(self) -> str:
        return ""

    def obstacle(self, task: str, until_known: str = "") -> str:
        return until_known


def read_yes_no(column: Column, study: Study) -> OutcomeReading[YesNo]:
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


def _from_values(column: Column, study: Study) -> OutcomeReading[YesNo]:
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
    others = [found.values[code] for code in np.sort(pd.unique(found.codes[~positive & ~unknown]))]
    reading = OutcomeReading(YesNo(words, positive), {f'no value for "{column.name}"': unknown})
    if len(others) < 2:
        return reading
    notice = f'In "{column.name}", {quoted(others)} count as not having the outcome.'
    return replace(reading, notices=(notice,))


def _from_pass_mark(
    column: Column, study: Study, mark: float, above: bool
) -> OutcomeReading[YesNo]:
    if not np.isfinite(column.numbers).any():
        raise InputError(
            f'"{column.name}" holds no numbers (it has {quoted(column.categories.values, 4)}), '
            "so a pass mark does not apply. Name the positive values instead."
        )
    high = f"whose {column.name} is at least {spell_number(mark)}"
    low = f"whose {column.name} is below {spell_number(mark)}"
    unusable = without_number(column)
    if above:
        return OutcomeReading(YesNo(_words(study, high, low), column.numbers >= mark), unusable)
    return OutcomeReading(YesNo(_words(study, low, high), column.numbers < mark), unusable)


def _words(study: Study, positive: str, negative: str) -> OutcomeWords:
    if study.outcome_name:
        return OutcomeWords(
            f"who {study.outcome_name}", f"other than those who {study.outcome_name}"
        )
    return OutcomeWords(positive, negative)
