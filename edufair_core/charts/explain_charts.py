"""The charts of SHAP values."""

from itertools import islice

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats
from edufair_core.charts.kinds import Axis, Bar, BarChart, Beeswarm, Swarm
from edufair_core.explain.attribution import Explanation

MOST_COLUMNS = 12


def importance_chart(explanation: Explanation) -> BarChart:
    return BarChart(
        "What the model relies on",
        Axis(f"Mean size of the push on a score ({explanation.unit})"),
        tuple(Bar(*item) for item in islice(explanation.importance.items(), MOST_COLUMNS)),
        f"SHAP values of {len(explanation.rows):,} rows that the model did not see",
    )


def beeswarm_chart(explanation: Explanation) -> Beeswarm:
    rows, width = [], float(np.ptp(explanation.values)) / 80 or 1.0
    for name in islice(explanation.importance, MOST_COLUMNS):
        column = explanation.features[name]
        x = explanation.values[:, list(explanation.features.columns).index(name)]
        if column.dtype.kind == "f":
            level, shown = _level(column), column.map("{:g}".format)
        else:
            level, shown = np.full(len(x), np.nan), column.astype(str)
        values = tuple(shown.where(column.notna(), "blank"))
        rows.append(Swarm(name, x, _offsets(x, width), level, values))
    return Beeswarm(
        "Which way each column pushes",
        Axis(f"Push on the score ({explanation.unit}): right is towards being flagged"),
        tuple(rows),
        "One dot per student; grey dots are categories or blanks",
    )


def _level(column: "pd.Series[float]") -> Floats:
    """From 0 to 1 over the bulk of the values, so that one outlier does not take all the colour."""
    low, high = column.quantile([0.05, 0.95])
    if low == high:
        low, high = column.min(), column.max()
    return np.asarray(((column - low) / (high - low)).clip(0, 1))


def _offsets(x: Floats, width: float) -> Floats:
    """Dots with nearly the same value fan out above and below their row."""
    place = pd.Series(x).groupby(np.floor(x / width)).cumcount().to_numpy()
    side = np.where(place % 2, 1, -1)
    return np.asarray(0.4 * side * np.ceil(place / 2) / max(5, place.max() / 2))
