"""The three stages together, with their sentences."""

from dataclasses import dataclass, replace
from typing import Self

from edufair_core.analyses.drivers import notices
from edufair_core.analyses.drivers.estimating.estimation import Estimation
from edufair_core.analyses.drivers.observations import Observations
from edufair_core.analyses.drivers.protection import (
    protect_estimation,
    protect_screening,
    rows_to_screen,
)
from edufair_core.analyses.drivers.screening.screening import Screening, screen
from edufair_core.analyses.drivers.sentences import answer_sentences
from edufair_core.errors import InputError
from edufair_core.lazy import lazy
from edufair_core.runtime.progress import Progress
from edufair_core.study import Study
from edufair_core.study.drivers import Drivers


@dataclass(frozen=True, eq=False)
class DriversAnswer:
    """These are the results of the three stages. There is no `estimation` without a factor."""

    study: Study
    data: Observations
    screening: Screening | None = None
    estimation: Estimation | None = None
    notes: tuple[str, ...] = ()
    is_protected: bool = False

    @property
    def choices(self) -> Drivers:
        return self.study.drivers or Drivers()

    def protected(self) -> Self:
        return self if self.is_protected else self._protected

    @lazy
    def _protected(self) -> Self:
        least, found = self.study.min_group_size, self.estimation
        shared = found and protect_estimation(found, least)
        notes = self.notes
        if found and shared and _figures(shared) < _figures(found):
            notes += (
                f"Figures that rest on fewer than {least} students, or on a level with the same "
                "outcome throughout, are withheld, and so is anything that would give them away. "
                "Those students are still in every fit.",
            )
        screening, data = self.screening, rows_to_screen(self.data, found, least)
        if screening and data is not self.data:
            # The page screens before a factor is chosen, and so with other rows.
            try:
                screening = screen(data, self.study, Progress())
            except InputError as error:
                screening, notes = None, (*notes, f"There is no screening. {error}")
        screening = screening and protect_screening(screening, least)
        return replace(
            self, data=data, screening=screening, estimation=shared, notes=notes, is_protected=True
        )

    @property
    def exploratory(self) -> bool:
        if self.choices.exploratory is not None:
            return self.choices.exploratory
        listed = self.screening.union(self.choices.importance) if self.screening else {}
        return self.estimation is not None and self.estimation.question.factor in listed

    @property
    def answer(self) -> list[str]:
        """The first sentence is the answer."""
        if self.estimation:
            return answer_sentences(self.estimation, self.study)
        return self.screened

    @property
    def screened(self) -> list[str]:
        found = self.screening
        return list(notices.screening_sentences(found, self.choices)) if found else []

    @property
    def cautions(self) -> list[str]:
        if self.estimation is None:
            return list(self.notes)
        marked = notices.EXPLORATORY if self.choices.exploratory else notices.LISTED
        others = notices.cautions(self.estimation, self.choices)
        return [marked, *others, *self.notes] if self.exploratory else [*others, *self.notes]

    @property
    def setting(self) -> list[str]:
        """These sentences say which rows, controls and errors were used."""
        own = notices.estimation_setting(self.estimation, self.choices) if self.estimation else ()
        return [*own, *notices.data_setting(self.data)]

    @property
    def sentences(self) -> list[str]:
        found = [*self.answer, *self.cautions, *self.setting, *self.screened]
        found += notices.screening_setting(self.screening) if self.screening else ()
        return list(dict.fromkeys(found))


def _figures(found: Estimation) -> int:
    return sum(len(fit.coefficients) for fit in found.fits)
