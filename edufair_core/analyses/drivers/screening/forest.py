"""The screening's random forest (Breiman 2001), and how much it relies on each column."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from edufair_core.analyses.drivers.screening.rankers import TargetClasses
from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.lazy import lazy
from edufair_core.stats.roc import aucs_of

TREES = 500
"""The forests of all subsamples have this many between them."""
LEAST_TREES = 50
MOST_ROWS_PER_TREE = 2_000
MOST_PERMUTED = 60

# Below this many cells, threads cost more than they save.
_CELLS_FOR_THREADS = 200_000
_CELLS_PER_BATCH = 10_000_000


@dataclass(frozen=True, eq=False)
class Forest:
    """Holds the `tree_` of each of scikit-learn's trees.

    On a class's rows, `RandomForestClassifier` spends as long on copying and checking as on trees.
    """

    classes: Ints
    trees: list[Any]

    @classmethod
    def grow(cls, x: Floats, label: Ints, weight: Floats, trees: int, seed: int) -> "Forest":
        """`x` must be in single precision. Rows are drawn in proportion to their weights."""
        from loky import cpu_count
        from sklearn import config_context
        from sklearn.tree import DecisionTreeClassifier

        drawn, limits = min(len(x), MOST_ROWS_PER_TREE), np.cumsum(weight)

        def grow_one(rng: np.random.Generator) -> Any:
            rows = np.searchsorted(limits, rng.random(drawn) * limits[-1])
            tree = DecisionTreeClassifier(
                max_features="sqrt",
                min_samples_leaf=5 if drawn < len(x) else 1,
                random_state=np.random.RandomState(rng.bit_generator),
            )
            with config_context(skip_parameter_validation=True):
                return tree.fit(x, label, np.bincount(rows, minlength=len(x)), False).tree_

        generators = np.random.default_rng(seed).spawn(trees)
        with ThreadPoolExecutor(cpu_count()) as threads:
            each = threads.map if x.size > _CELLS_FOR_THREADS else map
            return cls(np.unique(label), list(each(grow_one, generators)))

    @lazy
    def gini(self) -> Floats:
        """Each term's share of the fall in impurity."""
        shares = np.sum([tree.compute_feature_importances() for tree in self.trees], axis=0)
        return np.asarray(shares / (shares.sum() or 1))

    def chances(self, x: Floats) -> Floats:
        return np.asarray(sum(tree.predict(x) for tree in self.trees) / len(self.trees))


def permutation_losses(
    forest: Forest,
    x: Floats,
    classes: TargetClasses,
    weight: Floats,
    held_out: Ints,
    columns: Mapping[str, list[int]],
    rng: np.random.Generator,
) -> tuple[float, Floats]:
    """Return the held-out AUC, and how much is lost when all of a column's terms are shuffled."""
    x, weight, label = x[held_out], weight[held_out], classes.label[held_out]
    judged = [
        (position, label == code)
        for position, code in enumerate(forest.classes)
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
    used = np.argsort([-forest.gini[own].sum() for own in positions], kind="stable")[:MOST_PERMUTED]
    repeats = 3 if len(x) < 1_000 else 1
    tasks = np.repeat(used, repeats)
    usual = forest.chances(x)
    whole, losses = float(aucs(usual[None])[0]), np.zeros(len(columns))
    for batch in np.array_split(
        tasks, min(len(tasks), 1 + len(tasks) * x.size // _CELLS_PER_BATCH)
    ):
        changes, rows = zip(*(_shuffled(x, positions[own], rng) for own in batch), strict=True)
        chances, changed = np.repeat(usual[None], len(batch), axis=0), np.array(changes)
        if changed.any():
            chances[changed] = forest.chances(np.vstack(rows))
        np.add.at(losses, batch, (whole - aucs(chances)) / repeats)
    return whole, losses


def _shuffled(x: Floats, terms: list[int], rng: np.random.Generator) -> tuple[Bools, Floats]:
    """Shuffle these terms together. Return which rows that changes, and what they become."""
    own = x[:, terms]
    dealt = own[rng.permutation(len(x))]
    rows = x[changed := (dealt != own).any(axis=1)]
    rows[:, terms] = dealt[changed]
    return changed, rows
