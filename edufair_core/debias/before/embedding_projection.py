"""Taking the directions in which the groups differ out of a first phase's vectors."""

from dataclasses import replace

import numpy as np
import scipy

from edufair_core.debias.base import Context, DataDebiaser, Removal, Rows
from edufair_core.debias.cards import Card, Slot


class EmbeddingProjection(DataDebiaser):
    card = Card(
        "embedding-projection",
        "Embedding projection",
        "Removes the directions in which the groups' average texts or logs differ. It is instant, "
        "but a tree model may still find the group in what is left.",
        "EduFair",
        Slot.VECTORS,
        "embedding",
    )

    def apply(self, rows: Rows, context: Context) -> Rows:
        member = np.eye(rows.groups)[rows.group] * rows.weight[:, None]
        means = member.T @ rows.x / member.sum(axis=0)[:, None]
        bases = []
        # One source at a time, so that SHAP can still tell them apart.
        for span in rows.vector_spans:
            own = scipy.linalg.orth((means[1:, span] - means[0, span]).T)
            bases.append(np.zeros((rows.x.shape[1], own.shape[1])))
            bases[-1][span] = own
        removal = Removal(np.hstack(bases), np.average(rows.x, axis=0, weights=rows.weight))
        return replace(rows, x=removal.apply(rows.x), removal=removal)
