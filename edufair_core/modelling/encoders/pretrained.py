"""A pretrained text encoder as plain data: which one it is, and any weights that were retrained."""

from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from edufair_core.arrays import Floats
from edufair_core.cohort.inputs.sources import Texts
from edufair_core.errors import InputError
from edufair_core.modelling.encoders import hub
from edufair_core.modelling.encoders.contract import Encoded
from edufair_core.runtime.progress import Pace, Progress

if TYPE_CHECKING:
    from edufair_core.modelling.encoders.transformer import Transformer

Weights = tuple[tuple[str, Floats], ...]


@dataclass(frozen=True, eq=False)
class Pretrained:
    name: str
    revision: str | None
    fingerprint: str
    max_tokens: int
    retrained: Weights = ()

    @classmethod
    def named(cls, name: str, max_tokens: int) -> "Pretrained":
        folder, revision = hub.folder_of(name), hub.revision_of(name)
        place = hub.full_name(name) if revision else str(folder.resolve())
        return cls(place, revision, hub.fingerprint(folder), max_tokens)

    @property
    def description(self) -> str:
        name = self.name if self.revision else Path(self.name).name
        if self.retrained:
            return f"the pretrained encoder {name}, trained further"
        return f"the pretrained encoder {name}"

    def load(self, for_training: bool = False) -> "Transformer":
        folder = hub.folder_of(self.name, self.revision)
        if hub.fingerprint(folder) != self.fingerprint:
            raise InputError(
                f'The encoder "{self.name}" has changed since the model was trained. Put the old '
                "one back, or train the model again."
            )
        from edufair_core.modelling.encoders.transformer import Transformer

        return Transformer(folder, self.name, self.max_tokens, self.retrained, for_training)

    def encode(self, source: Texts, progress: Progress) -> Encoded:
        progress.tell("Loading the encoder.")
        transformer, (place, texts) = self.load(), pd.factorize(source.texts)
        started, pace = monotonic(), Pace(progress, "Encoding the texts", len(texts))
        vectors = transformer.embed(list(texts), pace.advance)[place]
        vectors[source.blank] = np.nan
        seconds = (monotonic() - started) / len(texts)
        return Encoded(self, vectors, self.losses(source), seconds_per_text=seconds)

    def losses(self, source: Texts) -> tuple[str, ...]:
        return text_losses(source, self.name, self.max_tokens, self.revision)


def text_losses(
    source: Texts, name: str, max_tokens: int, revision: str | None = None
) -> tuple[str, ...]:
    """Return sentences on how much of the writing the encoder never sees, or cannot read."""

    def measure() -> tuple[str, ...]:
        folder = hub.folder_of(name, revision)
        from edufair_core.modelling.encoders.transformer import count_tokens

        tokens, unknown, limit = count_tokens(folder, name, list(source.texts), max_tokens)
        cut, total = np.maximum(0, tokens - limit), max(1, tokens.sum())
        found = [
            f"{np.count_nonzero(cut):,} of {len(cut):,} texts are cut off after {limit} tokens "
            f"(parts of words), so {cut.sum() / total:.0%} of the writing is not read."
            if cut.any()
            else f"No text is cut off: all fit in {limit} tokens (parts of words)."
        ]
        if foreign := int((unknown > 0.2 * tokens).sum()):
            found.append(
                f"The encoder cannot read much of {foreign:,} texts, probably for their script. "
                "Use word weights or a multilingual encoder."
            )
        return tuple(found)

    return source.fits.get(("losses", hub.full_name(name), max_tokens), measure)
