"""A fitted pipeline, as plain data around a model: features in, scores and cut-offs out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import logit

from edufair_core.arrays import Floats, Ints
from edufair_core.debias.base import Adjustment, Applicants, Removal
from edufair_core.modelling.encoders.columns import ColumnEncoder
from edufair_core.modelling.learners import Model


@dataclass(frozen=True, eq=False)
class Inputs:
    """What is known of the rows to be scored. `group` indexes `group_keys`."""

    features: pd.DataFrame
    supplied: Floats | None
    group: Ints
    group_keys: Sequence[str]
    tickets: Callable[[], Ints]
    """Made on demand: they are slow to make, and only a method that draws lots needs them."""
    vectors: Mapping[str, Floats] = field(default_factory=dict)
    """From the first phase, by source."""


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Without an encoder and a model, it starts from supplied scores."""

    encoder: ColumnEncoder | None = None
    shift: Floats | None = None
    model: Model | None = None
    recalibration: Model | None = None
    adjustment: Adjustment | None = None
    group_numbers: Mapping[str, int] = field(default_factory=dict)
    seed: int = 0
    removal: Removal | None = None

    def groups(self, inputs: Inputs) -> Ints:
        """Each row's group as it was numbered in fitting, or -1 for one that was not seen."""
        numbers = np.array([self.group_numbers.get(key, -1) for key in inputs.group_keys])
        return np.asarray(numbers[inputs.group])

    @property
    def shared_scores(self) -> dict[str, float]:
        """By group key: a score that the post-processor gives to many students alike."""
        adjustment = self.adjustment or Adjustment()
        found = {key: adjustment.shared_score(n) for key, n in self.group_numbers.items()}
        return {key: score for key, score in found.items() if score is not None}

    def unshifted(self, inputs: Inputs) -> Floats:
        if self.encoder is None:
            return np.empty((len(inputs.group), 0))
        x = self.encoder.transform(inputs.features, inputs.vectors)
        return self.removal.apply(x) if self.removal else x

    def encode(self, inputs: Inputs) -> Floats:
        x, group = self.unshifted(inputs), self.groups(inputs)
        return x if self.shift is None else x - self.shift[group] * (group >= 0)[:, None]

    def predict(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """Each row's score, and its own cut-off or NaN."""
        x, group = self.encode(inputs), self.groups(inputs)
        if self.model is None:
            assert inputs.supplied is not None
            score = inputs.supplied
        else:
            score = self.model.predict(x)
        if self.recalibration is not None:
            score = self.recalibration.predict(log_odds(score))
        if self.adjustment is None:
            return score, np.full(len(score), np.nan)
        salt = pd.util.hash_array(np.array([self.seed + 1]))
        lot = (pd.util.hash_array(inputs.tickets() ^ salt) >> 11) / 2**53
        applicants = Applicants(x, group, lot)
        return self.adjustment.scores(score, applicants), self.adjustment.cutoffs(applicants)


def log_odds(score: Floats) -> Floats:
    """The one feature of Platt scaling."""
    return np.asarray(logit(np.clip(score, 1e-6, 1 - 1e-6)))[:, None]
