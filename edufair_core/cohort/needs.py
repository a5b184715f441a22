"""What a verdict is about, and whom it needs."""

import numpy as np

from edufair_core.arrays import Bools
from edufair_core.cohort.cohort import Cohort
from edufair_core.metrics.sample import Sample
from edufair_core.study import Study
from edufair_core.terms import Use

# A group that lies in fewer clusters cannot show how much clusters differ.
LEAST_CLUSTERS_OF_A_GROUP = 3

_LEADS: dict[Use, tuple[str, ...]] = {
    "support": ("fnr_difference",),
    "sanction": ("fpr_difference",),
    "opportunity": ("selection_ratio",),
    "undecided": ("abroca", "fnr_difference", "fpr_difference"),
}


def lead_metrics(cohort: Cohort, study: Study) -> tuple[str, ...]:
    """The measures that the intended use calls for, or the nearest that the data allow."""
    if not cohort.outcome_known:
        return ("selection_ratio",)
    if cohort.scale.kind == "decision" and study.use == "undecided":
        return ("fnr_difference", "fpr_difference")
    return _LEADS[study.use]


def least_students(metric: str) -> int:
    return 20 if metric == "abroca" else 10


def needed_rows(metric: str, sample: Sample) -> list[Bools]:
    """The classes that one of the lead measures is counted among."""
    if metric == "selection_ratio":
        return [np.ones(len(sample), dtype=bool)]
    both = [sample.outcome, ~sample.outcome]
    return {"fnr_difference": both[:1], "fpr_difference": both[1:]}.get(metric, both)


def class_size(metric: str, sample: Sample) -> float:
    """The effective students in the smallest class that the measure needs."""
    if metric == "selection_ratio":
        return sample.effective_students
    negatives, positives = (rows.effective_students for rows in sample.classes)
    by_metric = {"fnr_difference": positives, "fpr_difference": negatives}
    return by_metric.get(metric, min(negatives, positives))


def can_be_judged(metric: str, sample: Sample) -> bool:
    if class_size(metric, sample) < least_students(metric) - 1e-6:
        return False
    return sample.clusters is None or all(
        sample.clusters.holding(rows).sum() >= LEAST_CLUSTERS_OF_A_GROUP
        for rows in needed_rows(metric, sample)
    )
