"""The outcome as a number, as pass or fail, and in bands."""

from typing import Literal

import numpy as np

from edufair_core.analyses.drivers.observations import Observations
from edufair_core.analyses.drivers.screening.rankers import TargetClasses
from edufair_core.analyses.drivers.terms import FEW, count_students
from edufair_core.arrays import Floats, Ints
from edufair_core.study.drivers import Drivers

MOST_BANDS = 10

Target = Literal["number", "pass/fail", "bands"]


def outcome_forms(
    data: Observations, choices: Drivers
) -> tuple[dict[Target, TargetClasses], dict[Target, str]]:
    """A class needs enough students to be in every fold. Without two such, a form is skipped."""
    outcome, y = data.outcome, data.y
    labels: dict[Target, Ints] = {}
    if outcome.words:
        texts: dict[Target, str] = {
            "number": "1 for those students, else 0",
            "pass/fail": "the same",
        }
        labels["pass/fail"] = y.astype(int)
        kinds = np.unique(outcome.column.categories.codes[data.rows], return_inverse=True)[1]
        if 2 <= kinds.max() < MOST_BANDS:
            labels["bands"], texts["bands"] = kinds, f'each value of "{outcome.name}"'
    else:
        marks = (choices.pass_mark, outcome.pass_mark, _quantiles(y, [0.5])[0])
        mark = next(mark for mark in marks if mark is not None)
        edges = sorted(choices.bands) or _quantiles(y, [0.2, 0.4, 0.6, 0.8])
        labels = {"pass/fail": (y >= mark).astype(int), "bands": np.digitize(y, edges)}
        texts = {
            "number": f'"{outcome.name}" itself',
            "pass/fail": f"at least {mark:g} against below it"
            + (" (the median)" if marks[:2] == (None, None) else ""),
            "bands": f"cut at {', '.join(f'{edge:g}' for edge in edges)}",
        }
    classes = {}
    for target, label in labels.items():
        large = [
            int(c) for c in np.unique(label) if count_students(data.student[label == c]) >= FEW
        ]
        if len(large) < 2:
            texts[target] += f" (skipped: it needs two classes of {FEW} students)"
        else:
            classes[target] = TargetClasses(label, (1,) if target == "pass/fail" else tuple(large))
    return classes, texts


def _quantiles(y: Floats, shares: list[float]) -> list[float]:
    """Return quantiles above the minimum, since nobody would be below that."""
    found = np.maximum(np.quantile(y, shares, method="higher"), y[y > y.min()].min())
    return [float(edge) for edge in np.unique(found)]
