"""Measuring any scores of the same rows with the same redraws, so that all are comparable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.auditing.measures.catalogue import ABROCA, ACCURACY, AUC, MAIN_GAPS
from edufair_core.auditing.measures.distances import redraws_of
from edufair_core.auditing.measures.gap_kinds import FigureGap
from edufair_core.auditing.measures.replicates import RedrawnFigure, Replicates
from edufair_core.auditing.ranking import scored_sample
from edufair_core.auditing.verdicts.opened_gaps import OpenedGap, StrataGaps
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.modelling.scores import Scores
from edufair_core.stats.sample import Sample
from edufair_core.study import Study


@dataclass(frozen=True, eq=False)
class Measurement:
    """What one recipe's scores achieve. A gap is the mean size over the groups that are judged."""

    auc: RedrawnFigure
    accuracy: RedrawnFigure
    abroca: RedrawnFigure
    gaps: Mapping[str, RedrawnFigure]
    """The gap in the lead measure, for each attribute."""
    largest: float
    service: Floats
    flagged: Bools
    opened_gap: OpenedGap | None

    @classmethod
    def mean(cls, repeats: Sequence["Measurement"]) -> "Measurement":
        return cls(
            RedrawnFigure.mean([one.auc for one in repeats]),
            RedrawnFigure.mean([one.accuracy for one in repeats]),
            RedrawnFigure.mean([one.abroca for one in repeats]),
            {
                name: RedrawnFigure.mean([one.gaps[name] for one in repeats])
                for name in repeats[0].gaps
            },
            float(np.mean([one.largest for one in repeats])),
            np.mean([one.service for one in repeats], axis=0),
            np.concatenate([one.flagged for one in repeats]),
            next((one.opened_gap for one in repeats if one.opened_gap), None),
        )


class _Group:
    def __init__(self, everyone: Sample, rows: Ints, study: Study) -> None:
        self._rows, self.sample = rows, everyone.take(rows)
        self._redraws = redraws_of(self.sample, rows, study)

    def replicates(self, score: Floats, flagged: Bools) -> Replicates:
        sample = replace(self.sample, score=score[self._rows])
        return Replicates(self._redraws, sample, flagged[self._rows])


class ScoreMeasurer:
    """Measures any scores of the baseline's rows, always on the same redraws.

    The first of the groupings is the one that the recipes act for.
    """

    def __init__(
        self,
        cohort: Cohort,
        groupings: Sequence[Grouping],
        baseline: Scores,
        study: Study,
        lead: str,
        strata_gaps: StrataGaps,
    ) -> None:
        self._cohort, self._study, self._strata_gaps = cohort, study, strata_gaps
        self._lead = MAIN_GAPS[lead]
        everyone = scored_sample(cohort, baseline)
        self._everyone = _Group(everyone, np.arange(len(everyone)), study)
        self._groups: dict[str, list[_Group]] = {}
        for grouping in groupings:
            members = grouping.take(baseline.rows).members()
            members.insert(0, members.pop(grouping.reference))
            present = [rows for rows in members if len(rows) and len(members[0])]
            self._groups[grouping.name] = [_Group(everyone, rows, study) for rows in present]

    def measure(self, repeats: Sequence[Scores]) -> Measurement:
        """Measure the scores of each repeat of one recipe, and return the mean."""
        return Measurement.mean([self._measure(scores) for scores in repeats])

    def _measure(self, scores: Scores) -> Measurement:
        _, flagged = scores.decide(self._cohort, self._study)
        everyone = self._everyone.replicates(scores.score, flagged)
        auc, accuracy = AUC.redrawn(everyone), ACCURACY.redrawn(everyone)
        target, *others = self._groups
        lead, service = self._gaps(target, self._lead, scores.score, flagged)
        areas = lead
        if self._lead is not ABROCA:
            areas, _ = self._gaps(target, ABROCA, scores.score, flagged)
        gaps = {name: self._gaps(name, self._lead, scores.score, flagged)[0] for name in others}
        return Measurement(
            auc=RedrawnFigure(auc, auc[1:] - auc[0]),
            accuracy=RedrawnFigure(accuracy, accuracy[1:] - accuracy[0]),
            abroca=RedrawnFigure.mean(areas),
            gaps={
                name: RedrawnFigure.mean(found) for name, found in ({target: lead} | gaps).items()
            },
            largest=max(figure.value for figure in lead),
            service=np.array(service),
            flagged=flagged,
            opened_gap=self._strata_gaps.first_opened(self._everyone.sample, flagged),
        )

    def _gaps(
        self, attribute: str, measure: FigureGap, score: Floats, flagged: Bools
    ) -> tuple[list[RedrawnFigure], list[Floats]]:
        """Return the gap of each group that can be judged, and how well it is served.

        If there is no such group, the one gap returned is undefined.
        """
        groups, figures, service = self._groups[attribute], [], []
        reference = groups[0].replicates(score, flagged) if groups else None
        for group in groups[1:]:
            samples = group.sample, groups[0].sample
            if reference and all(measure.need.is_met_by(sample) for sample in samples):
                own = group.replicates(score, flagged)
                figures.append(measure.redrawn_size(own, reference))
                service.append(measure.redrawn_service(own, reference))
        nothing = np.full((self._study.resamples + 1, 2 if self._cohort.clustering else 1), np.nan)
        return figures or [RedrawnFigure(nothing, nothing[1:])], service
