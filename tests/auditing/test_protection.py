import itertools

import numpy as np
import pandas as pd
import pytest

from edufair_core import audit
from tests.support.simulated import SCORED, scored, summary


def assert_nothing_small_follows(table, found):
    """No sum or difference of published groups isolates a small group, cell or remainder."""
    everyone = np.ones(len(table), dtype=bool)
    keys = {name: table[name.split(" × ")].agg(" × ".join, axis=1) for name in found["attributes"]}
    sets = {(name, key): (of == key).to_numpy() for name, of in keys.items() for key in of.unique()}
    published = {pair for pair in sets if found["attributes"][pair[0]]["groups"][pair[1]]["n"]}
    known = np.array([everyone, *(sets[pair] for pair in published)], dtype=float)
    secrets = [rows for rows in sets.values() if rows.sum() < 10]
    for name, parent in itertools.product(keys, known.astype(bool)):
        hidden = [rows for pair, rows in sets.items() if pair[0] == name and pair not in published]
        if hidden and 0 < (rest := parent & np.any(hidden, axis=0)).sum() < 10:
            secrets.append(rest)
    for secret in secrets:
        assert np.linalg.matrix_rank(np.vstack([known, secret])) > np.linalg.matrix_rank(known)
    return len(secrets)


@pytest.mark.slow
def test_a_second_group_is_withheld_and_the_two_are_shown_together(pdf_text):
    table = scored({"women": 311, "men": 277, "nonbinary": 12})
    table.loc[table["g"] == "nonbinary", "y"] = 1
    result = audit(table, SCORED)
    found = result.to_dict()
    groups = found["attributes"]["g"]["groups"]
    assert {key: group["n"] for key, group in groups.items()} == {
        "women": 311,
        "men": None,
        "nonbinary": None,
        "(withheld groups together)": 289,
    }
    assert all(gap["value"] is None for gap in found["attributes"]["g"]["gaps"]["men"].values())
    report = pdf_text(result.to_pdf())
    assert "withheld" in report
    men = result.main.original.attributes[0].group("men")
    assert men.n == 277
    for secret in (" 277 ", f"{men.figures['auc'].value:.3f} ({men.figures['auc'].low:.3f}"):
        assert secret not in report


def test_small_groups_that_are_many_together_hide_no_other():
    groups = summary(scored({"a": 100, "b": 80, "c": 7, "d": 6}))["attributes"]["g"]["groups"]
    assert [groups[key]["n"] for key in "abcd"] == [100, 80, None, None]


def test_the_limit_can_be_changed():
    table = scored({"a": 100, "b": 80, "c": 25, "d": 4})
    assert not summary(table, min_group_size=4)["withheld"]
    assert summary(table, min_group_size=30)["attributes"]["g"]["groups"]["c"]["n"] is None


def test_rows_of_few_students_are_a_small_group():
    table = scored({"a": 100, "b": 60, "c": 30}).assign(id=[*range(160), *[200, 201, 202] * 10])
    assert summary(table, id="id")["attributes"]["g"]["groups"]["c"]["n"] is None


def test_a_class_under_the_limit_shows_no_figure(pdf_text):
    result = audit(scored({"a": 5, "b": 3}).assign(y=[0, 1] * 4), SCORED)
    assert result.to_dict()["rows"]["used"] is None
    assert '"low"' not in result.to_json()
    assert "withheld" in pdf_text(result.to_pdf())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_no_small_cell_follows_from_the_margins(seed):
    rng = np.random.default_rng(seed)
    table = scored({"a": 200}, seed=seed)
    for name, values in {"g": "abc", "h": "wxyz", "k": "uv"}.items():
        table[name] = rng.choice(list(values), 200, p=rng.dirichlet(np.full(len(values), 2.0)))
    groups = ["g", "h", "k"][: 2 + seed % 2]
    result = audit(table, SCORED.updated(groups=groups, resamples=50))
    found = result.to_dict()
    assert assert_nothing_small_follows(table.iloc[result.main.original.cohort.rows], found) > 0
    assert found["withheld"]


@pytest.mark.parametrize("intersect", [True, False])
def test_two_nearly_equal_groups_do_not_expose_their_difference(intersect):
    table = scored({"x": 200, "y": 200}).sample(frac=1, random_state=0)
    table["meals"], table["premium"] = (np.arange(400) < count for count in (120, 128))
    found = summary(table, groups=["meals", "premium", "g"], intersect=intersect)["attributes"]
    assert None in (found[name]["groups"]["True"]["n"] for name in ("meals", "premium"))


def test_a_debiasers_results_are_protected_too():
    table = pd.concat([scored({"a": 300, "b": 200}), scored({"c": 12}, rate=1)])
    debias = summary(table, debias=["calibrated-eqodds-fnr"])["debias"]
    for key in "bc":
        assert debias["before"]["attributes"]["g"]["groups"][key]["n"] is None
        changes = debias["change"]["attributes"]["g"]
        shown = [*changes["groups"][key].values(), *changes["gaps"][key].values()]
        assert {change["value"] for change in shown} == {None}
        assert key not in changes["levels_down"]


def test_one_tiny_group_does_not_unsettle_the_verdict_on_the_others():
    table = pd.concat([scored({"a": 9000, "b": 8000}), scored({"c": 4})])
    found = summary(table, use="opportunity")
    assert found["attributes"]["g"]["verdict"] == "within_tolerance"
    assert "Not judged, with too few students: g c." in found["findings"]
