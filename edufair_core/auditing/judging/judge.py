"""`RemedyJudge`: sets any remedy's scores against the model as it stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.auditing.disclosure.protection import WITHHELD, groups_to_withhold, protect
from edufair_core.auditing.judging.counts import Counts
from edufair_core.auditing.judging.figures import Draw, ModelFigures, draws_of
from edufair_core.auditing.judging.judgement import Judgement, OtherGap, Side
from edufair_core.auditing.judging.paired import Change, Paired, figure_change, gap_change
from edufair_core.auditing.measures.catalogue import ACCURACY, AUC, MAIN_GAPS
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit, Pair
from edufair_core.auditing.verdicts.no_verdict import why_no_verdict
from edufair_core.auditing.verdicts.opened_gaps import StrataGaps
from edufair_core.auditing.verdicts.pairs import Judge, largest_gap
from edufair_core.auditing.verdicts.screening import screen
from edufair_core.lazy import lazy
from edufair_core.stats.uncertainty.estimate import ALPHA, TOO_FEW, Estimate
from edufair_core.study import Study

# With many students, the least movement is beyond chance. A gap has to grow by this share of its
# tolerance to count as opened.
_WORTH_TELLING = 0.2
# A remedy levels down if the others gain under this share of the students that some groups lose.
_LEAST_GAIN = 0.1
_EVERYBODY = ""


@dataclass(frozen=True, eq=False)
class Aim:
    """The gap that remedies are judged by: one measure between two groups of an attribute."""

    audit: Audit
    attribute: AttributeAudit
    metric: str
    worse: GroupAudit
    better: GroupAudit
    was_shown: bool

    @lazy
    def strata(self) -> StrataGaps:
        return StrataGaps.of(self.audit, self.attribute)

    @property
    def why_unmeasured(self) -> Estimate | None:
        if self.worse.withheld or self.better.withheld:
            return WITHHELD
        return None if self.worse.n and self.better.n and self.worse is not self.better else TOO_FEW


class RemedyJudge:
    """It sees only the groups that may be shown, so that its answers need no further protection."""

    def __init__(self, audit: Audit, repeats: Sequence[Draw] = ()) -> None:
        """With `repeats`, those scores stand for the model in place of the audit's own."""
        self.audit = audit if audit.protected else protect(audit, groups_to_withhold(audit))
        self.before = ModelFigures(repeats or draws_of(audit), audit.study)

    def figures(self, draws: Sequence[Draw], study: Study) -> ModelFigures:
        """Return a remedy's figures, ready to be judged."""
        return ModelFigures(draws, study, self.before)

    def aim(self, name: str, like: Aim | None = None) -> Aim:
        """Return the gap that the audit leads with for an attribute, or the same one as `like`."""
        audit, attribute = self.audit, self.audit.attribute(name)
        if like:
            worse, better = (attribute.group(side.key) for side in (like.worse, like.better))
            return Aim(audit, attribute, like.metric, worse, better, like.was_shown)
        pair = attribute.worst
        aim = Aim(audit, attribute, attribute.lead, pair.worse, pair.better, False)
        if pair.metric != aim.metric and not aim.why_unmeasured:
            pair = Judge(audit, attribute).pair(pair.worse, pair.better, aim.metric)
        beyond_chance = pair.gap.adjusted_p_value <= ALPHA and not why_no_verdict(audit)
        shown = pair.gap.verdict == "gap" or beyond_chance
        return replace(aim, worse=pair.worse, better=pair.better, was_shown=shown)

    def judge(self, aim: Aim, after: ModelFigures) -> Judgement:
        everybody = self.audit.overall
        auc = accuracy = _unmeasured(WITHHELD)
        if everybody.n:
            paired = self._paired(_EVERYBODY, everybody, after)
            auc, accuracy = figure_change(AUC, paired), figure_change(ACCURACY, paired)
        found = Judgement(
            attribute=aim.attribute.name,
            metric=aim.metric,
            was_shown=aim.was_shown,
            gap=self.change(aim, aim.metric, after),
            sides=(),
            overall=self._counts(everybody, after),
            counts_students=everybody.n == everybody.sample.students,
            auc=auc,
            accuracy=accuracy,
            opened_within=aim.strata.first_opened(after.sample, after.flagged),
        )
        if not found.gap.change.defined:
            return found
        sides = tuple(self._side(aim, group, after) for group in (aim.worse, aim.better))
        found = replace(found, sides=sides, also_wider=tuple(self._also_wider(aim, after)))
        opened, remaining = [], None
        for attribute, pair in self._gaps_after(aim, after):
            is_same_measure = attribute.name == aim.attribute.name and pair.metric == aim.metric
            if is_same_measure and {pair.worse.key, pair.better.key} == {s.key for s in sides}:
                continue
            other = self._other_gap(attribute, pair.metric, pair.worse, pair.better, after)
            if is_same_measure:
                remaining = other
            if self._is_opened(other, attribute):
                opened.append(other)
        losers = (self._levelled(own, after) for own in (aim, *self._aims_beside(aim)))
        levelled = next((group.people for group in losers if group), "")
        takes_places = found.measure.needs_cutoff and self._takes_from_better(aim, after)
        reallocates = takes_places and found.overall.holds_capacity and not levelled
        return replace(
            found,
            levelled=levelled,
            reallocates=reallocates,
            remaining=remaining,
            opened=tuple(opened),
        )

    def change(self, aim: Aim, metric: str, after: ModelFigures) -> Change:
        """Return the change in any main measure between the two groups of the aim."""
        if reason := aim.why_unmeasured:
            return _unmeasured(reason)
        was_shown = aim.was_shown if metric == aim.metric else None
        return self._change(aim.attribute, metric, aim.worse, aim.better, after, was_shown)

    def _change(
        self,
        attribute: AttributeAudit,
        metric: str,
        own: GroupAudit,
        other: GroupAudit,
        after: ModelFigures,
        was_shown: bool | None = None,
    ) -> Change:
        old, new = (
            side.gap(attribute, own.key, other.key, metric) for side in (self.before, after)
        )
        if was_shown is None:
            was_shown = Judge(self.audit, attribute).judged(metric, old).adjusted_p_value <= ALPHA
        groups = (
            self._paired(attribute.name, own, after),
            self._paired(attribute.name, other, after),
        )
        return gap_change(MAIN_GAPS[metric], (old, new), groups, was_shown, self.audit.comparisons)

    def _paired(self, attribute: str, group: GroupAudit, after: ModelFigures) -> Paired:
        old, new = (model.replicates(attribute, group) for model in (self.before, after))
        return Paired(
            self.before.group(attribute, group), after.group(attribute, group), (old, new)
        )

    def _counts(self, group: GroupAudit, after: ModelFigures) -> Counts:
        rows = group.rows
        return Counts.of(after.sample.outcome[rows], self.before.flagged[rows], after.flagged[rows])

    def _side(self, aim: Aim, group: GroupAudit, after: ModelFigures) -> Side:
        paired = self._paired(aim.attribute.name, group, after)
        figure = figure_change(MAIN_GAPS[aim.metric].of, paired)
        counts = self._counts(group, after)
        return Side(group.key, group.label, group.people, group.position, figure, counts)

    def _other_gap(
        self,
        attribute: AttributeAudit,
        metric: str,
        worse: GroupAudit,
        better: GroupAudit,
        after: ModelFigures,
    ) -> OtherGap:
        change = self._change(attribute, metric, worse, better, after)
        return OtherGap(attribute.name, metric, worse.people, better.people, change)

    def _gaps_after(self, aim: Aim, after: ModelFigures) -> Iterator[tuple[AttributeAudit, Pair]]:
        """Yield the largest gap that an audit would then find, by attribute and measure.

        Apart from the aim's own, those that cannot have been opened are not tested.
        """
        overall = after.group(_EVERYBODY, self.audit.overall)
        audit = replace(self.audit, scores=after.scores, flagged=after.flagged, overall=overall)
        for attribute in audit.attributes:
            judge = Judge(audit, after.attribute(attribute))
            for lead in audit.leads:
                is_aim = (attribute.name, lead) == (aim.attribute.name, aim.metric)
                matters = is_aim or self._may_open(attribute, judge, lead, after)
                if matters and (pair := largest_gap(judge, lead)):
                    yield attribute, pair

    def _may_open(
        self, attribute: AttributeAudit, judge: Judge, metric: str, after: ModelFigures
    ) -> bool:
        """Say whether any gap that the `judge` would test has grown enough to count as opened."""
        pairs = screen(
            judge.judgeable[metric], MAIN_GAPS[metric], self.audit.study
        ).likeliest_gaps()
        sizes = (
            [model.plain_gap(attribute, a.key, b.key, metric) for model in (self.before, after)]
            for a, b in pairs
        )
        return any(self._is_past_earlier(attribute, metric, old, new) for old, new in sizes)

    def _is_opened(self, gap: OtherGap, attribute: AttributeAudit) -> bool:
        """Say whether a gap has grown, and past the attribute's largest in its measure."""
        change = gap.change
        return (change.verdict == "worse" or change.overshoots) and self._is_past_earlier(
            attribute, gap.metric, change.before.value, change.after.value
        )

    def _is_past_earlier(
        self, attribute: AttributeAudit, metric: str, old: float, new: float
    ) -> bool:
        known = (p for p in (attribute.worst, *attribute.beside) if p.metric == metric)
        earlier = [old, *(p.gap.estimate.value for p in known if p.gap.verdict == "gap")]
        return all(self._has_grown(metric, was, new) for was in earlier if not np.isnan(was))

    def _has_grown(self, metric: str, old: float, new: float) -> bool:
        measure = MAIN_GAPS[metric]
        was, now, limit = measure.size(np.array([old, new, measure.tolerance(self.audit.study)[1]]))
        return bool(now - was >= _WORTH_TELLING * limit)

    def _also_wider(self, aim: Aim, after: ModelFigures) -> Iterator[OtherGap]:
        for metric in (key for key in MAIN_GAPS if key not in self.audit.leads):
            old, new = (
                model.plain_gap(aim.attribute, aim.worse.key, aim.better.key, metric)
                for model in (self.before, after)
            )
            if self._has_grown(metric, old, new):
                other = self._other_gap(aim.attribute, metric, aim.worse, aim.better, after)
                if other.change.verdict == "worse":
                    yield other

    def _aims_beside(self, aim: Aim) -> Iterator[Aim]:
        """Yield the attribute's gaps in the other measures that its verdict rests on."""
        for pair in aim.attribute.beside:
            if pair.metric in self.audit.leads and pair.metric != aim.metric:
                yield Aim(self.audit, aim.attribute, pair.metric, pair.worse, pair.better, True)

    def _takes_from_better(self, aim: Aim, after: ModelFigures) -> bool:
        """Say whether the gap narrowed, and the better-served group lost, both beyond chance."""
        if self.change(aim, aim.metric, after).verdict != "better":
            return False
        figure = MAIN_GAPS[aim.metric].of
        lost = self._side(aim, aim.better, after).figure.change
        return not lost.covers(0) and figure.direction(self.audit.study.use) * lost.value < 0

    def _levelled(self, aim: Aim, after: ModelFigures) -> GroupAudit | None:
        """Return the better-served group, if the gap narrowed by levelling it down.

        Gains are weighed against losses in students, since a point of a small group is few of them.
        """
        if not self._takes_from_better(aim, after):
            return None
        figure, gains = MAIN_GAPS[aim.metric].of, []
        for group in (group for group in aim.attribute.groups if group.n):
            old, new = (
                model.group(aim.attribute.name, group).figures[figure.key].value
                for model in (self.before, after)
            )
            gain = figure.direction(self.audit.study.use) * np.nan_to_num(new - old)
            gains.append(gain * len(figure.counted_among(group.sample)))
        gained, lost = np.maximum(gains, 0).sum(), -np.minimum(gains, 0).sum()
        return aim.better if gained < _LEAST_GAIN * lost else None


def _unmeasured(reason: Estimate) -> Change:
    return Change(reason, reason, reason)
