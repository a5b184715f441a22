"""A search of the first plausible value, with its subgroups measured under all of them.

A finding must be beyond chance under the first value, and its pooled gap must exclude 0 too. So
there are never more false alarms than one search gives, and no finding rests on one lucky draw.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from edufair_core.analyses.subgroups.mistakes import lead_mistakes
from edufair_core.analyses.subgroups.result import Mistake, Subgroup, SubgroupSearch
from edufair_core.arrays import Floats, Ints
from edufair_core.auditing.result import Audit
from edufair_core.stats.uncertainty import rubin
from edufair_core.stats.uncertainty.estimate import Estimate, Z

_Draw = tuple[Mapping[str, Ints], Mapping[str, Mistake], Floats]


def pooled_over_draws(
    search: SubgroupSearch, audits: Sequence[tuple[Audit, Mapping[str, Ints]]]
) -> SubgroupSearch:
    """Pool a search over the audits of all plausible values, each given with its columns."""
    draws = [
        (columns, {own.metric: own for own in lead_mistakes(audit)}, audit.overall.sample.weight)
        for audit, columns in audits
    ]
    found, closest = (
        [pooled for own in subgroups if (pooled := _pooled(own, draws))]
        for subgroups in (search.found, search.within_chance)
    )
    upheld = sorted((own for own in found if own.gap.low > 0), key=lambda own: -own.gap.value)
    doubtful = [own for own in found if own.gap.low <= 0]
    return replace(search, found=tuple(upheld), within_chance=(*doubtful, *closest))


def _pooled(subgroup: Subgroup, draws: Sequence[_Draw]) -> Subgroup | None:
    """Return None if, under some value, a side has nobody who can suffer the mistake."""
    rates = []
    for columns, mistakes, weight in draws:
        mistake, inside = mistakes[subgroup.metric], subgroup.members(columns)
        sides = [mistake.can_suffer & inside, mistake.can_suffer & ~inside]
        if not all(side.any() for side in sides):
            return None
        rates.append([np.average(mistake.suffered[side], weights=weight[side]) for side in sides])
    own, others = np.array(rates).T
    return replace(
        subgroup,
        rate=_widened(subgroup.rate, own, subgroup.z, lowest=0.0),
        others=_widened(subgroup.others, others, subgroup.z, lowest=0.0),
        gap=_widened(subgroup.gap, own - others, subgroup.z, lowest=-1.0),
    )


def _widened(first: Estimate, values: Floats, z: float, lowest: float) -> Estimate:
    """Apply Rubin's rules, with the spread between the values stretched as the interval is."""
    mean, stretched = float(values.mean()), values * z / Z
    below = rubin.widened(first.value - first.low, stretched)
    above = rubin.widened(first.high - first.value, stretched)
    ends = max(lowest, mean - below), min(1.0, mean + above)
    return Estimate(mean, *ends, draws=tuple(values.tolist()))
