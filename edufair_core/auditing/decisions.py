"""The part of an audit that depends on the cut-off: rates, their gaps and the verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from edufair_core.arrays import Bools
from edufair_core.auditing.distances import NOBODY, Areas
from edufair_core.auditing.gaps import equalized_odds, rate_gaps
from edufair_core.auditing.measures import FIGURES, GAPS, RATE_GAPS
from edufair_core.auditing.pairs import judge_attribute
from edufair_core.auditing.ranking import NO_OUTCOMES, Ranking
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, GroupAudit
from edufair_core.auditing.within import with_strata
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.needs import lead_metrics
from edufair_core.metrics.estimate import undefined
from edufair_core.metrics.rates import RATES, rates
from edufair_core.study import Study


def decide(cohort: Cohort, ranking: Ranking, study: Study) -> Audit:
    return judged(measured(cohort, ranking, study))


def judged(audit: Audit) -> Audit:
    attributes = (with_strata(audit, judge_attribute(audit, own)) for own in audit.attributes)
    return replace(audit, attributes=tuple(attributes))


def measured(cohort: Cohort, ranking: Ranking, study: Study) -> Audit:
    """With every figure and gap, but no verdict yet."""
    cutoff, flagged = ranking.scores.decide(cohort, study)
    attributes = []
    for ranked in ranking.attributes:
        reference = with_rates(cohort, ranked.reference, flagged)
        others = [with_rate_gaps(with_rates(cohort, g, flagged), reference) for g in ranked.others]
        compare = _Comparer({group.key: group for group in (reference, *others)}, ranked.areas)
        name, crossed = ranked.grouping.name, ranked.grouping.crossed
        attributes.append(AttributeAudit(name, crossed, reference, tuple(others), compare))
    return Audit(
        cohort=cohort,
        study=study,
        scores=ranking.scores,
        cutoff=cutoff,
        flagged=flagged,
        leads=lead_metrics(cohort, study),
        overall=with_rates(cohort, ranking.overall, flagged),
        attributes=tuple(attributes),
        classes=ranking.classes,
        strata=ranking.strata,
        eligible=ranking.eligible,
    )


@dataclass(frozen=True, eq=False)
class _Comparer:
    groups: Mapping[str, GroupAudit]
    areas: Areas

    def __call__(self, own: str, other: str, metric: str) -> Gap:
        a, b = self.groups[own], self.groups[other]
        return self.areas.between(a, b) if metric == "abroca" else rate_gaps([metric], a, b)[metric]


def with_rates(cohort: Cohort, group: GroupAudit, flagged: Bools) -> GroupAudit:
    found = rates(group.sample, flagged[group.rows])
    if not cohort.outcome_known:
        found = {name: rate for name, rate in found.items() if name == "selection_rate"}
    figures = dict(group.figures)
    for name in RATES:
        figures[name] = (
            found[name].share.interval() if name in found else undefined(_why(name, cohort, group))
        )
    figures["f1"] = figures["jaccard"].mapped(lambda jaccard: 2 * jaccard / (1 + jaccard))
    return replace(group, figures={name: figures[name] for name in FIGURES}, rates=found)


def _why(rate: str, cohort: Cohort, group: GroupAudit) -> str:
    if not group.n:
        return NOBODY
    if not cohort.outcome_known:
        return NO_OUTCOMES
    if rate == "precision":
        return "nobody is flagged"
    return f"no students {cohort.words.negative if rate == 'fpr' else cohort.words.positive}"


def with_rate_gaps(group: GroupAudit, reference: GroupAudit) -> GroupAudit:
    gaps = {**group.gaps, **rate_gaps(list(RATE_GAPS), group, reference)}
    parts = gaps["tpr_difference"], gaps["fpr_difference"]
    gaps["equalized_odds_difference"] = equalized_odds(group, reference, *parts)
    return replace(group, gaps={name: gaps[name] for name in GAPS})
