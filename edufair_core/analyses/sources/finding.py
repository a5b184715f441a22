"""What is said about one source of bias."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from edufair_core.arrays import Floats
from edufair_core.debias.cards import Card, Slot, Source
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.stats.uncertainty.estimate import ALPHA

# The six sources of any table are looked at together, and share the risk of a false alarm.
LEVEL = ALPHA / 6


@dataclass(frozen=True)
class Bar:
    """`group` is a group's position in its attribute, or -1."""

    label: str
    value: float
    group: int = -1


@dataclass(frozen=True, eq=False)
class Cloud:
    """A group's rows on a map, in random order. A report shows only their outline."""

    label: str
    group: int
    x: Floats
    y: Floats


@dataclass(frozen=True)
class SourceFinding:
    """`found` is None where the source could not be measured."""

    source: Source
    found: bool | None
    sentence: str
    measures: Mapping[str, float] = field(default_factory=dict)
    bars: tuple[Bar, ...] = ()
    even: float | None = None
    """Where the bars would end without this source."""
    clouds: tuple[Cloud, ...] = ()
    of_writing: bool = False

    @property
    def remedies(self) -> list[Card]:
        cards = [method.card for method in CATALOGUE.values() if method.card.source == self.source]
        return [card for card in cards if self.of_writing or card.slot != Slot.ENCODER]


Diagnosis = Mapping[str, tuple[SourceFinding, ...]]
"""The findings of each attribute."""
