"""`Options`: the standard remedies as judged, and those of them that a study allows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from edufair_core.analyses.options.standard import Remedy
from edufair_core.auditing.judging.judgement import MOST_RECOMMENDED, Judgement, Shortfall
from edufair_core.auditing.judging.preference import preference
from edufair_core.study import Study

MOST_CARDS = 4


@dataclass(frozen=True, eq=False)
class Trial:
    remedy: Remedy
    judgement: Judgement


@dataclass(frozen=True, eq=False)
class Option(Trial):
    shortfall: Shortfall | None
    is_recommended: bool


@dataclass(frozen=True, eq=False)
class Options:
    """Every use of the group is tried, so that an answer on what is allowed needs no new fit."""

    attribute: str
    metric: str
    trials: tuple[Trial, ...] = ()
    not_run: Mapping[Remedy, str] = field(default_factory=dict)
    why_none: str = ""
    """Why nothing was tried, as a sentence."""
    what_would_help: str = ""

    def offered(self, study: Study) -> list[Option]:
        """Return the options that the study allows, best first."""
        allowed = [own for own in self.trials if study.allows(own.remedy.group_use)]
        shortfalls = {own: own.judgement.shortfall(study, own.remedy.family) for own in allowed}
        allowed.sort(
            key=lambda own: preference(own.judgement, shortfalls[own], own.remedy.group_use)
        )
        return [
            Option(
                own.remedy,
                own.judgement,
                shortfalls[own],
                is_recommended=shortfalls[own] is None and place < MOST_RECOMMENDED,
            )
            for place, own in enumerate(allowed)
        ]

    def skipped(self, study: Study) -> dict[Remedy, str]:
        return {own: why for own, why in self.not_run.items() if study.allows(own.group_use)}
