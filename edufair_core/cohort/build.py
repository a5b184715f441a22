"""A table and a study to a `Cohort`."""

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.classes import has_classes, read_classes, unusable_rows
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.features import feature_frame, feature_names, unfit_columns
from edufair_core.cohort.groups import build_groupings
from edufair_core.cohort.notices import names_without_values, words_among_numbers
from edufair_core.cohort.outcome import Outcome, OutcomeWords, read_outcome
from edufair_core.cohort.rows import usable_rows
from edufair_core.cohort.sources import Log, Source
from edufair_core.cohort.students import id_column, student_codes
from edufair_core.cohort.supplied import Scale, read_scores
from edufair_core.cohort.two_phase import (
    source_notices,
    sources_of,
    with_activity,
    with_copies_together,
)
from edufair_core.errors import InputError, counted
from edufair_core.prepare.definition import Definition, with_outcome
from edufair_core.prepare.resilience import COLUMN
from edufair_core.prepare.transcripts import prepared
from edufair_core.study import Study
from edufair_core.tables.columns import Column
from edufair_core.tables.table import Table


def build_draws(table: Table, study: Study) -> list[Cohort]:
    """One cohort, or one for each plausible value of a resilience outcome."""
    first = build_cohort(table, study)
    draws = first.definition.draws if first.definition else 1
    later = [build_cohort(table, study, draw) for draw in range(1, draws)]
    if any(not np.array_equal(cohort.rows, first.rows) for cohort in later):
        raise InputError(
            "Some students have only some of the plausible values. Give each student all or none, "
            "or use the first value only."
        )
    return [first, *later]


def build_cohort(table: Table, study: Study, draw: int = 0) -> Cohort:
    table, study, definition = with_outcome(table, study, draw)
    study = prepared.with_student(table, with_activity(table, study))
    _check_roles(table, study)
    many = has_classes(table, study)
    outcome = None if many else _outcome(table, study)
    unusable = prepared.left_out(table, study.outcome)
    unusable |= outcome.unusable if outcome else unusable_rows(table, study) if many else {}
    supplied, scale = None, Scale()
    if study.score is not None and many:
        scale = Scale("decision")
    elif study.score is not None:
        column = table[study.score]
        supplied, scale = read_scores(column, study)
        unusable[f'no usable score in "{column.name}"'] = np.isnan(supplied)
    weight: Floats = np.ones(len(table))
    if study.weight is not None:
        weight = table[study.weight].weights
        unusable[f'no weight above 0 in "{study.weight}"'] = ~(weight > 0)
    identifier = id_column(table, study)
    sources = sources_of(table, study, identifier)
    for log in (source for source in sources if isinstance(source, Log)):
        unusable |= log.unusable
    rows, left_out = _usable_rows(len(table), unusable)

    if outcome and len(np.unique(outcome.positive[rows])) < 2:
        everyone = outcome.words.positive if outcome.positive[rows[0]] else outcome.words.negative
        raise InputError(
            f"All {len(rows):,} usable rows are of students {everyone}, and an audit needs both "
            f'outcomes. Check the positive values or the pass mark for "{study.outcome}".'
        )
    groupings, notices = build_groupings(table, study, rows)
    notices += outcome.notices if outcome else ()
    notices += names_without_values(table, study, groupings)
    student = student_codes(identifier, rows)
    own_students = int(student.max()) + 1
    student = with_copies_together(student, sources, rows)
    if (copies := own_students - int(student.max()) - 1) > 0:
        notices.append(
            f"{copies:,} rows or students repeat another's writing or embedding. Copies are kept "
            "together in training, and count as one student."
        )
    classes = read_classes(table, study, rows, student) if many else None
    notices += [*(classes.notices if classes else ()), *prepared.definition_notices(table)]
    if identifier and own_students < len(rows):
        notices.append(
            f'By "{identifier.name}", the {len(rows):,} rows belong to {own_students:,} students. '
            "Each student's rows are kept together in training and in every interval."
        )
    features, unfit = pd.DataFrame(), dict[str, str]()
    if study.score is None:
        features, unfit = _features(table, study, identifier, rows, definition, sources)
        if features.empty and not sources:
            raise InputError(
                "No column is left for a model to learn from. Add columns that describe the "
                "students, or choose a column that holds an existing model's scores."
            )
        notices += words_among_numbers(table, features, rows)
        notices += [notice for source in sources for notice in source_notices(source, rows)]
    return Cohort(
        table=table,
        rows=rows,
        left_out=left_out,
        outcome=outcome.positive[rows] if outcome else np.zeros(len(rows), dtype=bool),
        outcome_known=many or outcome is not None,
        words=outcome.words if outcome else OutcomeWords(),
        weight=weight[rows] / weight[rows].mean(),
        student=student,
        identifier=identifier,
        groupings=tuple(groupings),
        features=features,
        unfit=unfit,
        supplied=None if supplied is None else supplied[rows],
        scale=scale,
        definition=definition,
        sources=sources,
        classes=classes,
        notices=(*table.frame.attrs.get("notes", ()), *notices),
    )


def candidate_features(cohort: Cohort, study: Study) -> pd.DataFrame:
    """The model's features; for supplied scores, the columns that a model could learn from."""
    if cohort.supplied is None:
        return cohort.features
    return _features(cohort.table, study, cohort.identifier, cohort.rows, cohort.definition)[0]


def _features(
    table: Table,
    study: Study,
    identifier: Column | None,
    rows: Ints,
    definition: Definition | None,
    sources: tuple[Source, ...] = (),
) -> tuple[pd.DataFrame, dict[str, str]]:
    named = (study.outcome, study.score, study.weight, *study.groups)
    taken = {table[name].name for name in named if name}
    encoded = {name for source in sources for name in source.columns}
    # Beside an essay, other columns are often marks for that essay, and so give its grade away.
    alone = (study.text or study.embedding) and not study.with_columns
    taken |= set(table.columns) if alone else encoded
    unfit = unfit_columns(table, study, taken, identifier)
    unsafe = prepared.kept_out(table.columns, study.transcripts)
    unfit = {name: why for name, why in unsafe.items() if name not in taken} | unfit
    if definition:
        taken.add(COLUMN)
        unfit |= {
            n: why for n, why in definition.kept_out(list(table.columns)).items() if n not in taken
        }
    names = [n for n in feature_names(table, study, {*taken, *unfit}) if n not in encoded]
    kept_out = {name: reason for name, reason in unfit.items() if name not in names}
    return feature_frame(table, study, names, rows), kept_out


def _check_roles(table: Table, study: Study) -> None:
    if len(table) == 0:
        raise InputError("The table has no rows.")
    for name in (*study.types, *study.names, *study.cut_points, *study.exclude):
        table[name]
    roles = [
        ("the outcome", study.outcome),
        ("the score", study.score),
        ("the weight", study.weight),
    ]
    roles += [("the identifier", study.id), *(("a sensitive column", g) for g in study.groups)]
    taken: dict[str, str] = {}
    for role, column in ((role, table[name].name) for role, name in roles if name):
        if taken.setdefault(column, role) != role:
            raise InputError(f'"{column}" cannot be both {taken[column]} and {role}.')
    groups = [table[name].name for name in study.groups]
    for name in study.references.keys() - {*groups, " × ".join(groups)}:
        raise InputError(f'A reference group is set for "{name}", which is not a sensitive column.')


def _outcome(table: Table, study: Study) -> Outcome | None:
    if study.outcome is not None and not table[study.outcome].missing.all():
        return read_outcome(table[study.outcome], study)
    if study.score is not None:
        return None
    problem = f'"{study.outcome}" is empty' if study.outcome else "No outcome is chosen"
    raise InputError(
        f"{problem}, and a model needs one to learn from. Choose the outcome column, "
        "or a column that holds an existing model's scores."
    )


def _usable_rows(total: int, unusable: dict[str, Bools]) -> tuple[Ints, dict[str, int]]:
    rows, left_out = usable_rows(total, unusable)
    if not len(rows):
        reasons = counted(left_out)
        raise InputError(f"No row can be used: {reasons}.")
    return rows, left_out
