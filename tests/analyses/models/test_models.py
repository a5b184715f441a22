import json

import numpy as np
import pytest
from sklearn import metrics

from edufair_core import audit, compare_models
from edufair_core.analyses.models.charts import precision_recall_chart
from edufair_core.analyses.models.section import MODELS
from edufair_core.cli.main import main
from edufair_core.modelling.saved.file import parse_model
from edufair_core.vocabulary import LEARNERS
from tests.support.simulated import TRAINED, stereotyped

pytestmark = pytest.mark.slow

TABLE, STUDY = stereotyped(600), TRAINED.updated(validation="holdout", resamples=50)


@pytest.fixture(scope="module")
def result():
    return compare_models(TABLE, STUDY)


def test_every_learner_is_scored_on_the_same_students_as_scikit_learn_would(result):
    found = result.to_dict()["models"]
    assert [row["id"] for row in found["rows"]] == list(LEARNERS)
    for row, shown in zip(result.results.of(MODELS).rows, found["rows"], strict=True):
        assert np.array_equal(row.audit.scores.rows, result.main.original.scores.rows)
        y, score = TABLE["y"][row.audit.scores.rows], row.audit.scores.score
        expected = {
            "auc": metrics.roc_auc_score(y, score),
            "pr_auc": metrics.average_precision_score(y, score),
            "f1": metrics.f1_score(y, row.audit.flagged),
            "accuracy": metrics.accuracy_score(y, row.audit.flagged),
        }
        assert {name: shown["overall"][name]["value"] for name in expected} == pytest.approx(
            expected
        )
    assert found["majority"]["auc"] == {"value": 0.5, "low": 0.5, "high": 0.5}
    assert found["majority"]["accuracy"]["value"] == pytest.approx(max(y.mean(), 1 - y.mean()))


def test_the_best_is_audited_and_cross_validated(result):
    found = result.to_dict()
    best = max(found["models"]["rows"], key=lambda row: row["overall"]["auc"]["value"])
    assert found["study"]["model"] == found["models"]["best"] == best["id"]
    assert found["attributes"] == best["attributes"]
    folded = audit(TABLE, STUDY.updated(model=best["id"], validation="folds")).main.original.scores
    expected = [
        metrics.roc_auc_score(TABLE["y"][s.test], folded.score[s.test]) for s, _ in folded.folds
    ]
    assert found["models"]["cross_validated_auc"] == pytest.approx(expected)


def test_the_area_under_a_drawn_precision_recall_curve_is_the_pr_auc(result):
    for row, line in zip(
        result.results.of(MODELS).rows,
        precision_recall_chart(result.results.of(MODELS)).lines,
        strict=False,
    ):
        assert line.y.mean() == pytest.approx(row.audit.overall.figures["pr_auc"].value, abs=0.005)


def test_the_command_reports_every_model_and_no_small_group(tmp_path, capsys, pdf_text):
    table = TABLE[:300].astype({"g": str})
    table.loc[:8, "g"] = "few"
    table.to_csv(tmp_path / "a.csv", index=False)
    options = "--outcome y --positive 1 --group g --validation holdout --resamples 50".split()
    files = ["--json", str(tmp_path / "r.json"), "--pdf", str(tmp_path / "r.pdf")]
    assert main(["models", str(tmp_path / "a.csv"), *options, *files]) == 0
    printed, report = capsys.readouterr().out, pdf_text((tmp_path / "r.pdf").read_bytes())
    assert all(name in printed and name in report for name in LEARNERS.values())
    rows = json.loads((tmp_path / "r.json").read_text())["models"]["rows"]
    assert {row["attributes"]["g"]["groups"]["few"]["n"] for row in rows} == {None}


def test_a_method_that_always_gives_a_logistic_model_is_shown_and_saved_as_one():
    study = TRAINED.updated(model="catboost", debias=["adversarial-debiasing"], resamples=50)
    result = compare_models(stereotyped(150), study.updated(validation="holdout"))
    assert [row["id"] for row in result.to_dict()["models"]["rows"]] == ["logistic"]
    description = parse_model(result.to_model(), "model.json").description
    assert description.startswith('Logistic regression, with "Adversarial')
    assert "personal data" not in description
