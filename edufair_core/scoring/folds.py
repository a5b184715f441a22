"""Splits of the rows that keep each student or cluster whole and the outcome rate even."""

from dataclasses import dataclass

import numpy as np

from edufair_core.arrays import Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.errors import InputError
from edufair_core.metrics.dealing import deal
from edufair_core.study import Study

FOLDS = 5
HOLDOUT_ABOVE = 100_000


@dataclass(frozen=True, eq=False)
class Split:
    train: Ints
    test: Ints


def splits_of(cohort: Cohort, rows: Ints, folds: int, seed: int) -> list[Split]:
    strata = cohort.classes.label if cohort.classes else cohort.outcome
    fold = deal(strata[rows], cohort.fold_unit[rows], folds, seed)
    return [Split(rows[fold != index], rows[fold == index]) for index in range(folds)]


def study_splits(cohort: Cohort, study: Study) -> list[Split]:
    """Five folds, or just the first of them as an 80/20 hold-out."""
    words = cohort.words
    for rows, who in ((cohort.outcome, words.positive), (~cohort.outcome, words.negative)):
        if (
            not cohort.classes
            and (count := np.count_nonzero(np.bincount(cohort.student[rows]))) < FOLDS
        ):
            raise InputError(
                f"Training needs at least {FOLDS} students {who}, and the table has {count}. "
                "Add more students, or audit an existing model's scores."
            )
    splits = splits_of(cohort, np.arange(len(cohort)), FOLDS, study.seed)
    large = study.validation == "auto" and len(cohort) > HOLDOUT_ABOVE
    # Supplied scores cost nothing to hold out, and were audited on every row.
    holdout = cohort.supplied is None and (large or study.validation == "holdout")
    return splits[:1] if holdout else splits
