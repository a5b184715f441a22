import pickle

import numpy as np
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from edufair_core import DebiasedClassifier, InputError
from edufair_core.debias.catalogue import CATALOGUE
from tests.support.simulated import QUICK, stereotyped

TABLE = stereotyped(600).assign(module=np.arange(600) % 3)
X, Y, G = TABLE[["x1", "x2", "x3", "module"]], TABLE["y"], TABLE["g"].map({0: "u", 1: "v"})
SETTINGS = {**QUICK.debias_settings, "module-cutoffs": {"column": "module"}}


def miss_gap(flags):
    return np.ptp((Y - flags * Y)[Y == 1].groupby(G).mean())


@pytest.mark.slow
def test_it_passes_scikit_learns_checks():
    model = DebiasedClassifier(LogisticRegression(tol=1e-10), ["balanced-class"])
    results = check_estimator(model, on_fail=None, on_skip=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_reweighing_gives_the_estimator_the_weights_of_independence():
    expected = G.map(G.value_counts()) * Y.map(Y.value_counts()) / len(Y)
    weight = expected / Y.groupby([G, Y]).transform("size")
    by_hand = LogisticRegression().fit(X, Y, sample_weight=weight)
    model = DebiasedClassifier(LogisticRegression(), ["independence"]).fit(X, Y, G)
    assert model.predict_proba(X) == pytest.approx(by_hand.predict_proba(X), abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("method", CATALOGUE)
def test_every_method_fits_around_another_classifier_or_says_why_not(method):
    model = DebiasedClassifier(GaussianNB(), [method], settings=SETTINGS)
    if (card := CATALOGUE[method].card).stage == "first" or card.learner:
        with pytest.raises(InputError, match=r"writing|logistic model of its own"):
            model.fit(X, Y, G)
        return
    restored = pickle.loads(pickle.dumps(model.fit(X, Y, G)))
    assert restored.score(X, Y, sensitive_features=G) > 0.65
    assert np.array_equal(restored.predict(X[::-1], G[::-1]), model.predict(X, G)[::-1])


def test_an_estimator_without_weights_is_debiased_too():
    plain = KNeighborsClassifier(40)
    model = DebiasedClassifier(plain, ["independence"]).fit(X, Y, G)
    assert miss_gap(model.predict(X)) < miss_gap(plain.fit(X, Y).predict(X)) - 0.03


def test_groups_are_routed_through_a_pipeline_and_a_search():
    model = DebiasedClassifier(LogisticRegression(), ["group-cutoffs"], use="support")
    grid = {"debiasedclassifier__estimator__C": [0.1, 1]}
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(
            make_pipeline(StandardScaler(), model), grid, cv=2, error_score="raise"
        )
        best = search.fit(X, Y, sensitive_features=G).best_estimator_
        flags = best.predict(X, sensitive_features=G)
    assert miss_gap(flags) < 0.05 < miss_gap(LogisticRegression().fit(X, Y).predict(X))


def test_missing_groups_are_refused_and_several_columns_are_crossed():
    model = DebiasedClassifier(LogisticRegression(), ["group-cutoffs"], use="support")
    with pytest.raises(InputError, match="Pass sensitive_features to fit"):
        model.fit(X, Y)
    groups = np.column_stack([G, np.arange(600) % 2])
    with pytest.raises(InputError, match="Pass sensitive_features to predict"):
        model.fit(X, Y, groups).predict(X)
    crossed = [f"{a} {b}" for a, b in groups]
    assert np.array_equal(model.predict(X, groups), model.fit(X, Y, crossed).predict(X, crossed))
