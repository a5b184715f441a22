"""The contract of a first phase: a fitted model that turns a source into a vector for each row."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Protocol, runtime_checkable

from edufair_core.arrays import Floats
from edufair_core.cohort.inputs.sources import Embeddings
from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress

INSTALL_DEEP = 'In EduFair\'s folder run: pip install -c constraints.txt ".[deep]"'


@runtime_checkable
class Encoder(Protocol):
    """Turns a source into vectors. It holds only plain data, so that it can be saved."""

    @property
    def description(self) -> str:
        """It completes "… is turned into features by"."""

    def encode(self, source: Any, progress: Progress) -> "Encoded": ...


@dataclass(frozen=True, eq=False)
class Encoded:
    """One vector for each row of the table, NaN where there is nothing to encode."""

    encoder: Encoder
    vectors: Floats
    notices: tuple[str, ...] = ()
    forecast: Floats | None = None
    """A tracer gives each event this chance of a right answer, from the events before it."""
    unknown_share: float = 0.0
    """This share of a log's events is on skills that the encoder does not know by name."""
    seconds_per_text: float = 0.0


@dataclass(frozen=True)
class ReadyMade:
    """The encoder for embeddings that the table holds already. It only checks their width."""

    columns: tuple[str, ...]
    width: int

    @property
    def description(self) -> str:
        return f"an encoder outside EduFair, as {self.width} numbers"

    def encode(self, source: Embeddings, progress: Progress) -> Encoded:
        if (width := source.vectors.shape[1]) != self.width:
            raise InputError(
                f'The embedding "{source.name}" has {width} numbers, but had {self.width} in '
                "training. Use the same encoder."
            )
        return Encoded(self, source.vectors)


def has_deep() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))


def need_deep(what: str) -> None:
    if not has_deep():
        raise InputError(f"{what} needs the deep extra, which is not installed. {INSTALL_DEEP}")
