"""FairBalance: class balancing within clusters, without knowing anyone's group."""

import warnings
from math import ceil

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.debias.base import Context, DataDebiaser, Rows
from edufair_core.debias.before.smote import NEIGHBOURS, grow
from edufair_core.debias.cards import Card, Setting, Slot
from edufair_core.modelling.learners.estimators import sklearn_threads, threads_for

_CLUSTER_COUNTS = range(2, 10)
_MOST_LANDMARKS = 5000
_ROWS_AT_ONCE = 128


class FairBalance(DataDebiaser):
    card = Card(
        "fair-balance",
        "FairBalance",
        "Sorts the training students into clusters of similar ones, drops those between clusters, "
        "and balances the outcomes in each with made-up students.",
        "Yan, Kao and Ferrara 2020",
        Slot.RESAMPLER,
        "local_stereotype",
        settings=(Setting("filter_ratio", "Share dropped", 0.25, (0, 0.5)), NEIGHBOURS),
        uses_groups=False,
    )

    def apply(self, rows: Rows, context: Context) -> Rows:
        cluster, silhouette = best_clusters(rows.x, context)
        dropped = int(self.number("filter_ratio") * len(rows))
        kept = np.sort(np.argsort(silhouette, kind="stable")[dropped:])
        rows, cluster = rows.take(kept), cluster[kept]
        strata = []
        for index in np.unique(cluster):
            classes = [np.flatnonzero((cluster == index) & (rows.y == y)) for y in (False, True)]
            # A cluster of one class is kept as it is: dropping it could erase a kind of student.
            if all(map(len, classes)):
                strata += [(members, max(map(len, classes))) for members in classes]
        return grow(rows, strata, int(self.number("neighbours")), context)


def best_clusters(x: Floats, context: Context) -> tuple[Ints, Floats]:
    """Return the k-means clustering with the best mean silhouette, and each row's silhouette."""
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import minmax_scale

    # Single precision halves the time of the distances.
    scaled, clusterings = minmax_scale(x).astype(np.float32), []
    for count in _CLUSTER_COUNTS[: len(x) - 2]:
        context.progress.check()
        with sklearn_threads(threads_for(len(x))), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Number of distinct clusters")
            clusterings.append(KMeans(count, random_state=context.seed).fit_predict(scaled))
    landmarks = np.random.default_rng(context.seed).permutation(len(x))[:_MOST_LANDMARKS]
    found = silhouettes(scaled, clusterings, landmarks)
    best = int(found.mean(axis=1).argmax())
    return clusterings[best], found[best]


def silhouettes(x: Floats, clusterings: list[Ints], landmarks: Ints) -> Floats:
    """Each row's silhouette in each clustering, measured against the landmark rows.

    scikit-learn's would recompute all distances for every clustering, and has no landmarks.
    """
    members = [np.eye(labels.max() + 1, dtype=x.dtype)[labels[landmarks]] for labels in clusterings]
    stacked, marks = np.hstack(members), x[landmarks]
    parts = np.array_split(x, ceil(len(x) / _ROWS_AT_ONCE))
    summed = np.vstack([_distances(part, marks) @ stacked for part in parts])
    by_clustering = np.split(summed, np.cumsum([m.shape[1] for m in members])[:-1], axis=1)
    rows, found = np.arange(len(x)), []
    for labels, member, sums in zip(clusterings, members, by_clustering, strict=True):
        sizes = member.sum(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            within = sums[rows, labels] / (sizes[labels] - np.isin(rows, landmarks))
            means = np.where(sizes > 0, sums / sizes, np.inf)
            means[rows, labels] = np.inf
            between = means.min(axis=1)
            found.append(np.nan_to_num((between - within) / np.maximum(between, within)))
    return np.array(found)


def _distances(a: Floats, b: Floats) -> Floats:
    """Return Euclidean distances. scikit-learn's would go back to double precision."""
    squares = -2 * a @ b.T
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
