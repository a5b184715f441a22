import json
import pickle
import re
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest

from edufair_core import InputError, Study, audit, read_table
from edufair_core.cli.main import main
from edufair_core.modelling.saved.file import model_bytes, parse_model
from edufair_core.vocabulary import LEARNERS
from tests.support.simulated import QUICK, SCORED, TRAINED, final_model, scored, stereotyped, untidy

RECIPES = [
    "massaging+smote-demo+correlation-remover+calibrated-eqodds-weighted",
    "independence+label-debias-eqopp",
    "fair-balance+reduction-eqodds",
    "fairbatch-dp",
    "adversarial-debiasing+fair-projection",
]


def saved(table, study):
    return parse_model(audit(table, study).to_model(), "model.json")


@pytest.mark.slow
@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("recipe", RECIPES)
def test_each_kind_of_method_works_with_each_learner_and_survives_the_file(learner, recipe):
    model = final_model(
        untidy(200), QUICK.updated(model=learner, debias=[recipe], recalibrate=True, resamples=50)
    )
    fresh = untidy(300, seed=1)
    direct, loaded = (
        m.predict(fresh.drop(columns="y")).table
        for m in (model, parse_model(model_bytes(model), "m"))
    )
    pd.testing.assert_frame_equal(direct, loaded, atol=1e-6)
    assert direct["score"].corr(fresh["y"]) > 0.25


@pytest.mark.parametrize("learner", ["logistic", "random-forest"])
def test_the_file_holds_no_students_row(learner):
    table = stereotyped(300).assign(
        student_id=[f"P-{n}" for n in range(300)], tutor=["rare"] + ["usual"] * 299
    )
    study = TRAINED.updated(model=learner, debias=["smote-joint"], resamples=50)
    text = model_bytes(final_model(table, study)).decode()
    numbers = np.array(re.findall(r"-?\d+\.\d+(?:e-?\d+)?", text), dtype=float)
    features = table[["x1", "x2", "x3"]]
    for values in (features, (features - features.mean()) / features.std(ddof=0)):
        assert not np.isin(values.round(9), numbers.round(9)).any()
    assert "P-" not in text
    assert "rare" not in text


@pytest.mark.slow
def test_groups_are_banded_and_merged_as_in_training_whatever_the_new_table_holds():
    table = stereotyped(800).assign(age=np.arange(800) % 30 + 18)
    table["g"] = table["g"].map({0: "F", 1: "M"}).mask(table.index % 10 == 0, "X")
    study = TRAINED.updated(
        groups=["g", "age"],
        names={"g": {"M": "rest", "X": "rest"}},
        debias=["group-cutoffs"],
        debias_for="g × age",
    )
    model = saved(table, study)
    whole, young = model.predict(table), table["age"] < 24
    part = model.predict(table[young].assign(g=table["g"].str.lower()))
    assert part.table["flagged"].tolist() == whole.table["flagged"][young].tolist()
    assert whole.notices == part.notices == ()
    assert "pass through unadjusted" in model.predict(table.assign(g="new")).notices[0]


def test_a_lottery_gives_a_student_the_same_score_in_any_file():
    table = scored({"a": 300, "b": 200}).assign(id=[f"s{n}" for n in range(500)])
    table["score"] **= np.where(table["g"] == "a", 1, 1.3)
    model = saved(table, SCORED.updated(debias=["calibrated-eqodds-fnr"], id="id"))
    whole, part = (model.predict(t).table.set_index("id")["score"] for t in (table, table[::-3]))
    assert (whole.to_numpy() != table["score"]).any()
    assert part.equals(whole[part.index])


@pytest.mark.slow
@pytest.mark.parametrize("validation", ["folds", "holdout"])
def test_a_score_that_many_share_is_decided_alike_in_every_fold_and_in_the_file(shared, validation):
    table = read_table(shared / "uci_dropout/dropout.csv")
    study = Study(
        outcome="Target", positive=["Dropout"], groups=["Scholarship holder"], resamples=50
    )
    result = audit(table, study.updated(debias=["calibrated-eqodds-fnr"], validation=validation))
    audited = result.predictions().set_index("row")["flagged"]
    again = parse_model(result.to_model(), "m").predict(table).table.set_index("row")["flagged"]
    assert (audited == again[audited.index]).mean() > 0.93


def test_the_file_holds_no_figure_of_a_few_students():
    table = stereotyped(300).assign(resit=[17.25, *[np.nan] * 299])
    assert b"17.25" not in audit(table, TRAINED).to_model()
    with pytest.raises(InputError, match="under 200 students"):
        saved(table, TRAINED.updated(debias=["correlation-remover"], min_group_size=200))


def test_a_column_in_other_units_is_refused():
    table = stereotyped(300).assign(x1=lambda t: 84 + 4 * t["x1"])
    model, fractions = saved(table, TRAINED), table.assign(x1=table["x1"] / 100)
    with pytest.raises(InputError, match=r'"x1" is typically 0\.8.* same units'):
        model.predict(fractions)
    assert "Check its units" in model.predict(fractions[:2]).notices[0]


def test_a_new_table_gets_clear_messages():
    table = untidy(300)
    model = saved(table, TRAINED)
    with pytest.raises(InputError, match='lacks "x2"'):
        model.predict(table.drop(columns="x2"))
    with pytest.raises(InputError, match='now holds words such as "yes"'):
        model.predict(table.assign(x2="yes"))
    found = model.predict(
        table.drop(columns=["g", "y"]).replace({"course": {"law": "music", "art": "ART"}})
    )
    assert len(found.table) == 300
    assert 'new or was too rare to learn from ("music")' in found.notices[-1]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: pickle.dumps([1]), "not an EduFair model"),
        (lambda content: b'{"format": 1}', "not an EduFair model"),
        (lambda content: content[:-40], "cut off"),
        (lambda content: content.replace(b'"format":4', b'"format":5'), "newer EduFair"),
        (lambda content: content.replace(b'"seed":0', b'"seed":1'), "changed or damaged"),
    ],
)
def test_a_foreign_or_damaged_file_is_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        parse_model(spoil(audit(stereotyped(100), TRAINED).to_model()), "model.json")


def linear(slopes):
    return {"model": {"linear": {"slopes": slopes, "intercept": 0.0}}}


@pytest.mark.parametrize(
    "fields",
    [
        {"seed": "first"},
        {"seed": json.loads("[" * 600 + "]" * 600)},
        {"unheard_of": 1},
        {"model": {"os.system": {}}},
        {"model": {"scale": {}}},
        {"group_numbers": {"mapping": {"a": [1]}}},
        linear([1.0, 2.0]),
        linear({"array": ["a", None]}),
        linear({"float32": []}),
    ],
)
def test_a_part_of_the_wrong_type_is_refused_despite_a_right_checksum(fields):
    file = json.loads(model_bytes(final_model(stereotyped(100), TRAINED.updated(resamples=50))))

    def opened():
        file["sha256"] = sha256(json.dumps(file["content"]).encode()).hexdigest()
        return parse_model(json.dumps(file).encode(), "model.json")

    assert opened().cutoff == 0.4
    file["content"]["model"]["pipeline"]["pipeline"] |= fields
    with pytest.raises(InputError, match="changed or damaged"):
        opened()


@pytest.mark.slow
def test_the_commands_save_a_model_and_score_every_row(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    stereotyped(600).to_csv("old.csv", index=False)
    stereotyped(900, seed=1).drop(columns="y").to_csv("new.csv", index=False)
    options = "old.csv --outcome y --positive 1 --group g --resamples 50 --flag-share 0.2"
    debias = "--debias smote-demo --setting smote-demo.neighbours=3"
    assert main(f"audit {options} {debias} --save-model m".split()) == 0
    assert main("predict m new.csv --out p.csv".split()) == 0
    found = pd.read_csv("p.csv")
    assert found["row"].tolist() == list(range(1, 901))
    assert found["flagged"].mean() == pytest.approx(0.2, abs=0.05)
    assert main(f"compare {options} --method massaging --method cb-demo --json c.json".split()) == 0
    assert [row["id"] for row in json.loads((tmp_path / "c.json").read_text())["methods"]] == [
        "cb-demo",
        "massaging",
    ]
    assert "The model as it stands" in capsys.readouterr().out


def test_a_schools_missing_codes_hold_in_the_library_and_in_a_saved_model():
    blank = stereotyped(300).assign(x1=lambda t: t["x1"].mask(t.index % 9 == 0))
    coded, study = blank.fillna(-99), TRAINED.updated(reading={"missing": [-99]})
    result = audit(coded, study)
    np.testing.assert_array_equal(
        result.main.final.scores.score, audit(blank, TRAINED).main.final.scores.score
    )
    model = parse_model(result.to_model(), "model")
    assert model.predict(coded).table.equals(model.predict(blank).table)
