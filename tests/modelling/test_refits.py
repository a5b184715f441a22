import numpy as np
import pytest

from edufair_core.modelling.learners import fit_learner
from edufair_core.modelling.learners.refits import LightGbmRefits


def test_each_refit_is_the_fit_that_starts_afresh():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 5))
    y = x[:, 0] + rng.normal(size=400) > 0.5
    refits = LightGbmRefits(x, y, 3)
    for weight in (rng.lognormal(size=400), np.ones(400), 1.0 * y, 1 + 9.0 * y):
        afresh = fit_learner("lightgbm", x, y, weight, 3, "quick")
        assert refits(weight).predict(x) == pytest.approx(afresh.predict(x), abs=1e-6)
