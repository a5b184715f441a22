"""A fitted model gives the audit that its own scores give."""

import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression

from edufair_core import InputError, audit, compare_models
from edufair_core.analyses.explain.section import EXPLANATION
from edufair_core.cli.main import main
from edufair_core.modelling.saved.file import parse_model
from tests.support.fitted import (
    NEUTRAL,
    STUDY,
    WITH_GENDER,
    exported,
    fitted,
    risk_of,
    students,
    swapped,
)

pytestmark = pytest.mark.slow

TABLE = students()
LOGISTIC = fitted(LogisticRegression())


def file_of(folder, pipeline):
    (path := folder / "model.onnx").write_bytes(exported(pipeline))
    return path


def gaps(result):
    found = result["attributes"]["gender"]
    values = [gap["value"] for own in found["gaps"].values() for gap in own.values()]
    return found["verdict"], pytest.approx([value or 0 for value in values], abs=1e-3)


@pytest.mark.parametrize(
    "learner",
    [
        GradientBoostingClassifier(n_estimators=20, random_state=0),
        RandomForestClassifier(10, max_depth=4, random_state=0),
    ],
)
def test_an_exported_pipeline_gives_the_audit_of_its_scores(learner, tmp_path):
    pipeline = fitted(learner, NEUTRAL)
    risk = risk_of(pipeline, TABLE)
    found = audit(TABLE, STUDY, model=file_of(tmp_path, pipeline))
    # In single precision, a value that lies on a tree's split can take the other branch.
    assert np.isclose(found.predictions().score, risk, atol=1e-5).mean() > 0.98
    as_column = audit(TABLE.assign(s=found.predictions().score), STUDY.updated(score="s"))
    assert found.to_dict()["attributes"] == as_column.to_dict()["attributes"]
    assert found.to_dict()["flip"]["gender"]["changed"] == 0
    assert any("no direct use" in line and "proxies" in line for line in found.findings)


def test_the_command_asks_for_a_column_and_then_counts_the_flips(tmp_path, capsys):
    TABLE.rename(columns={"credits": "ECTS"}).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "s.toml").write_text(STUDY.to_toml())
    command = ["audit", tmp_path / "t.csv", "--study", tmp_path / "s.toml", "--json"]
    command = [*map(str, [*command, tmp_path / "r.json", "--model-file"])]
    command.append(str(file_of(tmp_path, LOGISTIC)))
    assert main(command) == 2
    assert 'takes "credits", and no column' in capsys.readouterr().err
    assert main([*command, "--model-input", "credits=ECTS"]) == 0

    found, risk = json.loads((tmp_path / "r.json").read_text()), risk_of(LOGISTIC, TABLE)
    as_column = audit(TABLE.assign(s=risk), STUDY.updated(score="s")).to_dict()
    assert gaps(found)[0] == gaps(as_column)[0]
    assert gaps(found)[1].expected == gaps(as_column)[1]
    changed = (risk >= STUDY.cutoff) != (risk_of(LOGISTIC, swapped(TABLE)) >= STUDY.cutoff)
    assert found["flip"]["gender"]["changed"] == changed.sum() > 0


def test_a_regressor_gives_a_score_and_its_parts_add_up(tmp_path):
    pipeline = fitted(LinearRegression(), NEUTRAL, "mark")
    study = STUDY.updated(reverse_score=True, cutoff=55.5)
    found = audit(TABLE, study, model=file_of(tmp_path, pipeline), explain=True)
    marks = pipeline.predict(TABLE)
    assert found.predictions().score.to_numpy() == pytest.approx(marks, abs=1e-3)
    assert list(found.predictions().flagged) == list(marks <= 55.5)
    assert found.to_dict()["explanation"]["surrogate"] is False
    parts = found.results.of(EXPLANATION).parts
    assert parts.total == pytest.approx(-marks, abs=1e-3)
    # In a linear model, a SHAP value is the slope times the distance from the mean.
    slope = pipeline.predict(TABLE.assign(credits=TABLE.credits + 1))[0] - marks[0]
    expected = -slope * (TABLE.credits - TABLE.credits.mean())
    assert parts.values[:, NEUTRAL.index("credits")] == pytest.approx(expected, abs=0.1)


def test_sampled_shap_values_are_close_to_the_exact_ones():
    table = students(60)
    forest = fitted(RandomForestClassifier(5, max_depth=5, random_state=0))
    story = audit(table, STUDY, model=forest, explain=True).student(row=1)
    exact, orders = dict.fromkeys(WITH_GENDER, 0.0), list(permutations(WITH_GENDER))
    for order in orders:
        mixed = table.copy()
        for name in order:
            before = risk_of(forest, mixed).mean()
            mixed[name] = table[name][0]
            exact[name] += (risk_of(forest, mixed).mean() - before) / len(orders)
    found = {name.partition(" = ")[0]: part for name, part in story.parts.items()}
    assert found == pytest.approx(exact, abs=0.02)
    assert story.base + sum(found.values()) == pytest.approx(risk_of(forest, table)[0])


@pytest.mark.parametrize("method", ["group-cutoffs", "balanced-list"])
def test_a_remedy_does_what_it_does_to_a_column(method):
    study = STUDY.updated(debias=[method], use="support")
    found = audit(TABLE, study, model=LOGISTIC, explain=True)
    as_column = audit(TABLE.assign(s=risk_of(LOGISTIC, TABLE)), study.updated(score="s"))
    assert found.to_dict()["attributes"] == as_column.to_dict()["attributes"]
    assert list(found.predictions().flagged) == list(as_column.predictions().flagged)
    story = found.student(row=3)
    assert story.base + sum(story.parts.values()) == pytest.approx(story.score)


@pytest.mark.parametrize("debias", [[], ["group-cutoffs"]])
def test_a_saved_model_is_audited_on_a_new_year_at_its_own_cutoff(debias):
    study = STUDY.without("cutoff").updated(features=NEUTRAL)
    saved = parse_model(audit(students(seed=1), study.updated(debias=debias)).to_model(), "m")
    year = TABLE.copy()
    year.loc[0, "school type"] = "St Unique's"
    found = audit(year, study, model=saved)
    decisions = saved.predict(year).table.flagged
    assert list(found.predictions().flagged) == list(decisions)
    assert "Unique" not in found.to_json()
    changed = (decisions != saved.predict(swapped(year)).table.flagged).sum()
    assert found.to_dict()["flip"]["gender"]["changed"] == changed
    assert (changed > 0) == bool(debias)


def test_a_fitted_model_stands_beside_its_rivals_under_its_own_name():
    table = TABLE.drop(columns="mark").assign(rival=120 - TABLE.credits)
    found = compare_models(table, STUDY.updated(rivals=["rival"]), model=LOGISTIC).to_dict()
    assert {row["id"] for row in found["models"]["rows"]} == {"Pipeline", "rival", "logistic"}


def test_a_model_that_remembers_its_students_gets_no_verdict():
    forest = fitted(RandomForestClassifier(20, random_state=0), earlier=TABLE)
    assert "remember" in audit(TABLE, STUDY, model=forest).no_verdict
    denied = audit(TABLE, STUDY.updated(trained_on_these=False), model=forest)
    assert not denied.no_verdict
    assert not any("trained on these" in line for line in denied.findings)


def test_classes_that_the_outcome_does_not_name_are_asked_for():
    table = TABLE.assign(result=np.where(TABLE.result == "Fail", "Left", "Stayed"))
    study = STUDY.updated(positive=["Left"])
    with pytest.raises(InputError, match='classes "Fail", "Pass"'):
        audit(table, study, model=LOGISTIC)
    found = audit(table, study.updated(fitted={"classes": ["Fail"]}), model=LOGISTIC)
    assert found.predictions().score.to_numpy() == pytest.approx(risk_of(LOGISTIC, TABLE))


def test_the_order_of_unnamed_inputs_is_never_guessed():
    columns = ["credits", "Attendance (%)"]
    model = LogisticRegression().fit(TABLE[columns].to_numpy(), TABLE.result == "Fail")
    with pytest.raises(InputError, match="order of its training"):
        audit(TABLE, STUDY, model=model)
    found = audit(TABLE, STUDY.updated(fitted={"inputs": {"X": columns}}), model=model)
    expected = model.predict_proba(TABLE[columns].to_numpy())[:, 1]
    assert found.predictions().score.to_numpy() == pytest.approx(expected)


def test_any_object_with_predict_proba_is_audited_before_outcomes_are_known():
    class Rule:
        def predict_proba(self, table: pd.DataFrame):
            risk = 1 - table.credits / 121
            return np.column_stack([1 - risk, risk])

    found = audit(TABLE, STUDY.without("outcome", "positive"), model=Rule(), explain=True)
    importance = found.to_dict()["explanation"]["importance"]
    assert [name for name, size in importance.items() if size] == ["credits"]
