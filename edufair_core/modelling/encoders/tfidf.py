"""The default text encoder: TF-IDF, then SVD (latent semantic analysis, Deerwester et al. 1990)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.inputs.sources import Texts
from edufair_core.errors import InputError
from edufair_core.modelling.encoders.columns import LEAST_PER_LEVEL
from edufair_core.modelling.encoders.contract import Encoded
from edufair_core.modelling.encoders.words import word_counts
from edufair_core.runtime.progress import Progress

MOST_WORDS = 20_000
MOST_DIMENSIONS = 100
# With nearly as many dimensions as texts, a saved model would hold the texts' words in full.
_STUDENTS_PER_DIMENSION = 5


@dataclass(frozen=True, eq=False)
class Tfidf:
    words: tuple[str, ...]
    idf: Floats
    components: Floats

    @classmethod
    def fit(
        cls, source: Texts, rows: Ints, student: Ints, seed: int, least: int = LEAST_PER_LEVEL
    ) -> "Tfidf":
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.utils.extmath import randomized_svd

        found = word_counts(source)
        used = found.used_by(rows, student)
        users = used.sum(axis=0)
        common = np.sort(np.argsort(-users, kind="stable")[:MOST_WORDS])
        if not len(kept := common[users[common] >= least]):
            raise InputError(
                f'No word in "{source.name}" is used by {least} training students, so '
                "there is nothing to learn from. Choose the column with the writing."
            )
        counts = found.counts[rows][:, kept]
        idf = TfidfTransformer().fit(counts).idf_
        width = min(MOST_DIMENSIONS, len(kept), max(2, used.shape[0] // _STUDENTS_PER_DIMENSION))
        *_, components = randomized_svd(weighted(counts, idf), width, n_iter=5, random_state=seed)
        return cls(tuple(found.words[kept]), idf.astype(np.float32), components.astype(np.float32))

    @property
    def description(self) -> str:
        return "word weights (TF-IDF with SVD), learned from the training texts"

    def encode(self, source: Texts, progress: Progress) -> Encoded:
        found = word_counts(source)
        place = found.words.get_indexer(pd.Index(self.words))
        known = place >= 0
        counts = found.counts[:, place[known]]
        vectors = np.zeros((len(source.texts), len(self.components)), dtype=np.float32)
        if known.any():
            vectors[:] = weighted(counts, self.idf[known]) @ self.components[:, known].T
        vectors[source.blank] = np.nan
        notices: tuple[str, ...] = ()
        if (foreign := int((counts.sum(axis=1)[~source.blank] == 0).sum())) > len(vectors) / 20:
            notices = (f"{foreign:,} texts have no word that is common enough to be known.",)
        return Encoded(self, vectors, notices)


def weighted(counts: Any, idf: Floats) -> Any:
    """Return rows of TF-IDF weights of length 1, so that a long text weighs as a short one does."""
    from sklearn.preprocessing import normalize

    damped = counts.tocsr(copy=True)
    damped.data = (1 + np.log(damped.data)) * idf[damped.indices]
    return normalize(damped)
