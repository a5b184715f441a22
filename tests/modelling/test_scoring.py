import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from edufair_core import InputError, Study, audit, read_table
from edufair_core.analyses.explain.section import EXPLANATION
from edufair_core.modelling import folds
from edufair_core.modelling.encoders.columns import ColumnEncoder
from edufair_core.modelling.scores import baseline_scores
from edufair_core.runtime.progress import CancelledError, Progress
from edufair_core.vocabulary import LEARNERS
from tests.support.simulated import TRAINED, cohort_of, stereotyped, summary, untidy


@pytest.mark.slow
@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_takes_untidy_data_and_its_shap_values_add_up(learner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = audit(untidy(400), TRAINED.updated(model=learner), explain=True)
    explanation = result.results.of(EXPLANATION)
    assert result.to_dict()["overall"]["auc"]["value"] > 0.78
    assert set(explanation.importance) == {'mark [0,20] "a"<b>', "x2", "{x}:3", "course"}
    assert next(iter(explanation.importance)).startswith("mark")
    total = explanation.parts.base + explanation.parts.values.sum(axis=1)
    probability = total if explanation.parts.unit == "probability" else expit(total)
    assert probability == pytest.approx(
        result.main.original.scores.score[explanation.rows], abs=1e-5
    )
    assert not list(tmp_path.iterdir())


def test_folds_keep_students_whole_and_outcomes_even():
    table = stereotyped(300).assign(id=np.arange(300))
    cohort = cohort_of(pd.concat([table, table[:120]]), id="id")
    splits = folds.study_splits(cohort, TRAINED)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(420))
    for split in splits:
        assert not set(cohort.student[split.train]) & set(cohort.student[split.test])
        assert cohort.outcome.positive[split.test].mean() == pytest.approx(
            cohort.outcome.positive.mean(), abs=0.08
        )


def test_a_model_cannot_recognise_a_student_it_has_seen():
    rng = np.random.default_rng(5)
    table = stereotyped(200).assign(y=rng.integers(2, size=200), student_id=np.arange(200))
    found = summary(pd.concat([table] * 4), TRAINED, model="lightgbm")
    assert found["overall"]["auc"]["low"] < 0.5


def test_a_large_table_gets_a_holdout_unless_folds_are_asked_for(monkeypatch):
    monkeypatch.setattr(folds, "HOLDOUT_ABOVE", 400)
    table = stereotyped(500)
    assert summary(table, TRAINED)["rows"]["scored"] == 100
    assert summary(table, TRAINED, validation="folds")["rows"]["scored"] == 500


def test_the_encoder_learns_only_from_training_rows():
    features = pd.DataFrame(
        {
            "n": [1.0, 3.0, np.nan] * 4 + [900.0, np.nan],
            "c": pd.Categorical(["a", "b"] * 6 + ["new", "a"]),
        }
    )
    encoded = ColumnEncoder.fit(features[:12]).transform(features)
    assert encoded[:12, 0].mean() == pytest.approx(0)
    assert encoded[13].tolist() == [0, 1, 1, 0]
    assert encoded[12, 1:].tolist() == [0, 0, 0]


def test_too_few_students_to_train_is_said_plainly():
    with pytest.raises(InputError, match="at least 5 students whose y is 1, and the table has 3"):
        summary(stereotyped(40).assign(y=[1] * 3 + [0] * 37), TRAINED)


def test_cancelled_training_stops():
    progress = Progress()
    progress.cancelled.set()
    with pytest.raises(CancelledError):
        baseline_scores(cohort_of(stereotyped(100)), TRAINED, progress)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "choices", "auc"),
    [
        (
            "uci_student/student-por.csv",
            {"outcome": "G3", "at_least": 10, "groups": "sex", "exclude": ["G1", "G2"]},
            0.81,
        ),
        (
            "uci_dropout/dropout.csv",
            {"outcome": "Target", "positive": "Dropout", "groups": "Gender"},
            0.92,
        ),
        (
            "oulad/studentInfo.csv",
            {"outcome": "final_result", "positive": ["Fail", "Withdrawn"], "groups": "gender"},
            0.67,
        ),
    ],
)
def test_real_data_give_the_reference_auc(shared, file, choices, auc):
    found = summary(read_table(shared / file), Study(resamples=50, **choices))
    assert found["overall"]["auc"]["value"] == pytest.approx(auc, abs=0.02)
