"""Builds a `Cohort` from a prepared table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.design.design import Design, id_column, read_design, with_cluster_as_such
from edufair_core.cohort.design.strata import check_strata
from edufair_core.cohort.design.witnesses import Witnesses
from edufair_core.cohort.groups import Grouping, build_groupings
from edufair_core.cohort.inputs.feature_choice import choose_features
from edufair_core.cohort.inputs.rivals import Rival, for_rival_column, rival_columns
from edufair_core.cohort.inputs.score_source import ScoreSource, TrainedLearner
from edufair_core.cohort.inputs.sources import Log, Source
from edufair_core.cohort.inputs.two_phase import (
    source_notices,
    sources_of,
    with_activity,
    with_copies_together,
)
from edufair_core.cohort.notices import names_without_values, words_among_numbers
from edufair_core.cohort.outcomes.classes import has_classes, read_classes
from edufair_core.cohort.outcomes.kinds import Outcome, OutcomeReading
from edufair_core.cohort.outcomes.marks import has_marks, read_marks
from edufair_core.cohort.outcomes.yes_no import NotYetKnown, OutcomeWords, read_yes_no
from edufair_core.cohort.prepared import PreparedTable, TableFacts
from edufair_core.cohort.references import with_default_references
from edufair_core.cohort.rows import outside_the_part, usable_rows
from edufair_core.cohort.set_aside import SetAside, rows_to_set_aside
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.errors import InputError, counted, quoted
from edufair_core.study import Study

ModelOutput = Callable[[Outcome, Study], tuple[ScoreSource, dict[str, Bools]]]
"""It gives a fitted model's scores for the whole table, and the rows that they leave unusable."""


@dataclass(frozen=True)
class ModelOutputs:
    own: ModelOutput | None = None
    rivals: Mapping[str, ModelOutput] = field(default_factory=dict)
    """By name, in the order of the study's `rival_models`."""


NO_MODELS = ModelOutputs()


def cohort_from(
    prepared: PreparedTable, first: Cohort | None = None, models: ModelOutputs = NO_MODELS
) -> Cohort:
    """Build the cohort of a prepared table.

    For a later plausible value, pass the `first` cohort to reuse its students and groups.
    """
    table, facts = prepared.table, prepared.facts
    study = prepared.with_student(with_activity(table, with_cluster_as_such(prepared.study)))
    _check_roles(table, study)
    reading = _read_outcome(table, study, facts)
    unusable = outside_the_part(table, study.where) | dict(prepared.left_out) | reading.unusable
    score_source: ScoreSource = TrainedLearner(names=reading.outcome.learner_names)
    if study.score is not None:
        score_source, unscored = reading.outcome.read_scores(table[study.score], study)
        unusable |= unscored
    elif study.fitted is not None:
        assert models.own is not None
        score_source, unscored = models.own(reading.outcome, study)
        unusable |= unscored
    rivals, unscored = _rivals(table, study, reading.outcome, models)
    unusable |= unscored
    if study.over is not None:
        reading.outcome.require_one_score("A trend over terms")
        unusable[f'no value for "{study.over}"'] = table[study.over].missing
    weight: Floats = np.ones(len(table))
    if study.weight is not None:
        weight = table[study.weight].weights
        unusable[f'no weight above 0 in "{study.weight}"'] = ~(weight > 0)
    witnesses = Witnesses(table, study)
    identifier = first.identifier if first else id_column(witnesses)
    sources = sources_of(table, study, identifier)
    for log in (source for source in sources if isinstance(source, Log)):
        unusable |= log.unusable
    rows, left_out = _usable_rows(len(table), unusable)
    if first and not np.array_equal(rows, first.usable_rows):
        raise InputError(
            "Some students have only some of the plausible values. Give each student all or none, "
            "or use the first value only."
        )
    reading.outcome.take(rows).check_varies(study)

    groupings, group_notices = build_groupings(table, study, rows, facts)
    notices = [*prepared.table_notices, *group_notices, *reading.notices, *score_source.notices]
    notices += names_without_values(table, study, groupings)
    design = first.design if first else _design(prepared, witnesses, identifier, rows, sources)
    if first:
        left_out, kept = first.left_out, np.isin(rows, first.rows)
    else:
        few = rows_to_set_aside(groupings, design.student, study.min_group_size)
        left_out |= {reason: int(own.sum()) for reason, own in few.items()}
        kept = ~np.any([np.zeros(len(rows), dtype=bool), *few.values()], axis=0)
    aside = None
    if not kept.all():
        aside = _set_aside(rows, kept, groupings, reading.outcome, score_source)
        rows, groupings = rows[kept], [own.keeping(np.flatnonzero(kept)) for own in groupings]
        design = first.design if first else _design(prepared, witnesses, identifier, rows, sources)
        reading.outcome.take(rows).check_varies(study)
    outcome = reading.outcome.take(rows).settled(design.student, facts)
    cohort = Cohort(
        table=table,
        rows=rows,
        left_out=left_out,
        outcome=outcome,
        weight=weight[rows] / weight[rows].mean(),
        design=design,
        identifier=identifier,
        groupings=tuple(groupings),
        features=pd.DataFrame(),
        unfit={},
        giveaways={},
        parts=(),
        score_source=score_source.take(rows),
        facts=facts,
        sources=sources,
        set_aside=aside,
        rivals=rivals,
        notices=(*notices, *outcome.notices, *prepared.outcome_notices, *design.notices),
    )
    check_strata(cohort, study)
    groups = first.groupings if first else with_default_references(cohort, study)
    cohort = replace(cohort, groupings=groups)
    return _with_features(cohort, study) if score_source.is_trained else cohort


def _rivals(
    table: Table, study: Study, outcome: Outcome, models: ModelOutputs
) -> tuple[tuple[Rival, ...], dict[str, Bools]]:
    """Read the rivals, and mark the rows that lack a score, so that all have the same rows."""
    rivals, lacking, columns = [], dict[str, Bools](), rival_columns(table, study)
    if columns or models.rivals:
        outcome.require_one_score("Comparing several scores")
    for column in columns:
        own = for_rival_column(column, study)
        source, unscored = outcome.read_scores(column, own)
        rivals.append(Rival(column.name, source))
        lacking |= unscored
    for (name, read), choices in zip(models.rivals.items(), study.rival_models, strict=False):
        source, unscored = read(outcome, study.with_rival(choices))
        rivals.append(Rival(name, source, choices))
        lacking[f'no score from "{name}"'] = np.any(list(unscored.values()), axis=0)
    return tuple(rivals), lacking


def _set_aside(
    rows: Ints, kept: Bools, groupings: list[Grouping], outcome: Outcome, score_source: ScoreSource
) -> SetAside:
    order = np.argsort(~kept, kind="stable")
    return SetAside(
        rows[~kept],
        tuple(grouping.take(order) for grouping in groupings),
        outcome.take(rows[order]),
        score_source.take(rows[order]),
    )


def _design(
    prepared: PreparedTable,
    witnesses: Witnesses,
    identifier: Column | None,
    rows: Ints,
    sources: tuple[Source, ...],
) -> Design:
    design = read_design(prepared, witnesses, identifier, rows)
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


def _check_roles(table: Table, study: Study) -> None:
    if len(table) == 0:
        raise InputError("The table has no rows.")
    table.require((*study.types, *study.names, *study.cut_points, *study.exclude))
    roles = [
        ("the outcome", study.outcome),
        ("the score", study.score),
        ("the second rater", study.second_rater),
        *(("the score", name) for name in study.rivals),
        ("the weight", study.weight),
        ("the term", study.over),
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


def _read_outcome(table: Table, study: Study, facts: TableFacts) -> OutcomeReading[Outcome]:
    """Choose the kind of outcome, and read it."""
    if has_marks(table, study, facts.coded_columns):
        return read_marks(table, study)
    if has_classes(table, study, facts):
        return read_classes(table, study)
    if study.outcome is not None and not table[study.outcome].missing.all():
        return read_yes_no(table[study.outcome], study)
    if not study.trains:
        return OutcomeReading(NotYetKnown(OutcomeWords(), len(table)))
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
