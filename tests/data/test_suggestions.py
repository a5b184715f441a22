"""The roles and types that are suggested for a table's columns."""

import numpy as np
import pandas as pd
import pytest

from edufair_core import read_table
from edufair_core.data.roles.suggestion import suggest_study
from edufair_core.data.table import Table

RNG = np.random.default_rng(0)
EVENT, COUNT, MARK = RNG.integers(2, size=60), RNG.integers(5, size=60), RNG.random(60) * 20
CHANCE, GROUP = RNG.random(60), RNG.choice(["F", "M"], 60)


def roles(frame):
    study = suggest_study(Table(frame))
    return study.outcome, study.positive, study.score, study.groups


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("counts", ("dropout", ("1",), None, ("sex",))),
        ("canvas", ("Final Score", (), None, ())),
        ("vendor", ("actual", ("1",), "dropout_probability", ("sex",))),
    ],
)
def test_the_roles_of_common_exports(shared, name, expected):
    assert roles(read_table(shared.parent / "faults" / f"roles-{name}.csv")) == expected


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (
            {"Gênero": GROUP, "Evasão": np.take(["Não", "Sim"], EVENT), "Risco": CHANCE},
            ("Evasão", ("Sim",), "Risco", ("Gênero",)),
        ),
        (
            {"SEXO": GROUP, "Nota final": MARK, "Proyecto final": EVENT},
            ("Nota final", (), None, ("SEXO",)),
        ),
        (
            {"Geschlecht": GROUP, "bestanden": np.take(["nein", "ja"], EVENT), "Prognose": EVENT},
            ("bestanden", ("nein",), "Prognose", ("Geschlecht",)),
        ),
        (
            {"Sexe": GROUP, "Résultat": np.take(["Admis", "Ajourné"], EVENT)},
            ("Résultat", ("Ajourné",), None, ("Sexe",)),
        ),
        (
            {"性别": GROUP, "结果": np.take(["及格", "不及格"], EVENT), "风险": CHANCE},
            ("结果", ("不及格",), "风险", ("性别",)),
        ),
        (
            {"y_true": EVENT, "y_pred": 1 - EVENT, "y_prob": CHANCE},
            ("y_true", ("1",), "y_prob", ()),
        ),
        ({"Term 1": MARK, "Term 2": 20 - MARK, "Q1": COUNT, "Q2": EVENT}, ("Term 2", (), None, ())),
        ({"modules_failed": COUNT, "previous_result": EVENT}, (None, (), None, ())),
    ],
)
def test_roles_in_other_languages_and_shapes(columns, expected):
    assert roles(pd.DataFrame(columns)) == expected


def test_the_dropout_data_s_codes_are_categories_and_its_counts_are_not(shared):
    table = Table(read_table(shared / "uci_dropout/dropout.csv"))
    assert {name for name, column in table.columns.items() if column.likely_type != "number"} == {
        *("Marital status", "Application mode", "Course", "Previous qualification", "Nacionality"),
        *(
            f"{who}'s {what}"
            for who in ("Mother", "Father")
            for what in ("qualification", "occupation")
        ),
        "Target",
    }


def test_a_code_is_known_by_its_name_and_its_values():
    kinds = dict.fromkeys(["Código do curso", "Studiengang", "programme_code"], "category")
    kinds |= dict.fromkeys(["Module 2", "course_credits", "courses", "Code quality"], "number")
    table = Table(pd.DataFrame(dict.fromkeys(kinds, 9000 + 17 * COUNT) | {"Course": MARK}))
    found = {name: column.likely_type for name, column in table.columns.items()}
    assert found == kinds | {"Course": "number"}


def test_a_date_that_lost_its_format_is_still_a_date():
    days = 45_554 + 7 * COUNT
    table = Table(pd.DataFrame({"Fecha de alta": days, "income": days, "units enrolled": COUNT}))
    assert [column.likely_type for column in table.columns.values()] == ["date", "number", "number"]
