"""What a preparer hands over: a table, and all that an audit needs to know about its kind."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.study import Study


@dataclass(frozen=True, eq=False)
class Survey:
    """How a table was sampled. It is empty for a table that comes from no known survey."""

    school: Column | None = None
    country: Column | None = None
    weight: Column | None = None
    replicates: Sequence[Column] = ()
    weights: Sequence[str] = ()

    @property
    def sampled(self) -> bool:
        return bool(self.school or self.replicates)

    @property
    def school_within_country(self) -> list[Column]:
        """The columns that identify a school, since each country may number its own from 1."""
        return [column for column in (self.country, self.school) if column]

    @property
    def kept_out(self) -> dict[str, str]:
        return dict.fromkeys(self.weights, "a survey weight")

    def replicate_factors(self, rows: Ints) -> Floats | None:
        """Return the replicate weights of `rows` divided by their full weight, or None.

        In this form they also serve an audit that is not weighted.
        """
        if not (self.replicates and self.weight):
            return None
        full = self.weight.weights[rows]
        factors = np.ones((len(rows), len(self.replicates)), dtype=np.float32)
        for index, column in enumerate(self.replicates):
            own = column.weights[rows]
            np.divide(own, full, out=factors[:, index], where=(full > 0) & (own >= 0))
        return factors


@dataclass(frozen=True, eq=False)
class Derivation:
    """How an outcome was worked out from other columns."""

    column: str
    """The column that the outcome was written to."""
    inputs: tuple[str, ...]
    """The columns that it was worked out from."""
    eligible_by: str | None
    """The column in which a student needs a low value to have the outcome at all."""
    eligible: Bools
    """Says for each row of the table whether it has such a value."""
    draws: int
    """How many plausible values the audit repeats over."""


@dataclass(frozen=True, eq=False)
class TableFacts:
    """What a preparer knows about the columns.

    A cohort takes these to its workers, so they must hold nothing that identifies a student.
    """

    kept_out: Mapping[str, str]
    """The columns that are no features unless the user names them, each with the reason."""
    defining: Mapping[str, str]
    """The same for the columns behind the outcome, which a general list of features skips too."""
    note_columns: Collection[str]
    result_columns: Collection[str]
    """The columns that follow from the outcome, so that no gap is measured within them."""
    coded_columns: Collection[str]
    """The columns whose numbers are labels."""
    families: Mapping[str, tuple[str, ...]]
    """Features that are explained together, by their family's name."""
    group_names: Mapping[str, Mapping[str, str]]
    """The default names of a sensitive column's values, by column."""
    class_noun: str
    """What rare classes are called in the advice to merge them. It is empty if they cannot be."""
    derivation: Derivation | None

    @property
    def draws(self) -> int:
        return self.derivation.draws if self.derivation else 1

    def families_among(self, columns: Collection[str]) -> dict[str, tuple[str, ...]]:
        """Return the families that have all their members among these columns, in their order."""
        place = {name: index for index, name in enumerate(columns)}
        whole = [item for item in self.families.items() if place.keys() >= set(item[1])]
        return dict(sorted(whole, key=lambda item: place[item[1][0]]))


@dataclass(frozen=True, eq=False)
class PreparedTable:
    table: Table
    study: Study
    """The study as it would be if the outcome were an ordinary column."""
    facts: TableFacts
    survey: Survey
    student_column: str | None
    """The identifier, if the preparer knows it and the study names none."""
    never_clusters: Collection[str]
    left_out: Mapping[str, Bools]
    """The rows that cannot be used, by reason."""
    table_notices: tuple[str, ...]
    outcome_notices: tuple[str, ...]

    def with_student(self, study: Study) -> Study:
        if study.id is not None or self.student_column is None:
            return study
        return study.updated(id=self.student_column)
