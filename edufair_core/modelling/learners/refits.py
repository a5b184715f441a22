"""Quick LightGBM fits of the same rows under one set of weights after another."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from edufair_core.arrays import Bools, Floats
from edufair_core.modelling.learners import Model, nothing_to_learn
from edufair_core.modelling.learners.estimators import FitSettings, new_estimator, threads_for
from edufair_core.modelling.matrices import Matrix, varies


class LightGbmRefits:
    """It bins the rows once, which is half of the work of a quick fit."""

    def __init__(self, x: Matrix, y: Bools, seed: int) -> None:
        self._y, self._varies = y, varies(x)
        settings = FitSettings(len(y), x.shape[1], seed, "quick")
        chosen = new_estimator("lightgbm", settings).get_params()
        self._parameters, self._trees = chosen | {"objective": "binary"}, settings.trees
        del self._parameters["importance_type"]

        from lightgbm import Dataset

        self._binned = Dataset(x, y.astype(float), params=self._parameters)

    def __call__(self, weight: Floats) -> Model:
        from lightgbm import Booster

        if constant := nothing_to_learn(self._varies, self._y, weight):
            return constant
        self._binned.construct().set_field("weight", weight / weight.mean())
        booster = Booster(self._parameters, self._binned)
        for _ in range(self._trees):
            booster.update()
        return _Boosted(booster)


@dataclass(frozen=True)
class _Boosted:
    booster: Any

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.booster.predict(x, num_threads=threads_for(x.shape[0])))
