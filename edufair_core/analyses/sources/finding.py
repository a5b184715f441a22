"""What is said about one source of bias."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from edufair_core.arrays import Floats
from edufair_core.debias.cards import Card, Slot, Source
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.stats.uncertainty.estimate import ALPHA

# The six sources of any table are looked at together, and share the risk of a false alarm.
LEVEL = ALPHA / 6

Status = Literal["found", "hint", "unclear", "not_found", "not_measured"]
"""A source that the data cannot show directly is at most a "hint", and is "unclear" if another
source that was found leaves the same sign."""
STATUSES: dict[Status, str] = {
    "found": "Found",
    "hint": "Only a hint",
    "unclear": "Cannot tell",
    "not_found": "Not found",
    "not_measured": "Not measured",
}

# The technical names are in `SOURCES`.
PLAIN_NAMES: dict[Source, str] = {
    "embedding": "Writing or activity that gives the group away",
    "proxy": "Columns that give the group away",
    "local_stereotype": "Unequal outcomes",
    "representation": "A small group",
    "label": "Outcomes judged differently",
    "global_stereotype": "A lopsided table",
    "class_imbalance": "A rare outcome",
}
# The last two describe the table as a whole, and say nothing about any one group.
_ABOUT_A_GROUP = list(PLAIN_NAMES)[:-2]


def found_if(clear: bool) -> Status:
    return "found" if clear else "not_found"


@dataclass(frozen=True)
class Bar:
    """`group` is a group's position in its attribute, or -1."""

    label: str
    value: float
    group: int = -1


@dataclass(frozen=True, eq=False)
class Cloud:
    """These are a group's rows on a map, in random order. A report shows only their outline."""

    label: str
    group: int
    x: Floats
    y: Floats


@dataclass(frozen=True)
class SourceFinding:
    """This is what was measured of one source, for one attribute."""

    source: Source
    status: Status
    sentence: str
    measures: Mapping[str, float] = field(default_factory=dict)
    bars: tuple[Bar, ...] = ()
    even: float | None = None
    """This is where the bars would end without the source."""
    clouds: tuple[Cloud, ...] = ()
    of_writing: bool = False
    drawn: tuple[Bar, ...] = ()
    """A chart shows these in place of `bars` whose unit is too technical."""

    @property
    def found(self) -> bool | None:
        """It is None if the source could not be measured. A hint does not count as found."""
        return None if self.status == "not_measured" else self.status == "found"

    @property
    def name(self) -> str:
        return PLAIN_NAMES[self.source]

    @property
    def stands_out(self) -> bool:
        return self.status in ("found", "hint")

    @property
    def bears_on_a_gap(self) -> bool:
        return self.stands_out and self.source in _ABOUT_A_GROUP

    @property
    def remedies(self) -> list[Card]:
        cards = [method.card for method in CATALOGUE.values() if method.card.source == self.source]
        return [card for card in cards if self.of_writing or card.slot != Slot.ENCODER]


Diagnosis = Mapping[str, tuple[SourceFinding, ...]]
"""It holds the findings of each attribute."""


def by_weight(findings: Iterable[SourceFinding]) -> list[SourceFinding]:
    """Put what was found first, and among that what says most about a gap."""
    statuses, sources = list(STATUSES), list(PLAIN_NAMES)
    return sorted(findings, key=lambda f: (statuses.index(f.status), sources.index(f.source)))
