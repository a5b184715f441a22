"""A fitted pipeline is plain data around a model. It turns features into scores and cut-offs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import logit

from edufair_core.arrays import Floats, Ints
from edufair_core.debias.base import Adjustment, Applicants, Removal
from edufair_core.debias.group_guess import GroupGuess
from edufair_core.debias.lookup import Lookup
from edufair_core.modelling.encoders.columns import ColumnEncoder
from edufair_core.modelling.learners import Linear, Model
from edufair_core.modelling.matrices import Matrix, densely


@dataclass(frozen=True, eq=False)
class Inputs:
    """Holds all that is known of the rows to be scored. A `group` is a place in `group_keys`."""

    features: pd.DataFrame
    supplied: Floats | None
    group: Ints
    group_keys: Sequence[str]
    tickets: Callable[[], Ints]
    """The tickets are slow to make, so they are made only for a post-processor."""
    codes: Callable[[Lookup], Ints]
    """It gives each row's code in a lookup."""
    vectors: Mapping[str, Floats] = field(default_factory=dict)
    """These come from the first phase, and go by the name of their source."""


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Leads from inputs to scores. Without a model, it starts from supplied scores."""

    encoder: ColumnEncoder | None = None
    shift: Floats | None = None
    model: Model | None = None
    recalibration: Model | None = None
    adjustment: Adjustment | None = None
    group_numbers: Mapping[str, int] = field(default_factory=dict)
    seed: int = 0
    removal: Removal | None = None
    lookups: tuple[Lookup, ...] = ()
    guesses: tuple[GroupGuess, ...] = ()

    def groups(self, inputs: Inputs) -> Ints:
        """Return each row's group as it was numbered in fitting, or -1 if it was not seen."""
        numbers = np.array([self.group_numbers.get(key, -1) for key in inputs.group_keys])
        return np.asarray(numbers[inputs.group])

    @property
    def shared_scores(self) -> dict[str, float]:
        """These are the scores that the post-processor gives to many students alike, by group."""
        adjustment = self.adjustment or Adjustment()
        found = {key: adjustment.shared_score(n) for key, n in self.group_numbers.items()}
        return {key: score for key, score in found.items() if score is not None}

    @property
    def only_encodes(self) -> bool:
        """Say whether the features reach the model as the encoder gives them."""
        return self.shift is None and self.removal is None

    def unshifted(self, inputs: Inputs) -> Floats:
        if self.encoder is None:
            return np.empty((len(inputs.group), 0))
        x = self.encoder.transform(inputs.features, inputs.vectors)
        return self.removal.apply(x) if self.removal else x

    def encode(self, inputs: Inputs) -> Floats:
        x, group = self.unshifted(inputs), self.groups(inputs)
        return x if self.shift is None else x - self.shift[group] * (group >= 0)[:, None]

    def compact(self, inputs: Inputs) -> Matrix:
        """Return what `encode` does, but as sparse rows where those save much memory."""
        if self.only_encodes and self.encoder and self.encoder.suits_sparse(len(inputs.group)):
            return self.encoder.sparse(inputs.features, inputs.vectors)
        return self.encode(inputs)

    def predict(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """Return each row's score, and its own cut-off or NaN."""
        if self.adjustment is None:
            score = self._unadjusted(inputs, self.compact(inputs))
            return score, np.full(len(score), np.nan)
        return self.adjusted(*self.applicants(inputs))

    def applicants(self, inputs: Inputs) -> tuple[Floats, Applicants]:
        """Return the scores before the post-processor, and all else that it reads."""
        x = self.compact(inputs)
        score = self._unadjusted(inputs, x)
        if self.guesses:
            x = np.hstack([guess.chances(x) for guess in self.guesses])
        salt = pd.util.hash_array(np.array([self.seed + 1]))
        lot = (pd.util.hash_array(inputs.tickets() ^ salt) >> 11) / 2**53
        codes = tuple(map(inputs.codes, self.lookups))
        return score, Applicants(x, self.groups(inputs), lot, codes)

    def adjusted(self, score: Floats, applicants: Applicants) -> tuple[Floats, Floats]:
        adjustment = self.adjustment or Adjustment()
        return adjustment.scores(score, applicants), adjustment.cutoffs(applicants)

    def _unadjusted(self, inputs: Inputs, x: Matrix) -> Floats:
        if self.model is None:
            assert inputs.supplied is not None
            score = inputs.supplied
        elif isinstance(self.model, Linear):
            score = self.model.predict(x)
        else:
            score = densely(self.model.predict, x)
        return score if self.recalibration is None else self.recalibration.predict(log_odds(score))


def log_odds(score: Floats) -> Floats:
    """Return the scores as the one feature of Platt scaling."""
    return np.asarray(logit(np.clip(score, 1e-6, 1 - 1e-6)))[:, None]
