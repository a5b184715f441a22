"""Taking the groups' differences in mean out of the features."""

from dataclasses import replace

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.debias.base import Context, DataDebiaser, Rows
from edufair_core.debias.cards import Card, Setting, Slot


class CorrelationRemover(DataDebiaser):
    card = Card(
        "correlation-remover",
        "Correlation remover",
        "Shifts each group's features so that all groups have the same average in every column.",
        "the fairlearn contributors",
        Slot.FEATURES,
        "proxy",
        needs_group=True,
        settings=(Setting("alpha", "Share of the difference removed", 1.0),),
    )

    def apply(self, rows: Rows, context: Context) -> Rows:
        shift = self.number("alpha") * _group_offsets(rows)
        if context.learner != "logistic":
            context.note(
                "Once shifted, a category or count can tell a tree model a student's group "
                "exactly; "
                "logistic regression is safer with the correlation remover"
            )
        return replace(rows, x=rows.x - shift[rows.group], shift=shift)


def _group_offsets(rows: Rows) -> Floats:
    """Return each group's mean features less the overall mean."""
    from fairlearn import preprocessing

    member = np.eye(rows.groups)[rows.group]
    if np.ptp(rows.weight) > 0:
        # fairlearn takes no weights; its regression on the groups comes to these means.
        weighted = member * rows.weight[:, None]
        overall = np.average(rows.x, axis=0, weights=rows.weight)
        return np.asarray(weighted.T @ rows.x / weighted.sum(axis=0)[:, None] - overall)
    remover = preprocessing.CorrelationRemover(sensitive_feature_ids=list(range(rows.groups - 1)))
    remover.fit(np.hstack([member[:, 1:], rows.x]))
    zeros = np.zeros((rows.groups, rows.x.shape[1]))
    return np.asarray(-remover.transform(np.hstack([np.eye(rows.groups)[:, 1:], zeros])))
