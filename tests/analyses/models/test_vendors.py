import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_ind

from benchmarks.vendors_and_trends import MARKS, RIVALS, marks, names_a_winner, result_of, vendors
from edufair_core import InputError, audit, compare_models
from edufair_core.analyses.models.vendors.contest import Difference
from edufair_core.analyses.models.vendors.section import VENDORS
from edufair_core.analyses.models.vendors.sentences import headline
from edufair_core.cli.main import main
from edufair_core.stats.uncertainty.estimate import exact
from tests.support.dashboard import Dashboard
from tests.support.simulated import TRAINED, cohort_of

TABLE = vendors(0, 2000, noise=(1.5, 0.3))


@pytest.fixture(scope="module")
def two_vendors():
    return result_of(VENDORS, TABLE, RIVALS)


def models(table, **changes):
    return compare_models(table, RIVALS.updated(**changes)).to_dict()["models"]


def test_the_differences_are_those_of_lists_made_by_hand():
    found, fails = models(TABLE.assign(b=100 * TABLE["b"])), TABLE["y"] == 1
    listed = {name: TABLE[name].rank(ascending=False) <= 600 for name in "ab"}
    caught = {name: own[fails].groupby(TABLE["g"]).mean() for name, own in listed.items()}
    gaps = {name: own["x"] - own["y"] for name, own in caught.items()}
    in_found, in_gap = (own["difference"]["value"] for own in found["differences"])
    assert in_found == pytest.approx(listed["a"][fails].mean() - listed["b"][fails].mean())
    assert in_gap == pytest.approx(gaps["a"] - gaps["b"])
    assert (found["best"], [row["id"] for row in found["rows"]]) == ("b", ["a", "b"])
    assert "no other columns" in found["skipped"]["Plain logistic model"]


def test_bands_decisions_and_reversed_scores_fill_the_same_places_on_the_same_students():
    table = TABLE.assign(
        bands=np.take(["low", "medium", "high"], np.digitize(TABLE["b"], [0.3, 0.6])),
        flag=(TABLE["b"] > 0.8).astype(int),
        success=(1 - TABLE["b"]).where(TABLE.index >= 100),
    )
    rows = models(table, rivals=["b", "bands", "flag", "success"])["rows"]
    assert {row["overall"]["n"] for row in rows} == {1900}
    assert [row["overall"]["selection_rate"]["value"] for row in rows] == pytest.approx([0.3] * 5)
    assert rows[4]["turned"]
    assert rows[4]["overall"]["tpr"] == rows[1]["overall"]["tpr"]


@pytest.mark.slow
def test_equal_vendors_are_seldom_told_apart():
    assert sum(names_a_winner(seed, students=400) for seed in range(40)) <= 3
    same = result_of(VENDORS, TABLE.assign(b=TABLE["a"]), RIVALS)
    assert "cannot be told apart" in headline(same)


def test_a_wider_gap_costs_the_lead_but_scores_by_lot_gain_nothing_by_having_none():
    torn = result_of(VENDORS, vendors(1, 6000, noise=(0.1, 1.2), shift=1.0), RIVALS)
    assert torn.best is None
    assert "a finds more students, but b has a narrower gap in misses by g" in headline(torn)
    against_lots = models(vendors(1, 6000, noise=(0.1, 50), shift=0.6))
    assert against_lots["best"] == "a"
    assert "but has a gap in misses by g" in against_lots["answer"]


@pytest.mark.parametrize(
    ("leads", "said"),
    [
        (".", "better choice: it finds {b} in 100 students whose y is 1, against {a} for a."),
        (
            "..",
            "finds {b} in 100 students whose y is 1, against {a} for a and {a} for c.",
        ),
        ("....", "against {a} for a, the best of 4 rivals."),
        ("gg", "gap in misses by g than a and c, and does not clearly find fewer students."),
        (".g.", "finds more students than a and d, and has a narrower gap in misses by g than c."),
        (".gh", "better than each of a, c and d in something, and clearly worse in nothing."),
    ],
)
def test_a_recommendation_accounts_for_every_rival(two_vendors, leads, said):
    """Each sign is the lead over one rival: in students found, or in a column's gap."""
    loser, best = two_vendors.entrants
    rivals = [replace(loser, name=name) for name in "acde"[: len(leads)]]
    differences = [
        Difference(
            best, rival, exact(0.1), 0.0, best, None if at == "." else (at, "fnr_difference")
        )
        for rival, at in zip(rivals, leads, strict=True)
    ]
    contest = replace(two_vendors, entrants=(*rivals, best), differences=differences, widest={})
    a, b = (round(100 * contest.merit.of(own)) for own in (loser, best))
    assert headline(contest).startswith("b is the")
    assert headline(contest).endswith(said.format(a=a, b=b))


def test_the_yardstick_learns_from_no_vendor_and_cannot_win():
    rng = np.random.default_rng(0)
    table = TABLE.assign(
        a=rng.random(2000), b=rng.random(2000), vendor_c=TABLE["b"], marks=np.log(TABLE["a"])
    )
    contest = result_of(VENDORS, table, RIVALS)
    yardstick = contest.entrants[-1]
    assert list(yardstick.audit.cohort.features) == ["marks"]
    assert contest.beats(yardstick, contest.entrants[0])
    assert contest.best is None


def test_other_vendors_scores_are_no_features_unless_they_are_named():
    table = TABLE.rename(columns={"a": "vendor_a", "b": "risk"}).assign(attendance=TABLE["a"] ** 2)
    assert list(cohort_of(table).features) == ["attendance"]
    assert list(cohort_of(table, features=["risk"]).features) == ["risk"]


def test_a_trained_model_is_compared_on_the_students_that_it_held_out():
    table = TABLE.assign(marks=np.log(TABLE["b"]))
    study = TRAINED.updated(rivals=["a", "b"], validation="holdout", use="support")
    rows = audit(table, study).to_dict()["models"]["rows"]
    assert [row["id"] for row in rows] == ["logistic", "a", "b"]
    assert len({row["overall"]["n"] for row in rows}) == 1


def test_a_withheld_group_is_in_no_difference():
    table = TABLE.copy()
    table.loc[table.index[table["y"] == 1][:30], "g"] = "all failed"
    found = models(table)
    assert {row["attributes"]["g"]["groups"]["all failed"]["n"] for row in found["rows"]} == {None}
    assert "all failed" not in json.dumps(found["differences"])


def test_lists_that_flag_nobody_are_refused():
    with pytest.raises(InputError, match="nobody is flagged"):
        models(TABLE, cutoff=1.0)


@pytest.mark.slow
def test_the_command_takes_several_scores_and_no_other_option_twice(tmp_path, capsys):
    TABLE.to_csv(path := tmp_path / "a.csv", index=False)
    options = [str(path), *"--outcome y --positive 1 --group g --use support --score a".split()]
    brief = ["--brief", "--html", str(tmp_path / "brief.html")]
    assert main(["models", *options, "--score", "b", *brief]) == 0
    assert "b is the better choice" in capsys.readouterr().out
    page = (tmp_path / "brief.html").read_text()
    assert (
        "Students found, and the gap" in page.split("<section>")[-1].partition("Which vendor?")[2]
    )
    for twice in (["--score", "b"], ["--use=sanction"], ["--explain", "--explain"]):
        assert main(["audit", *options, *twice]) == 2
        assert "only once" in capsys.readouterr().err
    assert main(["models", *options, "--score", "A"]) == 2
    assert "Name another one too" in capsys.readouterr().err


def test_the_page_offers_the_other_vendors_and_answers():
    table = TABLE.rename(columns={"b": "vendor_b"})
    dashboard = Dashboard(table, RIVALS.without("rivals")).open("models").click("Compare with")
    assert "vendor_b is the better choice" in dashboard.text
    assert "light-chart" in dashboard.html


@pytest.mark.parametrize("kind", ["copy", "reversed", "noisy", "flag with errors"])
def test_a_rival_that_knows_the_outcome_is_never_recommended(kind):
    rng, y = np.random.default_rng(0), TABLE["y"]
    leak = {
        "copy": y,
        "reversed": 100 - 60 * y - 30 * rng.random(2000),
        "noisy": 3 * y + rng.normal(size=2000),
        "flag with errors": y ^ (rng.random(2000) < 0.05),
    }[kind]
    found = models(TABLE.assign(leak=leak), rivals=["leak", "b"])
    assert found["best"] == "b"
    assert found["answer"].startswith("With leak set aside, b is the better choice")
    assert "leak" not in json.dumps(found["differences"])


def test_an_audited_score_that_leaks_wins_only_once_it_is_trusted():
    table = TABLE.assign(a=TABLE["y"] + TABLE["a"])
    found = models(table)
    assert found["best"] is None
    assert "because a matches the outcome too well" in found["answer"]
    assert models(table, trusted_scores=["a"])["best"] == "a"


def test_the_differences_of_two_scorers_of_marks_are_those_worked_out_by_hand():
    table = marks(0, noise=(1, 0.7), shift=3).assign(copy=lambda own: own["y"])
    table["percent"] = table["b"] / 100
    found = compare_models(table, MARKS.updated(rivals=["b", "copy", "percent"])).to_dict()[
        "models"
    ]
    errors = table[["a", "b"]].sub(table["y"], axis="index")
    change = errors["a"] - errors["b"]
    welch = ttest_ind(change[table["g"] == "y"], change[table["g"] == "x"], equal_var=False)
    between = {own["metric"]: own for own in found["differences"] if own["second"] == "b"}
    in_gap = between["mean_error_difference"]
    typical = (errors**2).mean() ** 0.5
    assert between["rmse"]["difference"]["value"] == pytest.approx(typical["a"] - typical["b"])
    assert [in_gap["difference"][end] for end in ("low", "high")] == pytest.approx(
        list(welch.confidence_interval()), abs=0.01
    )
    assert found["best"] == in_gap["favours"] == "b"
    assert [row["id"] for row in found["rows"] if row["set_aside"]] == ["copy", "percent"]
