import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from edufair_core import Study
from edufair_core.analysis import Analysis
from edufair_core.modelling.learners import Linear, fit_learner


def simulated(case, rows=3000):
    rng = np.random.default_rng(0)
    x = np.hstack([rng.normal(size=(rows, 4)), np.eye(12)[rng.integers(12, size=rows)]])
    y, weight = rng.random(rows) < expit(x @ rng.normal(size=16)), np.ones(rows)
    if case == "separated":
        y = x[:, 0] > 0
    elif case == "rare":
        y = np.arange(rows) < 2
    elif case == "weights":
        weight = rng.lognormal(0, 3, rows) * (rng.random(rows) < 0.8)
    elif case == "copied columns":
        x = np.hstack([x, x, np.ones((rows, 1))])
    elif case == "outlier":
        x[0, :4] = 1000
    elif case == "more columns than rows":
        x, y, weight = rng.normal(size=(20, 200)), y[:20], weight[:20]
    return x, y, weight


CASES = (
    "plain",
    "separated",
    "rare",
    "weights",
    "copied columns",
    "outlier",
    "more columns than rows",
)


@pytest.mark.parametrize("case", CASES)
def test_it_reaches_the_optimum_of_scikit_learn_from_any_start(case):
    x, y, weight = simulated(case)
    reference = LogisticRegression(solver="newton-cholesky", tol=1e-12, max_iter=1000)
    expected = reference.fit(x, y, weight / weight.mean()).predict_proba(x)[:, 1]
    far_off = Linear(np.full(x.shape[1], -30.0), 900.0)
    for given, start in ((x, None), (csr_matrix(x), None), (x, far_off)):
        model = fit_learner("logistic", given, y, weight, 0, start=start)
        assert model.predict(x) == pytest.approx(expected, abs=1e-4)


def test_rounding_error_splits_no_students_who_are_alike():
    table = pd.DataFrame(
        [
            (student, f"M{module}", "FM"[student % 2], int((student * 7 + module) % 5 < 2))
            for student in range(70)
            for module in range(8)
        ],
        columns=["student_id", "module", "sex", "fails"],
    )
    study = Study(outcome="fails", positive=["1"], groups=["sex"])
    scores = Analysis.of_frame(table, study).scores.score
    assert (np.diff(np.unique(scores)) > 1e-13).all()
