"""A first guess at the role of each column, for the user to confirm."""

from typing import Any

import numpy as np

from edufair_core.study import Study
from edufair_core.tables import pisa
from edufair_core.tables.columns import Column, fold
from edufair_core.tables.names import name_words
from edufair_core.tables.table import Table

_OUTCOME = {"target", "outcome", "result", "label", "dropout", "dropped", "passed", "failed"}
_OUTCOME |= {
    "pass",
    "fail",
    "graduated",
    "completed",
    "retained",
    "withdrawn",
    "final",
    "resilient",
}
_SCORE = {"risk", "prediction", "predicted", "pred", "probability", "prob", "proba", "flagged"}
_SENSITIVE = (
    {"gender", "sex", "female", "male"},
    {"race", "ethnicity", "ethnic"},
    {"disability", "disabled"},
    {"language", "immig", "immigrant", "migrant", "religion"},
)
_ADVERSE = {"dropout", "dropped out", "drop out", "fail", "failed", "withdrawn", "withdrew", "left"}
_AFFIRMATIVE = {"1", "yes", "y", "true"}
_SUCCESS = {"pass", "passed", "graduated", "completed", "retained"}


def suggest_study(table: Table) -> Study:
    names = list(table.columns)
    if pisa.is_pisa(names) and pisa.find(names, pisa.MATHS) and pisa.find(names, pisa.STATUS):
        return _pisa_study(names)
    usable = [c for c in table.columns.values() if c.likely_type in ("number", "category")]
    usable = [column for column in usable if column.distinct > 1]
    score = next((c for c in usable if _looks_like_score(c)), None)
    usable = [column for column in usable if column is not score]
    sensitive = [c for words in _SENSITIVE for c in usable if name_words(c.name) & words]
    groups = [column for column in sensitive if column.distinct <= 20][:1]
    usable = [column for column in usable if column not in groups]
    named = [column for column in usable if name_words(column.name) & _OUTCOME]
    # Few values before many, and later columns before earlier ones.
    outcome = max(reversed(named), key=lambda column: column.distinct <= 10, default=None)
    return Study(
        groups=[column.name for column in groups],
        score=score.name if score else None,
        **({"outcome": outcome.name, **suggest_positive(outcome)} if outcome else {}),
    )


def _pisa_study(names: list[str]) -> Study:
    gender = pisa.find(names, pisa.GENDER)
    features = (pisa.find(names, choices) for choices in pisa.PUBLISHED_FEATURES)
    prepared = "resilient" in names
    return Study(
        outcome="resilient" if prepared else None,
        positive=[1] * prepared,
        resilience=None if prepared else {},
        groups=[gender] if gender else [],
        features_if_present=[name for name in features if name and name != gender],
    )


def suggest_positive(column: Column) -> dict[str, Any]:
    """The values that usually trigger an action, where their words say so. Else nothing."""
    values = column.categories.values if column.distinct <= 10 else ()
    if adverse := [value for value in values if fold(value) in _ADVERSE]:
        return {"positive": adverse}
    yes = [value for value in values if fold(value) in _AFFIRMATIVE]
    if len(values) != 2 or len(yes) != 1:
        return {}
    if name_words(column.name) & _SUCCESS:
        return {"positive": [value for value in values if value not in yes]}
    return {"positive": yes}


def _looks_like_score(column: Column) -> bool:
    words = name_words(column.name)
    if words & _SCORE:
        return True
    numbers = column.numbers[~np.isnan(column.numbers)]
    return words == {"score"} and len(numbers) > 0 and bool(((numbers >= 0) & (numbers <= 1)).all())
