"""Folds keep each student or cluster whole, and the outcome rate even."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress
from edufair_core.stats.dealing import deal
from edufair_core.study import Study

FOLDS = 5
HOLDOUT_ABOVE = 100_000

Fitted = TypeVar("Fitted")


@dataclass(frozen=True, eq=False)
class Split:
    train: Ints
    test: Ints


def splits_of(cohort: Cohort, rows: Ints, folds: int, seed: int) -> list[Split]:
    fold = deal(cohort.outcome.labels[rows], cohort.fold_unit[rows], folds, seed)
    return [Split(rows[fold != index], rows[fold == index]) for index in range(folds)]


def study_splits(cohort: Cohort, study: Study) -> list[Split]:
    """Return five folds, or just the first of them as an 80/20 hold-out."""
    for who, rows in cohort.outcome.needed_in_each_fold.items():
        if (count := np.count_nonzero(np.bincount(cohort.student[rows]))) < FOLDS:
            raise InputError(
                f"Training needs at least {FOLDS} students {who}, and the table has {count}. "
                "Add more students, or audit an existing model's scores."
            )
    splits = splits_of(cohort, np.arange(len(cohort)), FOLDS, study.seed)
    large = study.validation == "auto" and len(cohort) > HOLDOUT_ABOVE
    # Supplied scores cost nothing to hold out, and were audited on every row.
    holdout = cohort.score_source.is_trained and (large or study.validation == "holdout")
    return splits[:1] if holdout else splits


def report_fold(progress: Progress, index: int, folds: int, message: str = "") -> None:
    progress.report(message or f"Training on fold {index + 1} of {folds}", index, folds)


def cross_fit(
    splits: Sequence[Split],
    fit: Callable[[Split], tuple[Floats, Fitted]],
    progress: Progress | None = None,
    message: str = "",
) -> tuple[Ints, Floats, list[Fitted]]:
    """Call `fit` on each split. It returns its predictions for the test rows, and what it fitted.

    The result is the test rows in ascending order, their predictions, and what each split fitted.
    """
    predictions, fitted = [], []
    for index, split in enumerate(splits):
        if progress is not None:
            report_fold(progress, index, len(splits), message)
        predicted, model = fit(split)
        predictions.append(predicted)
        fitted.append(model)
    rows = np.concatenate([split.test for split in splits])
    order = np.argsort(rows)
    return rows[order], np.concatenate(predictions, dtype=float)[order], fitted
