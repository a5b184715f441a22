"""`Judgement`: what one remedy does to the gap that an audit found, and at what price."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from edufair_core.auditing.judging.counts import Counts
from edufair_core.auditing.judging.paired import Change
from edufair_core.auditing.judging.sizes import size_of
from edufair_core.auditing.measures.catalogue import MAIN_GAPS, MISS_GAP, WRONG_FLAG_GAP
from edufair_core.auditing.measures.gap_kinds import FigureGap
from edufair_core.auditing.verdicts.opened_gaps import OpenedGap
from edufair_core.stats.uncertainty.estimate import ALPHA
from edufair_core.study import Study

MOST_RECOMMENDED = 3


@dataclass(frozen=True)
class Side:
    """One of the two groups of the gap. `figure` is what the gap compares, such as misses."""

    key: str
    label: str
    people: str
    position: int
    figure: Change
    counts: Counts


@dataclass(frozen=True)
class OtherGap:
    """A gap beside the one that is judged: between other groups, or in another measure."""

    attribute: str
    metric: str
    worse: str
    better: str
    """These two name the groups' students, as a sentence does."""
    change: Change


class Shortfall(Enum):
    """Why a remedy is not recommended. A remedy has the first of these that applies to it."""

    UNMEASURED = auto()
    NO_GAP = auto()
    OVERSHOOTS = auto()
    WIDER = auto()
    UNCLEAR = auto()
    LEVELS_DOWN = auto()
    TOO_LITTLE = auto()
    OPENS_ANOTHER = auto()
    OPENS_WITHIN = auto()
    LOSES_STUDENTS = auto()
    COSTLY = auto()
    LUCK = auto()


@dataclass(frozen=True, eq=False)
class Judgement:
    """It holds only figures of groups that may be shown, so a page and a report say the same.

    The gap is the one that the audit leads with for the attribute, worse-served group first.
    """

    attribute: str
    metric: str
    was_shown: bool
    """Whether the gap was beyond chance to begin with, without which it cannot narrow."""
    gap: Change
    sides: tuple[Side, ...]
    """The worse-served group and the better-served one, or nothing if they cannot be measured."""
    overall: Counts
    counts_students: bool
    """It is false if some students have several rows, each of which is counted."""
    auc: Change
    accuracy: Change
    levelled: str = ""
    """The students whom it serves worse, if that is nearly all that narrows one of the gaps."""
    reallocates: bool = False
    """The gap narrows because places on the list move from one group to the other."""
    remaining: OtherGap | None = None
    """The gap that an audit would then find between two other groups of the attribute."""
    opened: tuple[OtherGap, ...] = ()
    """The gaps that an audit would then find, and that the remedy has widened."""
    also_wider: tuple[OtherGap, ...] = ()
    """Other measures in which the same two groups are further apart. No verdict rests on them."""
    opened_within: OpenedGap | None = None

    @property
    def measure(self) -> FigureGap:
        return MAIN_GAPS[self.metric]

    @property
    def size_before(self) -> float:
        return size_of(self.measure, self.gap.before).value

    @property
    def size_after(self) -> float:
        return size_of(self.measure, self.gap.after).value

    @property
    def largest_left(self) -> float:
        """The size of this gap afterwards, or of a larger one that remains between other groups."""
        if self.remaining is None:
            return self.size_after
        return max(self.size_after, size_of(self.measure, self.remaining.change.after).value)

    @property
    def halves(self) -> bool:
        return self.largest_left <= self.size_before / 2

    @property
    def helped(self) -> int:
        """How many more of the worse-served group are found, or fewer are wrongly flagged."""
        counts = self.sides[0].counts
        return counts.more_found if self.measure is MISS_GAP else -counts.more_wrongly_flagged

    @property
    def lost_in_all(self) -> int:
        """How many more of all students then suffer the error that the gap is in."""
        counts = self.overall
        return -counts.more_found if self.measure is MISS_GAP else counts.more_wrongly_flagged

    @property
    def loses_too_many(self) -> bool:
        """Whether the model clearly errs more, and by more students than the remedy helps."""
        if not self.sides or self.measure not in (MISS_GAP, WRONG_FLAG_GAP):
            return False
        return self.accuracy.change.high < 0 and self.lost_in_all > max(self.helped, 0)

    def shortfall(self, study: Study, family: int) -> Shortfall | None:
        """Return why the remedy does not qualify, or None if it does.

        `family` is the number of remedies that it was picked from, any of which could be lucky.
        """
        tolerated = float(self.measure.size(np.array(self.measure.tolerance(study)[1])))
        comes_inside = self.largest_left <= tolerated < self.size_before
        applies = self._harms(study) | {
            Shortfall.NO_GAP: not self.was_shown and self.gap.verdict != "worse",
            Shortfall.WIDER: self.gap.verdict == "worse",
            Shortfall.UNCLEAR: self.gap.verdict == "unclear",
            Shortfall.TOO_LITTLE: not (self.halves or comes_inside),
            Shortfall.LUCK: self.gap.p_value * family > ALPHA,
        }
        return next((shortfall for shortfall in Shortfall if applies[shortfall]), None)

    def is_harmless(self, study: Study) -> bool:
        """Say whether the remedy is affordable and does no harm, however little it may help."""
        return not any(self._harms(study).values())

    def _harms(self, study: Study) -> dict[Shortfall, bool]:
        return {
            Shortfall.UNMEASURED: not self.gap.change.defined,
            Shortfall.OVERSHOOTS: self.gap.overshoots,
            Shortfall.LEVELS_DOWN: bool(self.levelled),
            Shortfall.OPENS_ANOTHER: bool(self.opened),
            Shortfall.OPENS_WITHIN: self.opened_within is not None,
            Shortfall.LOSES_STUDENTS: self.loses_too_many,
            Shortfall.COSTLY: self.auc.change.value < -study.max_auc_loss,
        }
