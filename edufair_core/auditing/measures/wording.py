"""The sentences of the measures that a verdict can rest on. The worse-served group comes first."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import floor, log10

from edufair_core.auditing.measures.figure_kinds import WANTED_FLAGS, RateFigure
from edufair_core.auditing.result import Audit, Pair
from edufair_core.cohort.needs import need_for


def roughly(count: float) -> str:
    return f"{round(count, 1 - floor(log10(max(count, 10)))):,.0f}"


@dataclass(frozen=True)
class Wording(ABC):
    question: str
    """It follows "a gap in", as in "who is missed"."""
    short: str
    """It stands for the measure in a list of several, as in "misses"."""

    @abstractmethod
    def observation(self, audit: Audit, pair: Pair, figures: str) -> str:
        """Say what was measured. `figures` reads "43 in 100 among A and 21 in 100 among B"."""

    @abstractmethod
    def who_is_worse_off(self, audit: Audit, pair: Pair) -> str:
        """Return a clause that says which group a gap harms."""

    @abstractmethod
    def affected(self, audit: Audit, pair: Pair) -> str:
        """Say roughly how many students a gap falls on."""


@dataclass(frozen=True)
class RateWording(Wording):
    rate: RateFigure
    does: str
    """It says what the model does to a student, as in "misses"."""
    did: str
    """It is the same verb in the past, as in "missed"."""

    def observation(self, audit: Audit, pair: Pair, figures: str) -> str:
        return f"Of the {self._students(audit)}, the model {self.did} {figures}."

    def who_is_worse_off(self, audit: Audit, pair: Pair) -> str:
        return f"the model {self.does} more among {pair.worse.label}"

    def affected(self, audit: Audit, pair: Pair) -> str:
        own, other = pair.worse, pair.better
        gap = own.figures[self.rate.key].value - other.figures[self.rate.key].value
        count = self.rate.counted_among(own.sample).students
        return (
            f"{own.label}: of {count:,} {self._students(audit)}, about {roughly(abs(gap) * count)} "
            f"{'fewer' if gap < 0 else 'more'} are {self.did} than at the rate of {other.label}."
        )

    def _students(self, audit: Audit) -> str:
        return need_for(self.rate.cells).students_text(audit.cohort)


class SelectionWording(RateWording):
    def observation(self, audit: Audit, pair: Pair, figures: str) -> str:
        sentence = f"The model {self.did} {figures}"
        if pair.gap.estimate.defined:
            sentence += f", a ratio of {pair.gap.estimate.value:.2f}"
            own, other = (side.figures["outcome_rate"].value for side in (pair.worse, pair.better))
            if other > 0:
                sentence += f" (their outcomes have a ratio of {own / other:.2f})"
        return f"{sentence}."

    def who_is_worse_off(self, audit: Audit, pair: Pair) -> str:
        if audit.study.use in WANTED_FLAGS:
            return f"the {audit.study.use} reaches fewer among {pair.worse.label}"
        return super().who_is_worse_off(audit, pair)


class RankingWording(Wording):
    def observation(self, audit: Audit, pair: Pair, figures: str) -> str:
        return (
            f"Given a student {audit.cohort.words.positive} and one of the others, the model spots "
            f"the right one {figures.replace(' in 100', ' times in 100')}. The area between their "
            f"ROC curves (ABROCA) is {pair.gap.estimate.value:.3f}, where chance alone gives about "
            f"{pair.gap.chance:.3f}."
        )

    def who_is_worse_off(self, audit: Audit, pair: Pair) -> str:
        if _curves_cross(pair):
            return "the curves cross, so which group is worse off depends on the cut-off"
        return f"the model works less well for {pair.worse.label}"

    def affected(self, audit: Audit, pair: Pair) -> str:
        how = f"less well than {pair.better.label}"
        if _curves_cross(pair):
            how = f"better than {pair.better.label} at some cut-offs and worse at others"
        return f"{pair.worse.label} ({pair.worse.sample.students:,} students) are ranked {how}."


def _curves_cross(pair: Pair) -> bool:
    difference = pair.better.figures["auc"].value - pair.worse.figures["auc"].value
    return abs(difference) < pair.gap.estimate.value / 2
