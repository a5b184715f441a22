"""Measuring any scores of the same rows with the same redraws, so that all are comparable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.auditing.distances import redraws_of
from edufair_core.auditing.measures import GAPS, gap_size
from edufair_core.auditing.openings import Opening, StrataWatch
from edufair_core.auditing.ranking import scored_sample
from edufair_core.auditing.replicates import Replicates
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.needs import can_be_judged, class_size
from edufair_core.metrics.resampling import area_between
from edufair_core.metrics.roc import abroca
from edufair_core.metrics.sample import Sample
from edufair_core.scoring.scores import Scores
from edufair_core.study import Study


@dataclass(frozen=True, eq=False)
class Figure:
    """`draws` are as `Redraws` gives them. `noise` bounds each redraw's error. NaN if undefined.

    `slack` is half a student's worth of a rate, so that a few changed decisions prove nothing.
    """

    draws: Floats
    noise: Floats
    slack: float = 0.0

    @property
    def value(self) -> float:
        return float(self.draws[0, 0])

    @classmethod
    def mean(cls, figures: Sequence["Figure"]) -> "Figure":
        return cls(
            np.mean([figure.draws for figure in figures], axis=0),
            np.mean([figure.noise for figure in figures], axis=0),
            float(np.mean([figure.slack for figure in figures])),
        )


@dataclass(frozen=True, eq=False)
class Measurement:
    """Gaps are mean sizes over the groups that are large enough to judge."""

    auc: Figure
    accuracy: Figure
    abroca: Figure
    gaps: Mapping[str, Figure]
    """The lead metric, by attribute."""
    largest: float
    service: Floats
    flagged: Bools
    opening: Opening | None

    @classmethod
    def mean(cls, repeats: Sequence["Measurement"]) -> "Measurement":
        return cls(
            Figure.mean([one.auc for one in repeats]),
            Figure.mean([one.accuracy for one in repeats]),
            Figure.mean([one.abroca for one in repeats]),
            {name: Figure.mean([one.gaps[name] for one in repeats]) for name in repeats[0].gaps},
            float(np.mean([one.largest for one in repeats])),
            np.mean([one.service for one in repeats], axis=0),
            np.concatenate([one.flagged for one in repeats]),
            next((one.opening for one in repeats if one.opening), None),
        )


class _Group:
    def __init__(self, everyone: Sample, rows: Ints, study: Study) -> None:
        self._rows, self.sample = rows, everyone.take(rows)
        self._redraws = redraws_of(self.sample, rows, study)

    def replicates(self, score: Floats, flagged: Bools) -> Replicates:
        sample = replace(self.sample, score=score[self._rows])
        return Replicates(self._redraws, sample, flagged[self._rows])


class Yardstick:
    """The first of the groupings is the one that the recipes act for."""

    def __init__(
        self,
        cohort: Cohort,
        groupings: Sequence[Grouping],
        baseline: Scores,
        study: Study,
        lead: str,
        watch: StrataWatch,
    ) -> None:
        self._cohort, self._study, self._lead, self._watch = cohort, study, lead, watch
        everyone = scored_sample(cohort, baseline)
        self._everyone = _Group(everyone, np.arange(len(everyone)), study)
        self._groups: dict[str, list[_Group]] = {}
        for grouping in groupings:
            members = grouping.take(baseline.rows).members()
            members.insert(0, members.pop(grouping.reference))
            present = [rows for rows in members if len(rows) and len(members[0])]
            self._groups[grouping.name] = [_Group(everyone, rows, study) for rows in present]

    def measure(self, repeats: Sequence[Scores]) -> Measurement:
        return Measurement.mean([self._measure(scores) for scores in repeats])

    def _measure(self, scores: Scores) -> Measurement:
        _, flagged = scores.decide(self._cohort, self._study)
        everyone = self._everyone.replicates(scores.score, flagged)
        auc, accuracy = everyone.figure("auc"), everyone.figure("accuracy")
        target, *others = self._groups
        lead, service = self._gaps(target, self._lead, scores.score, flagged)
        areas = (
            lead
            if self._lead == "abroca"
            else self._gaps(target, "abroca", scores.score, flagged)[0]
        )
        gaps = {name: self._gaps(name, self._lead, scores.score, flagged)[0] for name in others}
        return Measurement(
            auc=Figure(auc, auc[1:] - auc[0]),
            accuracy=Figure(accuracy, accuracy[1:] - accuracy[0]),
            abroca=Figure.mean(areas),
            gaps={name: Figure.mean(found) for name, found in ({target: lead} | gaps).items()},
            largest=max(figure.value for figure in lead),
            service=np.array(service),
            flagged=flagged,
            opening=self._watch.opening(self._everyone.sample, flagged),
        )

    def _gaps(
        self, attribute: str, metric: str, score: Floats, flagged: Bools
    ) -> tuple[list[Figure], list[Floats]]:
        """The gap and the service of each group that can be judged; else one undefined gap."""
        groups, figures, service = self._groups[attribute], [], []
        reference = groups[0].replicates(score, flagged) if groups else None
        for group in groups[1:]:
            samples = group.sample, groups[0].sample
            if reference and all(can_be_judged(metric, sample) for sample in samples):
                students = min(class_size(metric, sample) for sample in samples)
                own = group.replicates(score, flagged)
                figures.append(_gap(metric, own, reference, students))
                service.append(own.service(metric, reference))
        nothing = np.full((self._study.resamples + 1, 2 if self._cohort.clustering else 1), np.nan)
        return figures or [Figure(nothing, nothing[1:])], service


def _gap(metric: str, own: Replicates, reference: Replicates, students: float) -> Figure:
    signed = own.gap(metric, reference)
    if metric == "abroca":
        between = own.between_curves(reference)
        exact = abroca(own.curve, reference.curve)
        return Figure(signed - signed[0] + exact, area_between(between[1:], between[0]))
    size, slack = gap_size(metric, signed), 0.5 / students
    if GAPS[metric].unit == "ratio":
        signed = size * np.sign(signed - 1)
        slack /= max(1e-9, *(side.figure(GAPS[metric].figure)[0, 0] for side in (own, reference)))
    return Figure(size, np.abs(signed[1:] - signed[0]), slack)
