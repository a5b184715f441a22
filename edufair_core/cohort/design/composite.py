"""Students who are told apart by two columns, such as a class and a number in its register."""

import numpy as np
import pandas as pd

from edufair_core.cohort.design.witnesses import CONSTANT, Witnesses
from edufair_core.data.columns import Column
from edufair_core.data.roles.names import Names, what_it_names
from edufair_core.stats.likeness import likeness

_MOST_KEYS = 3
_MOST_OTHERS = 30
_MOST_ROWS = 50_000
_LEAST_NAMES = 20
# A column whose rows agree more than this needs no second one.
_AGREES_ALONE = 0.8
# With more pairs of values than this share of the rows, too few repeat to show anything.
_MOST_PAIRS_PER_ROW = 0.7


def find_composite(witnesses: Witnesses, identifier: Column | None) -> tuple[Column, Column] | None:
    """Return two columns that tell the students apart together, but not alone, if there are any.

    The first is the `identifier`, or without one a column that is named like an identifier.
    """
    named = [own for own in witnesses.without_role if what_it_names(own.name) >= Names.AN_ID]
    for key in [identifier] if identifier else named[:_MOST_KEYS]:
        if key.distinct == len(key.series):
            continue
        for other in witnesses.without_role[:_MOST_OTHERS]:
            if other is not key and _completes_the_key(witnesses, key, other):
                return key, other
    return None


def _completes_the_key(witnesses: Witnesses, key: Column, other: Column) -> bool:
    if not 1 < other.distinct < len(other.series) / 2:
        return False
    evidence = list(witnesses.groups)
    # A status can change along with a student's result, but a surname cannot.
    could_be_a_name = other.distinct >= _LEAST_NAMES and not witnesses.is_number(other)
    if could_be_a_name and witnesses.outcome:
        evidence.append(witnesses.outcome)
    return any(_agree_only_together(witnesses, key, other, witness) for witness in evidence)


def _agree_only_together(witnesses: Witnesses, key: Column, other: Column, witness: Column) -> bool:
    """Tell whether `witness` is constant within each pair of values, but within neither column."""
    first, second, witnessed = (witnesses.levels(own)[:_MOST_ROWS] for own in (key, other, witness))
    if any(likeness(alone, witnessed).share > _AGREES_ALONE for alone in (first, second)):
        return False
    pair = pd.factorize(first * (second.max() + 1) + second)[0]
    pair = np.where((first < 0) | (second < 0), -1, pair)
    if pair.max() >= _MOST_PAIRS_PER_ROW * len(pair):
        return False
    return likeness(pair, witnessed).at_least(CONSTANT)
