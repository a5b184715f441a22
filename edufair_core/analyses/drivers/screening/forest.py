"""The screening's random forest (Breiman 2001), and how much it relies on each column."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from edufair_core.analyses.drivers.screening.rankers import TargetClasses
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.stats.roc import aucs_of

TREES = 500
"""The forests of all subsamples have this many between them."""
LEAST_TREES = 50
MOST_ROWS_PER_TREE = 2_000
MOST_PERMUTED = 60

# Below this many cells, threads cost more than they save.
_CELLS_FOR_THREADS = 200_000
_CELLS_PER_BATCH = 10_000_000


def grow_forest(
    x: Floats, classes: TargetClasses, weight: Floats, rows: Ints, trees: int, seed: int
) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    large = len(rows) > MOST_ROWS_PER_TREE
    forest = RandomForestClassifier(
        trees,
        max_samples=MOST_ROWS_PER_TREE if large else None,
        min_samples_leaf=5 if large else 1,
        random_state=seed,
        n_jobs=-1 if x.size > _CELLS_FOR_THREADS else 1,
    )
    forest.fit(x[rows], classes.label[rows], weight[rows] if np.ptp(weight) else None)
    # Threads would add up the votes in any order, and so break ties differently each time.
    return forest.set_params(n_jobs=1)


def permutation_losses(
    forest: Any,
    x: Floats,
    classes: TargetClasses,
    weight: Floats,
    held_out: Ints,
    gini: Floats,
    columns: Mapping[str, list[int]],
    rng: np.random.Generator,
) -> tuple[float, Floats]:
    """Return the held-out AUC, and how much is lost when all of a column's terms are shuffled."""
    x, weight, label = x[held_out], weight[held_out], classes.label[held_out]
    judged = [
        (position, label == code)
        for position, code in enumerate(forest.classes_)
        if code in classes.codes and 0 < (label == code).sum() < len(label)
    ]
    if not judged:
        return np.nan, np.zeros(len(columns))

    def aucs(chances: Floats) -> Floats:
        """Return the mean over the classes, for each set of `chances` on the first axis."""
        each = [aucs_of(chances[..., at], member, weight) for at, member in judged]
        return np.asarray(np.mean(each, axis=0))

    # A column that the trees hardly use cannot be missed.
    positions = list(columns.values())
    used = np.argsort([-gini[own].sum() for own in positions], kind="stable")[:MOST_PERMUTED]
    repeats = 3 if len(x) < 1_000 else 1
    tasks = np.repeat(used, repeats)
    usual = forest.predict_proba(x)
    whole, losses = float(aucs(usual[None])[0]), np.zeros(len(columns))
    for batch in np.array_split(
        tasks, min(len(tasks), 1 + len(tasks) * x.size // _CELLS_PER_BATCH)
    ):
        changes, rows = zip(*(_shuffled(x, positions[own], rng) for own in batch), strict=True)
        chances, changed = np.repeat(usual[None], len(batch), axis=0), np.array(changes)
        if changed.any():
            chances[changed] = forest.predict_proba(np.vstack(rows))
        np.add.at(losses, batch, (whole - aucs(chances)) / repeats)
    return whole, losses


def _shuffled(x: Floats, terms: list[int], rng: np.random.Generator) -> tuple[Bools, Floats]:
    """Shuffle these terms together. Return which rows that changes, and what they become."""
    own = x[:, terms]
    dealt = own[rng.permutation(len(x))]
    rows = x[changed := (dealt != own).any(axis=1)]
    rows[:, terms] = dealt[changed]
    return changed, rows
