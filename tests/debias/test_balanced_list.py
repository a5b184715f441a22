"""The balanced list, a cut-off for each module, and the calibration of supplied scores."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import expit

from benchmarks.real_data import OULAD_THREE_GAPS
from edufair_core import InputError, read_table
from edufair_core.analyses.debiasing.strengths import strengths_task, with_strength
from edufair_core.analysis import Analysis
from edufair_core.debias.group_guess import GroupGuess
from edufair_core.debias.risk_curve import RiskCurve
from edufair_core.modelling import learners
from tests.support.simulated import TRAINED, calls_to, stereotyped

STUDY = TRAINED.updated(groups=["g", "h"], use="support", debias=["balanced-list"])
COUNTED = {"support": [1], "sanction": [0], "opportunity": [0, 1], "undecided": [1]}


def two_gaps(n=12_000, seed=0):
    """Two sensitive columns each raise the true `risk`, and each shows in one feature."""
    rng = np.random.default_rng(seed)
    g, h, noise = rng.random(n) < 0.5, rng.random(n) < 0.15, rng.normal(size=(3, n))
    x1, x2, x3 = noise[0], 2 * g + noise[1], 2.5 * h + noise[2]
    risk = expit(1.3 * x1 + 0.35 * x2 + 0.3 * x3 - 1.2)
    columns = {"g": g, "h": h, "y": rng.random(n) < risk}
    return pd.DataFrame(columns).astype(int).assign(x1=x1, x2=x2, x3=x3), risk


def analysis_of(table, study=STUDY, **settings):
    return Analysis.of_frame(table, study.updated(debias_settings={"balanced-list": settings}))


def before_and_after(analysis):
    both = analysis.scores, analysis.run(analysis.debiasing)[0]
    return [scores.decide(analysis.cohort, analysis.study)[1] for scores in both]


def gap(table, flagged, column, outcomes=(1,)):
    among = table.assign(flagged=flagged, w=table.get("w", 1.0))[table["y"].isin(outcomes)]
    sums = among.assign(found=among["flagged"] * among["w"]).groupby(column)[["found", "w"]].sum()
    return np.ptp(sums["found"] / sums["w"])


@pytest.mark.parametrize("groups", ["inferred", "known"])
def test_it_closes_the_gap_on_a_short_list_too(groups):
    rng, n = np.random.default_rng(0), 4000
    g = rng.integers(2, size=n)
    x = rng.normal(size=n) + 0.3 * g
    y = rng.random(n) < expit(2.5 * x - 6)
    table = pd.DataFrame({"g": g, "y": y.astype(int), "x": x, "z": g + rng.normal(0, 0.5, n)})
    study = STUDY.updated(groups=["g"], use="opportunity")
    before, after = before_and_after(analysis_of(table, study, groups=groups))
    assert before.mean() < 0.05
    assert gap(table, after, "g", (0, 1)) < gap(table, before, "g", (0, 1)) / 4


@pytest.mark.slow
@pytest.mark.parametrize("groups", ["inferred", "known"])
@pytest.mark.parametrize("use", COUNTED)
def test_it_closes_every_gap_in_the_rate_of_the_use_and_flags_as_many(use, groups):
    table, _ = two_gaps()
    analysis = analysis_of(table, STUDY.updated(use=use), groups=groups)
    before, after = before_and_after(analysis)
    for column in "gh":
        assert gap(table, before, column, COUNTED[use]) > 0.1
        assert gap(table, after, column, COUNTED[use]) < 0.02
    assert after.mean() == pytest.approx(before.mean(), abs=0.005)
    notes = analysis.run(analysis.debiasing)[0].notes
    assert any("makes misses equal" in note for note in notes) == (use == "undecided")


def test_with_known_groups_it_finds_as_many_as_the_best_list_of_a_linear_programme():
    table, risk = two_gaps(6000)
    study = STUDY.updated(score="risk", flag_share=0.3)
    _, flagged = before_and_after(analysis_of(table.assign(risk=risk), study, groups="known"))
    expected = [risk * (table[column] == side) for column in "gh" for side in (0, 1)]
    rates = np.array([side / side.sum() for side in expected])
    # The same expected gaps and the same length of list.
    limits = np.vstack([rates[::2] - rates[1::2], np.ones(len(risk))])
    even = linprog(-risk, A_eq=limits, b_eq=limits @ flagged, bounds=(0, 1))
    assert risk @ flagged > 0.998 * -even.fun
    assert risk @ flagged < 0.995 * np.sort(risk)[-flagged.sum() :].sum()
    assert max(gap(table, flagged, column) for column in "gh") < 0.02


def test_one_column_can_be_named_and_the_other_is_left_alone():
    table, _ = two_gaps()
    before, after = before_and_after(analysis_of(table, STUDY.updated(debias_for="h")))
    assert gap(table, after, "h") < 0.02
    assert gap(table, after, "g") == pytest.approx(gap(table, before, "g"), abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("groups", ["inferred", "known"])
def test_strength_and_capacity_move_along_the_trade_off_without_a_refit(groups, monkeypatch):
    table, _ = two_gaps()
    analysis = analysis_of(table, groups=groups)
    before, _ = before_and_after(analysis)
    fits = (
        calls_to(monkeypatch, learners, "fit_estimator"),
        calls_to(monkeypatch, GroupGuess, "fit"),
    )
    points = analysis.run(strengths_task(analysis, (0, 0.3, 0.7)))
    assert (points[0].flagged == before).all()
    for point in points:
        left = (1 - point.strength) * gap(table, before, "g")
        assert gap(table, point.flagged, "g") == pytest.approx(left, abs=0.015)
    applied = analysis.with_study(with_strength(analysis.study, 0.3))
    assert (before_and_after(applied)[1] == points[1].flagged).all()
    _, fewer = before_and_after(analysis.with_study(analysis.study.updated(flag_share=0.15)))
    assert fewer.mean() == pytest.approx(0.15, abs=0.005)
    assert gap(table, fewer, "g") < 0.02
    assert fits == ([], [])


@pytest.mark.parametrize("groups", ["inferred", "known"])
def test_weights_say_whose_gap_is_closed(groups):
    table, _ = two_gaps()
    table["w"] = np.where((table["g"] == 1) & (table["x1"] > 0.5), 4.0, 1.0)
    _, after = before_and_after(analysis_of(table, STUDY.updated(weight="w"), groups=groups))
    assert gap(table, after, "g") < 0.02
    assert gap(table.drop(columns="w"), after, "g") > 0.1


def test_a_small_group_is_balanced_too():
    table, risk = two_gaps()
    table["g"] = table["g"].mask(table.index < 150, 2)
    table["risk"] = np.where(table["g"] == 2, risk**3, risk)
    study = STUDY.updated(score="risk", groups=["g"])
    before, after = before_and_after(analysis_of(table, study, groups="known"))
    assert gap(table, before, "g") > 0.4
    assert gap(table, after, "g") < 0.06


def test_groups_dealt_by_lot_cost_next_to_nothing():
    table, rng = two_gaps(3000)[0], np.random.default_rng(5)
    table["g"], table["h"] = rng.integers(2, size=3000), rng.integers(5, size=3000)
    before, after = before_and_after(analysis_of(table))
    assert after[table["y"] == 1].mean() > before[table["y"] == 1].mean() - 0.02


@pytest.mark.slow
def test_three_gaps_close_together_on_oulad_without_the_group(shared):
    path, study = OULAD_THREE_GAPS
    table = read_table(path)
    analysis = Analysis.of_frame(table, study.updated(use="support", debias=["balanced-list"]))
    before, after = before_and_after(analysis)
    table = table.assign(
        y=table["final_result"].isin(["Fail", "Withdrawn"]).astype(int),
        young=table["age_band"] == "0-35",
    )
    for column in ("gender", "disability", "young"):
        assert gap(table, before, column) > 0.03
        assert gap(table, after, column) < 0.015
    assert before[table["y"] == 1].mean() - after[table["y"] == 1].mean() <= 0.025


def in_modules(n=6000):
    """One module's scores are too low, and most of one group take it."""
    table, rng = stereotyped(n, (0.4, 0.4)), np.random.default_rng(9)
    low = rng.random(n) < np.where(table["g"] == 1, 0.8, 0.2)
    score = expit(1.5 * table["y"] + rng.normal(size=n) - 1.2 * low)
    return table.assign(module=np.where(low, "law", "art"), score=score)


def test_a_cutoff_for_each_module_mends_a_gap_that_modules_make_and_reads_no_group():
    table = in_modules()
    study = TRAINED.updated(score="score", use="support", debias=["module-cutoffs"])
    before, after = before_and_after(Analysis.of_frame(table, study))
    assert gap(table, before, "g") > 0.2
    assert gap(table, after, "module") < 0.02
    assert gap(table, after, "g") < 0.04
    assert after.mean() == pytest.approx(before.mean(), abs=0.005)
    shuffled = table.assign(g=table["g"].to_numpy()[::-1])
    assert (before_and_after(Analysis.of_frame(shuffled, study))[1] == after).all()


@pytest.mark.parametrize(
    ("column", "message"),
    [("g", "gives away"), ("title", "gives away"), ("y", "is the outcome"), ("modul", "module")],
)
def test_a_column_that_is_no_module_is_refused(column, message):
    table = in_modules(300).assign(title=lambda t: t["g"].map({0: "Mr", 1: "Ms"}))
    study = TRAINED.updated(
        debias=["module-cutoffs"], debias_settings={"module-cutoffs": {"column": column}}
    )
    with pytest.raises(InputError, match=message):
        Analysis.of_frame(table, study).check_recipe()


def test_no_cutoffs_go_unasked_by_a_students_background_or_by_what_folds_keep_whole():
    table = in_modules(900).rename(columns={"module": "Father's occupation"})
    table["school"] = [f"s{row % 30}" for row in range(900)]
    study = TRAINED.updated(debias=["module-cutoffs"], cluster="school")
    with pytest.raises(InputError, match="needs a column such as the module"):
        Analysis.of_frame(table, study).check_recipe()
    with pytest.raises(InputError, match='keep each value of "school" whole'):
        Analysis.of_frame(table, study.updated(within=["school"])).check_recipe()


@pytest.mark.parametrize(
    "rescale", [lambda p: 100 * p, lambda p: np.log(p / (1 - p)), lambda p: 1e6 * p**4 - 50]
)
def test_scores_of_any_scale_are_calibrated_to_the_true_risk_and_come_back(rescale):
    table, risk = two_gaps()
    score = rescale(risk.copy())
    curve = RiskCurve.fit(score, table["y"].to_numpy() == 1, np.ones(len(risk)))
    assert np.abs(curve.risk(score) - risk).mean() < 0.02
    np.testing.assert_allclose(curve.score(curve.risk(score)), score, atol=1e-6 * np.ptp(score))
    assert not np.isin(curve.scores, score).any()
