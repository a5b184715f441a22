"""For prepared transcripts: what each department's credits and grade are worth to the model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edufair_core.analyses.explain.importance import Loss
from edufair_core.cohort.cohort import Cohort


@dataclass(frozen=True)
class Department:
    name: str
    credits: Loss
    grade: Loss
    students: int
    mean_grade: float


def department_importance(cohort: Cohort, lost: Mapping[str, Loss], least: int) -> list[Department]:
    """Rank the departments, leaving out those in which under `least` students have a grade."""
    found = []
    for name, (credits_column, grade_column) in cohort.facts.families_among(lost).items():
        grades = cohort.table[grade_column].numbers[cohort.rows]
        if (graded := np.isfinite(grades)).sum() >= max(1, least):
            mean = float(np.average(grades[graded], weights=cohort.weight[graded]))
            losses = lost[credits_column], lost[grade_column]
            found.append(Department(name, *losses, int(graded.sum()), mean))
    return sorted(found, key=lambda own: -own.credits.mean - own.grade.mean)
