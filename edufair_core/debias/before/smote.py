"""Growing strata of the training rows with made-up students (Chawla and colleagues 2002)."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.debias.base import Context, Rows
from edufair_core.debias.cards import Setting
from edufair_core.modelling.learners.estimators import sklearn_threads, threads_for

NEIGHBOURS = Setting("neighbours", "Neighbours", 5, (1, 20))
# A number column with so few values is probably a code, and a fractional code marks a made-up row.
_MOST_CODES = 10


def grow(rows: Rows, strata: Iterable[tuple[Ints, int]], neighbours: int, context: Context) -> Rows:
    """Return the rows, followed by enough made-up ones to bring each stratum to its size."""
    discrete = _discrete_spans(rows)
    features = [rows.x]
    parents: list[Ints] = [np.arange(len(rows))]
    parent: Ints
    for members, size in strata:
        context.progress.check()
        if (wanted := size - len(members)) <= 0:
            continue
        if len(members) == 1:
            context.note("A student with no one alike in outcome and group was simply copied")
            new, parent = np.repeat(rows.x[members], wanted, axis=0), np.zeros(wanted, np.intp)
        else:
            near = min(neighbours, len(members) - 1)
            with sklearn_threads(threads_for(len(rows))):
                new, parent = _interpolate(rows.x[members], size, near, discrete, context.seed)
        features.append(new)
        parents.append(members[parent])
    return replace(rows.take(np.concatenate(parents)), x=np.vstack(features))


def _discrete_spans(rows: Rows) -> list[slice]:
    in_category = {i for span in rows.category_spans for i in range(span.start, span.stop)}
    codes = [
        slice(index, index + 1)
        for index in range(rows.x.shape[1])
        if index not in in_category and len(np.unique(rows.x[:, index])) <= _MOST_CODES
    ]
    return [*rows.category_spans, *codes]


def _interpolate(
    x: Floats, size: int, neighbours: int, discrete: list[slice], seed: int
) -> tuple[Floats, Ints]:
    """Return made-up rows, and for each the nearest real one, whose group and weight it takes."""
    from imblearn.over_sampling import SMOTE
    from sklearn.neighbors import NearestNeighbors

    # SMOTE insists on a second class, so one row is lent to it.
    smote = SMOTE(sampling_strategy={1: size}, k_neighbors=neighbours, random_state=seed)
    grown, _ = smote.fit_resample(np.vstack([x, x[:1]]), np.append(np.ones(len(x), int), 0))
    new = grown[len(x) + 1 :]
    nearest = NearestNeighbors(n_neighbors=neighbours).fit(x).kneighbors(new, return_distance=False)
    for span in discrete:
        # As in SMOTE-NC, the commonest value among the neighbours; the nearest settles a tie.
        value = (x[:, span] @ np.arange(1, span.stop - span.start + 1))[nearest]
        votes = (value[:, :, None] == value[:, None, :]).sum(axis=2)
        new[:, span] = x[nearest[np.arange(len(new)), votes.argmax(axis=1)], span]
    return new, nearest[:, 0]
