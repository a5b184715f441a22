"""One audit from several, each of which used another plausible value."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from edufair_core.auditing.decisions import decide
from edufair_core.auditing.measures import FIGURES, GAPS, Measure
from edufair_core.auditing.ranking import Ranking
from edufair_core.auditing.result import Audit, Gap, GroupAudit
from edufair_core.auditing.verdicts import judge
from edufair_core.cohort.cohort import Cohort
from edufair_core.metrics import rubin
from edufair_core.metrics.estimate import Estimate
from edufair_core.study import Study


def decide_pooled(draws: Sequence[Cohort], rankings: Sequence[Ranking], study: Study) -> Audit:
    return pool([decide(*pair, study) for pair in zip(draws, rankings, strict=True)])


def pool(draws: Sequence[Audit]) -> Audit:
    """Figures and verdicts are pooled. Counts, scores and curves stay those of the first draw."""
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
        )
        for same in zip(*(draw.attributes for draw in draws), strict=True)
    ]
    return replace(
        first,
        overall=pool_group([draw.overall for draw in draws]),
        attributes=judge(attributes, first.lead, first.study),
        eligible=_figures([draw.eligible for draw in draws]),
        draws=tuple(draws),
    )


def _limits(measure: Measure) -> tuple[float, float]:
    return (-1 if measure.unit in ("points", "signed area") else 0), (
        np.inf if measure.unit == "ratio" else 2 if measure is GAPS["madd"] else 1
    )


def _figures(draws: Sequence[Mapping[str, Estimate]]) -> dict[str, Estimate]:
    return {
        name: rubin.pooled(
            [draw[name] for draw in draws], _limits(FIGURES.get(name, FIGURES["auc"]))
        )
        for name in draws[0]
    }


def pool_group(draws: Sequence[GroupAudit]) -> GroupAudit:
    gaps = {metric: _gap(metric, [draw.gaps[metric] for draw in draws]) for metric in draws[0].gaps}
    return replace(draws[0], figures=_figures([draw.figures for draw in draws]), gaps=gaps)


def _gap(metric: str, draws: Sequence[Gap]) -> Gap:
    """A shuffle test has no variance to pool, so the median p-value stands for all of them."""
    own, other = np.mean([gap.students for gap in draws], axis=0).tolist()
    return Gap(
        rubin.pooled([gap.estimate for gap in draws], _limits(GAPS[metric])),
        float(np.median([gap.p_value for gap in draws])),
        (own, other),
        float(np.mean([gap.chance for gap in draws])),
        draws[0].bins,
    )
