"""The screening's random forest against scikit-learn's."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from edufair_core.analyses.drivers.screening import forest


def test_it_agrees_with_scikit_learn_and_threads_change_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 6)).astype(np.float32)
    label = np.digitize(x[:, 0] + x[:, 1] / 2 + rng.normal(size=300), [-1, 1]) * 2
    weight = np.where(label == 0, 5.0, 1.0)
    given = x[:200], label[:200], weight[:200]
    own = forest.Forest.grow(*given, 200, 0)
    reference = RandomForestClassifier(200, random_state=0).fit(*given)
    assert own.classes.tolist() == [0, 2, 4]
    assert own.gini == pytest.approx(reference.feature_importances_, abs=0.02)
    assert np.abs(own.chances(x[200:]) - reference.predict_proba(x[200:])).mean() < 0.04
    monkeypatch.setattr(forest, "_CELLS_FOR_THREADS", 0)
    assert (forest.Forest.grow(*given, 200, 0).chances(x) == own.chances(x)).all()
