"""Texts as counts of words, in any script."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from edufair_core.arrays import Ints
from edufair_core.cohort.inputs.sources import Texts
from edufair_core.stats.sample import renumber

# These scripts put no spaces between words, so each pair of characters stands for one.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Unlike `re`, `regex` keeps a letter's marks with it, as Indic and Arabic writing need.
_TOKEN = regex.compile(
    rf"([{_UNSPACED}]+)|([\w--[{_UNSPACED}]]+(?:'\w+)?|[?!\p{{Extended_Pictographic}}])", regex.V1
)


def words_of(text: str) -> list[str]:
    found = []
    for run, word in _TOKEN.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'")):
        found += [word] if word else [run[i : i + 2] for i in range(max(1, len(run) - 1))]
    return found


@dataclass(frozen=True, eq=False)
class WordCounts:
    """A sparse row for each text, and a column for each word."""

    counts: Any
    words: "pd.Index[str]"

    def used_by(self, rows: Ints, student: Ints) -> Any:
        """Return a sparse matrix of the words that each student of these rows uses."""
        owns = sparse.csr_array((np.ones(len(rows)), (renumber(student), np.arange(len(rows)))))
        return (owns @ self.counts[rows]) > 0


def word_counts(source: Texts) -> WordCounts:
    def count() -> WordCounts:
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(analyzer=words_of, dtype=float)
        # scikit-learn refuses texts without any word, so a line with one is added and cut off.
        counts = sparse.csr_array(counter.fit_transform([*source.texts, "?"]))[:-1]
        return WordCounts(counts, pd.Index(counter.get_feature_names_out()))

    return source.bulky.get("words", count)
