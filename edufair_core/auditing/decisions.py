"""The part of an audit that depends on the cut-off: rates and their gaps, in closed form."""

from dataclasses import dataclass, replace

from edufair_core.arrays import Bools
from edufair_core.auditing.measures import FIGURES, GAPS, RATE_GAPS
from edufair_core.auditing.ranking import NO_OUTCOMES, NOBODY, Ranking, missing_gap
from edufair_core.auditing.result import Audit, Gap, GroupAudit
from edufair_core.auditing.verdicts import judge, lead_metric
from edufair_core.cohort.cohort import Cohort
from edufair_core.metrics import proportions
from edufair_core.metrics.estimate import Estimate, undefined
from edufair_core.metrics.rates import RATES, Rate, rates
from edufair_core.study import Study

# The normal quantile for two 97.5% intervals, which hold together 95% of the time.
_Z_OF_TWO = 2.241402727604947


@dataclass(frozen=True, eq=False)
class Decided:
    group: GroupAudit
    rates: dict[str, Rate]


def decide(cohort: Cohort, ranking: Ranking, study: Study) -> Audit:
    cutoff, flagged = ranking.scores.decide(cohort, study)
    attributes = []
    for attribute in ranking.attributes:
        reference = with_rates(cohort, attribute.reference, flagged)
        others = (
            with_rate_gaps(with_rates(cohort, g, flagged), reference) for g in attribute.others
        )
        attributes.append(replace(attribute, reference=reference.group, others=tuple(others)))
    lead = lead_metric(cohort, study)
    return Audit(
        cohort=cohort,
        study=study,
        scores=ranking.scores,
        cutoff=cutoff,
        flagged=flagged,
        lead=lead,
        overall=with_rates(cohort, ranking.overall, flagged).group,
        attributes=judge(attributes, lead, study),
        comparisons=ranking.comparisons,
        eligible=ranking.eligible,
    )


def with_rates(cohort: Cohort, group: GroupAudit, flagged: Bools) -> Decided:
    found = rates(group.sample, flagged[group.rows])
    if not cohort.outcome_known:
        found = {name: rate for name, rate in found.items() if name == "selection_rate"}
    figures = dict(group.figures)
    for name in RATES:
        figures[name] = (
            found[name].share.interval() if name in found else undefined(_why(name, cohort, group))
        )
    figures["f1"] = figures["jaccard"].mapped(lambda jaccard: 2 * jaccard / (1 + jaccard))
    return Decided(replace(group, figures={name: figures[name] for name in FIGURES}), found)


def _why(rate: str, cohort: Cohort, group: GroupAudit) -> str:
    if not group.n:
        return NOBODY
    if not cohort.outcome_known:
        return NO_OUTCOMES
    if rate == "precision":
        return "nobody is flagged"
    return f"no students {cohort.words.negative if rate == 'fpr' else cohort.words.positive}"


def with_rate_gaps(own: Decided, reference: Decided) -> GroupAudit:
    shared = own.rates.keys() & reference.rates.keys()
    p_values = {
        rate: proportions.same_share_p_value(own.rates[rate].share, reference.rates[rate].share)
        for rate in shared - {"jaccard"}
    }
    gaps = dict(own.group.gaps)
    for name, measure in RATE_GAPS.items():
        rate = measure.figure
        if rate not in shared:
            gaps[name] = missing_gap(rate, own.group, reference.group)
            continue
        a, b = own.group.figures[rate], reference.group.figures[rate]
        if measure.unit != "ratio":
            estimate = proportions.difference(a, b)
        elif b.value > 0:
            estimate = proportions.ratio(a, b)
        else:
            estimate = undefined(f"the rate among {reference.group.label} is 0")
        students = (own.rates[rate].students, reference.rates[rate].students)
        gaps[name] = Gap(estimate, p_values[rate], students)
    gaps["equalized_odds_difference"] = _equalized_odds(own, reference, gaps)
    return replace(own.group, gaps={name: gaps[name] for name in GAPS})


def _equalized_odds(own: Decided, reference: Decided, gaps: dict[str, Gap]) -> Gap:
    tpr, fpr = gaps["tpr_difference"], gaps["fpr_difference"]
    for part in (tpr, fpr):
        if not part.estimate.defined:
            return Gap(part.estimate)
    both = [
        proportions.difference(
            *(side.rates[rate].share.interval(_Z_OF_TWO) for side in (own, reference))
        )
        for rate in ("tpr", "fpr")
    ]
    estimate = Estimate(
        max(abs(e.value) for e in both),
        max(max(0.0, e.low, -e.high) for e in both),
        max(max(e.high, -e.low) for e in both),
    )
    students = (min(tpr.students[0], fpr.students[0]), min(tpr.students[1], fpr.students[1]))
    return Gap(estimate, min(1.0, 2 * min(tpr.p_value, fpr.p_value)), students)
