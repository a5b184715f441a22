"""`Design`: how a table's rows depend on each other, as rows of students who sit in clusters."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edufair_core.arrays import Ints
from edufair_core.cohort.clustering import Clustering, cluster_codes, find_clusters, named_clusters
from edufair_core.cohort.composite import find_composite
from edufair_core.cohort.repeats import students_among_copies
from edufair_core.cohort.students import find_identifier, student_codes
from edufair_core.cohort.witnesses import Witnesses
from edufair_core.errors import InputError
from edufair_core.prepare.survey import Survey, survey_of
from edufair_core.prepare.transcripts import prepared
from edufair_core.study import Study
from edufair_core.tables.columns import Column
from edufair_core.tables.names import Names, what_it_names
from edufair_core.tables.table import Table


@dataclass(frozen=True, eq=False)
class Design:
    """Its arrays have an entry for each row in use."""

    student: Ints
    clustering: Clustering | None = None
    kept_out: tuple[tuple[str, str], ...] = ()
    """The columns that it is made of, which are no features, each with what it is."""
    notices: tuple[str, ...] = ()
    guessed: tuple[str, ...] = ()
    """Which of the study's `id` and `cluster` were guessed, and could be otherwise."""

    def take(self, rows: Ints) -> "Design":
        student = pd.factorize(self.student[rows])[0]
        return replace(
            self, student=student, clustering=self.clustering and self.clustering.take(rows)
        )


def with_cluster_as_such(study: Study) -> Study:
    """A school that is given as the identifier is meant as the cluster."""
    if study.id and study.cluster is None and what_it_names(study.id) == Names.A_CLUSTER:
        return study.updated(id=None, cluster=study.id)
    return study


def id_column(table: Table, study: Study) -> Column | None:
    """The study's identifier column. Unless it names one, or "" for none, one is looked for."""
    if study.id is not None:
        return table[study.id] if study.id else None
    return find_identifier(Witnesses(table, study))


def read_design(table: Table, study: Study, identifier: Column | None, rows: Ints) -> Design:
    student, notices, guessed = student_codes(identifier, rows), [], []
    students, witnesses = int(student.max()) + 1, Witnesses(table, study)
    trusted = study.id is not None or (
        identifier is not None and what_it_names(identifier.name) == Names.A_STUDENT
    )
    key = [identifier] if identifier else []
    if study.id is None and (pair := find_composite(witnesses, identifier)):
        key, trusted = list(pair), False
        student = pd.factorize(cluster_codes(key, rows, np.arange(len(rows))))[0]
        students = int(student.max()) + 1
    if key and students < len(rows):
        by = " and ".join(f'"{column.name}"' for column in key)
        notices.append(
            f"By {by}, the {len(rows):,} rows belong to {students:,} students. "
            "Each student's rows are kept together in training and in every interval."
        )
    elif not trusted and (copies := students_among_copies(witnesses)) is not None:
        student = pd.factorize(copies[rows])[0]
        notices.append(
            f"Rows repeat exactly, far more often than chance allows, so the {len(rows):,} rows "
            f"count as {student.max() + 1:,} students."
        )
    if notices and not trusted:
        guessed.append("id")

    survey = survey_of(table)
    kept_out, column = survey.kept_out, table[study.cluster] if study.cluster else None
    kept_out |= {part.name: "an identifier" for part in key[:1]}
    if study.cluster is None and not survey.sampled:
        made_here = set(prepared.feature_columns(table.columns))
        free = [c for c in witnesses.free if c not in key[:1] and c.name not in made_here]
        found = find_clusters(witnesses, free, rows, student)
        kept_out |= {own.name: "a cluster" for own in found}
        if found:
            column = found[0]
            guessed.append("cluster")
    clustering = None
    if study.cluster != "":
        kept_out |= {own.name: "a cluster" for own in named_clusters(witnesses)}
        clustering = _clustering(column, survey, rows, student)
    if clustering:
        notices.append(_cluster_notice(clustering, "cluster" in guessed))
        kept_out |= {clustering.column: "the cluster"} if clustering.column else {}
    return Design(student, clustering, tuple(kept_out.items()), tuple(notices), tuple(guessed))


def _clustering(
    column: Column | None, survey: Survey, rows: Ints, student: Ints
) -> Clustering | None:
    if survey.sampled and column in (None, survey.school):
        codes = (
            cluster_codes(survey.school_within_country, rows, student) if survey.school else student
        )
        name = survey.school.name if survey.school else None
        return Clustering(name, codes, survey.replicate_factors(rows)) if codes.any() else None
    if column is None:
        return None
    if not (codes := cluster_codes([column], rows, student)).any():
        raise InputError(
            f'Every row in use has the same "{column.name}", so it cannot be the cluster. Choose '
            "another column, or none."
        )
    return Clustering(column.name, codes)


def _cluster_notice(clustering: Clustering, guessed: bool) -> str:
    if clustering.replicate_weights:
        return f"Intervals use the survey's {clustering.replicate_weights} replicate weights."
    notice = (
        f'The students sit in {clustering.count:,} clusters by "{clustering.column}". Folds and '
        "intervals allow for those of one cluster being alike."
    )
    if guessed:
        notice += " EduFair chose this column, as the more cautious reading."
    return notice
