"""The part of an audit that no cut-off changes: ROC curves, score distributions, calibration.

What is resampled is kept here, which is why moving the cut-off is instant.
"""

from dataclasses import dataclass, replace

import numpy as np

from edufair_core.arrays import Ints
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS
from edufair_core.auditing.measures.distances import Distances, GroupWithRedraws, TwoGroups
from edufair_core.auditing.measures.figure_kinds import ScoreFigure, why_no_curve
from edufair_core.auditing.result import GroupAudit
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.design.strata import Strata, strata_of
from edufair_core.cohort.groups import Grouping
from edufair_core.modelling.scores import Scores
from edufair_core.runtime.progress import Progress
from edufair_core.stats import roc
from edufair_core.stats.calibration import CalibrationError
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.estimate import Estimate, undefined
from edufair_core.stats.uncertainty.proportions import Proportion
from edufair_core.study import Study


@dataclass(frozen=True, eq=False)
class RankedAttribute:
    grouping: Grouping
    reference: GroupAudit
    others: tuple[GroupAudit, ...]
    distances: Distances


@dataclass(frozen=True, eq=False)
class Ranking:
    scores: Scores
    overall: GroupAudit
    attributes: tuple[RankedAttribute, ...]
    classes: int
    strata: tuple[Strata, ...]
    """The codes of these strata go by the scored rows."""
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
    """Work out every figure and gap of the scores that no cut-off changes.

    With several `classes`, this is one of so many audits that are judged together. `only` names the
    one attribute that is wanted, whose verdict is as it would be among the others.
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
        groups = [replace(group, phrase=grouping.people(group.label)) for group in groups]
        reference = GroupWithRedraws(groups.pop(grouping.reference), study)
        distances = Distances(cohort, ranker.sample, study)
        others = []
        for group in groups:
            progress.report("Measuring what chance alone would give", done, comparisons)
            others.append(
                with_score_gaps(TwoGroups(GroupWithRedraws(group, study), reference, distances))
            )
            done += 1
        attributes.append(RankedAttribute(grouping, reference.group, tuple(others), distances))
    overall = ranker.group("all", "all students", -1, np.arange(len(rows)))
    strata = tuple(replace(own, codes=own.codes[rows]) for own in strata_of(cohort, study))
    return Ranking(scores, overall, tuple(attributes), classes, strata, ranker.among_eligible(rows))


def with_score_gaps(two: TwoGroups) -> GroupAudit:
    """Return the first of the two groups with the gaps that no cut-off changes."""
    gaps = {key: gap.estimate(two) for key, gap in GAPS.items() if not gap.needs_cutoff}
    return replace(two.own.group, gaps=gaps)


@dataclass(frozen=True, eq=False)
class Ranker:
    """Works out the figures that no cut-off changes, for any group of the scored rows."""

    cohort: Cohort
    sample: Sample
    study: Study

    def group(self, key: str, label: str, position: int, rows: Ints) -> GroupAudit:
        sample = self.sample.take(rows)
        curve = None if why_no_curve(self.cohort, sample) else roc.roc_curve(sample)
        measured: dict[str, Proportion | CalibrationError] = {}
        figures: dict[str, Estimate] = {}
        for figure in FIGURES.values():
            if not isinstance(figure, ScoreFigure):
                continue
            if reason := figure.why_undefined(self.cohort, sample):
                figures[figure.key] = undefined(reason)
            else:
                measured[figure.key] = figure.estimate(sample, curve)
        figures |= {name: figure.interval() for name, figure in measured.items()}
        return GroupAudit(key, label, position, rows, sample, curve, figures, measured)

    def among_eligible(self, rows: Ints) -> dict[str, Estimate]:
        """Return the areas among eligible students, and the AUC of eligibility alone."""
        if (derivation := self.cohort.facts.derivation) is None:
            return {}
        eligible = derivation.eligible[self.cohort.rows[rows]] | self.sample.outcome
        among = self.group("", "", -1, np.flatnonzero(eligible))
        if min(side.students for side in among.sample.classes) < self.study.min_group_size:
            return dict.fromkeys(
                ("auc", "pr_auc", "auc_of_eligibility"), undefined("too few students")
            )
        alone = replace(self.sample, score=eligible.astype(float))
        figures = {name: among.figures[name] for name in ("auc", "pr_auc")}
        return figures | {"auc_of_eligibility": roc.auc(alone, roc.roc_curve(alone)).interval()}
