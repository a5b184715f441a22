"""A first guess at the role of each column, for the user to confirm."""

import re
from typing import Any

import numpy as np

from edufair_core.data import pisa
from edufair_core.data.columns import Column, fold
from edufair_core.data.roles import words as known
from edufair_core.data.roles.matching import plain, plain_words
from edufair_core.data.table import Table
from edufair_core.study import Study

_FEW_VALUES = 10


def suggest_study(table: Table) -> Study:
    names = list(table.columns)
    if pisa.is_pisa(names) and pisa.find(names, pisa.MATHS) and pisa.find(names, pisa.STATUS):
        return _pisa_study(names)
    usable = [c for c in table.columns.values() if c.likely_type in ("number", "category")]
    usable = [column for column in usable if column.distinct > 1]
    predictions = [column for column in usable if _is_prediction(column)]
    # A probability says more than the yes or no that was made from it.
    score = max(predictions, key=lambda c: (holds_probabilities(c), c.distinct > 2), default=None)
    usable = [column for column in usable if column not in predictions]
    sensitive = [c for words in known.SENSITIVE for c in usable if plain_words(c.name) & words]
    groups = [column for column in sensitive if column.distinct <= 20][:1]
    outcomes = [column for column in usable if column not in groups and _may_be_outcome(column)]
    # Of equals, the later column is taken.
    outcome = max(reversed(outcomes), key=_outcome_rank, default=None) or _last_mark(usable)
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
        positive=[1] if prepared else [],
        resilience=None if prepared else {},
        groups=[gender] if gender else [],
        features_if_present=[name for name in features if name and name != gender],
    )


def suggest_positive(column: Column) -> dict[str, Any]:
    """Return the study's `positive` if the values' words say which to flag, or else no field."""
    values = column.categories.values if column.distinct <= _FEW_VALUES else ()
    if adverse := [value for value in values if plain(fold(value)) in known.ADVERSE_VALUES]:
        return {"positive": adverse}
    yes = [value for value in values if plain(fold(value)) in known.YES]
    if len(values) != 2 or len(yes) != 1:
        return {}
    words = plain_words(column.name)
    if words & known.SUCCESS and not words & known.NOT:
        return {"positive": [value for value in values if value not in yes]}
    return {"positive": yes}


def _may_be_outcome(column: Column) -> bool:
    words = plain_words(column.name)
    if words & known.EARLIER:
        return False
    if words & known.FINAL and words - known.FINAL <= known.MARK | known.EXAM | known.FILLERS:
        return True
    if words & known.FINAL and words & known.MARK:
        return True
    if words & (known.SUCCESS | known.FAILURE):
        # "Failed courses" counts something. An event happened or did not.
        return column.distinct == 2 or not column.mostly_numbers or words <= known.OF_OUTCOMES
    return bool(words & known.RESULT) or bool(words & known.ACTUAL and words <= known.OF_OUTCOMES)


def _last_mark(columns: list[Column]) -> Column | None:
    """Return the last of a numbered series of marks, such as "Term 1" to "Term 3"."""
    series: dict[str, dict[int, Column]] = {}
    for column in columns:
        if (found := re.fullmatch(r"(\D+)([1-9])", column.name)) and column.mostly_numbers:
            series.setdefault(found[1], {})[int(found[2])] = column
    for stem, marks in reversed(series.items()):
        if len(marks) > 1 and (words := plain_words(stem)) and words <= known.NUMBERED_MARK:
            return marks[max(marks)]
    return None


def _outcome_rank(column: Column) -> tuple[bool, bool, bool]:
    """Rank a possible outcome. "Final score" says nothing else, so beats "Final project score"."""
    words = plain_words(column.name)
    return words <= known.OF_OUTCOMES, column.distinct <= _FEW_VALUES, bool(words & known.FINAL)


def _is_prediction(column: Column) -> bool:
    words = plain_words(column.name)
    if words & known.PREDICTION:
        return True
    scores_an_event = words - known.FAILURE - known.SUCCESS - {"model"} == {"score"}
    return scores_an_event and holds_probabilities(column)


def holds_probabilities(column: Column) -> bool:
    numbers = column.numbers[~np.isnan(column.numbers)]
    return column.distinct > 2 and len(numbers) > 0 and 0 <= numbers.min() <= numbers.max() <= 1
