"""Students who are told apart by two columns, such as a class and a number in its register."""

import numpy as np
import pandas as pd

from edufair_core.cohort.witnesses import CONSTANT, Witnesses
from edufair_core.metrics.likeness import likeness
from edufair_core.tables.columns import Column
from edufair_core.tables.names import Names, what_it_names

_MOST_OTHERS = 30
_MOST_ROWS = 50_000
_LEAST_NAMES = 20


def find_composite(witnesses: Witnesses, identifier: Column | None) -> tuple[Column, Column] | None:
    """A key whose rows disagree, with the column that brings them to agree."""
    named = [own for own in witnesses.free if what_it_names(own.name) >= Names.AN_ID]
    for key in [identifier] if identifier else named[:3]:
        if key.distinct == len(key.series):
            continue
        for other in witnesses.free[:_MOST_OTHERS]:
            if other is key or not 1 < other.distinct < len(other.series) / 2:
                continue
            # A result that changes can be followed by a status, but not by a surname.
            a_name = other.distinct >= _LEAST_NAMES and not witnesses.is_number(other)
            told = [*witnesses.groups, *([witnesses.outcome] if a_name else [])]
            if any(own and _agree_only_together(witnesses, key, other, own) for own in told):
                return key, other
    return None


def _agree_only_together(witnesses: Witnesses, key: Column, other: Column, witness: Column) -> bool:
    first, second, told = (witnesses.levels(own)[:_MOST_ROWS] for own in (key, other, witness))
    if likeness(first, told).share > 0.8 or likeness(second, told).share > 0.8:
        return False
    both = pd.factorize(first * (second.max() + 1) + second)[0]
    both = np.where((first < 0) | (second < 0), -1, both)
    repeats = both.max() < 0.7 * len(both)
    return bool(repeats) and likeness(both, told).at_least(CONSTANT)
