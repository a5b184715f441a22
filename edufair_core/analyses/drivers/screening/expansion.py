"""The terms that are screened: columns, squares and interactions, on as many rows as fit."""

from collections.abc import Sequence

import numpy as np

from edufair_core.analyses.drivers.observations import Observations
from edufair_core.analyses.drivers.terms import FEW, Term, TermMatrix, Variable, check_size, joined
from edufair_core.errors import InputError
from edufair_core.study.drivers import Drivers

MOST_ROWS = 50_000
_MOST_CELLS = 5_000_000
_LEAST_SAMPLED = 1_000


def expand(
    variables: dict[str, Variable], pairs: Sequence[tuple[str, str]], rows: int
) -> TermMatrix:
    """Build all terms, squares and interactions, less constants, duplicates and rare ones."""
    own = {name: variable.in_full() for name, variable in variables.items()}
    squares = [
        TermMatrix((Term(f"{name}²", (name,), is_square=True),), own[name].x[:, :1] ** 2)
        for name, variable in variables.items()
        if variable.levels is None and len(variable.distinct) > 2
    ]
    design = joined([*own.values(), *squares, *(own[a].times(own[b]) for a, b in pairs)], rows)
    kept: dict[bytes, int] = {}
    for position, values in enumerate(design.x.T):
        if np.count_nonzero(values) >= FEW and np.ptp(values) > 0:
            kept.setdefault(values.tobytes(), position)
    if not kept:
        raise InputError(
            "No column is left to screen. Add columns that describe the students, with values "
            f"that at least {FEW} of them share."
        )
    return design.only(kept.values())


def checked_pairs(data: Observations, choices: Drivers) -> list[tuple[str, str]]:
    pairs = [(data.table[a].name, data.table[b].name) for a, b in choices.interactions]
    for first, second in pairs:
        if first == second:
            raise InputError(f'An interaction needs two different columns, not "{first}" twice.')
        for name in sorted({first, second} - set(data.pool)):
            reason = data.kept_out.get(name, "the outcome")
            raise InputError(f'"{name}" is not screened ({reason}), so it has no interactions.')
    return pairs


def affordable(
    data: Observations, pairs: Sequence[tuple[str, str]], rng: np.random.Generator
) -> Observations:
    """Return all rows, or a random sample of them if the table is very large."""
    widths, squares = {}, 0
    for variable in map(data.variable, data.pool):
        widths[variable.name], squares = variable.width, squares + (variable.levels is None)
    terms = sum(widths.values()) + squares + sum(widths[a] * widths[b] for a, b in pairs)
    rows = min(len(data), MOST_ROWS, max(_LEAST_SAMPLED, _MOST_CELLS // max(terms, 1)))
    check_size(terms - squares, rows)
    return data.without("no place in the random sample", rng.permutation(len(data)) >= rows)
