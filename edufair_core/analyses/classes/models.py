"""A forest and a multinomial regression on the same folds, beside two ways of guessing."""

from dataclasses import dataclass

import numpy as np

from edufair_core.analyses.classes.audit import TOP, ClassAudit, Tally, tally
from edufair_core.analyses.classes.scores import ClassScores, class_scores
from edufair_core.arrays import Floats
from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress
from edufair_core.stats.uncertainty.estimate import Estimate, Z, exact, undefined
from edufair_core.vocabulary import LEARNERS, Learner

_COMPARED: tuple[Learner, ...] = ("logistic", "random-forest")


@dataclass(frozen=True, eq=False)
class ClassModelRow:
    """One model's results. `by_class` is the share of each class that it predicts correctly."""

    id: str
    name: str
    accuracy: Estimate
    top_accuracy: Estimate
    by_class: Floats


@dataclass(frozen=True, eq=False)
class ClassModels:
    classes: tuple[str, ...]
    trained: tuple[ClassModelRow, ...]
    """The most accurate first."""
    baselines: tuple[ClassModelRow, ClassModelRow]
    lead: Estimate
    """The first model's accuracy less the second's, on the same students."""

    @property
    def sentences(self) -> list[str]:
        (best, second, *_), (majority, weighted) = self.trained, self.baselines
        chance = "more than chance explains" if self.lead.low > 0 else "a lead that could be chance"
        return [
            f"{best.name} names the right class for {best.accuracy.value:.1%} of students, against "
            f"{second.accuracy.value:.1%} for {second.name}: {chance}.",
            f"Always naming the commonest class gives {majority.accuracy.value:.1%}, and guessing "
            f"in proportion to the classes {weighted.accuracy.value:.1%}.",
        ]


def compare_class_models(found: ClassAudit, progress: Progress) -> ClassModels:
    cohort, study, everyone = found.cohort, found.study, found.overall.group
    if not found.scores.folds:
        raise InputError("To compare models of many classes, have a model trained here.")
    learners, scores = (
        list(dict.fromkeys([*_COMPARED, study.learner])),
        dict[Learner, ClassScores](),
    )
    for learner in learners:
        progress.report(f"Training {LEARNERS[learner]}", len(scores), len(learners))
        own = study.updated(model=learner)
        ready = learner == study.learner
        scores[learner] = found.scores if ready else class_scores(cohort, own, progress.inner())
    tallies = {learner: tally(cohort, own, everyone) for learner, own in scores.items()}
    learners.sort(key=lambda learner: -tallies[learner].accuracy.value)
    label, sample = found.classes.label[found.scores.rows], everyone.sample
    first, second = (scores[learner].predicted == label for learner in learners[:2])
    gain, share = first.astype(float) - second, sample.weight / sample.weight.sum()
    lead = float(share @ gain)
    half = Z * float(np.linalg.norm(sample.per_student(share * (gain - lead))))
    if sample.clusters:
        half = max(half, sample.clusters.spread_of_mean(gain, sample.weight).half_width())
    return ClassModels(
        found.classes.names,
        tuple(_row(learner, tallies[learner]) for learner in learners),
        _baselines(found.overall.real),
        Estimate(lead, lead - half, lead + half),
    )


def _row(learner: Learner, own: Tally) -> ClassModelRow:
    with np.errstate(invalid="ignore"):
        by_class = own.confusion.diagonal() / own.confusion.sum(axis=1)
    return ClassModelRow(learner, LEARNERS[learner], own.accuracy, own.top_accuracy, by_class)


def _baselines(shares: Floats) -> tuple[ClassModelRow, ClassModelRow]:
    """Return the expected results of naming the commonest class, and of guessing by `shares`."""
    top, commonest = np.sort(shares)[-TOP:].sum(), np.eye(len(shares))[shares.argmax()]
    return (
        ClassModelRow(
            "majority", "Always the commonest", exact(shares.max()), exact(top), commonest
        ),
        ClassModelRow(
            "weighted-random",
            "Guessing in proportion",
            exact(float(shares @ shares)),
            undefined("it ranks no classes"),
            shares,
        ),
    )
