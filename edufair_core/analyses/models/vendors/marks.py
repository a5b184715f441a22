"""Predicted marks from several scorers, whose errors are paired by student."""

from dataclasses import dataclass, replace

import numpy as np

from edufair_core.analyses.marks.audit import judge_marks, measure_marks
from edufair_core.analyses.marks.scores import baseline_marks
from edufair_core.analyses.models.vendors.contest import Duel, GapChange
from edufair_core.analyses.models.vendors.entrants import Doubt, Entrant, Field
from edufair_core.arrays import Floats
from edufair_core.auditing.measures.marks import MARK_LEADS, errors_of, rise_in_rmse
from edufair_core.auditing.result import Audit, GroupAudit
from edufair_core.auditing.verdicts.no_verdict import runs_backwards
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.inputs.score_source import ScoreSource
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.progress import Progress
from edufair_core.stats.uncertainty.estimate import Estimate, agreeing_p_value
from edufair_core.stats.uncertainty.means import Mean, mean_difference
from edufair_core.stats.uncertainty.resampling import freedom_of
from edufair_core.study import Study

# Two careful human markers seldom correlate above 0.9.
_MOST_HONEST_CORRELATION = 0.99
_TRUSTED_FROM = 100
_NOTHING = 1e-12


class MarkField(Field):
    yardstick_name = "Plain linear model"

    def audit_supplied(self, source: ScoreSource, study: Study, progress: Progress) -> Audit:
        return self._audit(replace(self.own.cohort, score_source=source), study, progress)

    def audit_yardstick(self, progress: Progress) -> Audit:
        study = self.own.study.updated(model="logistic", validation="folds")
        return self._audit(self.for_yardstick(self.own.cohort), study, progress)

    def _audit(self, cohort: Cohort, study: Study, progress: Progress) -> Audit:
        rows, marks = self.own.scores.rows, baseline_marks(cohort, study, progress)
        scores = Scores(rows, marks.score[np.searchsorted(marks.rows, rows)])
        return judge_marks(measure_marks(cohort, scores, study, progress), study)

    def doubt_of(self, audit: Audit) -> Doubt | None:
        if runs_backwards(audit):
            return Doubt("gives lower marks to better work")
        if audit.unsound:
            return Doubt("seems to be on another scale than the marks, and needs rescaling")
        if audit.overall.figures["correlation"].value >= _MOST_HONEST_CORRELATION:
            return Doubt("matches the real marks too well to be a prediction", may_be_trusted=True)
        return None


@dataclass(frozen=True, eq=False)
class MarkDuel(Duel):
    @classmethod
    def of(cls, shown: dict[Entrant, Audit]) -> "MarkDuel":
        return cls()

    def in_merit(self, first: Entrant, second: Entrant) -> tuple[Estimate, float]:
        sample = first.audit.overall.sample
        estimate = rise_in_rmse(second.audit, first.audit)
        if not (half := estimate.high - estimate.value) > 0:
            return estimate, 1.0
        return estimate, agreeing_p_value(estimate.value, half, freedom_of(sample))

    def in_gap(
        self, first: Entrant, second: Entrant, name: str, metric: str, keys: tuple[str, str]
    ) -> GapChange:
        groups = [first.audit.attribute(name).group(key) for key in keys]
        measure, audits = MARK_LEADS[metric], (first.audit, second.audit)
        ours, theirs = (own.attribute(name).compare(*keys, metric).estimate.value for own in audits)

        def combined(sign: int) -> tuple[Estimate, float]:
            """Return the gap between the groups in the first's parts plus or less the second's."""
            parts = ([_parts(own, group, measure.is_ratio) for own in audits] for group in groups)
            own, other = (
                Mean.of(a + sign * b, group.sample)
                for (a, b), group in zip(parts, groups, strict=True)
            )
            return mean_difference(own, other, _TRUSTED_FROM)

        change, p_value = combined(-1)
        if opposite := measure.signed(ours) * measure.signed(theirs) < 0:
            p_value = combined(1)[1]
        if measure.is_ratio and change.defined:
            # The ratios were compared as logarithms.
            half = (change.high - change.value) * (ours + theirs) / 2
            change = Estimate(ours - theirs, ours - theirs - half, ours - theirs + half)
        return GapChange(change, p_value, (ours, theirs), opposite)

    def worst_service(self, audit: Audit, groups: tuple[GroupAudit, ...], metric: str) -> float:
        """A scorer that errs alike for all by ignoring the work serves nobody better."""
        return -max(abs(group.figures[MARK_LEADS[metric].figure].value) for group in groups)


def _parts(audit: Audit, group: GroupAudit, as_size: bool) -> Floats:
    """Return numbers whose mean is the group's mean error, or the logarithm of its typical error.

    The second are the first-order terms of that logarithm, which is the delta method.
    """
    errors = errors_of(audit)[group.rows]
    if not as_size:
        return errors
    square = max(float(np.average(errors**2, weights=group.sample.weight)), _NOTHING)
    return np.asarray((errors**2 / square - 1 + np.log(square)) / 2)
