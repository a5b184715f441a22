"""Which school, class or other cluster each row is in."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.design.witnesses import CONSTANT, Witnesses
from edufair_core.data.columns import Column
from edufair_core.data.roles.names import Names, what_it_names
from edufair_core.lazy import lazy
from edufair_core.stats.likeness import Likeness
from edufair_core.stats.sample import kish_size, renumber
from edufair_core.stats.uncertainty.clusters import Clusters, ReplicateWeights

# With fewer values, a column is a stratum.
LEAST_CLUSTERS = 6
MOST_STRATA = 50
# Modules, regions and occupations differ in their outcomes too, but there are not this many.
_MANY = 15
_NOTABLE_LIKENESS = 0.01
_ONE_VALUE_IS_THE_GROUP = 0.8
# One campus that holds most students is the institution, and no sample of campuses.
_DOMINANT = 0.7
# Classes of nine in ten from one group reach this. Modules that attract one gender do not.
_SEGREGATED = 0.5
_RANGE = r"(?i)(\d+(?:\.\d+)?)\s*%?\s*(?:-|–|to)\s*(\d+(?:\.\d+)?)\s*%?$"
_OPEN_BAND_OR_YEAR = (
    r"(?i)[<>].*|(?:19|20)\d\d\s*[-–]\s*\d\d?|freshm[ae]n|sophomores?|juniors?|seniors?"
)
# The share of students or rows that may lie in a second cluster.
_MOST_STRADDLING = 0.2


@dataclass(frozen=True, eq=False)
class Clustering:
    """The cluster of each row in use, as `codes`, and the `column` that they come from."""

    column: str | None
    codes: Ints
    factors: Floats | None = None
    """A survey's replicate weights, each divided by its full weight."""

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def replicate_weights(self) -> int:
        return 0 if self.factors is None else self.factors.shape[1]

    def of(self, rows: Ints) -> Clusters:
        """Return the clusters of these rows, in the form that the intervals need."""
        survey = None if self.factors is None else ReplicateWeights(self.factors, rows)
        return Clusters.of(self.codes[rows], survey)

    def take(self, rows: Ints) -> "Clustering":
        factors = None if self.factors is None else self.factors[rows]
        return Clustering(self.column, renumber(self.codes[rows]), factors)

    def of_whole_units(self, units: Ints) -> Ints | None:
        """Give each row the first cluster of its unit, such as its student or its class.

        Return None if many rows lie in another.
        """
        first = self.codes[np.unique(units, return_index=True)[1][renumber(units)]]
        return first if np.mean(first != self.codes) <= _MOST_STRADDLING else None

    def contains(self, units: Ints) -> bool:
        """Tell whether these units lie within the clusters, as classes do within schools."""
        return self.of_whole_units(units) is not None


def cluster_codes(columns: list[Column], rows: Ints, student: Ints) -> Ints:
    """Return a code for each of `rows`, with one cluster for each combination of the values.

    A student whose last column is blank forms a cluster alone.
    """
    codes = np.zeros(len(rows), dtype=np.intp)
    for column in columns:
        own = column.categories.codes[rows] + 1
        codes = np.unique(codes * (own.max() + 1) + own, return_inverse=True)[1]
    return renumber(np.where(columns[-1].missing[rows], codes.max() + 1 + student, codes))


def _holds_bands_or_years(column: Column) -> bool:
    if column.distinct > MOST_STRATA or column.series.dtype.kind in "iuf":
        return False
    plain = column.spellings.str.fullmatch(_OPEN_BAND_OR_YEAR)
    return bool(plain.sum() + _count_bands(column.spellings[~plain]) >= column.distinct / 2)


def _count_bands(spellings: "pd.Series[str]") -> int:
    """Count the ranges that rise and overlap no other, unlike the classes "7-1" and "7-2"."""
    low, high = spellings.str.extract(_RANGE).dropna().astype(float).drop_duplicates().to_numpy().T
    # A school year, such as "AY 2019-20", leaves out its second century.
    high = np.where(high == (low + 1) % 100, low + 1, high)
    low, high = low[low < high], high[low < high]
    overlapping = (low[:, None] < high) & (low < high[:, None])
    return int(np.count_nonzero(overlapping.sum(axis=1) == 1))


class _Evidence(IntEnum):
    """What shows that a column is a cluster, from the weakest to the strongest."""

    NONE = 0
    ROWS_AGREE = 1
    GROUPS_SIT_APART = 2
    NAME = 3


@dataclass(frozen=True)
class FoundClusters:
    ranked: list[Column]
    """The clusters. The one that leaves the least certainty, such as the school, comes first."""
    plain: list[Column]
    """The columns whose name or groups mark them as clusters, even if they cannot serve."""


def find_clusters(
    witnesses: Witnesses, columns: list[Column], rows: Ints, student: Ints
) -> FoundClusters:
    """Find the `columns` that stand for clusters. `student` has a code for each of `rows`."""
    ranks, plain = {}, []
    for column in columns:
        if not _could_be_a_cluster(witnesses, column):
            continue
        candidate = _Candidate(witnesses, column, rows, student)
        if evidence := candidate.evidence():
            ranks[column] = (evidence, -candidate.values)
        is_named = is_named_as_cluster(column) and not candidate.is_a_stratum()
        if is_named or evidence > _Evidence.ROWS_AGREE:
            plain.append(column)
    return FoundClusters(sorted(ranks, key=ranks.__getitem__, reverse=True), plain)


def is_named_as_cluster(column: Column) -> bool:
    return what_it_names(column.name) == Names.A_CLUSTER


def _could_be_a_cluster(witnesses: Witnesses, column: Column) -> bool:
    return (
        what_it_names(column.name) != Names.A_TRAIT
        and not witnesses.has_decimals(column)
        and column.distinct >= LEAST_CLUSTERS
        and not _holds_bands_or_years(column)
    )


class _Candidate:
    """A column that could be a cluster, and how the students in use spread over its values."""

    def __init__(self, witnesses: Witnesses, column: Column, rows: Ints, student: Ints) -> None:
        self.witnesses, self.column = witnesses, column
        self.students = int(student.max()) + 1
        level = witnesses.levels(column)
        if self.students < len(rows):
            # A student's own rows agree in any case, so each student counts once in a value.
            rows = rows[~pd.Series(student * (len(level) + 1) + level[rows]).duplicated()]
        self.rows = rows
        self.sizes = np.bincount(level[rows] + 1)[1:]
        self.values = int(np.count_nonzero(self.sizes))

    def is_a_stratum(self) -> bool:
        """Tell whether the students in use fall into a few values, or mostly into one."""
        return self.values > 1 and (self.values < LEAST_CLUSTERS or self._has_a_dominant_value())

    def evidence(self) -> _Evidence:
        if not LEAST_CLUSTERS <= self.values < self.sizes.sum():
            return _Evidence.NONE
        if self._restates_a_group() or self._has_a_dominant_value():
            return _Evidence.NONE
        if is_named_as_cluster(self.column):
            return _Evidence.NAME
        if any(self._gives_own_clusters_to(group) for group in self._segregated_groups):
            return _Evidence.GROUPS_SIT_APART
        if not self._segregated_groups and self._has_many_units() and self._anything_agrees():
            return _Evidence.ROWS_AGREE
        return _Evidence.NONE

    @lazy
    def _group_agreement(self) -> dict[Column, Likeness]:
        return {
            group: self.witnesses.agreement(self.column, group, self.rows)
            for group in self.witnesses.groups
        }

    @property
    def _segregated_groups(self) -> list[Column]:
        """Return the sensitive columns whose groups mostly sit in different values."""
        return [group for group, own in self._group_agreement.items() if own.share >= _SEGREGATED]

    def _restates_a_group(self) -> bool:
        return any(
            agreement.share >= CONSTANT and self.values <= group.distinct
            for group, agreement in self._group_agreement.items()
        )

    def _has_a_dominant_value(self) -> bool:
        return self.sizes.max() > _DOMINANT * self.sizes.sum() and not self._segregated_groups

    def _gives_own_clusters_to(self, group: Column) -> bool:
        """Tell whether each of the two largest groups spreads over several values of its own.

        That fails for a column that only refines the group, as nationality refines "foreign".
        """
        if not self._group_agreement[group].clear:
            return self._anything_agrees() and self.column.distinct >= _MANY
        level, member = (self.witnesses.levels(own)[self.rows] + 1 for own in (self.column, group))
        for code in np.argsort(-np.bincount(member))[:2]:
            sizes = np.bincount(level[member == code])
            if np.count_nonzero(sizes) < 3 or sizes.max() > _ONE_VALUE_IS_THE_GROUP * sizes.sum():
                return False
        return True

    def _has_many_units(self) -> bool:
        """Tell whether the values are too many for strata, and most students have only one."""
        if len(self.rows) > (1 + _MOST_STRADDLING) * self.students:
            return False
        meaning = what_it_names(self.column.name)
        amount_or_module = meaning == Names.SOMETHING_ELSE or self.witnesses.is_number(self.column)
        if amount_or_module and self.values <= MOST_STRATA:
            return False
        return kish_size(self.sizes.astype(float)) >= _MANY or meaning == Names.AN_ID

    def _anything_agrees(self) -> bool:
        witnesses = self.witnesses
        return any(
            witnesses.agreement(self.column, witness, self.rows).at_least(_NOTABLE_LIKENESS)
            for witness in (witnesses.outcome, witnesses.score, *witnesses.groups)
        )
