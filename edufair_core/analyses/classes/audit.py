"""`ClassAudit`: every class against the rest, and how right the predictions are in each group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from edufair_core.analyses.classes.scores import ClassScores
from edufair_core.arrays import Floats, Ints
from edufair_core.auditing.decisions import decide
from edufair_core.auditing.ranking import Ranking, rank
from edufair_core.auditing.result import Audit, GroupAudit, Verdict
from edufair_core.auditing.verdicts.rules import overall_verdict
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.needs import ANY_STUDENTS
from edufair_core.cohort.outcomes.classes import Classes, against_rest
from edufair_core.lazy import lazy
from edufair_core.runtime.progress import Progress
from edufair_core.stats.rates import share_of
from edufair_core.stats.uncertainty.clusters import Spread
from edufair_core.stats.uncertainty.estimate import Estimate, undefined
from edufair_core.study import Study

TOP = 3
_LEAST_FOR_STEERING = 20


@dataclass(frozen=True, eq=False)
class Tally:
    """One group's predictions. `confusion` is the weight by real (rows) and predicted class."""

    group: GroupAudit
    confusion: Floats
    accuracy: Estimate
    top_accuracy: Estimate
    excess_variance: Floats
    """For each class, the variance of the predicted share minus the real share."""
    excess_spreads: tuple[Spread, ...]
    """The spread of that difference over clusters, if there are any."""

    @property
    def real(self) -> Floats:
        return np.asarray(self.confusion.sum(axis=1) / self.confusion.sum())

    @property
    def predicted(self) -> Floats:
        return np.asarray(self.confusion.sum(axis=0) / self.confusion.sum())


@dataclass(frozen=True, eq=False)
class Steering:
    """How much more a class is over-predicted for a group than for the reference."""

    own: Tally
    reference: Tally
    index: int
    value: float
    adjusted_p_value: float


@dataclass(frozen=True, eq=False)
class ClassAudit:
    cohort: Cohort
    study: Study
    scores: ClassScores
    audits: tuple[Audit, ...]
    """One for each class, in which flagged means predicted to be of that class."""

    @property
    def classes(self) -> Classes:
        return Classes.of(self.cohort.outcome)

    @property
    def attributes(self) -> list[str]:
        return [attribute.name for attribute in self.audits[0].attributes]

    def verdict(self, attribute: str) -> Verdict:
        return overall_verdict(audit.attribute(attribute).verdict for audit in self.audits)

    @lazy
    def overall(self) -> Tally:
        return tally(self.cohort, self.scores, self.audits[0].overall)

    @lazy
    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        """Each attribute's tallies, with the reference first. Withheld groups are left out."""
        return {
            attribute.name: [tally(self.cohort, self.scores, g) for g in attribute.groups if g.n]
            for attribute in self.audits[0].attributes
        }

    def steering(self, attribute: str) -> list[Steering]:
        """Compare each group's over-prediction of each class with the reference's.

        The largest difference comes first. P-values have Bonferroni's correction.
        """
        tallies, found = self.tallies[attribute], []
        if not self.audits[0].attribute(attribute).reference.n:
            return []
        reference, *others = tallies
        for own in others:
            students = min(side.group.sample.effective_students for side in (own, reference))
            samples = own.group.sample, reference.group.sample
            spread_out = all(ANY_STUDENTS.is_met_by(sample) for sample in samples)
            if students < _LEAST_FOR_STEERING - 1e-6 or not spread_out:
                continue
            values = own.predicted - own.real - (reference.predicted - reference.real)
            # One student's worth is added, so that a group without any error proves nothing.
            errors = np.sqrt(own.excess_variance + reference.excess_variance + students**-2)
            p_values = 2 * scipy.stats.t.sf(np.abs(values) / errors, students - 1)
            for index, (a, b) in enumerate(
                zip(own.excess_spreads, reference.excess_spreads, strict=True)
            ):
                p_values[index] = max(p_values[index], (a - b).p_value(values[index]))
            found += [
                Steering(own, reference, index, value, min(1.0, p * self.audits[0].comparisons))
                for index, (value, p) in enumerate(zip(values, p_values, strict=True))
            ]
        return sorted(found, key=lambda item: -abs(item.value))


def tally(cohort: Cohort, scores: ClassScores, group: GroupAudit) -> Tally:
    classes = Classes.of(cohort.outcome)
    count, label = len(classes.names), classes.label[scores.rows]
    real, predicted = label[group.rows], scores.predicted[group.rows]
    weight, clusters = group.sample.weight, group.sample.clusters

    def by_student(of: Ints) -> Floats:
        return group.sample.tabulate(of, count) / float(weight.sum())

    excess, size = by_student(predicted) - by_student(real), group.sample.per_student(weight)
    influence = excess - np.outer(size / weight.sum(), excess.sum(axis=0))
    top = undefined("the given predictions rank no classes")
    if scores.folds:
        top = share_of(scores.among_top(label, TOP)[group.rows], group.sample).interval()
    return Tally(
        group,
        np.bincount(real * count + predicted, weight, count**2).reshape(count, count).astype(float),
        share_of(real == predicted, group.sample).interval(),
        top,
        np.square(influence).sum(axis=0),
        tuple(
            clusters.spread_of_mean(1.0 * (predicted == index) - (real == index), weight)
            for index in range(count)
            if clusters
        ),
    )


def rank_classes(
    cohort: Cohort, scores: ClassScores, study: Study, progress: Progress
) -> list[Ranking]:
    count, rankings = scores.probability.shape[1], []
    for index in range(count):
        progress.report("Auditing each class against the rest", index, count)
        own = against_rest(cohort, index), scores.of_class(index)
        rankings.append(rank(*own, study, progress.inner(), count))
    return rankings


def decide_classes(
    cohort: Cohort, scores: ClassScores, rankings: Sequence[Ranking], study: Study
) -> ClassAudit:
    plain = study.without("cutoff", "flag_share")
    audits = (decide(against_rest(cohort, i), ranking, plain) for i, ranking in enumerate(rankings))
    return ClassAudit(cohort, study, scores, tuple(audits))
