"""Every analysis, for each kind of outcome. A new one is added here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from edufair_core.analyses.audit.main import YesNoAudit
from edufair_core.analyses.debiasing.section import DEBIASING
from edufair_core.analyses.section import MainAudit, Topic
from edufair_core.analysis import Analysis
from edufair_core.classes.main import (
    CLASS_EXPLANATION,
    CLASS_FIRST_PHASE,
    CLASS_MODELS,
    ManyClassAudit,
)
from edufair_core.cohort.classes import Classes
from edufair_core.cohort.outcome import NotYetKnown, YesNo
from edufair_core.cohort.outcome_kind import Outcome
from edufair_core.report.compare_parts import COMPARISON
from edufair_core.report.diagnosis_parts import BIAS_SOURCES
from edufair_core.report.drivers_parts import DRIVERS
from edufair_core.report.explain_parts import DEBIASED_EXPLANATION, EXPLANATION
from edufair_core.report.first_phase_parts import FIRST_PHASE
from edufair_core.report.model_parts import MODELS
from edufair_core.report.resilience_parts import RESILIENCE


@dataclass(frozen=True)
class Offer:
    """What can be had for one kind of outcome. Findings follow the order of the `topics`."""

    audit: Callable[[Analysis], MainAudit]
    topics: Sequence[Topic[Any]]

    @property
    def models(self) -> Topic[Any]:
        return next(topic for topic in self.topics if topic.asked_for_by == "models")


_YES_NO = Offer(
    YesNoAudit.of,
    (
        BIAS_SOURCES,
        COMPARISON,
        DEBIASING,
        EXPLANATION,
        DEBIASED_EXPLANATION,
        MODELS,
        RESILIENCE,
        FIRST_PHASE,
        DRIVERS,
    ),
)
_CLASSES = Offer(ManyClassAudit.of, (CLASS_EXPLANATION, CLASS_MODELS, CLASS_FIRST_PHASE, DRIVERS))


_OFFERS: dict[type[Outcome], Offer] = {YesNo: _YES_NO, NotYetKnown: _YES_NO, Classes: _CLASSES}


def offer_for(analysis: Analysis) -> Offer:
    return _OFFERS[type(analysis.cohort.outcome)]
