"""Every two lists set against each other, in students found and in each gap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

import numpy as np

from edufair_core.analyses.models.vendors.lists import Entrant, entrants
from edufair_core.arrays import Floats
from edufair_core.auditing.disclosure.protection import groups_to_withhold, protect
from edufair_core.auditing.judging.judge import Aim, RemedyJudge
from edufair_core.auditing.judging.paired import Paired, figure_change
from edufair_core.auditing.measures.catalogue import MAIN_GAPS, OUTCOME_RATE, SELECTION_RATE, TPR
from edufair_core.auditing.measures.distances import redraws_of
from edufair_core.auditing.measures.figure_kinds import RateFigure
from edufair_core.auditing.measures.replicates import Replicates
from edufair_core.auditing.result import Audit, GroupAudit, Pair
from edufair_core.auditing.verdicts.pairs import Judge, pair_size, service
from edufair_core.runtime.progress import Progress
from edufair_core.stats.uncertainty.estimate import ALPHA, Estimate, agreeing_p_value
from edufair_core.stats.uncertainty.resampling import freedom_of

Subject = tuple[str, str]
"""An attribute's name, and the key of a measure."""

# Half of the risk of a false alarm goes to students found, and half to the gaps.
_FAMILIES = 2
_NEAR_THE_END = 0.05
_LEAST_NEAR_THE_END = 20


@dataclass(frozen=True, eq=False)
class Difference:
    """The `first` list's figure less the `second`'s. Without a `subject` it is the share found."""

    first: Entrant
    second: Entrant
    estimate: Estimate
    adjusted_p_value: float
    favours: Entrant | None
    subject: Subject | None = None
    groups: tuple[GroupAudit, GroupAudit] | None = None
    opposite: bool = False
    """Whether the two gaps fall on different groups, so that only their sizes are tested."""


@dataclass(frozen=True, eq=False)
class Contest:
    """The differences and gaps are only of groups that may be shown."""

    entrants: tuple[Entrant, ...]
    skipped: dict[str, str]
    differences: tuple[Difference, ...]
    widest: dict[Subject, dict[Entrant, Pair]]
    """Each list's worst-served group against its best-served. The largest gap comes first."""

    @property
    def candidates(self) -> list[Entrant]:
        """The entrants that can be recommended. Those that find the most students come first."""
        return sorted((e for e in self.entrants if not e.is_yardstick), key=lambda e: -e.found)

    def leads(self, own: Entrant, other: Entrant) -> list[Difference]:
        """Return the differences in which one list is better than another beyond chance."""
        between = (d for d in self.differences if {d.first, d.second} == {own, other})
        return [d for d in between if d.favours is own]

    def beats(self, own: Entrant, other: Entrant) -> bool:
        return bool(self.leads(own, other)) and not self.leads(other, own)

    @property
    def best(self) -> Entrant | None:
        """The candidate that is better than each other one in something, and worse in nothing."""
        field = self.candidates
        winners = (a for a in field if all(self.beats(a, b) for b in field if b is not a))
        return next(winners, None)


class _FoundAtCapacity(RateFigure):
    """The share found by a list whose length is fixed.

    A redraw lengthens or shortens the list. The students at its end, who would make way or move
    up, are taken off again to first order.
    """

    def redrawn(self, group: Replicates, freedom: float | None = None) -> Floats:
        sample, end = group.sample, int(group.flagged.sum())
        reach = max(_LEAST_NEAR_THE_END, int(_NEAR_THE_END * len(sample)))
        near = np.lexsort((~group.flagged, -sample.score))[max(0, end - reach) : end + reach]
        at_end = np.average(sample.outcome[near], weights=sample.weight[near])
        flagged, rate = group.rate(SELECTION_RATE.cells), group.rate(OUTCOME_RATE.cells)
        with np.errstate(divide="ignore", invalid="ignore"):
            found = group.rate(self.cells) - at_end * (flagged - flagged[0]) / rate
        return group.stretched(found, freedom)


_FOUND = _FoundAtCapacity(**vars(TPR))


def hold_contest(own: Audit, progress: Progress) -> Contest:
    field, skipped = entrants(own, progress)
    hidden = groups_to_withhold(own)
    judges = {entrant: RemedyJudge(protect(entrant.audit, hidden)) for entrant in field}
    widest, searched = _widest_gaps(judges)
    pairs, differences = list(combinations(field, 2)), []
    for index, (first, second) in enumerate(pairs):
        progress.report("Comparing the lists", index, len(pairs))
        duel = _Duel(first, second, judges, _FAMILIES * len(pairs))
        differences.append(duel.in_students_found())
        for subject, gaps in widest.items():
            differences += duel.in_gaps(subject, (gaps[first], gaps[second]), searched)
    return Contest(tuple(field), skipped, tuple(differences), widest)


def _widest_gaps(
    judges: dict[Entrant, RemedyJudge],
) -> tuple[dict[Subject, dict[Entrant, Pair]], int]:
    """Return each list's widest gaps, and the number of pairs of groups that they were picked from.

    A yes/no column has no ranking, so only the measures that all lists have are compared.
    """
    audits = {entrant: judge.audit for entrant, judge in judges.items()}
    first, searched = next(iter(audits.values())), 0
    leads = [lead for lead in first.leads if all(lead in own.leads for own in audits.values())]
    found: dict[Subject, dict[Entrant, Pair]] = {}
    for name in (attribute.name for attribute in first.attributes):
        for entrant, audit in audits.items():
            judge = Judge(audit, entrant.audit.attribute(name))
            shown = {group.key for group in audit.attribute(name).groups if not group.withheld}
            for lead in leads:
                groups = [g for g in judge.judgeable[lead] if g.key in shown]
                if len(groups := judge.worst_first(groups, lead)) > 1:
                    pair = judge.pair(groups[0], groups[-1], lead)
                    found.setdefault((name, lead), {})[entrant] = pair
                    if audit is first:
                        searched += comb(len(groups), 2)

    def concern(subject: Subject) -> tuple[bool, float]:
        pairs = [pair for entrant, pair in found[subject].items() if not entrant.is_yardstick]
        return max((pair.gap.verdict == "gap", pair_size(first, pair)) for pair in pairs)

    return {own: found[own] for own in sorted(found, key=concern, reverse=True)}, searched


@dataclass(frozen=True, eq=False)
class _Duel:
    """Two lists on the same redraws. P-values are multiplied by `tests` (Bonferroni)."""

    first: Entrant
    second: Entrant
    judges: dict[Entrant, RemedyJudge]
    tests: int

    def in_students_found(self) -> Difference:
        everybody = self.first.audit.overall
        redraws = redraws_of(everybody.sample, everybody.rows, self.first.audit.study)
        old, new = (
            self.judges[own].before.replicates("", everybody, redraws)
            for own in (self.second, self.first)
        )
        lead = figure_change(_FOUND, Paired(self.second.audit.overall, everybody, (old, new)))
        estimate, p_value = lead.change, 1.0
        if estimate.defined and not lead.doubt:
            half = estimate.high - estimate.value
            p_value = agreeing_p_value(estimate.value, half, freedom_of(everybody.sample))
        adjusted, ahead = min(1.0, p_value * self.tests), estimate.value > 0
        favours = (self.first if ahead else self.second) if adjusted <= ALPHA else None
        return Difference(self.first, self.second, estimate, adjusted, favours)

    def in_gaps(
        self, subject: Subject, widest: Sequence[Pair], searched: int
    ) -> Iterator[Difference]:
        """Compare the two lists on each one's widest pair of groups."""
        (name, metric), judge = subject, self.judges[self.second]
        attribute = judge.audit.attribute(name)
        for keys in dict.fromkeys(frozenset((p.worse.key, p.better.key)) for p in widest):
            # As in the audit's tables, the reference comes second.
            other, own = (group for group in attribute.groups if group.key in keys)
            aim = Aim(judge.audit, attribute, metric, own, other, was_shown=True)
            change = judge.change(aim, metric, self.judges[self.first].before)
            adjusted = float(np.fmin(1.0, change.p_value * self.tests * searched))
            found = Difference(
                self.first, self.second, change.change, adjusted, None, subject, (own, other)
            )
            sizes = MAIN_GAPS[metric].size(np.array([change.after.value, change.before.value]))
            narrow, found = int(sizes[1] < sizes[0]), replace(found, opposite=change.overshoots)
            if adjusted <= ALPHA and self._is_a_gain(widest[narrow], widest[1 - narrow]):
                found = replace(found, favours=(self.first, self.second)[narrow])
            yield found

    def _is_a_gain(self, narrow: Pair, wide: Pair) -> bool:
        """Say whether a narrower gap counts.

        The wider one must be a gap by the audit's rules, and the worst-served group must gain.
        Scores drawn by lot have no gap, and serve nobody better.
        """
        audit = self.first.audit
        own, other = (service(audit, pair.worse, pair.metric) for pair in (narrow, wide))
        is_smaller = pair_size(audit, narrow) < pair_size(audit, wide)
        return wide.gap.verdict == "gap" and is_smaller and own > other
