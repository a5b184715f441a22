"""Turning sensitive columns into groups of students."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.design.design import id_column
from edufair_core.cohort.design.students import student_codes
from edufair_core.cohort.design.witnesses import Witnesses
from edufair_core.cohort.group_names import GroupName, is_code, people
from edufair_core.cohort.prepared import TableFacts
from edufair_core.data.columns import Categories, Column, fold
from edufair_core.data.table import Table
from edufair_core.data.values.numbers import BLANK_AMONG_WORDS, spell_number
from edufair_core.errors import InputError, quoted, suggestion
from edufair_core.lazy import lazy
from edufair_core.stats.round_numbers import nobodys_cutoff
from edufair_core.study import Study

NOT_RECORDED = "Not recorded"
MOST_GROUPS = 200
MOST_UNBANDED = 10


@dataclass(frozen=True)
class GroupRule:
    """How a column became groups, so that another table can be grouped in the same way."""

    column: str
    edges: tuple[float, ...]
    keys: Mapping[str, str]
    """From each folded value or band to its group's key."""


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups of one attribute. `codes` gives each row's position in `keys` and `labels`.

    Keys are the values as the file spells them, and labels are what charts call them.
    """

    name: str
    keys: tuple[str, ...]
    labels: tuple[str, ...]
    codes: Ints
    rules: tuple[GroupRule, ...]
    reference: int = 0
    blank: frozenset[str] = frozenset()
    """The keys of the groups whose value is not recorded, in whole or in part."""
    set_aside: tuple[tuple[str, str], ...] = ()
    """The key and label of each group whose few students are not in the cohort."""
    names: Mapping[str, tuple[GroupName, ...]] = field(default_factory=dict)
    """By label, the value that each group has in each of its columns."""

    def people(self, label: str) -> str:
        """Name a group's students for a sentence."""
        return people(self.names[label]) if label in self.names else label

    @property
    def crossed(self) -> bool:
        return len(self.rules) > 1

    @property
    def codes_to_name(self) -> list[GroupName]:
        """The values, such as 1 or F, that need a name and have not been given one."""
        own = (name for label in self.labels for name in self.names.get(label, ()))
        return [name for name in own if not name.given and is_code(name.value)]

    @lazy
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.keys))

    def members(self) -> list[Ints]:
        # NumPy sorts narrow integers by counting, which is several times quicker.
        codes = self.codes.astype(np.min_scalar_type(len(self.keys)))
        return np.split(np.argsort(codes, kind="stable"), np.cumsum(self.sizes)[:-1])

    def take(self, rows: Ints) -> "Grouping":
        return replace(self, codes=self.codes[rows])

    def keeping(self, rows: Ints) -> "Grouping":
        """Return the grouping for `rows`. Unlike `take`, it sets aside groups left empty."""
        present, codes = np.unique(self.codes[rows], return_inverse=True)
        names = list(zip(self.keys, self.labels, strict=True))
        keys, labels = zip(*(names[code] for code in present), strict=True)
        gone = tuple(name for code, name in enumerate(names) if code not in present)
        kept = replace(self, keys=keys, labels=labels, codes=codes, set_aside=gone)
        reference = self.keys[self.reference]
        if reference in keys:
            return replace(kept, reference=keys.index(reference))
        return kept.with_reference(None)

    def with_reference(self, wanted: str | None) -> "Grouping":
        """Return a copy whose reference is the `wanted` group, or the largest if that is None."""
        if wanted is None:
            return replace(self, reference=int(self.sizes.argmax()))
        for names in (self.keys, self.labels):
            if (code := Categories(self.codes, names).find(wanted)) is not None:
                return replace(self, reference=code)
        raise InputError(
            f'"{self.name}" has no group "{wanted}" to serve as the reference. '
            f"{suggestion(wanted, self.keys)}"
        )


def build_groupings(
    table: Table, study: Study, rows: Ints, facts: TableFacts
) -> tuple[list[Grouping], list[str]]:
    """Return a grouping for each sensitive column and their intersection, and any notices."""
    if not study.groups:
        raise InputError("Choose at least one sensitive column to compare groups by.")
    groupings, notices = [], []
    for column in dict.fromkeys(table[name] for name in study.groups):
        values = group_values(table, column.name, study, rows)
        edges = _edges(table, column.name, study, rows)
        names = {**facts.group_names.get(column.name, {}), **study.names.get(column.name, {})}
        groupings.append(_named(column.name, values, edges, names))
        if len(groupings[-1].keys) < 2:
            raise InputError(
                f'Every student has the same "{column.name}" ({quoted(groupings[-1].keys)}), '
                "so there are no groups to compare. Choose another sensitive column."
            )
        if values.merged:
            notices.append(
                f'In "{column.name}", spellings of {quoted(values.merged)} that differ only in '
                "case, spacing or punctuation were merged."
            )
    if study.intersect and len(groupings) > 1:
        if crossed := _intersection(groupings):
            groupings.append(crossed)
        else:
            notices.append(
                f"The full intersection has more than {MOST_GROUPS} groups, too many to judge one "
                "by one. Unless the outcome has many classes, combinations of up to three values "
                "are searched instead."
            )
    return [g.with_reference(study.references.get(g.name)) for g in groupings], notices


def grouping_of(table: Table, name: str, study: Study, rows: Ints) -> Grouping:
    """Return any column as groups, under the column's own values."""
    values = group_values(table, name, study, rows)
    return _named(name, values, _edges(table, name, study, rows), {})


def is_banded(table: Table, name: str, study: Study) -> bool:
    numeric = table.type_of(name, study.types) == "number"
    return bool(study.cut_points.get(name)) or (numeric and table[name].distinct > MOST_UNBANDED)


def most_groups(rows: int) -> float:
    """Return the most values that a sensitive column may have in a table of this many rows."""
    return min(MOST_GROUPS, max(MOST_UNBANDED, rows / 2))


def group_values(table: Table, name: str, study: Study, rows: Ints) -> Categories:
    """Return the column's values or bands for `rows`, before the user's names are applied."""
    edges = _edges(table, name, study, rows)
    many = not edges and table[name].distinct > 20 * MOST_GROUPS
    present = table[name].series.iloc[rows].nunique() if many else 0
    # Merging spellings is slow for a million identifiers, and could not bring them under the cap.
    if present <= 20 * MOST_GROUPS:
        found = _values(table[name], edges)
        present = int((np.bincount(found.codes[rows] + 1)[1:] > 0).sum())
    if present > most_groups(len(rows)):
        raise InputError(
            f'"{name}" has {present:,} different values among {len(rows):,} rows, so it names '
            f"students rather than groups. Choose a column with at most {MOST_GROUPS} groups."
        )
    return replace(found, codes=found.codes[rows])


def _edges(table: Table, name: str, study: Study, rows: Ints) -> tuple[float, ...]:
    """Return the points at which a column is cut into bands, or () if it is not banded."""
    if not is_banded(table, name, study):
        return ()
    numbers = table[name].numbers[rows]
    if not len(known := numbers[np.isfinite(numbers)]):
        raise InputError(f'"{name}" holds no numbers, so it cannot be cut into bands.')
    if given := study.cut_points.get(name):
        return tuple(np.unique(given).tolist())

    witnesses = Witnesses(table, study)

    def shareable(edge: float) -> float:
        """Return the edge, or move it if few students have that value: exports show it."""
        own, least = rows[numbers == edge], study.min_group_size
        if len(own) >= least and student_codes(id_column(witnesses), own).max() + 1 >= least:
            return edge
        return nobodys_cutoff(edge, known)

    return tuple(map(shareable, _quartiles(known).tolist()))


def _values(column: Column, edges: Sequence[float]) -> Categories:
    if not edges:
        found = column.categories
        return replace(found, codes=np.where(found.holds(BLANK_AMONG_WORDS), -1, found.codes))
    shown = [spell_number(edge) for edge in edges]
    middle = [f"{low} to under {high}" for low, high in pairwise(shown)]
    band = np.searchsorted(edges, column.numbers, side="right")
    values = (f"under {shown[0]}", *middle, f"{shown[-1]} and over")
    return Categories(np.where(np.isfinite(column.numbers), band, -1), values)


def apply_rules(table: Table, rules: Sequence[GroupRule]) -> tuple[Ints, list[str]]:
    """Group a new table by saved rules. Return each row's code, and each code's group key."""
    keys = pd.Series("", index=range(len(table)))
    for index, rule in enumerate(rules):
        found = _values(table[rule.column], rule.edges)
        key_of = {fold(value): key for value, key in rule.keys.items()}
        own = [key_of.get(fold(value), "") for value in (*found.values, NOT_RECORDED)]
        separator = " × " if index else ""
        keys += separator + np.array(own, dtype=object)[found.codes]
    codes, distinct = pd.factorize(keys)
    return codes, list(distinct)


def _quartiles(numbers: Floats) -> Floats:
    edges = np.quantile(numbers, [0.25, 0.5, 0.75], method="higher")
    # A quartile at the minimum would leave the first band empty.
    above_minimum = numbers[numbers > numbers.min()]
    return np.unique(np.maximum(edges, above_minimum.min() if len(above_minimum) else edges))


def _named(
    column: str, values: Categories, edges: tuple[float, ...], names: Mapping[str, str]
) -> Grouping:
    """Build a grouping with the user's `names`. Values with the same name become one group."""
    spelled = (*values.values, NOT_RECORDED)
    lookup = Categories(values.codes, spelled)
    given = {lookup.find(value): name.strip() for value, name in names.items() if name.strip()}
    given[len(spelled) - 1] = given.get(len(spelled) - 1, "")
    merged: dict[str, list[int]] = {}
    for code in np.sort(pd.unique(values.codes) % len(spelled)).tolist():
        merged.setdefault(fold(given.get(code) or spelled[code]), []).append(code)

    keys, own_names, new_code = [], [], np.zeros(len(spelled), dtype=np.intp)
    for index, codes in enumerate(merged.values()):
        new_code[codes] = index
        value = spelled[codes[0]]
        name = next((given[code] for code in codes if given.get(code)), "")
        keys.append(name if name and len(codes) > 1 else value)
        own_names.append(GroupName(column, name or value, given=bool(name)))
    if len(set(keys)) < len(keys):
        raise InputError(
            f'In "{column}", merged groups have a name that another group has as its value. '
            "Give them a different name."
        )
    key_of = {
        fold(spelled[code]): keys[new_code[code]] for codes in merged.values() for code in codes
    }
    rule = GroupRule(column, edges, key_of)
    blank = frozenset({NOT_RECORDED} & set(keys))
    return Grouping(
        name=column,
        keys=tuple(keys),
        labels=tuple(name.label for name in own_names),
        codes=new_code[values.codes],
        rules=(rule,),
        blank=blank,
        names={name.label: (name,) for name in own_names},
    )


def cross_codes(groupings: Sequence[Grouping]) -> tuple[Ints, Ints]:
    """Return a code for each row's combination of groups, and each combination's first row."""
    codes = np.zeros_like(groupings[0].codes)
    for grouping in groupings:
        codes = pd.factorize(codes * len(grouping.keys) + grouping.codes, sort=True)[0]
    first = np.full(codes.max(initial=-1) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return codes, first


def _intersection(groupings: Sequence[Grouping]) -> Grouping | None:
    codes, first = cross_codes(groupings)
    if len(first) > MOST_GROUPS:
        return None
    parts = [[g.keys[g.codes[row]] for g in groupings] for row in first]
    names = [tuple(g.names[g.labels[g.codes[row]]][0] for g in groupings) for row in first]
    labels = tuple(", ".join(name.label for name in own) for own in names)
    return Grouping(
        name=" × ".join(g.name for g in groupings),
        keys=tuple(map(" × ".join, parts)),
        blank=frozenset(" × ".join(own) for own in parts if NOT_RECORDED in own),
        labels=labels,
        names=dict(zip(labels, names, strict=True)),
        codes=codes,
        rules=tuple(rule for grouping in groupings for rule in grouping.rules),
    )
