"""Scores for a yes or no, each of which fills a list of the same length."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.analyses.models.vendors.contest import Duel, GapChange
from edufair_core.analyses.models.vendors.entrants import Doubt, Entrant, Field
from edufair_core.arrays import Bools, Floats
from edufair_core.auditing.judging.judge import Aim, RemedyJudge
from edufair_core.auditing.judging.paired import Paired, figure_change
from edufair_core.auditing.measures.catalogue import OUTCOME_RATE, SELECTION_RATE, TPR
from edufair_core.auditing.measures.figure_kinds import RateFigure
from edufair_core.auditing.measures.replicates import Replicates
from edufair_core.auditing.pooling import decide_pooled
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.result import Audit, GroupAudit
from edufair_core.auditing.verdicts.pairs import service
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.inputs.score_source import ScoreSource
from edufair_core.debias.recipe import Recipe
from edufair_core.modelling.folds import study_splits
from edufair_core.modelling.scores import CrossFit, Scores
from edufair_core.runtime.progress import Progress
from edufair_core.stats import roc
from edufair_core.stats.uncertainty.estimate import Estimate, agreeing_p_value
from edufair_core.stats.uncertainty.resampling import freedom_of
from edufair_core.study import Study

# An AUC is too good to be true from the first of these, or if it is clearly above the second.
_PERFECT_AUC, _MOST_HONEST_AUC = 0.98, 0.95
# A yes or no is as good as a copy at an AUC that a ranking can reach honestly.
_MOST_HONEST_AUC_OF_A_DECISION = 0.9
_NEAR_THE_END = 0.05
_LEAST_NEAR_THE_END = 20


class ListField(Field):
    yardstick_name = "Plain logistic model"

    def audit_supplied(self, source: ScoreSource, study: Study, progress: Progress) -> Audit:
        rows, order = self.own.scores.rows, source.scores
        if source.own_cutoffs is not None and source.cutoff is not None:
            # A saved model's cut-offs for single groups are a part of it.
            order = order - np.where(
                np.isnan(source.own_cutoffs), source.cutoff, source.own_cutoffs
            )

        def scored(cohort: Cohort) -> tuple[Cohort, Scores, Floats]:
            scores = Scores(rows, source.scores[rows])
            return replace(cohort, score_source=source), scores, order[rows]

        return self._at_capacity(study, scored, progress)

    def audit_yardstick(self, progress: Progress) -> Audit:
        own = self.own
        study = own.study.updated(
            model="logistic", validation="folds", flag_share=own.flagged_share
        )

        def scored(cohort: Cohort) -> tuple[Cohort, Scores, Floats]:
            cohort = self.for_yardstick(cohort)
            splits = [split for split, _ in own.scores.folds] or study_splits(cohort, study)
            scores = CrossFit(cohort, study, splits, progress).scores(Recipe())
            return cohort, scores, scores.score

        return self._at_capacity(study, scored, progress)

    def doubt_of(self, audit: Audit) -> Doubt | None:
        sample, is_decision = audit.overall.sample, audit.cohort.scale.kind == "decision"
        area = roc.auc(sample, roc.roc_curve(sample)).interval()
        most = _MOST_HONEST_AUC_OF_A_DECISION if is_decision else _MOST_HONEST_AUC
        if area.value >= _PERFECT_AUC or area.low > most:
            return Doubt("matches the outcome too well to be a prediction", may_be_trusted=True)
        return None

    def _at_capacity(
        self,
        study: Study,
        scored: Callable[[Cohort], tuple[Cohort, Scores, Floats]],
        progress: Progress,
    ) -> Audit:
        """Flag as many as the `own` audit does. `scored` also gives what orders the list."""
        study, cohorts, rankings = study.updated(flag_share=self.own.flagged_share), [], []
        for draw in self.own.draws or [self.own]:
            cohort, scores, order = scored(draw.cohort)
            weight = cohort.weight[scores.rows]
            listed = _top(order, weight, float(weight[draw.flagged].sum()), study.seed)
            scores = replace(scores, own_cutoff=np.where(listed, -np.inf, np.inf))
            cohorts.append(cohort)
            rankings.append(rank(cohort, scores, study, progress))
        return decide_pooled(cohorts, rankings, study)


def _top(score: Floats, weight: Floats, places: float, seed: int) -> Bools:
    """Mark the highest scores until the places are filled. Equal scores go in an order by lot."""
    order = np.lexsort((np.random.default_rng(seed).random(len(score)), -score))
    last = int(np.abs(weight[order].cumsum()[:-1] - places).argmin())
    listed = np.zeros(len(score), dtype=bool)
    listed[order[: last + 1]] = True
    return listed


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


@dataclass(frozen=True, eq=False)
class ListDuel(Duel):
    """Compares lists on the same redraws of students and clusters."""

    judges: dict[Entrant, RemedyJudge]

    @classmethod
    def of(cls, shown: dict[Entrant, Audit]) -> "ListDuel":
        return cls({entrant: RemedyJudge(audit) for entrant, audit in shown.items()})

    def in_merit(self, first: Entrant, second: Entrant) -> tuple[Estimate, float]:
        everybody = first.audit.overall
        old, new = (self.judges[own].before.replicates("", everybody) for own in (second, first))
        lead = figure_change(_FOUND, Paired(second.audit.overall, everybody, (old, new)))
        if not (estimate := lead.change).defined or lead.doubt:
            return estimate, 1.0
        half = estimate.high - estimate.value
        return estimate, agreeing_p_value(estimate.value, half, freedom_of(everybody.sample))

    def in_gap(
        self, first: Entrant, second: Entrant, name: str, metric: str, keys: tuple[str, str]
    ) -> GapChange:
        judge = self.judges[second]
        attribute = judge.audit.attribute(name)
        own, other = map(attribute.group, keys)
        aim = Aim(judge.audit, attribute, metric, own, other, was_shown=True)
        change = judge.change(aim, metric, self.judges[first].before)
        gaps = change.after.value, change.before.value
        return GapChange(change.change, change.p_value, gaps, change.overshoots)

    def worst_service(self, audit: Audit, groups: tuple[GroupAudit, ...], metric: str) -> float:
        return service(audit, groups[0], metric)
