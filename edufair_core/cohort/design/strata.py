"""The columns that a gap is looked at within, such as the module or the term."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.design.clustering import MOST_STRATA
from edufair_core.cohort.groups import NOT_RECORDED, Grouping, group_values, grouping_of
from edufair_core.data.columns import Column
from edufair_core.data.roles.matching import plain_words, words
from edufair_core.data.roles.names import Names, what_it_names
from edufair_core.errors import InputError
from edufair_core.stats.likeness import is_cut_from
from edufair_core.stats.sample import renumber
from edufair_core.study import Study

# A few whole numbers from here up are years or codes, and no counts.
_LEAST_CODE = 100
# Only such a column gets cut-offs unasked. Others, like a parent's occupation, describe a student.
_MODULE_WORDS = words(
    "module course subject program programme degree major department school campus curso materia"
    " asignatura disciplina carrera cours kurs modul fach studiengang corso vak opleiding"
)


@dataclass(frozen=True, eq=False)
class Strata:
    """One column's strata. `codes` gives each cohort row's position in `values`."""

    column: str
    values: tuple[str, ...]
    codes: Ints
    asked: bool
    """Whether the study names the column."""


def check_strata(cohort: Cohort, study: Study) -> None:
    """Raise an InputError if the study asks for gaps within a column that cannot have any."""
    for name in study.within:
        if (column := cohort.table[name].name) in _result_columns(cohort, study):
            raise InputError(
                f'"{column}" is the outcome or the score, so gaps cannot be measured within it. '
                "Choose a column such as the module or the term."
            )
        if [column] == [grouping.name for grouping in cohort.groupings]:
            raise InputError(f'"{column}" holds the groups, so there is no gap within its values.')
        _strata(cohort, study, column, asked=True)


def strata_of(cohort: Cohort, study: Study) -> list[Strata]:
    """Return the strata that the study names, then those of every other column of few values."""
    table, asked = cohort.table, [cohort.table[name].name for name in study.within]
    found = [_strata(cohort, study, name, asked=True) for name in dict.fromkeys(asked)]
    barred = {*asked, *_result_columns(cohort, study), *cohort.giveaways}
    barred |= {name for name, _ in cohort.design.kept_out if what_it_names(name) != Names.A_CLUSTER}
    most = min(MOST_STRATA, len(cohort) // 2)
    for name, column in table.columns.items():
        if name in barred or column is cohort.identifier:
            continue
        is_category = table.type_of(name, study.types) in ("category", "identifier")
        has_labels = is_category or (name not in study.types and _numbers_are_labels(column))
        if has_labels and 1 < column.distinct <= most:
            found.append(_strata(cohort, study, name, asked=False))
    return [strata for strata in found if strata.asked or _is_worth_a_look(strata, cohort)]


def module_column(cohort: Cohort, study: Study) -> str | None:
    """Return the first column that the study looks within, or one named as a module or school."""
    if study.within:
        return study.within[0]
    barred = {grouping.name for grouping in cohort.groupings}
    if cohort.clustering and cohort.clustering.column:
        barred.add(cohort.clustering.column)
    names = (strata.column for strata in strata_of(cohort, study) if strata.column not in barred)
    return next((n for n in names if _names_modules(n) and plain_words(n) & _MODULE_WORDS), None)


def stratum_grouping(cohort: Cohort, study: Study, name: str) -> Grouping:
    """Return a column of strata as groups, which another table's rows can be sorted into."""
    if (name := cohort.table[name].name) in _result_columns(cohort, study):
        raise InputError(
            f'"{name}" is the outcome or the score. Choose a column such as the module.'
        )
    if _names_modules(name) or _numbers_are_labels(cohort.table[name]):
        study = _as_category(study, name)
    return grouping_of(cohort.table, name, study, cohort.rows)


def _names_modules(name: str) -> bool:
    return what_it_names(name) in (Names.A_CLUSTER, Names.SOMETHING_ELSE)


def _as_category(study: Study, name: str) -> Study:
    return study.model_copy(update={"types": {**study.types, name: "category"}})


def _numbers_are_labels(column: Column) -> bool:
    """Tell whether a column's numbers are labels, as those of modules and schools often are."""
    if column.has_decimals:
        return False
    named_so = what_it_names(column.name) in (Names.A_CLUSTER, Names.SOMETHING_ELSE, Names.AN_ID)
    return named_so or not (column.numbers < _LEAST_CODE).any()


def _is_worth_a_look(strata: Strata, cohort: Cohort) -> bool:
    """Tell whether there are several strata, and they are not just bands of the score."""
    source = cohort.score_source
    bands_the_score = not source.is_trained and is_cut_from(strata.codes, source.scores)
    return len(strata.values) > 1 and not bands_the_score


def _result_columns(cohort: Cohort, study: Study) -> set[str]:
    """Return the names of the outcome, the score and the columns that follow from the outcome."""
    named = (study.outcome, study.score, study.second_rater, *study.rivals)
    names = {cohort.table[name].name for name in named if name}
    return names | set(cohort.facts.result_columns)


def _strata(cohort: Cohort, study: Study, name: str, asked: bool) -> Strata:
    """Read a column as strata. An amount that the study asks for is cut into bands like a group."""
    column = cohort.table[name]
    if not asked or _names_modules(name):
        study = _as_category(study, name)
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
