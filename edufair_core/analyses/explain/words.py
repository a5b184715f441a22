"""Which words push a score. Only words that many students use are named."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from edufair_core.analyses.explain.explainer import r_squared
from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.cohort import Cohort
from edufair_core.errors import quoted
from edufair_core.modelling.encoders.tfidf import weighted
from edufair_core.modelling.encoders.words import word_counts
from edufair_core.stats.dealing import deal

LEAST_USERS = 10
LEAST_FIDELITY = 0.25
_EACH_WAY = 8
_FOLDS = 3


@dataclass(frozen=True, eq=False)
class WordPushes:
    """A linear model of words that imitates the text's SHAP value, whatever the encoder."""

    words: tuple[str, ...]
    push: Floats
    """This is the word's push in a typical text that has it."""
    strength: Floats
    """This is how much of the variation between texts the word accounts for, with its sign."""
    users: Ints
    fidelity: float

    def strongest(self, least: int) -> dict[str, float]:
        if self.fidelity < LEAST_FIDELITY:
            return {}
        chosen = both_ends(np.where(self.users >= least, self.strength, 0))
        return {self.words[i]: float(self.push[i]) for i in chosen[np.argsort(-self.push[chosen])]}

    def sentence(self, least: int) -> str:
        share = f"Single words account for {max(self.fidelity, 0):.0%} of how the text moves scores"
        if not (found := self.strongest(least)):
            return f"{share}, which is too little to name any."
        up = [word for word, push in found.items() if push > 0][:3]
        down = [word for word, push in reversed(found.items()) if push < 0][:3]
        parts = [
            f"{quoted(words)} {verb} a score most"
            for words, verb in ((up, "raise"), (down, "lower"))
            if words
        ]
        return f"{share}. {'; '.join(parts)}."


def both_ends(values: Floats) -> Ints:
    """Return the places of the few highest values above 0, and of the few lowest below it."""
    order = np.argsort(-values, kind="stable")
    up, down = order[:_EACH_WAY], order[-_EACH_WAY:]
    return np.concatenate([up[values[up] > 0], down[values[down] < 0]])


def word_pushes(cohort: Cohort, rows: Ints, push: Floats, weight: Floats) -> WordPushes | None:
    from sklearn.linear_model import Ridge

    assert cohort.texts is not None
    found, student = word_counts(cohort.texts), cohort.student[rows]
    users = found.used_by(cohort.rows[rows], student).sum(axis=0)
    if not len(kept := np.flatnonzero(users >= LEAST_USERS)):
        return None
    counts = found.counts[cohort.rows[rows]][:, kept]
    texts = (counts > 0).sum(axis=0)
    x = weighted(counts, 1 + np.log(len(rows) / texts))

    def fitted(among: Any) -> Any:
        return Ridge(0.3).fit(x[among], push[among], weight[among] / weight.mean())

    fold, imitated = deal(push > 0, student, _FOLDS, 0), np.empty(len(rows))
    for held in (fold == index for index in range(_FOLDS)):
        imitated[held] = fitted(~held).predict(x[held])
    slopes, total = fitted(fold >= 0).coef_, x.sum(axis=0)
    spread = np.sqrt(np.maximum(0, x.power(2).sum(axis=0) / len(rows) - (total / len(rows)) ** 2))
    return WordPushes(
        tuple(found.words[kept]),
        slopes * total / texts,
        slopes * spread,
        users[kept],
        r_squared(push, imitated, weight),
    )
