"""One column of any DataFrame, seen as categories or as numbers, and its likely type."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.errors import InputError, suggestion
from edufair_core.tables.numbers import is_missing_mark, parse_numbers, spell_number
from edufair_core.tables.tidying import unique_names
from edufair_core.terms import ColumnType

_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "identifier", "email", "username", "login"}
_ID_WORDS |= {"matriculation", "matric", "surname", "firstname", "lastname", "unnamed"}
_ID_ENDING = re.compile(r"(stu|student|user|learner|pupil|person|sch|school|mc)id$")
_ID_IF_DISTINCT = {"name", "student", "pupil", "learner", "number", "no", "nr", "index", "row"}
_DATE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4})([ T].*)?"


def name_words(name: str) -> set[str]:
    """The same words from "StudentID", "student_id" and "Student id"."""
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def fold(text: str) -> str:
    """Spellings that differ only in case or spacing fold to the same text."""
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


@dataclass(frozen=True, eq=False)
class Categories:
    """`codes` index `values`; -1 is a blank. `merged` are the values spelled in several ways."""

    codes: Ints
    values: tuple[str, ...]
    merged: tuple[str, ...] = ()

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))

    @cached_property
    def _by_folded(self) -> dict[str, int]:
        return {fold(value): code for code, value in enumerate(self.values)}

    def find(self, value: str) -> int | None:
        """The code of a value that the user typed."""
        if (code := self._by_folded.get(fold(value))) is not None:
            return code
        try:
            return self._by_folded.get(spell_number(float(value)))
        except ValueError:
            return None


class Column:
    def __init__(self, name: str, series: "pd.Series[Any]") -> None:
        self.name = name
        self.series = series
        self._numeric = series.dtype.kind in "iuf"

    @cached_property
    def _distinct(self) -> tuple[Ints, "pd.Series[str]"]:
        """Codes into the distinct trimmed texts, with -1 for a blank."""
        series = self.series if self._numeric else self.series.astype(str).str.strip()
        if not self._numeric:
            series = series.where(series != "")
        codes, distinct = pd.factorize(series, sort=True)
        if series.dtype.kind == "f":
            return codes, pd.Series([spell_number(value) for value in distinct], dtype=str)
        return codes, pd.Series(distinct).astype(str)

    @property
    def exact_codes(self) -> Ints:
        """Equal only for values that are spelled alike, as identifiers must be."""
        return self._distinct[0]

    @property
    def spellings(self) -> "pd.Series[str]":
        """The text behind each of the `exact_codes`."""
        return self._distinct[1]

    @property
    def texts(self) -> NDArray[np.object_]:
        """Each row as it is spelled, with "" for a blank."""
        return np.append(self.spellings.to_numpy(dtype=object), "")[self.exact_codes]

    @cached_property
    def categories(self) -> Categories:
        """Values in their natural order, each under its commonest spelling."""
        codes, texts = self._distinct
        if self._numeric:
            return Categories(codes, tuple(texts))
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        spellings = pd.DataFrame({"text": texts, "folded": texts.map(fold), "count": counts})
        kept = spellings.sort_values("count", ascending=False, kind="stable")
        kept = kept.drop_duplicates("folded")
        kept = kept.assign(number=parse_numbers(kept["text"])).sort_values(["number", "folded"])
        new_code = pd.Index(kept["folded"]).get_indexer(pd.Index(spellings["folded"]))
        merged = kept["text"][np.bincount(new_code, minlength=len(kept)) > 1]
        return Categories(np.append(new_code, -1)[codes], tuple(kept["text"]), tuple(merged))

    @cached_property
    def numbers(self) -> Floats:
        """NaN for a blank and for a word."""
        if self._numeric or self.series.dtype.kind == "b":
            return self.series.to_numpy(dtype=float, na_value=np.nan)
        codes, texts = self._distinct
        return np.append(parse_numbers(texts), np.nan)[codes]

    @cached_property
    def missing(self) -> Bools:
        """Blank, or a mark such as "NA" or "-"."""
        if self._numeric:
            return np.isnan(self.numbers)
        codes, texts = self._distinct
        return np.append(is_missing_mark(texts).to_numpy(dtype=bool), True)[codes]

    @cached_property
    def words(self) -> Bools:
        """Rows that hold something which is not a number."""
        return np.isnan(self.numbers) & ~self.missing

    @cached_property
    def distinct(self) -> int:
        return int(self.series.nunique()) if self._numeric else len(self.spellings)

    @cached_property
    def likely_type(self) -> ColumnType:
        present = int((~self.missing).sum())
        if self._looks_like_identifier(present):
            return "identifier"
        if self._numeric:
            return "number"
        if self.series.dtype.kind == "b" or not present:
            return "category"
        # A few words among marks, such as "absent", do not make a column categorical.
        distinct_words = len(np.unique(self.exact_codes[self.words]))
        few_words = self.words.sum() <= 0.2 * present and self.distinct > 4 * distinct_words
        if few_words and not self.spellings.str.fullmatch("0[0-9]+").any():
            return "number"
        texts = self.spellings
        if self.series.dtype.kind == "M" or texts.str.fullmatch(_DATE).mean() > 0.8:
            return "date"
        if self.distinct > max(20, 0.5 * present) or self.distinct == present >= 10:
            return "text" if texts.str.count(" ").mean() > 4 else "identifier"
        return "category"

    def _looks_like_identifier(self, present: int) -> bool:
        words = name_words(self.name)
        if words & _ID_WORDS or _ID_ENDING.search(self.name.lower()):
            return self.distinct > min(10, 0.5 * present)
        numbers = self.numbers[np.isfinite(self.numbers)]
        if (numbers != np.round(numbers)).any():
            return False
        if words and words <= _ID_IF_DISTINCT:
            return self.distinct > 10
        if len(numbers) < 20 or self.distinct < present:
            return False
        # Whole numbers that never repeat: a running number, or long codes of one length.
        one_length = len(str(int(numbers.min()))) == len(str(int(numbers.max()))) >= 6
        return one_length or bool(np.ptp(numbers) < 1.2 * len(numbers))


class Table:
    """A DataFrame whose columns are examined once, when first needed."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame.set_axis(unique_names(frame.columns), axis="columns")
        self.columns = {str(name): Column(str(name), s) for name, s in self.frame.items()}

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, name: str) -> Column:
        if (column := self.columns.get(" ".join(name.split()))) is None:
            raise InputError(f'The table has no column "{name}". {suggestion(name, self.columns)}')
        return column

    @cached_property
    def preview(self) -> pd.DataFrame:
        """The first rows as text, so that codes and identifiers read as they do in the file."""
        head = {name: Column(name, c.series.head(100)) for name, c in self.columns.items()}
        return pd.DataFrame({name: column.texts for name, column in head.items()})

    def type_of(self, name: str, corrections: Mapping[str, ColumnType]) -> ColumnType:
        return corrections.get(name) or self[name].likely_type
