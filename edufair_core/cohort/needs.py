"""Which measures a verdict rests on, and how many students of which outcome it needs."""

from dataclasses import dataclass

import numpy as np

from edufair_core.cohort.cohort import Cohort
from edufair_core.stats.rates import RATES, Cells
from edufair_core.stats.sample import Sample
from edufair_core.study import Study
from edufair_core.vocabulary import Use

# A group that lies in fewer clusters cannot show how much clusters differ.
LEAST_CLUSTERS_OF_A_GROUP = 3


@dataclass(frozen=True)
class Need:
    """For a verdict, each group must have at least `least` students with each of the `outcomes`.

    If no outcome is listed, all of the group's students count.
    """

    outcomes: tuple[bool, ...] = ()
    least: int = 10

    def students_in(self, sample: Sample) -> float:
        """Count a group's effective students with the scarcest of the needed outcomes."""
        if self.outcomes and sample.known_outcome is None:
            return 0.0
        parts = [sample.classes[outcome] for outcome in self.outcomes] or [sample]
        return min(part.effective_students for part in parts)

    def is_met_by(self, sample: Sample) -> bool:
        """Say whether a group has enough such students, from enough clusters."""
        if self.students_in(sample) < self.least - 1e-6:
            return False
        if sample.clusters is None:
            return True
        parts = [sample.outcome == outcome for outcome in self.outcomes]
        return all(
            sample.clusters.holding(rows).sum() >= LEAST_CLUSTERS_OF_A_GROUP
            for rows in parts or [np.ones(len(sample), dtype=bool)]
        )

    def students_text(self, cohort: Cohort) -> str:
        """Name the students who count, in the user's labels."""
        if not self.outcomes:
            return "students"
        if len(self.outcomes) > 1:
            return "students with each outcome"
        return f"students {cohort.words.positive if self.outcomes[0] else cohort.words.negative}"


ANY_STUDENTS = Need()
ROC_CURVE = Need((True, False), least=20)


def need_for(rate: Cells) -> Need:
    return ANY_STUDENTS if rate.outcome is None else Need((rate.outcome,))


_MISSES = {"fnr_difference": need_for(RATES["fnr"])}
_WRONG_FLAGS = {"fpr_difference": need_for(RATES["fpr"])}
_FLAGS = {"selection_ratio": ANY_STUDENTS}
_LEADS: dict[Use, dict[str, Need]] = {
    "support": _MISSES,
    "sanction": _WRONG_FLAGS,
    "opportunity": _FLAGS,
    "undecided": {"abroca": ROC_CURVE} | _MISSES | _WRONG_FLAGS,
}


def lead_needs(cohort: Cohort, study: Study) -> dict[str, Need]:
    """Return the keys of the measures that the verdicts rest on, each with its need.

    They are those that the intended use calls for, or the nearest that the data allow.
    """
    if not cohort.outcome.known:
        return _FLAGS
    if cohort.scale.kind == "decision" and study.use == "undecided":
        return _MISSES | _WRONG_FLAGS
    return _LEADS[study.use]
