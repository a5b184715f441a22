"""One column of any DataFrame, seen as categories or as numbers, and its likely type."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.data.pisa import BACKGROUND
from edufair_core.data.roles.names import may_name_an_id, names_an_id
from edufair_core.data.values.coded import holds_codes, holds_days
from edufair_core.data.values.numbers import is_missing_mark, is_number, parse_numbers, spell_number
from edufair_core.data.values.typed import INVISIBLE, PLAIN_PUNCTUATION
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.vocabulary import ColumnType

# East Asian keyboards type these. NFKC would go further, and equate "x²" with "x2".
_FULL_WIDTH = {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)}
_PLAIN = _FULL_WIDTH | PLAIN_PUNCTUATION | dict.fromkeys(map(ord, INVISIBLE))
_CLOSING_STOP = re.compile(r"(?<=[^\W\d])\.$")
_WHOLE = re.compile(r"^(-?[0-9]+)\.0+$")
_DATE = (
    r"([A-Za-z]{3,9},? )?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4}"
    r"|[A-Za-z]{3,9}\.? \d\d?,? \d{4})(,?[ T].*)?"
)


def fold(text: str) -> str:
    """Return a form that is the same however the text was typed.

    It sets aside case, spacing, width, the style of quotes and dashes, and a closing "." or ".0".
    """
    seen = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return _WHOLE.sub(r"\1", _CLOSING_STOP.sub("", " ".join(seen.split()).casefold()))


@dataclass(frozen=True, eq=False)
class Categories:
    """A column's different values. `codes` index `values`, with -1 for a blank.

    `merged` are the values that were spelled in several ways.
    """

    codes: Ints
    values: tuple[str, ...]
    merged: tuple[str, ...] = ()

    @lazy
    def counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))

    @lazy
    def _by_folded(self) -> dict[str, int]:
        return {fold(value): code for code, value in enumerate(self.values)}

    def holds(self, values: Iterable[str]) -> Bools:
        """Return which rows have any of these values."""
        return np.isin(self.codes, [code for v in values if (code := self.find(v)) is not None])

    def find(self, value: str) -> int | None:
        """Return the code of a value that the user typed, or None."""
        if (code := self._by_folded.get(fold(value))) is not None:
            return code
        try:
            return self._by_folded.get(spell_number(float(value)))
        except ValueError:
            return None


class Column:
    def __init__(
        self, name: str, series: "pd.Series[Any]", codes: Mapping[str, float] | None = None
    ) -> None:
        """`codes` are the numbers behind the labels of an SPSS, Stata or SAS file."""
        self.name = name
        self._codes = codes or {}
        self._given = series
        self._numeric = series.dtype.kind in "iuf"

    @lazy
    def series(self) -> "pd.Series[Any]":
        if str(self._given.dtype).lower() not in ("float32", "float[pyarrow]"):
            return self._given
        # Widened by way of its digits, or 0.7 would fall short of a cut-off of 0.7.
        digits = self._given.astype("float32[pyarrow]").astype(pd.ArrowDtype(pa.string()))
        return pd.Series(digits.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan))

    @lazy
    def _distinct(self) -> tuple[Ints, "pd.Series[str]"]:
        """Codes into the distinct trimmed texts, with -1 for a blank."""
        if not self._numeric:
            # Each different text is trimmed once, however many rows hold it.
            as_given, untrimmed = pd.factorize(self.series.astype(str))
            trimmed = untrimmed.str.strip()
            codes, texts = pd.factorize(trimmed.where(trimmed != ""), sort=True)
            return np.append(codes, -1)[as_given], pd.Series(texts).astype(str)
        codes, distinct = pd.factorize(self.series, sort=True)
        if self.series.dtype.kind == "f":
            return codes, pd.Series([spell_number(value) for value in distinct], dtype=str)
        return codes, pd.Series(distinct).astype(str)

    @property
    def exact_codes(self) -> Ints:
        """Each row's code, or -1. Only values spelled alike share one, as identifiers must."""
        return self._distinct[0]

    @property
    def spellings(self) -> "pd.Series[str]":
        """The text behind each of the `exact_codes`."""
        return self._distinct[1]

    @lazy
    def texts(self) -> NDArray[np.object_]:
        """Each row as it is spelled, with "" for a blank."""
        return np.append(self.spellings.to_numpy(dtype=object), "")[self.exact_codes]

    @lazy
    def categories(self) -> Categories:
        """Values in their natural order, each under its commonest spelling."""
        codes, texts = self._distinct
        if self._numeric:
            return Categories(codes, tuple(texts))
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        spelled = texts.to_numpy(dtype=object)
        folded = np.array([fold(text) for text in spelled], dtype=object)
        # Numbered in alphabetical order.
        value = pd.factorize(folded, sort=True)[0]
        by_count = np.argsort(-counts, kind="stable")
        commonest = by_count[np.unique(value[by_count], return_index=True)[1]]
        order = np.argsort(parse_numbers(texts.iloc[commonest]), kind="stable")
        new_code, kept = np.argsort(order)[value], spelled[commonest[order]]
        merged = kept[np.bincount(new_code, minlength=len(kept)) > 1]
        return Categories(np.append(new_code, -1)[codes], tuple(kept), tuple(merged))

    @lazy
    def numbers(self) -> Floats:
        """Each row's number, with NaN for a blank and for a word."""
        if self._numeric or self.series.dtype.kind == "b":
            return self.series.to_numpy(dtype=float, na_value=np.nan)
        codes, texts = self._distinct
        numbers = texts.map(self._codes).to_numpy(float) if self.labelled else parse_numbers(texts)
        return np.append(numbers, np.nan)[codes]

    @lazy
    def labelled(self) -> bool:
        """Whether its words are labels of numbers, so that it can serve as either."""
        if self._numeric or not self._codes or all(map(is_number, self._codes)):
            return False
        return bool(self.spellings.isin(list(self._codes)).all())

    @lazy
    def coded_type(self) -> ColumnType | None:
        """What its numbers stand for, if they are no amounts."""
        if self.labelled or (self._numeric and holds_codes(self.name, self.numbers)):
            return "category"
        return "date" if self._numeric and holds_days(self.name, self.numbers) else None

    @lazy
    def missing(self) -> Bools:
        """Which rows are blank, or hold a mark such as "NA" or "-"."""
        if self._numeric:
            return np.isnan(self.numbers)
        codes, texts = self._distinct
        return np.append(is_missing_mark(texts).to_numpy(dtype=bool), True)[codes]

    @lazy
    def words(self) -> Bools:
        """Rows that hold something which is not a number."""
        return np.isnan(self.numbers) & ~self.missing

    @property
    def weights(self) -> Floats:
        """The column's numbers as weights. A negative or infinite one, or a word, is refused."""
        wrong = (self.numbers < 0) | np.isinf(self.numbers) | self.words
        if wrong.any():
            row = int(wrong.argmax())
            raise InputError(
                f'The weight "{self.name}" is {self.series.iloc[row]} in data row {row + 1}. '
                "Weights must be numbers of 0 or more."
            )
        return self.numbers

    @property
    def mostly_numbers(self) -> bool:
        return not self.labelled and bool(self.words.sum() < (~self.missing).sum() / 2)

    @lazy
    def distinct(self) -> int:
        return int(self.series.nunique()) if self._numeric else len(self.spellings)

    @property
    def is_constant(self) -> bool:
        """Whether all rows have the same value, or all are blank."""
        # The first rows nearly always settle it, without counting all the values.
        if self._numeric and self.series.head(100).nunique() > 1:
            return False
        return self.distinct + bool(self.missing.any()) < 2

    @lazy
    def has_decimals(self) -> bool:
        return bool((np.floor(self.numbers) < self.numbers).any())

    @lazy
    def likely_type(self) -> ColumnType:
        present = int((~self.missing).sum())
        if self._looks_like_identifier(present):
            return "identifier"
        if self.coded_type:
            return self.coded_type
        if self._numeric:
            return "category" if self.named_as_id or self.name.upper() == BACKGROUND else "number"
        if self.series.dtype.kind == "b" or not present:
            return "category"
        # A few words among marks, such as "absent", do not make a column categorical.
        distinct_words = np.count_nonzero(np.bincount(self.exact_codes[self.words]))
        few_words = self.words.sum() <= 0.2 * present and self.distinct > 4 * distinct_words
        # "05" among many other values is a mark; "0457", or one of a few, is a code.
        code = "0[0-9]{2,}" if self.distinct > 10 else "0[0-9]+"
        if few_words and not self.spellings.str.fullmatch(code).any():
            return "number"
        texts = self.spellings[~is_missing_mark(self.spellings)]
        if self.series.dtype.kind == "M" or texts.str.fullmatch(_DATE).mean() > 0.8:
            return "date"
        if self.distinct > max(20, 0.5 * present) or self.distinct == present >= 10:
            return "text" if texts.str.count(" ").mean() > 4 else "identifier"
        return "category"

    def _looks_like_identifier(self, present: int) -> bool:
        if self.named_as_id:
            return self.distinct > min(10, 0.5 * present)
        if self.has_decimals:
            return False
        if may_name_an_id(self.name):
            return self.distinct > 10
        numbers = self.numbers[np.isfinite(self.numbers)]
        if len(numbers) < 20 or self.distinct < max(20, present / 50):
            return False
        # Long codes of one length, unlike amounts, which are often round; or a running number.
        one_length = len(str(int(numbers.min()))) == len(str(int(numbers.max()))) >= 6
        running = self.distinct == present and np.ptp(numbers) < 1.2 * len(numbers)
        return bool(running or (one_length and (numbers % 10 == 0).mean() < 0.3))

    @property
    def named_as_id(self) -> bool:
        return names_an_id(self.name)
