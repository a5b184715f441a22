"""How two groups differ in a column, among the students whom their gap is measured on."""

from typing import Any

import numpy as np
import pandas as pd

from edufair_core.analyses.explain.explanation import Pushes
from edufair_core.analyses.explain.lead_gap.split import counted_rate, counted_rows
from edufair_core.arrays import Bools
from edufair_core.auditing.measures.catalogue import GAPS
from edufair_core.auditing.measures.counts import in_100
from edufair_core.auditing.measures.wording import RateWording
from edufair_core.auditing.result import Audit, Pair
from edufair_core.data.values.numbers import spell_number

_LEAST_STUDENTS = 5
# Means that are closer than this many standard deviations give no direction worth telling.
_ALIKE = 0.1


def difference_sentence(pushes: Pushes, audit: Audit, pair: Pair, name: str) -> str:
    """Say how the groups differ in a column, or return "" if nothing simple can be said.

    For an export it gives the direction alone, since means can be subtracted from each other.
    """
    if name not in pushes.explainer.features:
        return ""
    if any(name == g.name and _tells_apart(audit, pair, name) for g in audit.cohort.groupings):
        return f'"{name}" itself moves the scores of students who are otherwise alike.'
    column = pushes.explainer.features[name]
    known = column.notna().to_numpy()
    sets = [
        rows & known
        for group in (pair.worse, pair.better)
        for rows in counted_rows(audit, pair, group)
    ]
    if not all(_are_enough(audit, rows) for rows in sets):
        return ""
    if column.dtype.kind == "f" and column.nunique() == 2 and counted_rate(pair):
        column = column.map(spell_number, na_action="ignore")
    if column.dtype.kind != "f":
        return _of_categories(audit, pair, column, sets) if counted_rate(pair) else ""
    return (_of_numbers if counted_rate(pair) else _of_separation)(audit, pair, column, sets)


def _tells_apart(audit: Audit, pair: Pair, name: str) -> bool:
    """Say whether the two groups have no value of this sensitive column in common."""
    codes = audit.cohort.grouping(name).codes[audit.scores.rows]
    return not np.isin(codes[pair.worse.rows], codes[pair.better.rows]).any()


def _are_enough(audit: Audit, rows: Bools) -> bool:
    least = audit.study.min_group_size if audit.protected else 1
    return len(np.unique(audit.cohort.student[rows])) >= max(least, _LEAST_STUDENTS)


def _means(audit: Audit, column: "pd.Series[Any]", sets: list[Bools]) -> list[float]:
    values, weight = column.to_numpy(dtype=float), audit.cohort.weight
    return [float(np.average(values[rows], weights=weight[rows])) for rows in sets]


def _number(value: float) -> str:
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")


def _of_numbers(audit: Audit, pair: Pair, column: "pd.Series[Any]", sets: list[Bools]) -> str:
    own, other = _means(audit, column, sets)
    if abs(own - other) < _ALIKE * column.std():
        return f'"{column.name}" has about the same average in both, but is spread differently.'
    direction = "higher" if own > other else "lower"
    sentence = f'"{column.name}" is {direction} for {pair.worse.people}'
    if audit.protected:
        return f"{sentence} than for {pair.better.people}."
    return f"{sentence}: {_number(own)} on average, against {_number(other)}."


def _of_separation(audit: Audit, pair: Pair, column: "pd.Series[Any]", sets: list[Bools]) -> str:
    means = _means(audit, column, sets)
    own, other = abs(means[0] - means[1]), abs(means[2] - means[3])
    if other - own < _ALIKE * column.std():
        return ""
    sentence = f'"{column.name}" says less about the outcome for {pair.worse.people}'
    if audit.protected:
        return f"{sentence} than for {pair.better.people}."
    return f"{sentence}: the two outcomes average {_number(own)} apart, against {_number(other)}."


def _of_categories(audit: Audit, pair: Pair, column: "pd.Series[Any]", sets: list[Bools]) -> str:
    weight = pd.Series(audit.cohort.weight, column.index)
    own, other = (
        weight[rows].groupby(column[rows].astype(str)).sum() / weight[rows].sum() for rows in sets
    )
    excess = own.sub(other, fill_value=0)
    value = str(excess.idxmax())
    if excess[value] <= 0 or not _are_enough(audit, sets[0] & (column.astype(str) == value)):
        return ""
    sentence = f'"{column.name}" is more often "{value}" for {pair.worse.people}'
    if audit.protected:
        return f"{sentence} than for {pair.better.people}."
    return f"{sentence}: {in_100(own[value])}, against {in_100(other.get(value, 0.0))}."


def differences_heading(audit: Audit, pair: Pair) -> str:
    """Name the students whom the sentences compare."""
    wording = GAPS[pair.metric].wording
    if isinstance(wording, RateWording) and wording.rate.cells.outcome is not None:
        return f"Among {wording.students(audit)}"
    return "How the two groups differ"
