"""Folds and intervals where students sit in schools, against references worked out row by row."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from benchmarks import school_data
from edufair_core import Study, audit, compare, find_drivers, prepare_resilience, read_table
from edufair_core.auditing.verdicts.doubts import doubt
from edufair_core.cli.main import main
from edufair_core.runtime.progress import Progress
from tests.support.simulated import summary

STUDY = school_data.STUDY.updated(resamples=400, references={"group": "a"})


def schools(count=12, by_school=True, seed=0, spread=0.6):
    """Schools differ so much that they, and not the students, set the uncertainty."""
    rng = np.random.default_rng(seed)
    table = school_data.schools(count, by_school, rng, 6000)
    shift = spread * rng.normal(size=(count, 2))[table["school"] - 101, 1 * (table["group"] == "b")]
    logit = np.log(table["score"] / (1 - table["score"])) + shift
    return table.assign(score=1 / (1 + np.exp(-logit)), x=logit)


def miss_gap(table, weight=None):
    rows = table[table["outcome"]].assign(w=table[weight] if weight else 1.0)
    missed = (rows["w"] * (rows["score"] < STUDY.cutoff)).groupby(rows["group"]).sum()
    rates = missed / rows.groupby("group")["w"].sum()
    return rates["b"] - rates["a"]


def jackknife_half(table, statistic):
    names = table["school"].unique()
    moved = np.array([statistic(table[table["school"] != name]) for name in names]) - statistic(
        table
    )
    count = len(names)
    return stats.t.ppf(0.975, count - 1) * np.sqrt((count - 1) / count * (moved**2).sum())


def width(estimate):
    return (estimate["high"] - estimate["low"]) / 2


def gaps(table, **changes):
    return summary(table, STUDY, **changes)["attributes"]["group"]["gaps"]["b"]


@pytest.mark.parametrize("by_school", [True, False])
def test_a_gap_has_the_interval_of_the_delete_one_school_jackknife(by_school):
    unequal = schools(by_school=by_school)
    equal = unequal.groupby(["school", "group", "outcome"]).sample(30, replace=True, random_state=0)
    equal = equal.assign(x=np.arange(len(equal)) / 7)
    assert width(gaps(equal)["fnr_difference"]) == pytest.approx(jackknife_half(equal, miss_gap))
    # Unequal schools have fewer degrees of freedom.
    assert 1 < width(gaps(unequal)["fnr_difference"]) / jackknife_half(unequal, miss_gap) < 1.15


def test_what_schools_do_to_both_groups_cancels_in_their_gap():
    table = schools(40, False, spread=0)
    table["score"] = (table["score"] + 0.3 * (table["school"] % 2)).clip(0, 1)
    found = summary(table, STUDY)["attributes"]["group"]
    assert width(found["gaps"]["b"]["fpr_difference"]) < width(found["groups"]["b"]["fpr"])


@pytest.mark.parametrize("seed", range(3))
def test_no_interval_is_narrower_than_for_independent_students(seed):
    table = schools(6, False, seed, spread=0)
    clustered, independent = gaps(table), gaps(table, cluster="")
    for metric, gap in clustered.items():
        assert gap["low"] <= independent[metric]["low"] + 1e-9
        assert gap["high"] >= independent[metric]["high"] - 1e-9
        assert gap["p_value"] >= independent[metric]["p_value"] - 1e-9


def test_a_group_in_two_schools_gets_no_verdict():
    table = schools().assign(group=lambda t: np.where(t["school"] < 103, "b", "a"))
    table.loc[table["group"] == "b", "score"] /= 2
    found = summary(table, STUDY)
    assert found["attributes"]["group"]["verdict"] == "inconclusive"
    assert "too few clusters" in found["findings"][1]
    assert summary(table, STUDY, cluster="")["attributes"]["group"]["verdict"] == "gap"


def test_no_school_is_in_two_folds():
    table = schools().drop(columns="score")
    found = audit(table, STUDY.updated(model="logistic", resamples=50)).main.original
    held_out = [set(table["school"][split.test]) for split, _ in found.scores.folds]
    assert sum(map(len, held_out)) == len(set().union(*held_out)) == 12


def test_a_debiasers_change_has_the_interval_of_the_jackknife():
    table = schools(20, spread=0.8)
    result = audit(table, STUDY.updated(debias=["group-cutoffs"], use="support", resamples=2000))
    table["moved"] = 1.0 * result.main.original.flagged - result.main.final.flagged

    def change(rows):
        moved = rows[rows["outcome"]].groupby("group")["moved"].mean()
        return moved["b"] - moved["a"]

    found = result.to_dict()["debias"]["change"]["attributes"]["group"]["gaps"]["b"]
    assert width(found["fnr_difference"]) == pytest.approx(jackknife_half(table, change), rel=0.12)


def test_a_gap_that_schools_make_by_chance_needs_no_remedy_and_has_no_source():
    table = schools(seed=5)
    table["outcome"] |= (table["school"] % 5 == 0) & (table.index % 2 == 0)
    study = STUDY.updated(use="sanction", resamples=200)
    clustered, independent = (
        compare(table, own, methods=["group-cutoffs"]).to_dict()
        for own in (study, study.updated(cluster=""))
    )
    assert independent["comparison"]["gap_beyond_chance"]
    assert not clustered["comparison"]["gap_beyond_chance"]
    assert not clustered["recommended"]
    stereotypes = (
        own["diagnosis"]["group"]["local_stereotype"] for own in (independent, clustered)
    )
    assert [own["found"] for own in stereotypes] == [True, False]


def test_many_classes_allow_for_schools_too():
    table = schools(seed=5)
    table = table.assign(
        outcome=pd.qcut(table["x"] + table["outcome"], 3, labels=list("ABC")).astype(str),
        score=pd.qcut(table["x"], 3, labels=list("ABC")).astype(str),
    ).drop(columns="x")
    study = STUDY.without("positive", "cutoff").updated(use="opportunity")
    verdicts = [summary(table, study, cluster=own)["attributes"]["group"] for own in ("", None)]
    assert [own["verdict"] for own in verdicts] == ["gap", "inconclusive"]


def test_the_user_is_asked_only_where_the_guess_decides_the_verdict():
    study = STUDY.updated(use="sanction", resamples=50)
    asked = doubt([audit(schools(seed=5), study).main.original], Progress())
    assert (asked.field, asked.guess) == ("cluster", "school")
    assert (
        doubt([audit(schools(seed=5), study.updated(cluster="school")).main.original], Progress())
        is None
    )
    gross = schools(spread=0).assign(score=lambda t: t["score"] / (1 + (t["group"] == "b")))
    assert doubt([audit(gross, study).main.original], Progress()) is None


def test_an_answer_about_copies_leaves_the_question_about_schools_open():
    table, study = schools(seed=5), STUDY.updated(use="sanction", resamples=50)
    audits = [audit(pd.concat([table] * 2), study).main.original]
    assert audits[0].cohort.design.guessed == ("id", "cluster")
    asked = doubt(audits, Progress(), ["Are rows that are exactly alike the same student?"])
    assert (asked.field, asked.guess) == ("cluster", "school")
    assert doubt(audits, Progress(), [asked.question]) is None


def test_drivers_finds_the_schools_and_uses_their_jackknife():
    table = schools().groupby("school").head(100)
    study = Study(drivers={"outcome": "x", "factor": "group", "controls": [], "screen": False})
    found = find_drivers(table, study).estimation.plain.factor[0].estimate

    def slope(rows):
        return smf.ols("x ~ group", rows).fit().params.iloc[1]

    assert found.high - found.value == pytest.approx(jackknife_half(table, slope), rel=1e-5)


def test_the_standard_error_of_rrepest_is_matched(shared):
    table = read_table(shared / "pisa/pisa2018_replicates.csv")
    question = {"outcome": "AGE", "factor": "ST004D01T", "controls": [], "screen": False}
    study = Study(where={"CNT": "FRA"}, weight="W_FSTUWT", drivers=question)
    boys = find_drivers(table, study).estimation.plain.factor[0]
    assert (-boys.estimate.value, boys.se) == pytest.approx((-0.001089560, 0.028919433), rel=1e-5)


def test_a_gap_is_taken_inside_each_of_the_replicate_weights(shared):
    table = read_table(shared / "pisa/pisa2018_replicates.csv").copy()
    # The groups of one replicate zone differ in their scores, which only the weights can show.
    heavy = (table["W_FSTURWT1"] > table["W_FSTUWT"]) == (table["ST004D01T"] == 1)
    table = table.assign(
        group=np.where(table["ST004D01T"] == 1, "a", "b"),
        outcome=table["PV1MATH"] < 520,
        score=np.where(heavy, 0.9, 0.1),
    )
    found = summary(table, STUDY, weight="W_FSTUWT")
    moved = [miss_gap(table, f"W_FSTURWT{r}") - miss_gap(table, "W_FSTUWT") for r in range(1, 81)]
    error = np.sqrt(np.sum(np.square(moved)) / 20)
    assert found["design"]["replicate_weights"] == 80
    gap = found["attributes"]["group"]["gaps"]["b"]["fnr_difference"]
    assert width(gap) == pytest.approx(stats.t.ppf(0.975, 79) * error, rel=1e-3)


def test_preparing_a_wide_file_keeps_its_replicate_weights(shared, tmp_path):
    table = read_table(shared / "pisa/pisa2018_replicates.csv")
    filler = pd.DataFrame(1, table.index, [f"ST{number}Q01" for number in range(120)])
    pd.concat([table, filler], axis=1).to_csv(tmp_path / "wide.csv", index=False)
    main(["prepare", "resilience", str(tmp_path / "wide.csv"), "--out", str(tmp_path / "slim.csv")])
    study = Study(outcome="resilient", positive=1, groups="ST004D01T", plausible_values=False)
    for slim in (read_table(tmp_path / "slim.csv"), prepare_resilience(table)):
        assert "ST1Q01" not in slim
        assert summary(slim, study, resamples=50)["design"]["replicate_weights"] == 80


def test_headlines_rarely_accuse_an_innocent_model():
    """Each case has too few runs here to be judged alone. benchmarks/ has the full simulation."""
    found = [school_data.simulate(case, 20, 100, n) for n, case in enumerate(school_data.CASES[:8])]
    alarms, coverage = (pd.DataFrame(part).mean() for part in zip(*found, strict=True))
    assert alarms.mean() <= 0.075
    assert coverage.min() >= 0.9


@pytest.mark.parametrize(
    ("file", "column", "choices"),
    [
        ("hsb/math_achievement.csv", "School", {"outcome": "MathAch", "below": 8}),
        (
            "pisa/pisa2003.parquet",
            "school_id",
            {"outcome": "math", "below": 420, "features": "escs"},
        ),
    ],
)
def test_real_schools_dealt_by_lot_show_no_gap(shared, file, column, choices):
    table = read_table(shared / file)
    table = table[table["country"] == "DEU"] if "country" in table else table
    assert school_data.schools_by_lot(table, column, Study(**choices, resamples=50), 12) <= 2
