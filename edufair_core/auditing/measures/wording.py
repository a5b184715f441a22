"""The sentences of the measures that a verdict can rest on. The worse-served group comes first.

They give each group's own figure and never a signed gap, which always runs against the reference.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from math import log
from typing import ClassVar

from edufair_core.auditing.measures.counts import how_many, in_100, roughly
from edufair_core.auditing.measures.figure_kinds import WANTED_FLAGS, RateFigure
from edufair_core.auditing.result import Audit, Pair
from edufair_core.cohort.needs import need_for

_AFTER_A_COUNT = re.compile(r"(?<=\d) students with ")
# Flags follow the outcomes if a perfect model would leave this much of their inequality.
_AS_UNEQUAL = 0.8
_LEAST_RATE = 1e-4


def capitalised(text: str) -> str:
    """Start a sentence with the text, and leave the rest of it as it is."""
    return text[:1].upper() + text[1:]


def contrast(pair: Pair) -> str:
    """Return what joins two groups' figures. Only a gap earns a "but"."""
    return ", but" if pair.gap.verdict == "gap" else " and"


@dataclass(frozen=True)
class Wording(ABC):
    question: str
    """It follows "a gap in", as in "who is missed"."""
    short: str
    """It stands for the measure in a list of several, as in "misses"."""
    matters_if: str = field(default="the scores had another use", kw_only=True)
    """It names the use under which a verdict would rest on the measure."""

    quantity: ClassVar[str] = "rate"
    """It names what a ratio compares."""

    def follows_outcomes(self, pair: Pair) -> bool:
        """Say whether a perfect model would show about the same gap, or a wider one."""
        return False

    @abstractmethod
    def figures(self, audit: Audit, pair: Pair) -> str:
        """Return a clause with the two groups' figures, short enough for a headline."""

    def observation(self, audit: Audit, pair: Pair) -> str:
        """Say in full what was measured, without judging it."""
        return f"{capitalised(self.figures(audit, pair))}."

    @abstractmethod
    def who_is_worse_off(self, audit: Audit, pair: Pair) -> str:
        """Return a clause that says which group a gap harms, without figures."""

    def affected(self, audit: Audit, pair: Pair) -> str:
        """Say roughly how many students a gap falls on."""
        harm = capitalised(self.who_is_worse_off(audit, pair))
        return f"{harm}. That concerns {pair.worse.sample.students:,} students."


@dataclass(frozen=True)
class RateWording(Wording):
    rate: RateFigure
    does: str
    """It says what the model does to a student, as in "misses"."""
    did: str
    """It is the same verb in the past, as in "missed"."""
    otherwise: str = "not flagged"
    """It says what became of the other students, as in "found"."""

    def verb(self, audit: Audit) -> str:
        """Say what the model does. To flag a student for a class is to predict that class."""
        if name := audit.cohort.words.one_class:
            return self.does.replace("flags", f'predicts "{name}" for')
        return self.does

    def figures(self, audit: Audit, pair: Pair) -> str:
        groups, link = (pair.worse, pair.better), contrast(pair)
        worse, better = (f"{how_many(group, self.rate)} {group.people}" for group in groups)
        if self.rate.cells.outcome is None:
            return f"the model {self.verb(audit)} {worse}{link} {better}"
        # The opening has said "students" already.
        worse, better = (_AFTER_A_COUNT.sub(" with ", side, count=1) for side in (worse, better))
        return f"of {self.students(audit)}, the model {self.verb(audit)} {worse}{link} {better}"

    def who_is_worse_off(self, audit: Audit, pair: Pair) -> str:
        worse, better = pair.worse.people, pair.better.people
        return f"the model {self.verb(audit)} {worse} more often than {better}"

    def affected(self, audit: Audit, pair: Pair) -> str:
        excess = self.excess(pair)
        return (
            f"About {roughly(abs(excess))} {'fewer' if excess < 0 else 'more'} "
            f"{pair.worse.people} are {self.did} than would be at the rate of {pair.better.people}."
        )

    def excess(self, pair: Pair) -> float:
        """Count how many more of the worse-served group this befalls than at the other's rate."""
        own, other = (group.figures[self.rate.key].value for group in (pair.worse, pair.better))
        return (own - other) * self.rate.counted_among(pair.worse.sample).students

    def students(self, audit: Audit) -> str:
        """Name the students whom the rate is counted among."""
        return need_for(self.rate.cells).students_text(audit.cohort)


@dataclass(frozen=True, kw_only=True)
class SelectionWording(RateWording):
    perfect: RateFigure
    """It is the share that a perfect model would flag."""

    def observation(self, audit: Audit, pair: Pair) -> str:
        sentence, groups = super().observation(audit, pair), (pair.worse, pair.better)
        if all(group.figures[self.perfect.key].defined for group in groups):
            shares = " and ".join(how_many(group, self.perfect) for group in groups)
            sentence = f"{sentence.removesuffix('.')}, where a perfect model would flag {shares}."
        if pair.gap.verdict != "gap":
            return sentence
        if self.follows_outcomes(pair):
            return f"{sentence} So the difference follows the groups' recorded outcomes."
        if audit.study.use in WANTED_FLAGS:
            return f"{sentence} So {self.who_is_worse_off(audit, pair)}."
        return sentence

    def follows_outcomes(self, pair: Pair) -> bool:
        groups = pair.worse, pair.better
        rates = [own.figures[rate.key] for rate in (self.rate, self.perfect) for own in groups]
        if not all(rate.defined for rate in rates):
            return False
        logs = [log(max(rate.value, _LEAST_RATE)) for rate in rates]
        in_flags, in_outcomes = logs[0] - logs[1], logs[2] - logs[3]
        return in_flags != 0 and in_outcomes / in_flags >= _AS_UNEQUAL

    def who_is_worse_off(self, audit: Audit, pair: Pair) -> str:
        if audit.study.use not in WANTED_FLAGS:
            return super().who_is_worse_off(audit, pair)
        worse, better = pair.worse.people, pair.better.people
        return f"the {audit.study.use} reaches {worse} less often than {better}"


class RankingWording(Wording):
    def figures(self, audit: Audit, pair: Pair) -> str:
        if pair.gap.verdict == "gap" and _curves_cross(pair):
            return self.who_is_worse_off(audit, pair)
        worse, better = (
            f"{in_100(group.figures['auc'].value).replace(' in ', ' times in ')} for {group.people}"
            for group in (pair.worse, pair.better)
        )
        return f"the model ranks students in the right order {worse}{contrast(pair)} {better}"

    def observation(self, audit: Audit, pair: Pair) -> str:
        return (
            f"{super().observation(audit, pair)} The area between their ROC curves (ABROCA) is "
            f"{pair.gap.estimate.value:.3f}; chance alone gives about {pair.gap.chance:.3f}."
        )

    def who_is_worse_off(self, audit: Audit, pair: Pair) -> str:
        worse, better = pair.worse.people, pair.better.people
        if _curves_cross(pair):
            return f"{worse} fare worse than {better} at some cut-offs, and better at others"
        return f"the model ranks {worse} less well than {better}"


def _curves_cross(pair: Pair) -> bool:
    difference = pair.better.figures["auc"].value - pair.worse.figures["auc"].value
    return abs(difference) < pair.gap.estimate.value / 2
