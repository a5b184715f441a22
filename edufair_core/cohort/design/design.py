"""`Design`: how a table's rows depend on each other, as rows of students who sit in clusters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Ints
from edufair_core.cohort.design.clustering import (
    LEAST_CLUSTERS,
    Clustering,
    cluster_codes,
    find_clusters,
    is_named_as_cluster,
)
from edufair_core.cohort.design.composite import find_composite
from edufair_core.cohort.design.repeats import students_among_copies
from edufair_core.cohort.design.students import find_identifier, student_codes
from edufair_core.cohort.design.witnesses import Witnesses
from edufair_core.cohort.prepared import PreparedTable, Survey
from edufair_core.data.columns import Column
from edufair_core.data.roles.names import Names, what_it_names
from edufair_core.data.table import Table
from edufair_core.errors import InputError
from edufair_core.study import Study


@dataclass(frozen=True, eq=False)
class Design:
    """The student and the cluster of each row in use."""

    student: Ints
    clustering: Clustering | None = None
    kept_out: tuple[tuple[str, str], ...] = ()
    """The columns that name students or clusters, each with the reason why it is no feature."""
    notices: tuple[str, ...] = ()
    guessed: tuple[str, ...] = ()
    """Which of the study's `id` and `cluster` were guessed, and could be otherwise."""
    joined_by: tuple[str, ...] = ()
    """The one or two columns whose values join several rows into a student, if any do."""

    def fold_unit(self, kinds: Sequence[Bools] = (), spare: int = 0) -> Ints:
        """Return what a fold keeps whole: each row's cluster if there are enough, or its student.

        Each of the `kinds` of row, or else all rows, may lack `spare` of the usual least number.
        """
        cluster = self.clustering.of_whole_units(self.student) if self.clustering else None
        if cluster is None:
            return self.student
        among = [cluster[rows] for rows in kinds] or [cluster]
        enough = all(len(np.unique(own)) >= LEAST_CLUSTERS - spare for own in among)
        return cluster if enough else self.student

    def take(self, rows: Ints) -> "Design":
        student = pd.factorize(self.student[rows])[0]
        return replace(
            self, student=student, clustering=self.clustering and self.clustering.take(rows)
        )


@dataclass(frozen=True, eq=False)
class _Students:
    """The student of each row in use, as `codes`, and how they were told apart."""

    codes: Ints
    key: tuple[Column, ...]
    """The identifier, the two columns that serve as one, or nothing."""
    notice: str | None = None
    """It says which rows were taken as one student, if any were."""
    guessed: bool = False
    joined_by: tuple[str, ...] = ()


def with_cluster_as_such(study: Study) -> Study:
    """Return the study with a school or class that it gives as `id` moved to `cluster`."""
    if study.id and study.cluster is None and what_it_names(study.id) == Names.A_CLUSTER:
        return study.updated(id=None, cluster=study.id)
    return study


def id_column(witnesses: Witnesses) -> Column | None:
    """Return the study's identifier. Unless it names one, or "" for none, one is looked for."""
    if (name := witnesses.study.id) is not None:
        return witnesses.table[name] if name else None
    found = find_identifier(witnesses)
    if found is None or not witnesses.is_number(found):
        return found
    if (copies := students_among_copies(witnesses)) is None:
        return found
    # In a table that was pasted twice, the rows of any amount agree as a student's do.
    one_copy = witnesses.table.frame.iloc[np.unique(copies, return_index=True)[1]]
    found = find_identifier(Witnesses(Table(one_copy), witnesses.study))
    return witnesses.table[found.name] if found else None


def read_design(
    prepared: PreparedTable, witnesses: Witnesses, identifier: Column | None, rows: Ints
) -> Design:
    """Return the students and clusters of `rows`, as the study names them or as they are found."""
    study, survey = witnesses.study, prepared.survey
    students = _read_students(witnesses, identifier, rows)
    design = Design(students.codes, joined_by=students.joined_by)
    if students.notice:
        guessed = ("id",) if students.guessed else ()
        design = replace(design, notices=(students.notice,), guessed=guessed)
    kept_out = survey.kept_out
    if students.key:
        kept_out[students.key[0].name] = "an identifier"
    design = replace(design, kept_out=tuple(kept_out.items()))
    return design if study.cluster == "" else _with_clusters(design, witnesses, prepared, rows)


def _read_students(witnesses: Witnesses, identifier: Column | None, rows: Ints) -> _Students:
    chosen = witnesses.study.id is not None
    codes: Ints
    key: tuple[Column, ...] = (identifier,) if identifier else ()
    if not chosen and (pair := find_composite(witnesses, identifier)):
        key, certain = pair, False
        codes = pd.factorize(cluster_codes(list(pair), rows, np.arange(len(rows))))[0]
    else:
        certain = chosen or any(what_it_names(column.name) == Names.A_STUDENT for column in key)
        codes = student_codes(identifier, rows)
    if (count := int(codes.max()) + 1) < len(rows):
        names = tuple(column.name for column in key)
        by = " and ".join(f'"{name}"' for name in names)
        notice = (
            f"By {by}, the {len(rows):,} rows belong to {count:,} students. "
            "Each student's rows are kept together in training and in every interval."
        )
        return _Students(codes, key, notice, guessed=not certain, joined_by=names)
    if certain or (copies := students_among_copies(witnesses)) is None:
        return _Students(codes, key)
    codes = pd.factorize(copies[rows])[0]
    notice = (
        f"Rows repeat exactly, far more often than chance allows, so the {len(rows):,} rows "
        f"count as {codes.max() + 1:,} students."
    )
    return _Students(codes, key, notice, guessed=True)


def _with_clusters(
    design: Design, witnesses: Witnesses, prepared: PreparedTable, rows: Ints
) -> Design:
    """Add the cluster that the study names, the survey's, or else the one that is found."""
    table, chosen, kept_out = witnesses.table, witnesses.study.cluster, dict(design.kept_out)
    survey = prepared.survey
    searching = chosen is None and not survey.sampled
    if searching:
        passed_over = {*kept_out, *prepared.never_clusters}
        candidates = [own for own in witnesses.without_role if own.name not in passed_over]
    else:
        candidates = [own for own in witnesses.without_role if is_named_as_cluster(own)]
    found = find_clusters(witnesses, candidates, rows, design.student)
    kept_out |= {column.name: "a cluster" for column in found.plain}

    column, guessed = table[chosen] if chosen else None, design.guessed
    if searching and found.ranked:
        column, guessed = found.ranked[0], (*guessed, "cluster")
    clustering, notices = _clustering(column, survey, rows, design.student), design.notices
    if clustering:
        notices = (*notices, _cluster_notice(clustering, "cluster" in guessed))
        # Rows agree within the values of any good predictor, so one that cuts across stays in.
        for own in found.ranked:
            if clustering.contains(cluster_codes([own], rows, design.student)):
                kept_out[own.name] = "a cluster"
        if clustering.column:
            kept_out[clustering.column] = "the cluster"
    return replace(
        design,
        clustering=clustering,
        kept_out=tuple(kept_out.items()),
        notices=notices,
        guessed=guessed,
    )


def _clustering(
    column: Column | None, survey: Survey, rows: Ints, student: Ints
) -> Clustering | None:
    """Return the clusters by `column`. A survey's own apply unless another column is given."""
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
