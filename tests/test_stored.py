"""Files that users keep must open whole in every later release. Never rewrite these."""

import json
import tomllib

import pandas as pd
import pytest

from edufair_core import Study, audit, load_model
from edufair_core.vocabulary import LEARNERS
from tests.support.browser import ROOT
from tests.support.simulated import SCORED, scored

STORED = ROOT / "tests/stored/format-1"


@pytest.mark.parametrize("learner", LEARNERS)
def test_models_still_give_their_scores(learner):
    students = pd.read_csv(STORED / "simulated-students.csv")
    found = load_model(STORED / f"{learner}.json").predict(students).table
    assert found["score"].to_numpy() == pytest.approx(students[learner], abs=1e-6)
    assert (found["flagged"] == students[f"{learner} flagged"]).all()


@pytest.mark.parametrize(
    ("model", "tables"), [("writing", ["posts"]), ("counts", ["pupils", "answers"])]
)
def test_two_phase_models_still_give_their_scores(model, tables):
    students, *log = (pd.read_csv(STORED / f"simulated-{name}.csv") for name in tables)
    found = load_model(STORED / f"{model}.json").predict(students, *log).table
    assert found["score"].to_numpy() == pytest.approx(students["expected"], abs=1e-6)


def test_a_model_of_format_2_still_gives_its_scores_and_flags():
    students = pd.read_csv(STORED.with_name("format-2") / "simulated-students.csv")
    found = load_model(STORED.with_name("format-2") / "group-cutoffs.json").predict(students).table
    assert found["score"].to_numpy() == pytest.approx(students["expected"], abs=1e-6)
    assert (found["flagged"] == students["expected_flag"]).all()


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    return whole == part


@pytest.mark.parametrize("name", ["study.toml", "study-with-parts.toml"])
def test_studies_still_open_whole(name):
    text = (STORED / name).read_text(encoding="utf-8")
    assert holds({"format": 1} | Study.from_toml(text).to_dict(), tomllib.loads(text))


def test_a_result_still_serves_as_an_earlier_audit():
    earlier = json.loads((STORED / "result.json").read_text(encoding="utf-8"))
    again = audit(scored({"a": 300, "b": 200}), SCORED.updated(use="support"))
    gaps = again.since(earlier).to_dict()["since_earlier"]["gaps"]
    assert [gap["verdict"] for gap in gaps] == ["unclear"] * 4
