"""The group that the others are set against in tables. No verdict depends on it."""

from dataclasses import replace

import numpy as np

from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.groups import Grouping
from edufair_core.cohort.needs import lead_needs
from edufair_core.study import Study


def with_default_references(cohort: Cohort, study: Study) -> tuple[Grouping, ...]:
    """Return the groupings, with a reference chosen wherever the study names none.

    It is the largest of the groups that have enough students for the most lead measures.
    """
    if not cohort.outcome.has_lead_measures:
        return cohort.groupings
    leads = lead_needs(cohort, study)

    def chosen(grouping: Grouping) -> Grouping:
        best, most = grouping.reference, 0
        for group in np.argsort(-grouping.sizes, kind="stable").tolist():
            sample = cohort.sample(np.flatnonzero(grouping.codes == group))
            if (count := sum(need.is_met_by(sample) for need in leads.values())) > most:
                best, most = group, count
            if most == len(leads):
                break
        return replace(grouping, reference=best)

    return tuple(g if g.name in study.references else chosen(g) for g in cohort.groupings)
