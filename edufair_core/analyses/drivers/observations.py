"""The rows that an analysis can use, and which columns may serve in it."""

import operator
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from edufair_core.analyses.drivers.copies import near_copies
from edufair_core.analyses.drivers.outcome import Response, read_response
from edufair_core.analyses.drivers.plausible_values import PlausibleValues
from edufair_core.analyses.drivers.terms import (
    MOST_TERMS,
    Term,
    TermMatrix,
    Variable,
    count_students,
)
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.design.clustering import Clustering
from edufair_core.cohort.design.design import Design, id_column, read_design, with_cluster_as_such
from edufair_core.cohort.design.witnesses import Witnesses
from edufair_core.cohort.groups import (
    MOST_GROUPS,
    MOST_UNBANDED,
    Grouping,
    build_groupings,
    most_groups,
)
from edufair_core.cohort.inputs.features import UNFIT, unfit_columns
from edufair_core.cohort.prepared import TableFacts
from edufair_core.cohort.rows import outside_the_part
from edufair_core.cohort.set_aside import in_tiny_groups, rows_to_set_aside
from edufair_core.data import pisa
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.data.values.numbers import BLANK_AMONG_WORDS, parse_numbers
from edufair_core.errors import InputError, suggestion
from edufair_core.lazy import lazy
from edufair_core.prepare.definition import other_plausible_values, unmatched_plausible_values
from edufair_core.prepare.handover import prepare
from edufair_core.prepare.transcripts.prepared import later_columns
from edufair_core.study import Study
from edufair_core.study.drivers import Drivers, RowFilter
from edufair_core.vocabulary import ColumnType

NEAR_COPY = "a near-copy of the outcome"

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True, eq=False)
class Observations:
    """`rows` are positions in the table. `y`, `weight` and `student` have one entry for each."""

    table: Table
    types: Mapping[str, ColumnType]
    outcome: Response
    weights: Column | None
    identifier: Column | None
    rows: Ints
    design: Design
    left_out: Mapping[str, int] = field(default_factory=dict)
    pool: tuple[str, ...] = ()
    """These columns are screened, and controls are chosen from them."""
    kept_out: Mapping[str, str] = field(default_factory=dict)
    """These are the other columns, each with the reason why it is kept out."""
    notices: tuple[str, ...] = ()
    plausible: PlausibleValues | None = None
    """If there are several, all else here is of the first."""

    def __len__(self) -> int:
        return len(self.rows)

    @lazy
    def y(self) -> Floats:
        return self.outcome.values[self.rows]

    @property
    def outcome_term(self) -> TermMatrix:
        return TermMatrix((Term(self.outcome.name, (self.outcome.name,)),), self.y[:, None])

    @lazy
    def weight(self) -> Floats:
        given = self.weights.numbers[self.rows] if self.weights else np.ones(len(self))
        return np.asarray(given / given.mean())

    @property
    def student(self) -> Ints:
        return self.design.student

    @property
    def clustering(self) -> Clustering | None:
        return self.design.clustering

    @lazy
    def fold_unit(self) -> Ints:
        return self.design.fold_unit()

    @lazy
    def students(self) -> int:
        return count_students(self.student)

    def without(self, reason: str, rows: Bools) -> "Observations":
        """A row is counted under the first reason that applies, so the counts add up."""
        if not rows.any():
            return self
        left_out = {**self.left_out, reason: int(rows.sum())}
        if rows.all():
            reasons = "; ".join(f"{count:,} with {why}" for why, count in left_out.items())
            raise InputError(f"No row can be used: {reasons}.")
        design = self.design.take(np.flatnonzero(~rows))
        return replace(self, rows=self.rows[~rows], design=design, left_out=left_out)

    def having(self, name: str) -> "Observations":
        variable = self.variable(name)
        return self.without(no_value(variable.name), variable.blank)

    def without_tiny_levels(self, name: str, least: int, named: Iterable[str]) -> "Observations":
        """Drop levels whose outcomes would follow from the total, unless the user `named` one."""
        variable = self.variable(name)
        if variable.levels is None:
            return self
        codes = variable.values.astype(np.intp)
        few = in_tiny_groups(codes, self.student, least)
        if any(variable.code_of(level) in codes[few] for level in named):
            return self
        return self.without(f'a level of "{variable.name}" that too few students have', few)

    def meeting(self, row_filter: RowFilter) -> "Observations":
        data, wanted = self.having(row_filter.column), row_filter.value
        column = self.table[row_filter.column]
        if row_filter.op in _ORDERS:
            (limit,) = parse_numbers(pd.Series([wanted.strip()], dtype=str))
            if np.isnan(limit) or not column.mostly_numbers:
                raise InputError(f"The filter {row_filter} needs numbers on both sides.")
            meets = _ORDERS[row_filter.op](column.numbers, limit)
        elif column.categories.find(wanted) is None:
            hint = suggestion(wanted, column.categories.values)
            raise InputError(f'"{column.name}" has no value "{wanted}" to filter by. {hint}')
        else:
            meets = column.categories.holds([wanted]) == (row_filter.op == "=")
        return data.without(f"a value outside the filter {row_filter}", ~meets[data.rows])

    def variable(self, name: str) -> Variable:
        column = self.table[name]
        if _kind(self.table, self.types, self.identifier, column) == "number":
            numbers = column.numbers[self.rows]
            return Variable(column.name, np.where(np.isfinite(numbers), numbers, np.nan))
        if _has_too_many_levels(column):
            raise InputError(
                f'"{column.name}" has {column.distinct:,} categories among {len(self.table):,} '
                f"rows, which is too many. Merge them into at most {MOST_GROUPS}, each shared by "
                "several students."
            )
        found = column.categories
        marks = column.missing if column.mostly_numbers else found.holds(BLANK_AMONG_WORDS)
        codes = np.where((found.codes < 0) | marks, np.nan, found.codes)
        return Variable(column.name, codes[self.rows], found.values)


def no_value(name: str) -> str:
    return f'no value for "{name}"'


def observe(table: Table, study: Study) -> Observations:
    choices = study.drivers or Drivers()
    given, prepared = (table, study), prepare(table, study, derive=choices.outcome is None)
    table, study, facts = prepared.table, prepared.study, prepared.facts
    if (name := choices.outcome or study.outcome) is None:
        raise InputError("Choose the outcome: the column that holds the students' results.")
    if len(table.columns) > MOST_TERMS:
        raise InputError(
            f"The table has {len(table.columns):,} columns, and the limit is {MOST_TERMS:,}."
        )
    types = _types(table, study)
    roles_only = Study(
        outcome=name,
        types=types,
        groups=[group for group in study.groups if group != name],
        **{field: getattr(study, field) for field in ("id", "cluster", "weight")},
    )
    roles_only = prepared.with_student(with_cluster_as_such(roles_only))
    witnesses = Witnesses(table, roles_only)
    identifier = id_column(witnesses)
    numeric = _kind(table, types, identifier, table[name]) == "number"
    outcome = read_response(table, study, numeric, name)
    weights = table[study.weight] if study.weight else None
    notices = (*prepared.table_notices, *outcome.notices)
    plausible = PlausibleValues.of(*given, prepared, outcome)
    if plausible is None and pisa.PLAUSIBLE_VALUE.fullmatch(table[name].name):
        notices += (
            f'"{name}" is one plausible value. The others are not pooled with it, so the '
            "intervals are too narrow.",
        )

    everyone = np.arange(len(table))
    data = Observations(table, types, outcome, weights, identifier, everyone, Design(everyone))
    for reason, rows in (outside_the_part(table, study.where) | outcome.unusable).items():
        data = data.without(reason, rows[data.rows])
    if weights:
        data = data.without(
            f'no weight above 0 in "{weights.name}"', ~(weights.weights[data.rows] > 0)
        )
    check_outcome_varies(data)
    data = replace(data, design=read_design(prepared, witnesses, identifier, data.rows))
    data = _without_tiny_groups(data, study, facts)

    roles = other_plausible_values(list(table.columns), name) | dict(data.design.kept_out)
    if own := pisa.PLAUSIBLE_VALUE.fullmatch(table[name].name):
        roles |= unmatched_plausible_values(list(table.columns), int(own[1]))
    if facts.derivation:
        roles |= facts.defining
    roles |= {table[name].name: "left out by you" for name in study.exclude}
    weight = study.weight or pisa.find(table.columns, pisa.WEIGHT)
    for role, named in (("a model's score", study.score), ("a sampling weight", weight)):
        roles |= {table[named].name: role} if named else {}
    pool, kept_out = _pool(data, roles, facts)
    return replace(data, pool=pool, kept_out=kept_out, notices=notices, plausible=plausible)


def _without_tiny_groups(data: Observations, study: Study, facts: TableFacts) -> Observations:
    """Drop the rows that an audit sets aside, or the two totals would differ by just those."""
    groupings: list[Grouping] = []
    rows = data.rows
    # Drivers needs no groups, so columns that an audit would refuse are no error here.
    with suppress(InputError):
        groups = [name for name in study.groups if name != data.outcome.name]
        as_audited = study.updated(groups=groups, references={})
        groupings, _ = build_groupings(data.table, as_audited, rows, facts)
    for reason, few in rows_to_set_aside(groupings, data.student, study.min_group_size).items():
        data = data.without(reason, np.isin(data.rows, rows[few]))
    return data


def check_outcome_varies(data: Observations) -> None:
    if np.ptp(data.y) == 0:
        raise InputError(
            f'All {len(data):,} usable rows have the same outcome in "{data.outcome.name}", so '
            "there is nothing to explain."
        )


def _types(table: Table, study: Study) -> dict[str, ColumnType]:
    """A sensitive column with a few codes holds groups, as it does in the audit."""
    coded = [name for name in study.groups if table[name].distinct <= MOST_UNBANDED]
    categories = (*coded, *(study.drivers or Drivers()).categorical)
    return {**study.types, **{table[name].name: "category" for name in categories}}


def _kind(
    table: Table, types: Mapping[str, ColumnType], identifier: Column | None, column: Column
) -> ColumnType:
    kind = "identifier" if column is identifier else table.type_of(column.name, types)
    if kind in UNFIT:
        raise InputError(
            f'"{column.name}" is {UNFIT[kind]}, not a number or a category, so it cannot be '
            "used here. If that is wrong, correct its type."
        )
    return kind


def _has_too_many_levels(column: Column) -> bool:
    return column.distinct > most_groups(len(column.series))


def _pool(
    data: Observations, roles: dict[str, str], facts: TableFacts
) -> tuple[tuple[str, ...], dict[str, str]]:
    table, outcome = data.table, data.outcome.name
    kept_out = unfit_columns(table, Study(types=data.types), {outcome}, data.identifier, facts)
    usable = []
    for name, column in table.columns.items():
        if name == outcome or name in kept_out:
            continue
        if table.type_of(name, data.types) == "category" and _has_too_many_levels(column):
            kept_out[name] = "too many categories"
            continue
        usable.append(variable := data.variable(name))
        if variable.blank.mean() > 0.5:
            kept_out[name] = "blank in most rows"
    kept_out |= {name: role for name, role in roles.items() if name != outcome}
    copies = near_copies(usable, data.y, data.outcome.words is not None)
    kept_out |= dict.fromkeys(copies, NEAR_COPY)
    kept_out |= {name: why for name, why in later_columns(table.columns).items() if name != outcome}
    return tuple(v.name for v in usable if v.name not in kept_out), kept_out
