"""The columns that a gap is looked at within, such as the module or the term."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Ints
from edufair_core.cohort.clustering import MOST_STRATA
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import NOT_RECORDED, group_values
from edufair_core.errors import InputError
from edufair_core.metrics.likeness import is_cut_from
from edufair_core.metrics.sample import renumber
from edufair_core.prepare.note import NOTE_COLUMN
from edufair_core.prepare.resilience import COLUMN
from edufair_core.prepare.transcripts.prepared import later_columns
from edufair_core.study import Study
from edufair_core.tables.names import Names, what_it_names

# A few whole numbers from here up are years or codes, and no counts.
_LEAST_CODE = 100


@dataclass(frozen=True, eq=False)
class Strata:
    """`codes` index `values`, for each row of the cohort."""

    column: str
    values: tuple[str, ...]
    codes: Ints
    asked: bool


def check_strata(cohort: Cohort, study: Study) -> None:
    for name in study.within:
        if (column := cohort.table[name].name) in _results(cohort, study):
            raise InputError(
                f'"{column}" is the outcome or the score, so gaps cannot be measured within it. '
                "Choose a column such as the module or the term."
            )
        if [column] == [grouping.name for grouping in cohort.groupings]:
            raise InputError(f'"{column}" holds the groups, so there is no gap within its values.')
        _strata(cohort, study, column, asked=True)


def strata_of(cohort: Cohort, study: Study) -> list[Strata]:
    """Those that the study names, then every other column of a few categories."""
    table, asked = cohort.table, [cohort.table[name].name for name in study.within]
    found = [_strata(cohort, study, name, asked=True) for name in dict.fromkeys(asked)]
    barred = {*asked, *_results(cohort, study), *cohort.giveaways}
    barred |= {name for name, _ in cohort.design.kept_out if what_it_names(name) != Names.A_CLUSTER}
    most = min(MOST_STRATA, len(cohort) // 2)
    for name, column in table.columns.items():
        if name in barred or column is cohort.identifier or not 1 < column.distinct <= most:
            continue
        # Modules and schools are often known by a number.
        coded = what_it_names(name) in (Names.A_CLUSTER, Names.SOMETHING_ELSE, Names.AN_ID)
        coded = coded or not (column.numbers < _LEAST_CODE).any()
        if table.type_of(name, study.types) in ("category", "identifier") or (
            coded and name not in study.types and not (np.nan_to_num(column.numbers) % 1).any()
        ):
            found.append(_strata(cohort, study, name, asked=False))
    return [strata for strata in found if strata.asked or _is_worth_a_look(strata, cohort)]


def _is_worth_a_look(strata: Strata, cohort: Cohort) -> bool:
    """Within the bands of a vendor's own score, everybody is treated alike."""
    restates = cohort.supplied is not None and is_cut_from(strata.codes, cohort.supplied)
    return len(strata.values) > 1 and not restates


def _results(cohort: Cohort, study: Study) -> set[str]:
    named = {cohort.table[name].name for name in (study.outcome, study.score) if name}
    made = {COLUMN, NOTE_COLUMN} if cohort.definition else set()
    return named | made | set(later_columns(cohort.table.columns))


def _strata(cohort: Cohort, study: Study, name: str, asked: bool) -> Strata:
    """A number with many values is cut into bands only if it is an amount, as a group is."""
    column = cohort.table[name]
    if not asked or what_it_names(name) in (Names.A_CLUSTER, Names.SOMETHING_ELSE):
        study = study.model_copy(update={"types": {**study.types, name: "category"}})
    try:
        found = group_values(cohort.table, name, study, cohort.rows)
    except InputError:
        raise InputError(
            f'"{name}" has {column.distinct:,} different values, which is too many to measure gaps '
            "within. Choose a column such as the module or the term."
        ) from None
    spelled, codes = (*found.values, NOT_RECORDED), found.codes % (len(found.values) + 1)
    present = np.flatnonzero(np.bincount(codes))
    return Strata(name, tuple(spelled[code] for code in present), renumber(codes), asked)
