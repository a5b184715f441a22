"""Outcomes with many classes."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit, softmax
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.multitest import multipletests

from edufair_core import InputError, Study, audit, compare, compare_models
from edufair_core.analyses.explain.shap_values import shap_values
from edufair_core.cli.main import main
from edufair_core.modelling.learners.classes import OneClass, fit_classes
from edufair_core.vocabulary import LEARNERS
from tests.support.dashboard import Dashboard

STUDY = Study(outcome="major", groups=["g"], resamples=100)
MAJORS = ["art", "biology", "chemistry", "drama", "economics"]


def majors(n=900, seed=0, lean=0.0):
    """Column i favours class i. With `lean`, group b's first column overstates their liking."""
    rng = np.random.default_rng(seed)
    x, g = rng.normal(size=(n, 5)), rng.choice(["a", "b"], n, p=[0.6, 0.4])
    label = (1.6 * x + [0.6, 0.3, 0, 0, -0.5] + rng.gumbel(size=(n, 5))).argmax(axis=1)
    table = pd.DataFrame(x, columns=[f"likes {name}" for name in MAJORS])
    table["likes art"] += lean * (g == "b")
    return table.assign(g=g, major=np.take(MAJORS, label), noise=rng.normal(size=n))


TABLE = majors(lean=1.2)


@pytest.fixture(scope="module")
def result():
    return compare_models(TABLE, STUDY.updated(use="opportunity"), explain=True)


def test_each_groups_figures_match_scikit_learn(result):
    found, probability = result.to_dict(), result.main.audit.scores.probability
    predicted = np.take(MAJORS, probability.argmax(axis=1))
    for key, own in found["attributes"]["g"]["groups"].items():
        rows = (TABLE["g"] == key).to_numpy()
        real = TABLE["major"][rows]
        assert own["confusion"] == metrics.confusion_matrix(real, predicted[rows]).tolist()
        assert own["accuracy"]["value"] == pytest.approx(
            metrics.accuracy_score(real, predicted[rows])
        )
        top = metrics.top_k_accuracy_score(real, probability[rows], k=3)
        assert own["top3_accuracy"]["value"] == pytest.approx(top)
        for index, name in enumerate(MAJORS):
            figures = found["classes"][name]["attributes"]["g"]["groups"][key]
            auc = metrics.roc_auc_score(real == name, probability[rows, index])
            assert figures["auc"]["value"] == pytest.approx(auc)
            assert figures["tpr"]["value"] == pytest.approx(
                (predicted[rows] == name)[real == name].mean()
            )
            assert own["predicted_share"][name] == pytest.approx(figures["selection_rate"]["value"])


def test_the_regression_is_multinomial_and_never_sees_the_scored_students(result):
    split = result.main.audit.scores.folds[0][0]
    x = TABLE.drop(columns=["g", "major"])
    x = (x - x.iloc[split.train].mean()) / x.iloc[split.train].std(ddof=0)
    reference = LogisticRegression(tol=1e-8).fit(x.iloc[split.train], TABLE["major"][split.train])
    expected = reference.predict_proba(x.iloc[split.test])
    np.testing.assert_allclose(
        result.main.audit.scores.probability[split.test], expected, atol=2e-3
    )


def test_verdicts_are_corrected_across_the_classes(result):
    gaps = [
        own["attributes"]["g"]["gaps"]["b"]["selection_ratio"]
        for own in result.to_dict()["classes"].values()
    ]
    expected = multipletests([gap["p_value"] for gap in gaps], method="bonferroni")[1]
    np.testing.assert_allclose([gap["adjusted_p_value"] for gap in gaps], expected)
    assert gaps[0]["verdict"] == "gap"


def test_steering_is_found_where_planted_and_seldom_elsewhere(result):
    assert 'steers g = b towards "art"' in " ".join(result.findings)
    study = STUDY.updated(resamples=50, use="opportunity")
    fair = [audit(majors(300, seed), study) for seed in range(20)]
    assert sum("steers" in " ".join(own.findings) for own in fair) <= 2
    assert sum(own.main.audit.verdict("g") == "gap" for own in fair) <= 2


def test_models_stand_beside_both_baselines(result):
    rows, shares = (
        {row["id"]: row for row in result.to_dict()["models"]["rows"]},
        TABLE["major"].value_counts(normalize=True),
    )
    assert rows["majority"]["accuracy"]["value"] == pytest.approx(shares.max())
    assert rows["weighted-random"]["accuracy"]["value"] == pytest.approx((shares**2).sum())
    assert rows["random-forest"]["accuracy"]["low"] > shares.max() + 0.15
    recall = metrics.recall_score(
        TABLE["major"], result.predictions()["predicted_class"], average=None
    )
    np.testing.assert_allclose(list(rows["logistic"]["by_class"].values()), recall)


def test_each_class_is_explained_by_its_own_column(result):
    found = result.to_dict()["explanation"]
    for name in MAJORS:
        assert next(iter(found["classes"][name]["importance"])) == f"likes {name}"
    lost, spread = found["permutation_importance"], found["permutation_spread"]
    assert abs(lost["noise"]) < 2 * spread["noise"] < lost["likes art"]
    story, line = result.student(row=4), result.predictions().iloc[3]
    assert story.base + sum(story.parts.values()) == pytest.approx(line["score"], abs=1e-4)
    assert f'"{line["predicted_class"]}"' in story.sentence


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("seen", [(0, 1, 3), (1, 3)])
def test_shap_values_add_up_for_each_class_of_each_learner(learner, seen):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=(200, 3)), np.zeros(200)])
    label = np.take(
        seen, (2 * x[:, : len(seen)] + rng.gumbel(size=(200, len(seen)))).argmax(axis=1)
    )
    model = fit_classes(learner, x, label, 4, rng.uniform(0.5, 2, 200), 0)
    totals = [shap_values(OneClass(model, i), x[:20], x) for i in range(4)]
    np.testing.assert_allclose(
        np.transpose([p.in_scores().total for p in totals]), model.probabilities(x[:20]), atol=1e-4
    )
    assert not any(parts.values[:, 3].any() for parts in totals)
    if learner == "logistic" and len(seen) == 3:
        usual = softmax(model.estimator.decision_function(x.mean(axis=0)[None]))[0, 0]
        assert totals[0].base[0] == pytest.approx(logit(usual))


def test_rare_classes_are_pooled_visibly_and_small_groups_withheld(pdf_text):
    table = TABLE.copy()
    table.loc[:11, "major"] = ["latin", "greek", "zulu"] * 4
    table.loc[20:23, "g"], table.loc[24:60, "g"], table.loc[70, "major"] = "tiny", "c", None
    result = audit(table, STUDY)
    found, text = result.to_dict(), pdf_text(result.to_pdf())
    assert found["pooled"] == ["greek", "latin", "zulu"]
    assert found["rows"]["left_out"] == {
        'no value for "major"': 1,
        'too few students in "g" to judge "tiny"': 4,
    }
    assert '"Rare classes" pools "greek", "latin", "zulu"' in text
    assert f"{found['overall']['accuracy']['value']:.1%}" in text
    assert "tiny" not in found["attributes"]["g"]["groups"]
    assert found["classes"]["art"]["attributes"]["g"]["groups"]["tiny"]["n"] is None


def test_a_lone_student_is_not_a_class():
    table = TABLE.assign(major=TABLE["major"].mask(TABLE.index == 5, "expelled"))
    found = audit(table, STUDY).to_dict()
    assert found["pooled"] == [TABLE["major"].value_counts().idxmin(), "expelled"]
    assert np.sum(found["overall"]["confusion"], axis=1).min() > 10


def test_an_existing_models_predicted_classes_are_audited_as_they_are():
    table = TABLE.assign(
        guess=TABLE["major"].str.upper().mask(TABLE["g"].eq("b") & (TABLE["noise"] > 0), "art")
    )
    found = audit(table, STUDY.updated(score="guess")).to_dict()
    groups = found["attributes"]["g"]["groups"]
    assert groups["a"]["accuracy"]["value"] == 1
    assert groups["b"]["accuracy"]["value"] == pytest.approx(
        (table["guess"].str.lower() == table["major"])[table["g"] == "b"].mean()
    )
    assert groups["b"]["top3_accuracy"]["value"] is None
    assert found["attributes"]["g"]["verdict"] == "gap"
    with pytest.raises(InputError, match="name the positive values"):
        audit(table, STUDY.updated(score="noise"))


def test_what_needs_two_classes_says_so_and_offers_one(result):
    for step in (
        lambda: audit(TABLE, STUDY.updated(debias=["massaging"])),
        lambda: compare(TABLE, STUDY),
        result.to_model,
    ):
        with pytest.raises(InputError, match=r'needs two classes.*--positive "art"'):
            step()


def test_the_command_writes_all_three_files(tmp_path, monkeypatch, pdf_text):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("majors.csv", index=False)
    options = "majors.csv --outcome major --group g --resamples 50 --json r.json --pdf r.pdf"
    assert main(["audit", *options.split(), "--predictions", "p.csv"]) == 0
    lines, found = pd.read_csv("p.csv"), json.loads((tmp_path / "r.json").read_text())
    right = (lines["outcome"] == lines["predicted_class"]).mean()
    assert found["overall"]["accuracy"]["value"] == pytest.approx(right)
    assert main(["models", *options.split(), "--explain"]) == 0
    text = pdf_text((tmp_path / "r.pdf").read_bytes())
    assert all(
        title in text
        for title in ("Confusion matrix", "Who is steered", "Guessing in", "each class relies")
    )


def test_every_page_works_and_a_debiaser_takes_one_class_against_the_rest():
    dashboard = Dashboard(majors(300), STUDY.updated(resamples=50))
    for page in ("data", "sources", "compare", "models", "explain", "report", "audit"):
        assert not dashboard.open(page).app.error
    dashboard.app.session_state["classes tab"] = "One class against the rest"
    assert "ROC curves" in dashboard.settle().text
    assert "models" in dashboard.reported.chapters
    assert "needs two classes" in dashboard.open("debias").text
    dashboard.set("selectbox", "Class", "drama").click("against the rest")
    dashboard.set("multiselect", "Methods", ["independence"]).click("Apply")
    assert "whose major is drama" in dashboard.open("data").text


def test_the_side_called_steered_is_the_one_predicted_wrongly():
    real = np.tile(["art", "law", "maths"], 200)
    group = np.repeat(["a", "b"], [360, 240])
    given = np.where((group == "a") & (real == "art"), "law", real)
    table = pd.DataFrame({"major": real, "g": group, "given": given})
    findings = " ".join(audit(table, STUDY.updated(score="given")).findings)
    assert 'steers g = a away from "art" more than g = b' in findings
    assert "steers g = b" not in findings


def test_a_forest_reaches_every_one_of_many_classes():
    label = np.repeat(np.arange(24), np.arange(24) * 10 + 60)
    model = fit_classes("random-forest", np.eye(24)[label], label, 24, np.ones(len(label)), 0)
    assert list(model.probabilities(np.eye(24)).argmax(axis=1)) == list(range(24))
