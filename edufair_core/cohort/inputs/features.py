"""Which columns a model may learn from, and which of them give the outcome away."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.prepared import TableFacts
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.errors import InputError
from edufair_core.stats.roc import roc_curve
from edufair_core.stats.sample import Sample
from edufair_core.study import Study

GIVEAWAY_AUC = 0.92
_GIVEAWAY_ROWS = 20_000

UNFIT = {"identifier": "an identifier", "text": "free text", "date": "a date"}


def unfit_columns(
    table: Table, study: Study, taken: Collection[str], identifier: Column | None, facts: TableFacts
) -> dict[str, str]:
    """Return the columns, apart from those `taken`, that make poor features, with the reasons."""
    reasons = {}
    for name, column in table.columns.items():
        if name in taken:
            continue
        kind = "identifier" if column is identifier else table.type_of(name, study.types)
        if name in facts.note_columns:
            reasons[name] = "a note"
        elif reason := UNFIT.get(kind):
            reasons[name] = reason
        elif column.is_constant:
            reasons[name] = "the same in every row"
    return reasons


def feature_names(
    table: Table, study: Study, taken: Collection[str], defining: Collection[str]
) -> list[str]:
    """Return the features that the study lists, or else all columns that are not `taken`.

    Excluded columns are dropped, and `features_if_present` skips those `defining` the outcome.
    """
    excluded = {table[name].name for name in study.exclude}
    if study.features or study.features_if_present:
        by_upper = {name.upper(): name for name in table.columns}
        found = (by_upper.get(name.upper()) for name in study.features_if_present)
        outcome = study.outcome and table[study.outcome].name
        present = [name for name in found if name and name not in (outcome, *defining)]
        names = list(dict.fromkeys(table[name].name for name in (*study.features, *present)))
        if outcome in names:
            raise InputError(f'"{outcome}" is the outcome, so it cannot be a feature as well.')
    else:
        names = [name for name in table.columns if name not in taken]
    return [name for name in names if name not in excluded]


def feature_frame(table: Table, study: Study, names: list[str], rows: Ints) -> pd.DataFrame:
    """Return the named columns for `rows`: numbers as floats, and the others as categories."""
    columns: dict[str, object] = {}
    for name in names:
        column = table[name]
        if table.type_of(name, study.types) == "number":
            if column.words.any() and np.isnan(column.numbers).all():
                raise InputError(f'"{name}" holds no numbers. Set its type to category.')
            numbers = column.numbers[rows]
            columns[name] = np.where(np.isfinite(numbers), numbers, np.nan)
        else:
            found = column.categories
            columns[name] = pd.Categorical.from_codes(found.codes[rows], pd.Index(found.values))
    return pd.DataFrame(columns, index=range(len(rows)))


def giveaways(features: pd.DataFrame, outcome: Bools) -> dict[str, float]:
    """Return the features that alone predict the outcome almost perfectly, with their AUC."""
    found = single_column_aucs(features, outcome)
    return {name: auc for name, auc in found.items() if auc >= GIVEAWAY_AUC}


def single_column_aucs(features: pd.DataFrame, outcome: Bools) -> dict[str, float]:
    """Return the AUC with which each column predicts the outcome on its own."""
    rng = np.random.default_rng(0)
    rows = np.concatenate(
        [rng.permutation(np.flatnonzero(of))[: _GIVEAWAY_ROWS // 2] for of in (~outcome, outcome)]
    )
    outcome = outcome[rows]

    def auc(score: Floats) -> float:
        return roc_curve(Sample(score, outcome, np.ones(len(rows)), np.arange(len(rows)))).auc

    found = {}
    for name, column in features.iloc[rows].items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            strength = auc(_rate_in_other_half(column.cat.codes.to_numpy(np.intp) + 1, outcome))
        else:
            rank = column.rank(pct=True).to_numpy()
            ordered = auc(np.nan_to_num(rank, nan=0.5))
            # By decile too, where a blank counts: a missing leaving date tells who stayed.
            decile = np.ceil(np.nan_to_num(rank) * 10).astype(np.intp)
            strength = max(ordered, 1 - ordered, auc(_rate_in_other_half(decile, outcome)))
        found[str(name)] = strength
    return found


def _rate_in_other_half(level: Ints, outcome: Bools) -> Floats:
    """Return the outcome rate of each row's level, as measured in the other half of the rows.

    A rare level then cannot predict its own outcome.
    """
    rate, odd = np.empty(len(level)), np.arange(len(level)) % 2 == 1
    for half in (odd, ~odd):
        hits = np.bincount(level[~half], outcome[~half], level.max() + 1)
        seen = np.bincount(level[~half], minlength=level.max() + 1)
        rate[half] = ((hits + outcome.mean()) / (seen + 1))[level[half]]
    return rate
