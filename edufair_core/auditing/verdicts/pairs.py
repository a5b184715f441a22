"""An attribute's verdict, which covers every pair of its groups that are large enough to judge."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import comb

import numpy as np

from edufair_core.auditing.measures.catalogue import GAPS, MAIN_GAPS
from edufair_core.auditing.measures.marks import MARK_LEADS
from edufair_core.auditing.result import AttributeAudit, Audit, Gap, GroupAudit, Pair, Verdict
from edufair_core.auditing.verdicts.no_verdict import all_or_none_flagged, why_unsound
from edufair_core.auditing.verdicts.rules import judge_gap
from edufair_core.auditing.verdicts.screening import screen
from edufair_core.lazy import lazy
from edufair_core.stats.uncertainty.estimate import TOO_FEW

MOST_PAIRS_TOLD = 4
# Blanks and tiny groups of up to this share of the students unsettle no verdict on the rest.
_FEW = 0.05
_TINY = 10


@dataclass(frozen=True, eq=False)
class Judge:
    """Gives verdicts on the gaps of one attribute, corrected for the number of comparisons.

    Each attribute gets an equal share of the risk of a false alarm, and divides it further.
    """

    audit: Audit
    attribute: AttributeAudit
    barred: Collection[str] = ()
    """The keys of groups that get no verdict, whatever their size."""

    @lazy
    def judgeable(self) -> dict[str, list[GroupAudit]]:
        """For each main measure, these are the groups that are large enough to judge."""
        groups = [group for group in self.attribute.groups if group.key not in self.barred]
        measures = MARK_LEADS if self.audit.of_marks else MAIN_GAPS
        return {
            metric: [
                group
                for group in groups
                if group.figures[measure.figure].defined and measure.need.is_met_by(group.sample)
            ]
            for metric, measure in measures.items()
        }

    @lazy
    def negligible(self) -> list[GroupAudit]:
        """These blank and tiny groups are so few that they unsettle no verdict on the rest."""
        blank = self.audit.cohort.grouping(self.attribute.name).blank
        groups = sorted(self.attribute.groups, key=lambda group: (group.n, group.position))
        odd = [g for g in groups if g.key in blank or g.sample.students < _TINY]
        share = np.cumsum([g.sample.students for g in odd]) / self.audit.overall.sample.students
        return odd[: np.count_nonzero(share <= _FEW)]

    def tests(self, metric: str) -> int:
        """Count the tests that share this measure's risk of a false alarm.

        The lead measures are one family. Any other measure is a family of its own.
        """
        main = GAPS[metric].tested_with
        family = self.audit.leads if main in self.audit.leads else [main]
        pairs = sum(comb(len(self.judgeable[own]), 2) for own in family)
        return self.audit.classes * len(self.audit.cohort.groupings) * max(1, pairs)

    def judged(self, metric: str, gap: Gap, searches: int = 1) -> Gap:
        """Return the gap with its verdict. `searches` multiplies the number of tests."""
        gap = judge_gap(metric, gap, searches * self.tests(metric), self.audit.study)
        says_nothing = self._all_or_none_flagged and GAPS[metric].needs_cutoff
        idle = gap.verdict == "within_tolerance" and says_nothing
        return replace(gap, verdict="inconclusive") if idle or self._why_unsound else gap

    def group(self, group: GroupAudit) -> GroupAudit:
        return replace(group, gaps={m: self.judged(m, gap) for m, gap in group.gaps.items()})

    def pair(self, a: GroupAudit, b: GroupAudit, metric: str) -> Pair:
        worse, better = self.worst_first((a, b), metric)
        gap = self.judged(metric, self.attribute.compare(worse.key, better.key, metric))
        return Pair(worse, better, metric, gap)

    def worst_first(self, groups: Sequence[GroupAudit], metric: str) -> list[GroupAudit]:
        return sorted(groups, key=lambda g: (service(self.audit, g, metric), -g.n, g.position))

    @lazy
    def _why_unsound(self) -> str:
        return why_unsound(self.audit)

    @lazy
    def _all_or_none_flagged(self) -> str:
        return all_or_none_flagged(self.audit)


def service(audit: Audit, group: GroupAudit, metric: str) -> float:
    """Return how well a group is served on one of the main measures. Higher is better."""
    figure = MAIN_GAPS[metric].of
    value = float(np.nan_to_num(group.figures[figure.key].value))
    return figure.direction(audit.study.use) * value


def pair_size(audit: Audit, pair: Pair) -> float:
    return MAIN_GAPS[pair.metric].pair_size(pair, audit.study)


def judge_attribute(
    audit: Audit, attribute: AttributeAudit, barred: Collection[str] = ()
) -> AttributeAudit:
    """Return the attribute with its verdict, and the pairs of groups that it rests on."""
    others = tuple(map(Judge(audit, attribute, barred).group, attribute.others))
    judge = Judge(audit, attribute := replace(attribute, others=others), barred)
    gaps = {metric: pair for metric in judge.judgeable if (pair := largest_gap(judge, metric))}
    main = [group for group in attribute.groups if group not in judge.negligible]
    lacking = [g for g in main if any(g not in judge.judgeable[lead] for lead in audit.leads)]
    verdict: Verdict = "gap"
    rest_within = False
    if found := [gaps[lead] for lead in audit.leads if lead in gaps]:
        worst = max(found, key=lambda pair: pair_size(audit, pair))
    else:
        telling = [_most_telling(judge, lead) for lead in audit.leads]
        rest_within = all(pair and pair.gap.verdict == "within_tolerance" for pair in telling)
        verdict = "within_tolerance" if rest_within and not lacking else "inconclusive"
        worst = max(
            filter(None, telling),
            key=lambda pair: (pair.gap.verdict == "inconclusive", pair_size(audit, pair)),
            default=None,
        ) or _nearest_to_enough(judge)
    aside = [
        g for g in judge.negligible if verdict != "gap" or g not in judge.judgeable[worst.metric]
    ]
    return replace(
        attribute,
        verdict=verdict,
        lead=worst.metric if verdict == "gap" else audit.leads[0],
        pairs=(worst, *_next_worst(judge, worst)),
        beside=tuple(pair for pair in gaps.values() if pair is not worst),
        unjudged=tuple(sorted([*lacking, *aside], key=lambda group: group.position)),
        rest_within=rest_within and bool(lacking),
    )


def largest_gap(judge: Judge, metric: str) -> Pair | None:
    """Return the worst-served pair of groups that has a gap in this measure, if any has."""
    likeliest = screen(
        judge.judgeable[metric], MAIN_GAPS[metric], judge.audit.study
    ).likeliest_gaps()
    found = [pair for own in likeliest if (pair := judge.pair(*own, metric)).gap.verdict == "gap"]
    return min(
        found,
        key=lambda pair: (service(judge.audit, pair.worse, metric), -pair_size(judge.audit, pair)),
        default=None,
    )


def _most_telling(judge: Judge, metric: str) -> Pair | None:
    """Return the pair furthest apart or, if that is within the tolerance, any that is not."""
    groups = [group for group in judge.judgeable[metric] if group not in judge.negligible]
    if len(groups) < 2:
        return None
    screening = screen(groups, MAIN_GAPS[metric], judge.audit.study)
    largest = judge.pair(*screening.largest()[0], metric)
    if largest.gap.verdict != "within_tolerance" or len(groups) == 2:
        return largest
    others = (judge.pair(*own, metric) for own in screening.least_settled())
    return next((pair for pair in others if pair.gap.verdict != "within_tolerance"), largest)


def _nearest_to_enough(judge: Judge) -> Pair:
    """Return the two groups that come closest to being judged, where no two can be."""

    def filled(metric: str, group: GroupAudit) -> float:
        need = GAPS[metric].need
        return need.students_in(group.sample) / need.least

    if len(groups := judge.attribute.groups) < 2:
        # All were merged, to withhold a small one.
        alone = Gap(TOO_FEW, too_few=True)
        return Pair(groups[0], groups[0], judge.audit.leads[0], alone)

    def top_two(metric: str) -> list[GroupAudit]:
        return sorted(
            groups, key=lambda g: (g in judge.negligible, -filled(metric, g), g.position)
        )[:2]

    metric = max(judge.audit.leads, key=lambda lead: filled(lead, top_two(lead)[1]))
    a, b = top_two(metric)
    return judge.pair(a, b, metric)


def _next_worst(judge: Judge, worst: Pair) -> list[Pair]:
    ordered = judge.worst_first(judge.judgeable[worst.metric], worst.metric)
    if worst.better not in ordered:
        return []
    below = [
        g
        for g in ordered[: ordered.index(worst.better)]
        if g not in (worst.worse, *judge.negligible)
    ]
    pairs = [judge.pair(g, worst.better, worst.metric) for g in below[: MOST_PAIRS_TOLD - 1]]
    return [own for own in pairs if own.gap.verdict == "gap" or pair_size(judge.audit, own) >= 1]
