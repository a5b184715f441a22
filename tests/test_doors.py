"""One study gives one answer, from the command, the library and the dashboard."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks import school_data
from edufair_core import (
    Study,
    audit,
    find_drivers,
    prepare_resilience,
    prepare_transcripts,
    read_table,
)
from edufair_core.cli.main import main
from edufair_core.data.examples import university
from edufair_core.data.table import Table
from tests.support.dashboard import Dashboard
from tests.support.simulated import (
    ANSWERS,
    FORUM,
    LOGGED,
    POSTS,
    PUPILS,
    SCORED,
    TRAINED,
    scored,
    untidy,
)

pytestmark = pytest.mark.slow


def wide_pisa(rows=600):
    """The one column that predicts the score is none of the usual ones."""
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(
        rng.integers(1, 5, (rows, 110)), columns=[f"ST{n}Q1" for n in range(110)]
    )
    usual = {
        "CNT": "FRA",
        "CNTSCHID": rng.integers(30, size=rows),
        "ST004D01T": rng.integers(1, 3, rows),
        "ESCS": rng.normal(size=rows).round(3),
        "PV1MATH": (300 + 80 * answers["ST7Q1"] + rng.normal(0, 50, rows)).round(2),
    }
    return pd.concat([pd.DataFrame(usual), answers], axis="columns")


MATHS = Study(outcome="PV1MATH", below=480, groups="ST004D01T")
RESILIENT = Study(outcome="resilient", positive=1, groups="ST004D01T")


def prepared_transcripts():
    made = university.simulated_university(400)
    return prepare_transcripts(
        made.records, university.COLUMNS, degrees=made.degrees, students=made.students
    )


KINDS = {
    "supplied scores": lambda: (scored({"a": 200, "b": 150}).round(6), SCORED),
    "bands": lambda: (
        scored({"a": 200, "b": 150}).assign(
            score=lambda t: pd.qcut(t["score"], 3, labels=["low", "medium", "high"])
        ),
        SCORED.updated(cutoff="medium"),
    ),
    "a trained model": lambda: (untidy(300).round(6), TRAINED),
    "many classes": lambda: (
        untidy(300).round(6).assign(course=np.resize(["art", "law", "maths"], 300)),
        Study(outcome="course", groups="g"),
    ),
    "a table pasted twice": lambda: (pd.concat([untidy(150).round(6)] * 2), TRAINED),
    "schools": lambda: (
        school_data.schools(12, False, np.random.default_rng(0), 600).round(6),
        school_data.STUDY,
    ),
    "a part, within modules": lambda: (
        school_data.modules(0.35, 0, np.random.default_rng(0), 1500).round(6),
        school_data.STUDY.updated(where={"note 2": "u"}, within="module"),
    ),
    "wide PISA": lambda: (wide_pisa(), MATHS),
    "wide PISA, usual columns": lambda: (wide_pisa(), MATHS.updated(all_columns=False)),
    "wide PISA, resilience": lambda: (wide_pisa(), MATHS.updated(resilience={})),
    "wide PISA, prepared": lambda: (prepare_resilience(wide_pisa()), RESILIENT),
    "transcripts": lambda: (
        prepared_transcripts(),
        Study(outcome="completed", positive=0, groups="Gender"),
    ),
    "writing": lambda: (FORUM, POSTS),
    "an activity log": lambda: (PUPILS, LOGGED),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_door_gives_the_same_result(kind, tmp_path):
    table, study = KINDS[kind]()
    study, log = study.updated(resamples=50), ANSWERS if study.activity else None
    paths = {name: tmp_path / name for name in ("table.csv", "log.csv", "study.toml", "out.json")}
    table.to_csv(paths["table.csv"], index=False)
    paths["study.toml"].write_text(study.to_toml(), encoding="utf-8")
    options = ["--study", paths["study.toml"], "--json", paths["out.json"]]
    if log is not None:
        log.to_csv(paths["log.csv"], index=False)
        options += ["--activity", paths["log.csv"]]
    assert main([str(word) for word in ("audit", paths["table.csv"], *options)]) == 0
    command = json.loads(paths["out.json"].read_text(encoding="utf-8"))

    table = read_table(paths["table.csv"])
    for given in (study, Study(**command["study"])):
        assert audit(table, given, activity=log).to_dict() == command
    page = Dashboard(Table(table).along_with(activity=log), study).open("audit").text
    assert command["findings"][1] in page


def test_a_wide_file_keeps_all_columns_for_a_model_that_must_choose_and_says_so_in_the_study():
    every, usual = (audit(wide_pisa(), own) for own in (MATHS, MATHS.updated(all_columns=False)))
    assert every.study.all_columns
    assert (
        every.to_dict()["overall"]["auc"]["value"]
        > 0.85
        > usual.to_dict()["overall"]["auc"]["high"]
    )
    assert audit(wide_pisa(), MATHS.updated(resilience={})).study.all_columns is False


def test_drivers_of_a_wide_file_are_the_same_from_command_and_library(tmp_path):
    wide_pisa().to_csv(path := tmp_path / "wide.csv", index=False)
    question = ["--outcome", "PV1MATH", "--factor", "ESCS", "--control", "ST7Q1", "--no-screening"]
    main(["drivers", str(path), *question, "--json", str(tmp_path / "out.json")])
    command = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
    study = Study(**command["study"]).without("all_columns")
    assert find_drivers(read_table(path), study).to_dict() == command
