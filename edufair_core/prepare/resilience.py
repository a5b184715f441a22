"""Academic resilience: a low socio-economic status and a high score, both within one's country."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats
from edufair_core.data import pisa
from edufair_core.data.table import Table
from edufair_core.data.values.tidying import matching_name
from edufair_core.errors import InputError, quoted
from edufair_core.prepare.note import NOTE_COLUMN, DefinitionNote, write_note
from edufair_core.study import Resilience

COLUMN = "resilient"


@dataclass(frozen=True, eq=False)
class DerivedOutcome:
    """Each row's outcome and eligibility. `resilient` is NaN without a status, score or country."""

    resilient: Floats
    eligible: Bools

    def matches(self, table: Table) -> bool:
        return np.array_equal(self.resilient, table[COLUMN].numbers, equal_nan=True)


def resolved(spec: Resilience, names: Sequence[str]) -> Resilience:
    """Return the definition with PISA's names filled in, and all plausible values of its score."""
    status = spec.status or pisa.find(names, pisa.STATUS)
    scores: Sequence[str] = spec.scores or tuple(filter(None, [pisa.find(names, pisa.MATHS)]))
    if not (status and scores):
        what, usual = ("score", "PV1MATH") if status else ("socio-economic status", "ESCS")
        raise InputError(f"Say which column holds the {what}: the table has no {usual}.")
    if len(scores) == 1:
        scores = pisa.plausible_values(names, scores[0])
    country = spec.country if spec.country is not None else pisa.find(names, pisa.COUNTRY) or ""
    country, status, *scores = (matching_name(n, names) or n for n in (country, status, *scores))
    return spec.model_copy(update={"status": status, "scores": tuple(scores), "country": country})


def derive(
    table: Table, spec: Resilience, weight: str | None = None, draw: int = 0
) -> DerivedOutcome:
    """Work out who is resilient under one plausible value. `spec` must come from `resolved`.

    Each percentile uses everyone in the country who has that value.
    """
    assert spec.status is not None
    status, score = _numbers(table, spec.status), _numbers(table, spec.scores[draw])
    if table[spec.status] is table[spec.scores[draw]]:
        raise InputError(f'"{spec.status}" cannot be both the status and the score.')
    country = table[spec.country].categories.codes if spec.country else np.zeros(len(table), int)
    weights = table[weight].weights if weight else None
    low, high = np.full((2, len(table)), np.nan)
    for code, rows in pd.Series(country).groupby(country).indices.items():
        if code != -1:
            own = None if weights is None else weights[rows]
            low[rows] = _percentile(status[rows], own, spec.status_percentile)
            high[rows] = _percentile(score[rows], own, spec.score_percentile)
    eligible = status <= low
    known = ~np.isnan(status + score + low + high)
    for name, meets in ((spec.status, eligible), (spec.scores[draw], score >= high)):
        if known.any() and meets[known].all():
            within = f' within each "{spec.country}"' if spec.country else ""
            raise InputError(
                f'"{name}" has too few different values{within}: every student meets its '
                "percentile. Choose other columns or another percentile."
            )
    return DerivedOutcome(np.where(known, eligible & (score >= high), np.nan), eligible)


def _numbers(table: Table, name: str) -> Floats:
    column = table[name]
    if not column.mostly_numbers:
        raise InputError(
            f'"{name}" must hold numbers to have percentiles, and has '
            f"{quoted(column.categories.values, 3) or 'no values'}."
        )
    return np.where(np.isfinite(column.numbers), column.numbers, np.nan)


def _percentile(values: Floats, weights: Floats | None, percentile: float) -> float:
    known = ~np.isnan(values) if weights is None else ~np.isnan(values) & (weights > 0)
    if not known.any():
        return np.nan
    if weights is None or np.ptp(weights[known]) == 0:
        return float(np.percentile(values[known], percentile))
    return float(
        np.percentile(values[known], percentile, weights=weights[known], method="inverted_cdf")
    )


def definition_sentence(spec: Resilience, weight: str | None) -> str:
    within = f' of their own "{spec.country}"' if spec.country else ""
    weighted = f'weighted by "{weight}"' if weight else "unweighted"
    return (
        f'A student is resilient with "{spec.status}" at or below percentile '
        f'{spec.status_percentile:g}{within}, and "{spec.scores[0]}" at or above percentile '
        f"{spec.score_percentile:g}. The percentiles are {weighted}."
    )


def prepare_resilience(
    frame: pd.DataFrame, spec: Resilience | None = None, weight: str | None = None
) -> pd.DataFrame:
    """Return the table with the column `resilient`, which is 1, 0 or empty.

    `spec` is the definition, by default PISA's. `weight` names the column that weights the
    percentiles.
    """
    table = Table(frame)
    names = list(table.columns)
    spec, weight = resolved(spec or Resilience(), names), weight and table[weight].name
    first, *later = (derive(table, spec, weight, draw) for draw in range(len(spec.scores)))
    if COLUMN in names and NOTE_COLUMN not in names and not first.matches(table):
        raise InputError(
            f'The table has its own column "{COLUMN}", which would be overwritten. Rename it.'
        )
    # PISA's own definition goes without saying, which keeps a large file small.
    usual = pisa.find(names, pisa.STATUS) and pisa.find(names, pisa.MATHS)
    choices = Resilience() if usual and spec == resolved(Resilience(), names) else spec
    note = DefinitionNote(choices, weight, first.eligible, [draw.resilient for draw in later])
    resilient = pd.Series(first.resilient).astype("Int64")
    return table.replacing({COLUMN: resilient, NOTE_COLUMN: write_note(note)}).frame
