"""The words that one group uses more than another, by more than chance."""

from dataclasses import dataclass

import numpy as np
import scipy

from edufair_core.analyses.explain.words import LEAST_USERS, both_ends
from edufair_core.auditing.result import Audit, GroupAudit
from edufair_core.errors import quoted
from edufair_core.modelling.encoders.words import word_counts
from edufair_core.stats.uncertainty.estimate import ALPHA


@dataclass(frozen=True)
class TellingWords:
    """For each word, the shares of the group's and of the reference's students who use it."""

    group: GroupAudit
    reference: GroupAudit
    shares: dict[str, tuple[float, float]]

    @property
    def sentence(self) -> str:
        who = f"{self.group.label} and {self.reference.label}"
        if not self.shares:
            return f"No single word sets {who} apart by more than chance."
        clearest = sorted(self.shares, key=lambda word: -abs(np.subtract(*self.shares[word])))
        return f"Words such as {quoted(clearest[:4])} set {who} apart, by more than chance."


def telling_words(audit: Audit, group: GroupAudit, reference: GroupAudit) -> TellingWords:
    """Test each word by Fisher's exact test, corrected for their number. Students count once."""
    cohort = audit.cohort
    assert cohort.texts is not None
    found = word_counts(cohort.texts)
    own, other = (
        found.used_by(cohort.rows[rows], cohort.student[rows])
        for rows in (audit.scores.rows[side.rows] for side in (group, reference))
    )
    a, b, m, n = own.sum(axis=0), other.sum(axis=0), own.shape[0], other.shape[0]
    common = np.flatnonzero(a + b >= max(LEAST_USERS, audit.study.min_group_size))
    a, b = a[common], b[common]
    tail = np.minimum(
        scipy.stats.hypergeom.cdf(a, m + n, a + b, m),
        scipy.stats.hypergeom.sf(a - 1, m + n, a + b, m),
    )
    chosen = both_ends(np.where(2 * tail * len(common) <= ALPHA, a / m - b / n, 0))
    shares = {found.words[common[i]]: (float(a[i] / m), float(b[i] / n)) for i in chosen}
    return TellingWords(group, reference, shares)
