"""Other models' scores in the same table. They can be compared, and are no features."""

import re

from edufair_core.arrays import Floats
from edufair_core.cohort.inputs.supplied import Scale, band_values, read_scores
from edufair_core.data.columns import Column, fold
from edufair_core.data.roles import words as known
from edufair_core.data.roles.matching import plain_words
from edufair_core.data.roles.suggestion import holds_probabilities
from edufair_core.data.table import Table
from edufair_core.study import Study

ANOTHER_SCORE = "another model's score"
_LAST_MARK = re.compile(r"([ _.-][a-z]|[ _.-]?v?\d+)$")


def rival_columns(table: Table, study: Study) -> list[Column]:
    """Return the columns that the study compares with its own model."""
    own = table.find(study.score or "")
    return [c for c in dict.fromkeys(table[name] for name in study.rivals) if c is not own]


def read_rival(column: Column, study: Study) -> tuple[Floats, Scale]:
    """Read a rival's scores. The study's order of bands holds only if it has those bands."""
    bands = set(map(fold, study.score_order))
    fits = bool(bands) and bands.issuperset(map(fold, band_values(column)))
    return read_scores(column, study.without("cutoff", *(() if fits else ("score_order",))))


def other_scores(table: Table, study: Study) -> list[str]:
    """Return the rivals, and the columns whose names and values mark them as models' scores.

    A lone one in a table without a chosen score is left to the user, as is one with a set type.
    """
    alike = [name for name, column in table.columns.items() if _is_a_score(column, study)]
    if len(alike) < 2 and study.score is None:
        alike = []
    named = [column.name for column in rival_columns(table, study)]
    return list(dict.fromkeys([*named, *(name for name in alike if name not in study.types)]))


def _is_a_score(column: Column, study: Study) -> bool:
    words = plain_words(column.name)
    if words & known.VENDOR or (words & known.PREDICTION and "score" in words):
        return column.mostly_numbers and column.likely_type == "number"
    stem, own = (_LAST_MARK.sub("", fold(name)) for name in (column.name, study.score or ""))
    is_sibling = bool(own) and stem == own
    return (is_sibling or bool(words & known.PREDICTION)) and holds_probabilities(column)
