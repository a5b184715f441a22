"""The part of an audit that depends on the cut-off: rates, their gaps and the verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from edufair_core.arrays import Bools
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS
from edufair_core.auditing.measures.distances import Distances, TwoGroups
from edufair_core.auditing.measures.figure_kinds import DecisionFigure
from edufair_core.auditing.ranking import Ranking
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, GroupAudit
from edufair_core.auditing.verdicts.pairs import judge_attribute
from edufair_core.auditing.verdicts.within import with_strata
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.needs import lead_needs
from edufair_core.stats.rates import rates
from edufair_core.stats.uncertainty.estimate import undefined
from edufair_core.study import Study


def decide(cohort: Cohort, ranking: Ranking, study: Study) -> Audit:
    """Apply the study's cut-off to a ranking, and return the audit with its verdicts."""
    return judged(measured(cohort, ranking, study))


def judged(audit: Audit) -> Audit:
    """Add the verdicts and the gaps within strata to an audit from `measured`."""
    attributes = (with_strata(audit, judge_attribute(audit, own)) for own in audit.attributes)
    return replace(audit, attributes=tuple(attributes))


def measured(cohort: Cohort, ranking: Ranking, study: Study) -> Audit:
    """Return an audit that has every figure and gap, but no verdict yet."""
    cutoff, flagged = ranking.scores.decide(cohort, study)
    attributes = []
    for ranked in ranking.attributes:
        reference = with_rates(cohort, ranked.reference, flagged)
        others = [
            with_rate_gaps(ranked.distances.two(with_rates(cohort, group, flagged), reference))
            for group in ranked.others
        ]
        compare = _Comparer({group.key: group for group in (reference, *others)}, ranked.distances)
        name, crossed = ranked.grouping.name, ranked.grouping.crossed
        attributes.append(AttributeAudit(name, crossed, reference, tuple(others), compare))
    return Audit(
        cohort=cohort,
        study=study,
        scores=ranking.scores,
        cutoff=cutoff,
        flagged=flagged,
        leads=tuple(lead_needs(cohort, study)),
        overall=with_rates(cohort, ranking.overall, flagged),
        attributes=tuple(attributes),
        classes=ranking.classes,
        strata=ranking.strata,
        eligible=ranking.eligible,
    )


@dataclass(frozen=True, eq=False)
class _Comparer:
    groups: Mapping[str, GroupAudit]
    distances: Distances

    def __call__(self, own: str, other: str, metric: str) -> Gap:
        return GAPS[metric].estimate(self.distances.two(self.groups[own], self.groups[other]))


def with_rates(cohort: Cohort, group: GroupAudit, flagged: Bools) -> GroupAudit:
    """Return the group with the figures that depend on who is `flagged` among the scored rows."""
    counted = {key: own for key, own in FIGURES.items() if isinstance(own, DecisionFigure)}
    wanted = {
        key: own.cells
        for key, own in counted.items()
        if cohort.outcome.known or not own.needs_outcome
    }
    found, figures = rates(group.sample, flagged[group.rows], wanted), dict(group.figures)
    for key, figure in counted.items():
        if key in found:
            figures[key] = figure.estimate(found[key])
        else:
            figures[key] = undefined(figure.why_undefined(cohort, group.sample))
    return replace(group, figures={key: figures[key] for key in FIGURES}, rates=found)


def with_rate_gaps(two: TwoGroups) -> GroupAudit:
    """Return the first of the two groups with the gaps that depend on the cut-off added."""
    group = two.own.group
    gaps = {
        key: measure.estimate(two) if measure.needs_cutoff else group.gaps[key]
        for key, measure in GAPS.items()
    }
    return replace(group, gaps=gaps)
