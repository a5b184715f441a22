"""An existing model's output, which may be a probability, a number, a band or a decision."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats
from edufair_core.data.columns import Categories, Column, fold
from edufair_core.data.table import Table
from edufair_core.data.values.numbers import parse_numbers
from edufair_core.errors import InputError, quoted, suggestion
from edufair_core.study import Study

_KNOWN_ORDERS = (
    ("no", "none", "very low", "low", "medium", "med", "mid", "moderate", "high", "very high"),
    ("green", "yellow", "amber", "orange", "red"),
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("not at", "at"),
    ("not flagged", "flagged"),
)


@dataclass(frozen=True)
class Scale:
    """What the scores are. Inside EduFair a higher score always means more likely flagged."""

    kind: Literal["probability", "number", "bands", "decision"] = "probability"
    bands: tuple[str, ...] = ()
    reversed: bool = False

    def flip(self, value: Floats) -> Floats:
        """Convert values from the column's own direction to EduFair's, or back."""
        if not self.reversed:
            return value
        if self.bands:
            return len(self.bands) + 1 - value
        return 1 - value if self.kind == "probability" else 0.0 - value

    def from_user(self, cutoff: float | str) -> float:
        if isinstance(cutoff, str):
            cutoff = self._number_of(cutoff)
        return float(self.flip(np.asarray(cutoff)))

    def _number_of(self, cutoff: str) -> float:
        if (place := Categories(np.zeros(0, np.intp), self.bands).find(cutoff)) is not None:
            return place + 1.0
        if np.isfinite(number := parse_numbers(pd.Series([cutoff]))[0]):
            return float(number)
        if self.bands:
            hint = suggestion(cutoff, self.bands)
            raise InputError(f'The cut-off "{cutoff}" is none of the score\'s bands. {hint}')
        raise InputError(f'The cut-off is "{cutoff}", but the scores are numbers. Give a number.')

    def to_user(self, cutoff: float) -> float:
        return round(self.from_user(cutoff), 12) if self.reversed else cutoff

    def describe(self, cutoff: float) -> str:
        """Describe the flagged scores, in words that follow "students with"."""
        if self.bands:
            ranks = self.flip(np.arange(1.0, len(self.bands) + 1))
            flagged = [band for band, rank in zip(self.bands, ranks, strict=True) if rank >= cutoff]
            return f"a score of {' or '.join(flagged)}" if flagged else "a score above every band"
        return f"a score of {self.to_user(cutoff):.12g} or {'less' if self.reversed else 'more'}"


def read_scores(column: Column, study: Study) -> tuple[Floats, Scale]:
    """Return each row's score, with NaN where it has none, and the scale of the scores."""
    if column.missing.all():
        raise InputError(f'"{column.name}" is empty. Choose the column that holds the scores.')
    if column.mostly_numbers and not study.score_order:
        score = column.numbers
        if np.isinf(score).any():
            raise InputError(
                f'"{column.name}" is infinite in data row {np.isinf(score).argmax() + 1}. '
                "Correct that score or leave it blank."
            )
        _refuse_codes_among_probabilities(column)
        distinct = np.unique(score[~np.isnan(score)])
        levels, probability = len(distinct), bool(((distinct >= 0) & (distinct <= 1)).all())
        scale = Scale("probability" if probability else "number", reversed=study.reverse_score)
    else:
        ordered = _order(column, study)
        score = _band_ranks(column, ordered)
        levels, scale = len(ordered), Scale("bands", ordered, study.reverse_score)
    if levels < 2:
        raise InputError(
            f'"{column.name}" gives every student the same score, so there is nothing to audit. '
            "Choose the column that holds the model's predictions."
        )
    if levels == 2:
        scale = Scale("decision", scale.bands, scale.reversed)
    return scale.flip(score), scale


def _order(column: Column, study: Study) -> tuple[str, ...]:
    """Return the bands, lowest first. The cut-off's band is included even if it is empty."""
    values = band_values(column)
    absent = isinstance(study.cutoff, str) and column.categories.find(study.cutoff) is None
    with_cutoff = _known_order([*values, str(study.cutoff)]) if absent else ()
    return tuple(study.score_order) or with_cutoff or _known_order(values)


def with_band_as_cutoff(study: Study, table: Table) -> Study:
    """Return the study with a cut-off that is a band's number replaced by that band's name."""
    if not isinstance(study.cutoff, float) or (column := table.find(study.score or "")) is None:
        return study
    in_bands = study.score_order or not column.mostly_numbers
    return study.with_band_as_cutoff(_order(column, study)) if in_bands else study


def scores_on(column: Column, scale: Scale) -> Floats:
    """Read a new table's scores on the `scale` of an earlier table."""
    if scale.bands:
        return scale.flip(_band_ranks(column, scale.bands))
    score = column.numbers
    wrong = (score < 0) | (score > 1) if scale.kind == "probability" else np.isinf(score)
    if (wrong := wrong | column.words).any():
        raise InputError(
            f'"{column.name}" has {column.texts[wrong][0]} in data row {wrong.argmax() + 1}, where '
            f"the model expects a {'probability' if scale.kind == 'probability' else 'number'}."
        )
    return scale.flip(score)


def _refuse_codes_among_probabilities(column: Column) -> None:
    score = column.numbers
    far, inside = (score <= -1) | (score >= 9), (score > 0) & (score < 1)
    only_codes_outside = (far == ((score < 0) | (score > 1))).all()
    if only_codes_outside and 0 < len(np.unique(score[far])) <= 2 and inside.sum() > far.sum():
        raise InputError(
            f'"{column.name}" holds probabilities, but has {score[far][0]:g} in data row '
            f"{far.argmax() + 1}. If that means no score, leave it blank."
        )


def band_values(column: Column) -> list[str]:
    """Return the column's values, without marks for a missing one. "None" can be a band."""
    found = column.categories
    real = set(np.unique(found.codes[~column.missing]).tolist()) | {found.find("none")}
    return [value for code, value in enumerate(found.values) if code in real]


def _band_ranks(column: Column, order: tuple[str, ...]) -> Floats:
    values = band_values(column)
    lookup = Categories(column.categories.codes, order)
    if unplaced := [value for value in values if lookup.find(value) is None]:
        raise InputError(
            f'Give the order of the scores in "{column.name}", from least to most likely '
            f"flagged. No place is known for {quoted(unplaced)}."
        )
    places = [lookup.find(value) for value in column.categories.values]
    ranks = np.array([np.nan if place is None else place + 1.0 for place in (*places, None)])
    return np.asarray(ranks[column.categories.codes])


def _known_order(values: list[str]) -> tuple[str, ...]:
    plain = {fold(v.replace("_", " ").replace("-", " ")).removesuffix(" risk"): v for v in values}
    for order in _KNOWN_ORDERS:
        if plain.keys() <= set(order):
            return tuple(plain[word] for word in order if word in plain)
    return ()
