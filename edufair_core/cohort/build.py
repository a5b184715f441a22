"""A table and a study to a `Cohort`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.classes import has_classes, read_classes, unusable_rows
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.design import Design, id_column, read_design, with_cluster_as_such
from edufair_core.cohort.feature_choice import choose_features
from edufair_core.cohort.groups import Grouping, build_groupings
from edufair_core.cohort.notices import names_without_values, words_among_numbers
from edufair_core.cohort.outcome import Outcome, OutcomeWords, read_outcome
from edufair_core.cohort.references import with_default_references
from edufair_core.cohort.rows import outside_the_part, usable_rows
from edufair_core.cohort.set_aside import SetAside, rows_to_set_aside
from edufair_core.cohort.sources import Log, Source
from edufair_core.cohort.strata import check_strata
from edufair_core.cohort.supplied import Scale, read_scores
from edufair_core.cohort.two_phase import (
    source_notices,
    sources_of,
    with_activity,
    with_copies_together,
)
from edufair_core.errors import InputError, counted, quoted
from edufair_core.prepare.definition import with_outcome
from edufair_core.prepare.survey import narrowed
from edufair_core.prepare.transcripts import prepared
from edufair_core.study import Study
from edufair_core.tables.columns import Column
from edufair_core.tables.table import Table


def build_draws(table: Table, study: Study) -> list[Cohort]:
    """One cohort, or one for each plausible value of a resilience outcome."""
    first = build_cohort(table, study)
    draws = first.definition.draws if first.definition else 1
    return [first, *(build_cohort(table, study, draw, first) for draw in range(1, draws))]


def build_cohort(table: Table, study: Study, draw: int = 0, first: Cohort | None = None) -> Cohort:
    """A later `draw` takes its students, clusters and reference groups from the `first`."""
    table, notices = narrowed(table, study)
    table, study, definition = with_outcome(table, study, draw)
    study = prepared.with_student(table, with_activity(table, with_cluster_as_such(study)))
    _check_roles(table, study)
    many = has_classes(table, study)
    outcome = None if many else _outcome(table, study)
    unusable = outside_the_part(table, study.where) | prepared.left_out(table, study.outcome)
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
    identifier = first.identifier if first else id_column(table, study)
    sources = sources_of(table, study, identifier)
    for log in (source for source in sources if isinstance(source, Log)):
        unusable |= log.unusable
    rows, left_out = _usable_rows(len(table), unusable)
    if first and not np.array_equal(rows, first.usable_rows):
        raise InputError(
            "Some students have only some of the plausible values. Give each student all or none, "
            "or use the first value only."
        )
    if outcome:
        _check_both_outcomes(outcome, rows, study)

    groupings, said = build_groupings(table, study, rows)
    notices += [*said, *(outcome.notices if outcome else ())]
    notices += names_without_values(table, study, groupings)
    positive = outcome.positive if outcome else np.zeros(len(table), dtype=bool)
    design = first.design if first else _design(table, study, identifier, rows, sources)
    if first:
        left_out, kept = first.left_out, np.isin(rows, first.rows)
    else:
        few = rows_to_set_aside(groupings, design.student, study.min_group_size)
        left_out |= {reason: int(own.sum()) for reason, own in few.items()}
        kept = ~np.any([np.zeros(len(rows), dtype=bool), *few.values()], axis=0)
    aside = None
    if not kept.all():
        aside = _set_aside(rows, kept, groupings, positive, supplied)
        rows, groupings = rows[kept], [own.keeping(np.flatnonzero(kept)) for own in groupings]
        design = first.design if first else _design(table, study, identifier, rows, sources)
        if outcome:
            _check_both_outcomes(outcome, rows, study)
    classes = read_classes(table, study, rows, design.student) if many else None
    notices += [*(classes.notices if classes else ()), *prepared.definition_notices(table)]
    cohort = Cohort(
        table=table,
        rows=rows,
        left_out=left_out,
        outcome=positive[rows],
        outcome_known=many or outcome is not None,
        words=outcome.words if outcome else OutcomeWords(),
        weight=weight[rows] / weight[rows].mean(),
        design=design,
        identifier=identifier,
        groupings=tuple(groupings),
        features=pd.DataFrame(),
        unfit={},
        giveaways={},
        parts=(),
        supplied=None if supplied is None else supplied[rows],
        scale=scale,
        definition=definition,
        sources=sources,
        classes=classes,
        set_aside=aside,
        notices=(*prepared.notes_without_outcomes(table), *notices, *design.notices),
    )
    check_strata(cohort, study)
    groups = first.groupings if first else with_default_references(cohort, study)
    cohort = replace(cohort, groupings=groups)
    return cohort if study.score is not None else _with_features(cohort, study)


def _set_aside(
    rows: Ints, kept: Bools, groupings: list[Grouping], outcome: Bools, supplied: Floats | None
) -> SetAside:
    order = np.argsort(~kept, kind="stable")
    return SetAside(
        rows[~kept],
        tuple(grouping.take(order) for grouping in groupings),
        outcome[rows[order]],
        None if supplied is None else supplied[rows[order]],
    )


def _design(
    table: Table, study: Study, identifier: Column | None, rows: Ints, sources: tuple[Source, ...]
) -> Design:
    design = read_design(table, study, identifier, rows)
    student = with_copies_together(design.student, sources, rows)
    if not (copies := int(design.student.max() - student.max())):
        return design
    notice = (
        f"{copies:,} rows or students repeat another's writing or embedding. Copies are kept "
        "together in training, and count as one student."
    )
    return replace(design, student=student, notices=(notice, *design.notices))


def _with_features(cohort: Cohort, study: Study) -> Cohort:
    choice = choose_features(cohort, study)
    if choice.features.empty and not cohort.sources:
        reasons = [f"{quoted([name])} is {why}" for name, why in choice.unfit.items()][:4]
        raise InputError(
            f"No column is left for a model to learn from{': ' if reasons else ''}"
            f"{', '.join(reasons)}. Add columns that describe the students, or choose a column "
            "that holds an existing model's scores."
        )
    notices = words_among_numbers(cohort.table, choice.features, cohort.rows)
    notices += [text for source in cohort.sources for text in source_notices(source, cohort.rows)]
    return replace(cohort, **vars(choice), notices=(*cohort.notices, *notices))


def _check_both_outcomes(outcome: Outcome, rows: Ints, study: Study) -> None:
    if len(np.unique(outcome.positive[rows])) < 2:
        everyone = outcome.words.positive if outcome.positive[rows[0]] else outcome.words.negative
        raise InputError(
            f"All {len(rows):,} usable rows are of students {everyone}, and an audit needs both "
            f'outcomes. Check the positive values or the pass mark for "{study.outcome}".'
        )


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
    if study.cluster != study.id:
        roles.append(("the cluster", study.cluster))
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
