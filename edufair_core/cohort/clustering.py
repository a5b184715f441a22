"""Which school, class or other cluster each row is in."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.witnesses import CONSTANT, Witnesses
from edufair_core.metrics.clusters import Clusters, ReplicateWeights
from edufair_core.metrics.sample import kish_size, renumber
from edufair_core.tables.columns import Column
from edufair_core.tables.names import Names, what_it_names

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
_BAND_OR_YEAR = (
    r"(?i).*\d\s*%?\s*(-|–|to)\s*\d+\s*%?|[<>].*|freshm[ae]n|sophomores?|juniors?|seniors?"
)
_MOST_STRADDLING = 0.2


@dataclass(frozen=True, eq=False)
class Clustering:
    """`codes` and `factors` have a row for each row in use."""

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
        """For an analysis of just these rows."""
        survey = None if self.factors is None else ReplicateWeights(self.factors, rows)
        return Clusters.of(self.codes[rows], survey)

    def take(self, rows: Ints) -> "Clustering":
        factors = None if self.factors is None else self.factors[rows]
        return Clustering(self.column, renumber(self.codes[rows]), factors)

    def by_student(self, student: Ints) -> Ints | None:
        """Each student's first cluster, for all their rows. None if many have several."""
        first = self.codes[np.unique(student, return_index=True)[1][renumber(student)]]
        return first if np.mean(first != self.codes) <= _MOST_STRADDLING else None


def cluster_codes(columns: list[Column], rows: Ints, student: Ints) -> Ints:
    """One cluster for each combination of the columns' values. A student without one is alone."""
    codes = np.zeros(len(rows), dtype=np.intp)
    for column in columns:
        own = column.categories.codes[rows] + 1
        codes = np.unique(codes * (own.max() + 1) + own, return_inverse=True)[1]
    return renumber(np.where(columns[-1].missing[rows], codes.max() + 1 + student, codes))


def _holds_bands_or_years(column: Column) -> bool:
    if column.distinct > MOST_STRATA or column.series.dtype.kind in "iuf":
        return False
    return bool(column.spellings.str.fullmatch(_BAND_OR_YEAR).mean() >= 0.5)


def named_clusters(witnesses: Witnesses) -> list[Column]:
    return [
        column
        for column in witnesses.free
        if what_it_names(column.name) == Names.A_CLUSTER
        and column.distinct >= LEAST_CLUSTERS
        and not witnesses.is_fraction(column)
        and not _holds_bands_or_years(column)
    ]


def find_clusters(
    witnesses: Witnesses, candidates: list[Column], rows: Ints, student: Ints
) -> list[Column]:
    """The one that leaves the least certainty comes first: a school before its classes."""
    named, ranks = named_clusters(witnesses), {}
    students = int(student.max()) + 1
    for column in candidates:
        names = what_it_names(column.name)
        if column.distinct < LEAST_CLUSTERS or names == Names.A_TRAIT:
            continue
        if witnesses.is_fraction(column) or _holds_bands_or_years(column):
            continue
        level = witnesses.levels(column)
        once = rows
        if students < len(rows):
            # A student's own rows agree in any case, so each student counts once in a value.
            once = rows[~pd.Series(student * (len(level) + 1) + level[rows]).duplicated()]
        sizes = np.bincount(level[once] + 1)[1:]
        values = np.count_nonzero(sizes)
        if not LEAST_CLUSTERS <= values < sizes.sum():
            continue
        alike = {
            group: witnesses.agreement(column, group, once).share for group in witnesses.groups
        }
        if any(share >= CONSTANT and values <= group.distinct for group, share in alike.items()):
            continue
        holding = [group for group, share in alike.items() if share >= _SEGREGATED]
        if not holding and sizes.max() > _DOMINANT * sizes.sum():
            continue
        if column in named:
            ranks[column] = (2, -values)
        elif any(_has_own_clusters(witnesses, column, group, once) for group in holding):
            ranks[column] = (1, -values)
        elif not holding and len(once) <= (1 + _MOST_STRADDLING) * students:
            many = kish_size(sizes.astype(float)) >= _MANY or names == Names.AN_ID
            amount_or_module = names == Names.SOMETHING_ELSE or witnesses.is_number(column)
            stratum = amount_or_module and values <= MOST_STRATA
            if many and not stratum and _anything_agrees(witnesses, column, once):
                ranks[column] = (0, -values)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def _has_own_clusters(witnesses: Witnesses, column: Column, group: Column, rows: Ints) -> bool:
    """Unlike a column that only refines the group, as age does a band, or nationality "foreign"."""
    if not witnesses.agreement(column, group, rows).clear:
        return _anything_agrees(witnesses, column, rows) and column.distinct >= _MANY
    level, member = (witnesses.levels(own)[rows] + 1 for own in (column, group))
    for code in np.argsort(-np.bincount(member))[:2]:
        sizes = np.bincount(level[member == code])
        if np.count_nonzero(sizes) < 3 or sizes.max() > _ONE_VALUE_IS_THE_GROUP * sizes.sum():
            return False
    return True


def _anything_agrees(witnesses: Witnesses, column: Column, rows: Ints) -> bool:
    return any(
        witnesses.agreement(column, own, rows).at_least(_NOTABLE_LIKENESS)
        for own in (witnesses.outcome, witnesses.score, *witnesses.groups)
    )
