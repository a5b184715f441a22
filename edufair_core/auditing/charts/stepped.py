"""An audit's curves for a report, in steps of at least `min_group_size` students."""

from dataclasses import dataclass, replace
from math import ceil, floor, log2

import numpy as np

from edufair_core.arrays import Floats
from edufair_core.auditing.charts import exact
from edufair_core.auditing.charts.exact import MOST_LINES, drawn_groups
from edufair_core.auditing.disclosure.protection import need_protected
from edufair_core.auditing.measures.distances import score_span
from edufair_core.auditing.result import AttributeAudit, Audit, GroupAudit
from edufair_core.document.charts import LineChart
from edufair_core.lazy import lazy
from edufair_core.stats.roc import roc_curve
from edufair_core.stats.round_numbers import round_step
from edufair_core.stats.stepping import candidate_cutoffs, safe_cutoffs

MOST_PAIRS_DRAWN = 3
# Over all curves of an audit, and then of one curve as a power of 2.
_MOST_POINTS = 400
_HALVINGS = (3, 6)
_MOST_AREA_LOST = 0.04
_EVERYBODY = ("", "")


@dataclass(frozen=True, eq=False)
class SteppedCharts:
    """All curves of one set of scores must come from one of these, which keeps them apart."""

    audit: Audit
    other: Audit | None = None
    """The same students' audit on the other side of debiasing."""

    def __post_init__(self) -> None:
        need_protected(self.audit)

    @lazy
    def _cutoffs(self) -> dict[tuple[str, str], Floats]:
        """By attribute and group."""
        audit, sample = self.audit, self.audit.overall.sample
        audits = [audit, self.other] if self.other else [audit]
        sets = {_EVERYBODY: np.ones(len(sample), dtype=bool)}
        for own in audits:
            for attribute in own.attributes:
                many = sum(group.n > 0 for group in attribute.others) > MOST_LINES
                for group in drawn_groups(own, attribute)[: MOST_PAIRS_DRAWN + 1 if many else None]:
                    rows = np.zeros(len(sample), dtype=bool)
                    rows[group.rows] = True
                    sets[attribute.name, group.key] = rows
        halvings = int(np.clip(log2(_MOST_POINTS / len(sets)), *_HALVINGS))
        found = safe_cutoffs(
            sample.score,
            sample.student,
            [own.flagged for own in audits],
            list(sets.values()),
            candidate_cutoffs(sample.score, audit.cutoff, halvings),
            audit.study.min_group_size,
        )
        return dict(zip(sets, found, strict=True))

    def _cutoffs_of(self, attribute: AttributeAudit, group: GroupAudit) -> Floats:
        return self._cutoffs.get((attribute.name, group.key), np.empty(0))

    def _stepped(self, attribute: AttributeAudit, group: GroupAudit) -> GroupAudit:
        return _in_steps(group, self._cutoffs_of(attribute, group))

    @lazy
    def overall(self) -> GroupAudit:
        return _in_steps(self.audit.overall, self._cutoffs[_EVERYBODY])

    @property
    def note(self) -> str:
        least = self.audit.study.min_group_size
        return (
            f"So that no student can be read off them, curves move in steps of at least {least} "
            "students, and are left out where there are too few. The figures are exact."
        )

    def roc(self, attribute: AttributeAudit) -> LineChart | None:
        stepped = replace(
            attribute,
            reference=self._stepped(attribute, attribute.reference),
            others=tuple(self._stepped(attribute, group) for group in attribute.others),
        )
        return shareable(exact.roc_chart(self.audit, stepped))

    def abroca(
        self, attribute: AttributeAudit, group: GroupAudit, title: str = "ROC curves"
    ) -> LineChart | None:
        own, reference = (self._stepped(attribute, side) for side in (group, attribute.reference))
        return shareable(exact.abroca_chart(own, reference, title))

    def abroca_after(self, after: "SteppedCharts", name: str, key: str) -> LineChart | None:
        """A group that is ranked as before keeps its steps, or the two could be subtracted."""
        old, new = self.audit.attribute(name), after.audit.attribute(name)

        def stepped(was: GroupAudit, now: GroupAudit) -> GroupAudit:
            if was.curve and now.curve and np.array_equal(was.curve.step, now.curve.step):
                return replace(now, curve=self._stepped(old, was).curve)
            return after._stepped(new, now)

        group, reference = (
            stepped(old.group(key), new.group(key)),
            stepped(old.reference, new.reference),
        )
        return shareable(exact.abroca_chart(group, reference, "After"))

    def calibration(self, attribute: AttributeAudit, group: GroupAudit) -> LineChart | None:
        pair = [self._stepped(attribute, own) for own in (attribute.reference, group)]
        chart = exact.calibration_chart(self.audit, pair)
        # One point for each group would only repeat the table.
        return shareable(chart) if chart and any(len(own.x) > 1 for own in chart.lines) else None

    def density(self, attribute: AttributeAudit, group: GroupAudit) -> LineChart | None:
        gap = group.gaps["madd"]
        reference = attribute.reference
        cutoffs = np.intersect1d(
            self._cutoffs_of(attribute, reference), self._cutoffs_of(attribute, group)
        )
        if not gap.estimate.defined or not len(cutoffs):
            return None
        wanted = np.linspace(*self._span, gap.bins + 1)[1:-1, None]
        edges = np.unique(cutoffs[np.abs(cutoffs - wanted).argmin(axis=1)])
        chart = exact.binned_density_chart(self.audit, group, reference, self._span, edges)
        # In bins of unequal width, a height is no longer a share.
        return shareable(replace(chart, y=replace(chart.y, title="Density", percent=False)))

    def tradeoff(self) -> LineChart | None:
        if len(cutoffs := self._cutoffs[_EVERYBODY]) < 2:
            return None
        # The curves start where everybody is flagged, which the tables give too.
        start, overall = self._span[0], self.audit.overall
        sample = replace(overall.sample, score=overall.sample.score.clip(start))
        audit, cutoffs = (
            replace(self.audit, overall=replace(overall, sample=sample)),
            np.append(start, cutoffs),
        )
        if audit.cohort.scale.bands:
            # A cut-off between two bands is drawn at the lowest band that it flags.
            cutoffs = np.ceil(cutoffs)
        return shareable(exact.swept_chart(audit, cutoffs, self._span))

    @lazy
    def _span(self) -> tuple[float, float]:
        """For scores without a fixed range, round ends that rest on no single student."""
        audit = self.audit
        if audit.cohort.scale.bands or audit.cohort.scale.kind == "probability":
            return score_span(audit.cohort, audit.overall.sample)
        cutoffs, means = np.concatenate(list(self._cutoffs.values())), self.overall.sample.score
        low = min(cutoffs.min(), 2 * means.min() - cutoffs.min())
        high = max(cutoffs.max(), 2 * means.max() - cutoffs.max())
        step = round_step((high - low) / 20 or 1.0)
        return step * (ceil(low / step) - 1), step * (floor(high / step) + 1)


def _in_steps(group: GroupAudit, cutoffs: Floats) -> GroupAudit:
    """The group as if each student had the mean score of their step."""
    if not group.n:
        return group
    sample = group.sample
    step = np.searchsorted(cutoffs, sample.score, side="right")
    means = np.bincount(step, sample.weight * sample.score) / np.bincount(step, sample.weight)
    sample = replace(sample, score=means[step])
    curve = roc_curve(sample) if group.curve and len(cutoffs) else None
    if curve and group.curve and abs(curve.auc - group.curve.auc) > _MOST_AREA_LOST:
        # So few steps would be mistaken for a worse model.
        curve = None
    return replace(group, sample=sample, curve=curve)


def shareable(chart: LineChart | None) -> LineChart | None:
    return chart and replace(chart, shareable=True)
