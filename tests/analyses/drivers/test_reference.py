"""The published tables and the specification's reference figures, through `find_drivers()`."""

import json
from functools import cache

import numpy as np
import pytest

from edufair_core import Study, analysis, find_drivers, read_table
from edufair_core.data.table import Table
from tests.support.browser import ROOT

CASES = 106
TYPED = {}
read = cache(read_table)


def close(expected):
    return pytest.approx(expected, rel=0, abs=1e-6)


@pytest.fixture(autouse=True)
def tables_typed_once(monkeypatch):
    """Typing a file's columns anew for each case would take most of the time."""
    monkeypatch.setattr(analysis, "Table", lambda f: TYPED.setdefault(id(f), Table(f)))


@pytest.fixture(scope="module")
def cases(shared):
    found = json.loads((shared.parent / "methods/inference_reference.json").read_text())
    assert len(found) == CASES
    return found


def run(case, shared):
    factor, _, level = case["key_term"].partition("=")
    others = [name for name in case["treatments"] if name != factor]
    choices = {
        "outcome": case["outcome"],
        "factor": factor,
        "level": level or None,
        "categorical": list(case["categorical"]),
        "references": {k: v for k, v in case["categorical"].items() if v is not None},
        "filters": case["row_filter"],
        "instrument": case["instrument"],
        "screen": False,
    }
    if "candidates" in case:
        choices["candidates"] = case["candidates"]
    else:
        choices["controls"] = [others + case["controls"]]
    table = read(shared / "uci_student" / case["file"])
    return find_drivers(table, Study(drivers=choices, min_group_size=1))


@pytest.mark.parametrize("index", range(CASES))
def test_a_reference_case(index, cases, shared):
    case = cases[index]
    result = run(case, shared)
    found = result.to_dict()
    key, terms = found["terms"][case["key_term"]], found["terms"] | {"const": found["intercept"]}
    assert found["n"] == case["n"]
    assert (key["p_value"], found["adjusted_r2"]) == close((case["p_value"], case["adj_r2"]))
    assert (key["value"], key["se"]) == close((case["estimate"], case["se"]))
    for name, expected in case["coefficients"].items():
        own = terms[name]
        assert (own["value"], own["se"]) == close((expected["estimate"], expected["se"]))
    if "candidates" in case:
        check_selection(result.estimation, case)
    else:
        assert terms.keys() == case["coefficients"].keys()
    if "sensitivity" in case:
        check_sensitivity(found["sensitivity"][case["key_term"]], case["sensitivity"])
    if "iv_diagnostics" in case:
        check_instrument(found["instrument"], case["iv_diagnostics"])


def check_selection(found, case):
    selection = found.selection
    assert selection.terms == case["n_candidate_columns"]
    assert selection.plug_in_penalty == close(case["penalty_lambda"])
    for step, expected in case["selected"].items():
        chosen = [c for c in selection.chosen if step in [t.name for t in c.by["plug-in"]]]
        assert [control.term.name for control in chosen] == expected
    assert [control.term.name for control in found.plain.controls] == case["controls"]
    assert list(found.dropped) == [name.split("=")[0] for name in case["dropped_as_collinear"]]


def check_sensitivity(found, expected):
    names = {
        "robustness_value": "RV",
        "robustness_value_alpha": "RV_alpha_05",
        "partial_r2": "partial_r2",
        "classical_se": "se_classical",
        "df": "df",
    }
    assert [found[name] for name in names] == close([expected[name] for name in names.values()])
    theirs = "r2_treatment r2_outcome adjusted_se adjusted_estimate ci_low ci_high".split()
    for bound in expected["bounds"]:
        own = found["bounds"][bound["benchmark"]][bound["k"] - 1]
        figures = [own["r2_factor"], own["r2_outcome"], own["se"], *own["estimate"].values()]
        assert figures == close([bound[name] for name in theirs])


def check_instrument(found, expected):
    hansen = found["over_identification"] or {}
    figures = {
        "n_instruments": found["terms"],
        "F_classical": found["classical_f"],
        "F_robust_HC1": found["first_stage_f"],
        "F_effective": found["effective_f"],
        "partial_r2": found["partial_r2"],
        "underid_LM": found["under_identification"]["statistic"],
        "underid_p": found["under_identification"]["p_value"],
        "AR_p_at_zero_classical": found["classical_anderson_rubin"]["p_value_at_zero"],
        "AR_p_at_zero_robust_HC1": found["anderson_rubin"]["p_value_at_zero"],
        "hansen_J": hansen.get("statistic", 0),
        "hansen_p": hansen.get("p_value", 0),
    }
    assert figures == close({name: expected.get(name, 0) for name in figures})
    for prefix, theirs in (("classical_", "AR_95_classical"), ("", "AR_95_robust_HC1")):
        own = np.array(found[f"{prefix}anderson_rubin"]["set"], float)
        np.testing.assert_allclose(own, np.array(expected[theirs], float), rtol=1e-6, strict=True)
    assert found["weak"]


def published(shared, case, file="por", **changes):
    study = Study.from_toml((ROOT / f"examples/uci-{case}.toml").read_text())
    study = study.updated(drivers=dict(study.drivers) | {"screen": False} | changes)
    return find_drivers(read(shared / f"uci_student/student-{file}.csv"), study)


@pytest.mark.parametrize(
    ("case", "file", "column"),
    [
        ("parents-education", "mat", "T6c5"),
        ("parents-education", "por", "T6c12"),
        ("higher-education", "por", "T9c16"),
        ("absences", "por", "T11c7"),
    ],
)
def test_an_example_study_gives_its_published_column(case, file, column, cases, shared):
    expected = next(own for own in cases if own["id"] == column)
    found = published(shared, case, file).to_dict()
    assert found["term"] == expected["key_term"]
    assert found["terms"][found["term"]]["value"] == close(expected["estimate"])
    assert found["exploratory"]


def test_the_answer_leads_with_its_interval_and_the_worst_benchmark(shared):
    answer = published(shared, "higher-education").findings[0]
    assert "2.83 higher" in answer
    assert "2.07 to 3.59" in answer
    assert 'three times as strong as "school" could shrink it to 1.92' in answer


def test_the_weak_instrument_leads_with_its_unbounded_set(shared):
    result = published(shared, "absences")
    assert "is weak" in result.findings[0]
    assert "up to −0.42 or from 4.40 upwards" in result.findings[0]
    assert "effect" not in " ".join(result.findings)


def test_the_zero_grades_are_pointed_out_with_both_fits(shared):
    result = published(shared, "absences", "mat", instrument=None)
    (spike,) = (sentence for sentence in result.findings if "spike" in sentence)
    assert all(part in spike for part in ("38 rows", "gives 0.050", "and −0.073"))


@pytest.mark.parametrize(("file", "terms"), [("mat", 162), ("por", 177)])
def test_the_screening_facts_that_hold_in_every_run(file, terms, shared):
    screening = published(shared, "absences", file, screen=True, subsamples=0).screening
    by_gini = screening.shown("gini")
    lists = {(r.method, r.target): [e.term.name for e in r.entries] for r in screening.rankings}
    assert screening.terms == terms
    assert set(screening.data.kept_out) == {"G1", "G2"}
    assert len(by_gini) == 5
    assert all("failures=0" in lists[ranking.method, ranking.target] for ranking in by_gini)
    assert lists["lasso", "number"][0] == "failures=0"
    assert "higher=yes × Medu=4" in lists["lasso", "number"]
    for target in ("pass/fail", "bands"):
        assert {"absences", "age"} <= {name.strip("²") for name in lists["gini", target]}
    assert lists["permutation", "pass/fail"][0] == "failures"
    if file == "por":
        for ranking in by_gini[:4]:
            assert {"school=MS", "higher=yes"} <= set(lists[ranking.method, ranking.target])
        assert {"schoolsup=yes", "sex=M"} <= set(lists["lasso", "number"])
        assert set(lists["permutation", "pass/fail"][1:3]) == {"school", "higher"}
        forest = screening.shown("permutation")[3]
        assert all(entry.score < 0.01 for entry in forest.entries if entry.term.name == "absences")
