"""The mistakes that an audit's use calls for, and when a subgroup's share of them is a gap."""

import numpy as np

from edufair_core.analyses.subgroups.result import Mistake, Subgroup
from edufair_core.auditing.measures.catalogue import (
    MISS_GAP,
    SELECTION_RATIO,
    WRONG_FLAG_GAP,
)
from edufair_core.auditing.measures.figure_kinds import WANTED_FLAGS
from edufair_core.auditing.measures.gap_kinds import ERROR_RATIO, RateGap
from edufair_core.auditing.result import Audit
from edufair_core.stats.uncertainty.estimate import Estimate
from edufair_core.study import Study

_MISSED, _WRONGLY_FLAGGED = "missed", "wrongly flagged"
_FLAGGED, _PASSED_OVER = "flagged", "passed over"
_MEASURES = {
    _MISSED: MISS_GAP,
    _WRONGLY_FLAGGED: WRONG_FLAG_GAP,
    _FLAGGED: SELECTION_RATIO,
    _PASSED_OVER: SELECTION_RATIO,
}


def lead_mistakes(audit: Audit) -> list[Mistake]:
    """List the mistakes behind the measures that the verdicts rest on, less the ranking."""
    flagged, use = audit.flagged, audit.study.use
    if SELECTION_RATIO.key in audit.leads:
        everybody = np.ones_like(flagged)
        passed_over = Mistake(_PASSED_OVER, everybody, ~flagged)
        singled_out = Mistake(_FLAGGED, everybody, flagged)
        if use == "undecided":
            # Either can be the harm, as in the verdicts on whole groups.
            return [singled_out, passed_over]
        return [passed_over if use in WANTED_FLAGS else singled_out]
    outcome = audit.overall.sample.outcome
    errors = Mistake(_MISSED, outcome, ~flagged), Mistake(_WRONGLY_FLAGGED, ~outcome, flagged)
    return [own for own in errors if _MEASURES[own.metric].key in audit.leads]


def measure_of(subgroup: Subgroup) -> RateGap:
    """Return the audit's measure whose wording and tolerance apply to a subgroup."""
    return _MEASURES[subgroup.metric]


def told_rates(subgroup: Subgroup) -> tuple[Estimate, Estimate, Estimate]:
    """Give the rate, everybody else's and their gap, as the audit counts them.

    The audit counts who is flagged, even where the harm is to be passed over.
    """
    if subgroup.metric != _PASSED_OVER:
        return subgroup.rate, subgroup.others, subgroup.gap
    return (
        _taken_from(1, subgroup.rate),
        _taken_from(1, subgroup.others),
        _taken_from(0, subgroup.gap),
    )


def _taken_from(whole: float, part: Estimate) -> Estimate:
    draws = tuple(whole - value for value in part.draws)
    return Estimate(whole - part.value, whole - part.high, whole - part.low, draws=draws)


def beyond_tolerance(subgroup: Subgroup, study: Study) -> bool:
    """Say whether a subgroup's gap is outside the tolerance that holds for whole groups."""
    measure = measure_of(subgroup)
    low, high = measure.tolerance(study)
    rate, others, gap = (estimate.value for estimate in told_rates(subgroup))
    if measure.is_ratio:
        return not low * others <= rate <= high * others
    return gap > high or rate >= ERROR_RATIO * others
