"""Dealing students or clusters into folds, whole and with the outcome spread evenly."""

import numpy as np

from edufair_core.arrays import Bools, Ints
from edufair_core.stats.sample import renumber


def deal(outcome: Bools | Ints, student: Ints, folds: int, seed: int) -> Ints:
    """Each row's fold. Students are shuffled, sorted by their own outcome rate and dealt out.

    This does the job of scikit-learn's StratifiedGroupKFold, which loops over students in Python.
    """
    student = renumber(student)
    rate = np.bincount(student, outcome) / np.bincount(student)
    shuffled = np.argsort(np.random.default_rng(seed).random(len(rate)))
    order = shuffled[np.argsort(rate[shuffled], kind="stable")]
    fold = np.empty(len(rate), dtype=np.intp)
    fold[order] = np.arange(len(rate)) % folds
    return fold[student]
