"""What a debiaser changed: before against after, paired on the same students."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan

import numpy as np

from edufair_core.auditing.judging.counts import Counts
from edufair_core.auditing.judging.figures import draws_of
from edufair_core.auditing.judging.judge import RemedyJudge
from edufair_core.auditing.judging.judgement import Judgement
from edufair_core.auditing.judging.paired import Change, Paired, figure_change, gap_change
from edufair_core.auditing.measures.catalogue import CHANGED_FIGURES, GAPS
from edufair_core.auditing.measures.distances import redraws_of
from edufair_core.auditing.measures.replicates import Replicates
from edufair_core.auditing.result import Audit, GroupAudit
from edufair_core.runtime.progress import Progress
from edufair_core.stats.uncertainty.estimate import ALPHA


@dataclass(frozen=True, eq=False)
class GroupChange:
    """`gaps` are against the reference group. A withheld group has no `counts`."""

    group: GroupAudit
    figures: Mapping[str, Change]
    gaps: Mapping[str, Change]
    counts: Counts | None


@dataclass(frozen=True, eq=False)
class AttributeChange:
    name: str
    reference: GroupChange
    others: tuple[GroupChange, ...]
    judgement: Judgement
    """Of the gap that the audit of the model as it stood leads with."""

    @property
    def lead(self) -> str:
        return self.judgement.metric

    @property
    def groups(self) -> tuple[GroupChange, ...]:
        return (self.reference, *self.others)


@dataclass(frozen=True, eq=False)
class BeforeAfter:
    before: Audit
    after: Audit
    overall: GroupChange
    attributes: tuple[AttributeChange, ...]

    @property
    def decisions_changed(self) -> int:
        return int(np.count_nonzero(self.before.flagged != self.after.flagged))

    def attribute(self, name: str) -> AttributeChange:
        return next(attribute for attribute in self.attributes if attribute.name == name)


def before_and_after(before: Audit, after: Audit, progress: Progress) -> BeforeAfter:
    """Compare two audits of the same students, figure by figure and gap by gap."""
    judge = RemedyJudge(before)
    remedy = judge.figures(draws_of(after), after.study)
    attributes: list[AttributeChange] = []
    for old, new in zip(before.attributes, after.attributes, strict=True):
        progress.report("Comparing before and after", len(attributes), len(before.attributes))
        reference = _Group(before, after, old.reference, new.reference)
        others = []
        for groups in zip(old.others, new.others, strict=True):
            progress.check()
            others.append(_Group(before, after, *groups).change(reference))
        judgement = judge.judge(judge.aim(old.name), remedy)
        attributes.append(AttributeChange(old.name, reference.change(), tuple(others), judgement))
    overall = _Group(before, after, before.overall, after.overall).change()
    return BeforeAfter(before, after, overall, tuple(attributes))


class _Group:
    """One group in both audits."""

    def __init__(self, before: Audit, after: Audit, old: GroupAudit, new: GroupAudit) -> None:
        self._old, self._new, self._comparisons = old, new, before.comparisons
        self._paired: Paired | None = None
        if old.n:
            redraws = redraws_of(old.sample, old.rows, before.study)
            was = Replicates(redraws, old.sample, before.flagged[old.rows])
            now = Replicates(redraws, new.sample, after.flagged[new.rows])
            self._paired = Paired(old, new, (was, now))

    def change(self, reference: "_Group | None" = None) -> GroupChange:
        gaps = {metric: self._gap(metric, reference) for metric in GAPS} if reference else {}
        if (paired := self._paired) is None:
            reasons = {figure.key: self._new.figures[figure.key] for figure in CHANGED_FIGURES}
            figures = {key: Change(reason, reason, reason) for key, reason in reasons.items()}
            return GroupChange(self._new, figures, gaps, None)
        figures = {figure.key: figure_change(figure, paired) for figure in CHANGED_FIGURES}
        counts = Counts.of(self._old.sample.outcome, *(side.flagged for side in paired.replicates))
        return GroupChange(self._new, figures, gaps, counts)

    def _gap(self, metric: str, reference: "_Group") -> Change:
        old, new = self._old.gaps[metric], self._new.gaps[metric]
        if self._paired is None or reference._paired is None:
            return Change(old.estimate, new.estimate, new.estimate)
        # A measure that gets no verdict has no adjusted p-value.
        is_adjusted = not isnan(old.adjusted_p_value)
        p_value = old.adjusted_p_value if is_adjusted else old.p_value * self._comparisons
        groups = self._paired, reference._paired
        return gap_change(GAPS[metric], (old, new), groups, p_value <= ALPHA, self._comparisons)
