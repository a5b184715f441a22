import numpy as np
from scipy.special import expit, logit

from tests.support.dashboard import Dashboard
from tests.support.simulated import SCORED, TRAINED, misread_test, scored

SUPPORT = TRAINED.updated(groups=["coin", "g"], intersect=False, use="support")
TABLE = misread_test(students=600).assign(coin=np.resize(["heads", "tails"], 600))


def test_the_page_opens_on_the_attribute_with_the_gap_and_splits_no_other():
    dashboard = Dashboard(TABLE, SUPPORT).open("explain")
    assert 'mainly because of "test"' in dashboard.text
    assert '"test" is higher for group b students: ' in dashboard.text
    assert "Columns that give the group away" in dashboard.text

    dashboard.set("selectbox", "Attribute", "coin")
    assert "none to explain" in dashboard.text
    assert "What makes the gap" not in dashboard.text

    assert 'For "coin", the data show no clear source' in dashboard.open("sources").text


def test_predicted_classes_have_a_headline_though_no_model_explains_them():
    real = np.select([TABLE["y"] == 1, TABLE["effort"] > 0.5], ["left", "top"], "middle")
    table = TABLE.assign(y=real, guess=np.where(TABLE["test"] < 0, "left", "top"))
    study = SUPPORT.updated(positive=[], model=None, score="guess")
    dashboard = Dashboard(table, study).open("explain")
    assert "There is no model here that could explain the gap" in dashboard.text
    assert not dashboard.app.error


def test_a_gap_between_modules_is_the_answer_where_no_model_can_be_explained():
    rng = np.random.default_rng(0)
    hard = rng.random(3000) < 0.5
    table = scored({"a": 3000}).assign(
        g=np.where(rng.random(3000) < np.where(hard, 0.85, 0.15), "F", "M"),
        module=np.where(hard, "law", "art"),
    )
    table["score"] = expit(logit(table["score"]) + hard)
    dashboard = Dashboard(table, SCORED.updated(use="sanction")).open("explain")
    assert 'much smaller among students with the same "module".' in dashboard.text
    assert "cannot explain" not in dashboard.text
    assert "The cut-off is assumed" in dashboard.text
