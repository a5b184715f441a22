"""One audit from several, each of which used another plausible value."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from edufair_core.auditing.decisions import judged, measured
from edufair_core.auditing.measures.catalogue import AUC, FIGURES, GAPS
from edufair_core.auditing.measures.gaps import pooled_gap
from edufair_core.auditing.ranking import Ranking
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, GroupAudit
from edufair_core.cohort.cohort import Cohort
from edufair_core.stats.uncertainty import rubin
from edufair_core.stats.uncertainty.estimate import Estimate
from edufair_core.study import Study


def decide_pooled(draws: Sequence[Cohort], rankings: Sequence[Ranking], study: Study) -> Audit:
    return judged(pool([measured(*pair, study) for pair in zip(draws, rankings, strict=True)]))


def pool(draws: Sequence[Audit]) -> Audit:
    """Pool the audits' figures and gaps. Counts, scores and curves stay those of the first."""
    first = draws[0]
    if len(draws) == 1:
        return first
    attributes = [
        replace(
            same[0],
            reference=pool_group([attribute.reference for attribute in same]),
            others=tuple(
                map(pool_group, zip(*(attribute.others for attribute in same), strict=True))
            ),
            compare=partial(_compare, same),
        )
        for same in zip(*(draw.attributes for draw in draws), strict=True)
    ]
    return replace(
        first,
        overall=pool_group([draw.overall for draw in draws]),
        attributes=tuple(attributes),
        eligible=_figures([draw.eligible for draw in draws]),
        draws=tuple(draws),
    )


def _compare(draws: Sequence[AttributeAudit], own: str, other: str, metric: str) -> Gap:
    return pooled_gap(GAPS[metric], [draw.compare(own, other, metric) for draw in draws])


def _figures(draws: Sequence[Mapping[str, Estimate]]) -> dict[str, Estimate]:
    return {
        name: rubin.pooled([draw[name] for draw in draws], FIGURES.get(name, AUC).limits)
        for name in draws[0]
    }


def pool_group(draws: Sequence[GroupAudit]) -> GroupAudit:
    gaps = {
        name: pooled_gap(GAPS[name], [draw.gaps[name] for draw in draws]) for name in draws[0].gaps
    }
    return replace(draws[0], figures=_figures([draw.figures for draw in draws]), gaps=gaps)
