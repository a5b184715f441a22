"""The part of an audit that no cut-off changes: ROC curves, score distributions, calibration.

What is resampled is kept here, which is why moving the cut-off is instant.
"""

from dataclasses import dataclass, replace

import numpy as np

from edufair_core.arrays import Ints
from edufair_core.auditing.distances import NOBODY, Areas, Redrawn, madd, score_span
from edufair_core.auditing.gaps import figure_gap
from edufair_core.auditing.result import GroupAudit
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.strata import Strata, strata_of
from edufair_core.lazy import lazy
from edufair_core.metrics import roc
from edufair_core.metrics.calibration import CalibrationError, calibration_error
from edufair_core.metrics.estimate import Estimate, undefined
from edufair_core.metrics.proportions import Proportion
from edufair_core.metrics.sample import Sample
from edufair_core.progress import Progress
from edufair_core.scoring.scores import Scores
from edufair_core.study import Study

NO_OUTCOMES = "must wait for outcomes"


@dataclass(frozen=True, eq=False)
class RankedAttribute:
    grouping: Grouping
    reference: GroupAudit
    others: tuple[GroupAudit, ...]
    areas: Areas


@dataclass(frozen=True, eq=False)
class Ranking:
    scores: Scores
    overall: GroupAudit
    attributes: tuple[RankedAttribute, ...]
    classes: int
    strata: tuple[Strata, ...]
    """Their codes go by the scored rows."""
    eligible: dict[str, Estimate]


def scored_sample(cohort: Cohort, scores: Scores) -> Sample:
    return cohort.sample(scores.rows, scores.score)


def rank(
    cohort: Cohort,
    scores: Scores,
    study: Study,
    progress: Progress,
    classes: int = 1,
    only: str | None = None,
) -> Ranking:
    """With several `classes`, this is one of so many audits that are judged together.

    `only` names the one attribute that is wanted. Its verdict is as it would be among the others.
    """
    rows, groupings = scores.rows, [cohort.grouping(only)] if only else cohort.groupings
    comparisons = sum(len(grouping.keys) - 1 for grouping in groupings)
    ranker = Ranker(cohort, scored_sample(cohort, scores), study)
    attributes, done = [], 0
    for grouping in groupings:
        groups = [
            ranker.group(grouping.keys[index], grouping.labels[index], index, members)
            for index, members in enumerate(grouping.take(rows).members())
        ]
        reference, areas = Redrawn(groups.pop(grouping.reference), study), Areas(study)
        others = []
        for group in groups:
            progress.report("Measuring what chance alone would give", done, comparisons)
            others.append(ranker.compared(group, reference, areas))
            done += 1
        attributes.append(RankedAttribute(grouping, reference.group, tuple(others), areas))
    overall = ranker.group("all", "all students", -1, np.arange(len(rows)))
    strata = tuple(replace(own, codes=own.codes[rows]) for own in strata_of(cohort, study))
    return Ranking(scores, overall, tuple(attributes), classes, strata, ranker.among_eligible(rows))


@dataclass(frozen=True, eq=False)
class Ranker:
    cohort: Cohort
    sample: Sample
    study: Study

    def group(self, key: str, label: str, position: int, rows: Ints) -> GroupAudit:
        sample, curve = self.sample.take(rows), None
        measured: dict[str, Proportion | CalibrationError] = {}
        figures: dict[str, Estimate] = {}
        if reason := self._no_curve(sample):
            figures = {"auc": undefined(reason), "pr_auc": undefined(reason)}
        else:
            curve = roc.roc_curve(sample)
            measured["auc"] = roc.auc(sample, curve)
            measured["pr_auc"] = roc.average_precision(sample, curve)
        if reason := self._no_calibration(sample):
            figures["calibration"] = undefined(reason)
        else:
            measured["calibration"] = calibration_error(sample)
        figures |= {name: figure.interval() for name, figure in measured.items()}
        return GroupAudit(key, label, position, rows, sample, curve, figures, measured)

    def compared(self, group: GroupAudit, reference: Redrawn, areas: Areas) -> GroupAudit:
        own = Redrawn(group, self.study)
        gaps = {
            "abroca": areas.of(own, reference),
            "auc_difference": figure_gap("auc", group, reference.group),
            "madd": madd(own, reference, self.cohort, self.span),
            "calibration_difference": figure_gap("calibration", group, reference.group),
        }
        return replace(group, gaps=gaps)

    def among_eligible(self, rows: Ints) -> dict[str, Estimate]:
        """Also the AUC of knowing nothing but who is eligible."""
        if self.cohort.definition is None:
            return {}
        eligible = self.cohort.definition.eligible[self.cohort.rows[rows]] | self.sample.outcome
        among = self.group("", "", -1, np.flatnonzero(eligible))
        if min(side.students for side in among.sample.classes) < self.study.min_group_size:
            return dict.fromkeys(
                ("auc", "pr_auc", "auc_of_eligibility"), undefined("too few students")
            )
        alone = replace(self.sample, score=eligible.astype(float))
        figures = {name: among.figures[name] for name in ("auc", "pr_auc")}
        return figures | {"auc_of_eligibility": roc.auc(alone, roc.roc_curve(alone)).interval()}

    @lazy
    def span(self) -> tuple[float, float]:
        return score_span(self.cohort, self.sample)

    def _no_curve(self, sample: Sample) -> str:
        words = self.cohort.words
        if not self.cohort.outcome_known:
            return NO_OUTCOMES
        if self.cohort.scale.kind == "decision":
            return "a yes/no decision does not rank students"
        if sample.outcome.all() or not sample.outcome.any():
            return f"no students {words.negative if sample.outcome.any() else words.positive}"
        return ""

    def _no_calibration(self, sample: Sample) -> str:
        if not self.cohort.outcome_known:
            return NO_OUTCOMES
        if self.cohort.scale.kind != "probability":
            return "the scores are not probabilities"
        return "" if len(sample) else NOBODY
