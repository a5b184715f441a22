"""The figures of predicted marks, against RSMTool's and against other routes."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from benchmarks import marks as simulation
from benchmarks.marks import STUDY, simulated_marks
from edufair_core import Study, audit


def marks(*sizes, **more):
    return simulated_marks(np.random.default_rng(0), sizes, **more)


def half_width(estimate):
    return (estimate["high"] - estimate["low"]) / 2


def test_they_match_rsmtool(shared):
    table = pd.read_csv(shared / "rsmtool/predictions.csv")
    table["score"] = table["score"].clip(0.5002, 6.4998)
    study = Study(outcome="h1", score="score", second_rater="h2", groups=["L1"])
    found = audit(table, study).to_dict()
    overall = [found["overall"][k]["value"] for k in ("qwk", "smd", "rmse", "correlation", "prmse")]
    expected = [0.7797696842, 0.0235124613, 0.6189327250, 0.7801773733, 0.6696885003]
    assert overall == pytest.approx(expected, abs=1e-8)
    dsm = [own["dsm"]["value"] for _, own in sorted(found["attributes"]["L1"]["groups"].items())]
    assert dsm == pytest.approx(
        [-0.0331588207, 0.0221796767, 0.0379858405, -0.0246272045], abs=1e-8
    )


def test_whole_marks_give_cohens_kappa_and_plain_agreement():
    table = simulation.coarse(np.random.default_rng(0), (80, 80))
    found, apart = audit(table, STUDY).to_dict()["overall"], (table.mark - table.machine).abs()
    kappa = cohen_kappa_score(
        table.mark.astype(int), table.machine.astype(int), weights="quadratic"
    )
    assert found["qwk"]["value"] == pytest.approx(kappa)
    assert found["exact_agreement"]["value"] == pytest.approx((apart == 0).mean())
    assert found["adjacent_agreement"]["value"] == pytest.approx((apart <= 1).mean())


def test_weights_act_as_repeated_rows_and_the_gap_has_hc3_errors():
    rng, table = np.random.default_rng(1), marks(400, 600, ahead=0.4)
    table["w"] = rng.integers(1, 4, len(table))
    table["second"] = (table.mark + rng.normal(0, 0.5, len(table))).where(table.index % 3 == 0)
    study = STUDY.updated(second_rater="second")
    weighted = audit(table, study.updated(weight="w")).to_dict()["attributes"]["g"]
    repeated = audit(table.loc[table.index.repeat(table.w)], study).to_dict()["attributes"]["g"]
    # Those in the second row differ by n ÷ (n − 1).
    for keys, close in (("mean_error rmse mae qwk correlation", 1e-9), ("smd dsm prmse", 2e-3)):
        for key in keys.split():
            expected = repeated["groups"]["a"][key]["value"]
            assert weighted["groups"]["a"][key]["value"] == pytest.approx(expected, rel=close)
    x = sm.add_constant((table.g == "a") * 1.0)
    fit = sm.WLS(table.machine - table.mark, x, table.w).fit(cov_type="HC3")
    gap = weighted["gaps"]["a"]["mean_error_difference"]
    assert gap["value"] == pytest.approx(fit.params["g"])
    assert half_width(gap) == pytest.approx(1.963 * fit.bse["g"], rel=1e-3)


def test_clusters_give_the_jackknife_that_leaving_each_out_gives():
    rng, table = np.random.default_rng(2), marks(300, 300)
    table["school"] = table.index % 10
    table["machine"] += rng.normal(0, 0.5, 10)[table.school] * (table.g == "a")
    found = audit(table, STUDY.updated(cluster="school")).to_dict()["attributes"]["g"]

    def figures(rows):
        a, errors = rows[rows.g == "a"], (rows.machine - rows.mark).groupby(rows.g).mean()
        return np.array([errors["b"] - errors["a"], errors["a"] / a.mark.std()])

    without = np.array([figures(table[table.school != school]) for school in range(10)])
    expected = stats.t.ppf(0.975, 9) * np.sqrt(0.9 * ((without - figures(table)) ** 2).sum(axis=0))
    estimates = found["gaps"]["b"]["mean_error_difference"], found["groups"]["a"]["smd"]
    assert [half_width(own) for own in estimates] == pytest.approx(expected)


def test_the_gap_within_strata_is_that_of_a_regression_on_them():
    rng, table = np.random.default_rng(3), marks(400, 400)
    table["prompt"] = np.where(rng.random(800) < np.where(table.g == "a", 0.8, 0.2), "hard", "easy")
    table["machine"] -= 0.8 * (table.prompt == "hard")
    result = audit(table, STUDY)
    within = result.to_dict()["attributes"]["g"]["within"]["prompt"]
    x = sm.add_constant(pd.DataFrame({"b": table.g == "b", "hard": table.prompt == "hard"}) * 1.0)
    fit = sm.OLS(table.machine - table.mark, x).fit(cov_type="HC3")
    gap = within["gaps"]["b"]["mean_error_difference"]
    assert gap["value"] == pytest.approx(fit.params["b"])
    assert half_width(gap) == pytest.approx(1.96 * fit.bse["b"], rel=0.02)
    assert within["findings"][0]["kind"] == "between"
    assert any('with the same "prompt"' in sentence for sentence in result.findings)


@pytest.mark.slow
def test_an_unbiased_scorer_is_seldom_accused_and_a_shift_is_found():
    alarms = [simulation.gap_shares(case, 25)[0] for case in simulation.UNBIASED.values()]
    assert np.mean(alarms) <= simulation.MOST_ALARMS
    any_gap, in_mean_error = simulation.gap_shares(simulation.unequal_spreads, 30)
    assert any_gap >= 0.9
    assert in_mean_error <= simulation.MOST_ALARMS
    assert simulation.gap_shares(simulation.shifted, 20)[1] >= simulation.LEAST_POWER


def test_a_group_that_is_marked_without_error_beside_one_that_is_not_is_a_gap():
    table = marks(60, 60)
    table["machine"] = table.machine.where(table.g == "b", table.mark)
    found = audit(table, STUDY).to_dict()["attributes"]["g"]
    assert (found["verdict"], found["worst_pair"]["group"]) == ("gap", "b")
    assert found["lead_metric"] == "rmse_ratio"
    copied = audit(table.assign(machine=table.mark), STUDY)
    assert copied.to_dict()["attributes"]["g"]["verdict"] == "within_tolerance"
    assert "Check that it is not a copy" in copied.warnings[0]
