"""Features that are the outcome in another form: its copies, and the parts that add up to it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats

_COPY = 0.995
# A flag or a letter is a copy despite a few exceptions. A number may just predict very well.
_AUC_OF_FEW_VALUES, _AUC_OF_MANY, _FEW_VALUES = 0.98, 0.9995, 10
_MOST_ROWS = 2000
_MOST_COLUMNS = 200
_SPARE_ROWS = 10
_LEAST_MARKS = 5


def outcome_copies(
    features: pd.DataFrame, aucs: Mapping[str, float], marks: Floats | None
) -> list[str]:
    """Return the features that are copies of the outcome.

    `aucs` has each feature's AUC on its own, and `marks` has the outcome's numbers, if any.
    """
    copies = {
        name
        for name, auc in aucs.items()
        if auc >= _AUC_OF_MANY
        or (auc >= _AUC_OF_FEW_VALUES and features[name].nunique() <= _FEW_VALUES)
    }
    if marks is not None and len(marks) >= _SPARE_ROWS:
        numbers = features.iloc[:_MOST_ROWS].select_dtypes("number")
        numbers = numbers.loc[:, (numbers.count() >= _SPARE_ROWS) & (numbers.std() > 0)]
        with np.errstate(invalid="ignore", divide="ignore"):
            alike = numbers.corrwith(pd.Series(marks[:_MOST_ROWS])).abs()
        copies |= set(alike.index[alike >= _COPY])
    return [name for name in features.columns if name in copies]


def parts_of(marks: Floats, features: pd.DataFrame) -> list[str]:
    """Return the features whose weighted sum gives the marks, to within rounding, if any do."""
    step = max(1, len(marks) // _MOST_ROWS)
    numbers, marks = features.iloc[::step].select_dtypes("number"), marks[::step]
    numbers = numbers.loc[:, (numbers.count() > len(numbers) / 2) & (numbers.std() > 0)]
    if len(np.unique(marks)) < _LEAST_MARKS or numbers.shape[1] < 2:
        return []
    complete = numbers.notna().all(axis="columns").to_numpy()
    # A gradebook counts missing work as 0, or leaves it out of the mean.
    found = _exact_terms(numbers.fillna(0), marks)
    return found or ([] if complete.all() else _exact_terms(numbers[complete], marks[complete]))


def _exact_terms(numbers: pd.DataFrame, marks: Floats) -> list[str]:
    room = min(_MOST_COLUMNS, len(marks) - _SPARE_ROWS, 2 * len(marks) // 3)
    if room < 2 or np.ptp(marks) == 0:
        return []
    numbers = numbers.loc[:, numbers.std() > 0]
    x, y = ((numbers - numbers.mean()) / numbers.std()).to_numpy(), marks - marks.mean()
    likeliest = np.sort(np.argsort(-np.abs(y @ x))[:room])
    x = x[:, likeliest]
    x, kept = np.column_stack([x, np.ones(len(y))]), np.arange(len(y))
    # Absentees and condoned marks follow no sum, so the rows that fit worst are passed over.
    exceptions = min(len(y) // 10, len(y) - x.shape[1] - _SPARE_ROWS) if len(y) > 30 else 0
    for _ in range(4):
        inverse = np.linalg.pinv(x[kept].T @ x[kept], hermitian=True)
        slopes = inverse @ x[kept].T @ y[kept]
        kept = np.argsort(np.abs(y - x @ slopes))[: len(y) - max(0, exceptions)]
    noise = float(np.square(y - x @ slopes)[kept].sum()) / (len(kept) - x.shape[1])
    rounding = float(np.diff(np.unique(marks)).min()) ** 2 / 12
    if noise > min(max(1.3 * rounding, 0.003 * y[kept].var()), 0.08 * y[kept].var()):
        return []
    needed = np.abs(slopes) > 5.5 * np.sqrt(np.diag(inverse).clip(0) * max(noise, 1e-12 * y.var()))
    if needed[:-1].sum() < 2:
        return []
    return [str(name) for name in numbers.columns[likeliest[needed[:-1]]]]
