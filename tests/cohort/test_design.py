"""Who is a student, what is a cluster, and what may be a feature."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks.real_data import DROPOUT, ESSAYS, OULAD
from edufair_core import InputError, Study, audit, read_table
from edufair_core.data.roles.suggestion import suggest_study
from edufair_core.data.table import Table
from tests.support.simulated import SCORED, TRAINED, cohort_of, scored, stereotyped, summary

FAULTS = {
    "id-by-name": (
        "ESTUDIANTE",
        70,
        {"outcome": "ESTADO", "positive": "REPROBADA", "groups": "SEXO"},
    ),
    "id-as-number": (
        "Lms_UserPK",
        60,
        {"outcome": "FinalGrade", "below": 60, "groups": "Gender", "model": "random-forest"},
    ),
    "id-passed-over": (
        "student_id",
        80,
        {"outcome": "failed", "positive": 1, "groups": "mode", "score": "risk"},
    ),
    "id-two-candidates": ("sid", 60, {"outcome": "gp", "below": 3, "groups": "level"}),
}


def fault(shared, name):
    return read_table(shared.parent / "faults" / f"{name}.csv")


def students(cohort):
    return int(cohort.student.max()) + 1


def cluster(cohort):
    return cohort.clustering and cohort.clustering.column


@pytest.mark.slow
@pytest.mark.parametrize("nameless", [False, True])
@pytest.mark.parametrize("name", FAULTS)
def test_a_missed_identifier_is_found_whatever_its_name(shared, name, nameless):
    column, count, choices = FAULTS[name]
    called = "Σ7" if nameless else column
    table = fault(shared, name).rename(columns={column: called})
    result = audit(table, Study(**choices, resamples=100))
    found = result.to_dict()
    assert (found["design"]["student"], found["overall"]["students"]) == (called, count)
    assert called not in result.main.original.cohort.features
    assert not result.has_gap
    if "score" not in choices:
        assert found["overall"]["auc"]["value"] < 0.6


def enrolments(key, count=90, each=6, seed=0):
    rng = np.random.default_rng(seed)
    student = np.repeat(np.arange(count), each)
    return pd.DataFrame(
        {
            "k": key(rng.permutation(count)[student]),
            "g": rng.choice(["a", "b"], count)[student],
            "week": np.tile(np.arange(each), count),
            "x": rng.normal(size=len(student)),
            "y": (rng.normal(size=count)[student] + rng.normal(size=len(student)) > 0).astype(int),
        }
    ).sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "key", [lambda n: n, lambda n: 5000 + 3 * n, lambda n: n + 0.5, lambda n: [f"学{i}" for i in n]]
)
def test_students_are_found_in_numbers_and_in_text_in_any_order(key):
    cohort = cohort_of(enrolments(key))
    assert (students(cohort), list(cohort.features), cluster(cohort)) == (90, ["week", "x"], None)


def test_marks_and_first_names_that_repeat_are_no_students():
    rng, table = np.random.default_rng(0), stereotyped(1500)
    table["mark"] = (50 + 12 * table["x1"]).round()
    table["Vorname"] = [
        f"{g}{i}" for g, i in zip(table["g"], rng.integers(200, size=1500), strict=True)
    ]
    cohort = cohort_of(table)
    assert students(cohort) == 1500
    assert "mark" in cohort.features


def test_a_table_pasted_twice_is_audited_as_one_copy():
    rng = np.random.default_rng(0)
    once = pd.DataFrame(rng.normal(size=(400, 5)), columns=list("vwxz_"))
    once = once.assign(g=rng.integers(2, size=400), y=rng.integers(2, size=400))
    twice = pd.concat([once, once]).assign(**{"Unnamed: 0": np.arange(800)})
    found = summary(twice, TRAINED, model="lightgbm")
    assert (found["overall"]["n"], found["overall"]["students"]) == (800, 400)
    assert found["overall"]["auc"]["value"] < 0.57
    assert students(cohort_of(twice, id="")) == 800


@pytest.mark.parametrize("rounded", [lambda x: x.round(3), lambda x: (500 * x).round()])
def test_a_feature_that_repeats_only_through_pasting_is_no_identifier(rounded):
    once = stereotyped(600)
    once["x1"] = rounded(once["x1"])
    cohort = cohort_of(pd.concat([once, once]))
    assert (students(cohort), list(cohort.features)) == (600, ["x1", "x2", "x3"])


def test_a_pasted_table_keeps_its_nameless_identifier():
    cohort = cohort_of(pd.concat([enrolments(lambda n: 5000 + 3 * n)] * 2))
    assert (students(cohort), list(cohort.features)) == (90, ["week", "x"])


@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_pasting_changes_no_interval_however_few_values_a_score_has(decimals):
    table = scored({"a": 200, "b": 150}).round(decimals)
    once, thrice = (summary(t)["attributes"]["g"] for t in (table, pd.concat([table] * 3)))
    for part in ("value", "low", "high"):
        assert thrice["gaps"]["b"]["fnr_difference"][part] == pytest.approx(
            once["gaps"]["b"]["fnr_difference"][part]
        )


def test_some_rows_copied_are_the_same_students():
    table = scored({"a": 200, "b": 150})
    assert students(cohort_of(pd.concat([table, table[::3], table[::7]]), SCORED)) == 350


@pytest.mark.parametrize("rate", [0.02, 0.3])
def test_students_who_are_alike_by_chance_stay_apart(rate):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(3, size=(5000, 6)), columns=list("guvwxz"))
    table["score"] = expit(table.to_numpy() @ rng.normal(size=6) - 3)
    table["y"] = (rng.random(5000) < rate).astype(int)
    assert students(cohort_of(table, SCORED)) == 5000
    inactive = stereotyped(900)
    inactive.loc[:300, ["x1", "x2", "x3"]] = 0.0
    assert students(cohort_of(inactive)) == 900


def in_classes(name, count, by_class, seed=1):
    rng, table = np.random.default_rng(seed), stereotyped(3000, (0.4, 0.4))
    room = rng.integers(count, size=3000)
    table["y"] = (rng.normal(size=3000) + 0.4 * rng.normal(size=count)[room] > 0.3).astype(int)
    if by_class:
        table["g"] = (rng.permutation(count) % 2)[room]
    return table.assign(**{name: [f"r{number}" for number in room]})


@pytest.mark.parametrize(
    ("name", "count", "by_class", "found"),
    [
        *((name, 8, False, True) for name in ("School", "idescuela", "Lehrkraft", "École", "班级")),
        ("xyz", 12, True, True),
        ("xyz", 60, False, True),
        ("xyz", 12, False, False),
        ("School", 4, False, False),
        ("School size", 8, False, False),
        ("module", 30, False, False),
        ("Nationality", 12, True, False),
    ],
)
def test_what_counts_as_a_cluster(name, count, by_class, found):
    cohort = cohort_of(in_classes(name, count, by_class))
    assert (cluster(cohort) == name, name in cohort.features) == (found, not found)
    assert students(cohort) == 3000


def test_a_column_that_refines_the_group_is_no_cluster():
    table = stereotyped(2000).assign(years=np.random.default_rng(0).integers(17, 60, 2000))
    assert cluster(cohort_of(table.assign(g=table["years"] // 15))) is None


def test_a_school_comes_before_its_classes_and_neither_is_a_feature():
    table = in_classes("class", 80, False)
    table["school"] = table["class"].str[1:].astype(int) // 8
    cohort = cohort_of(table)
    assert (cluster(cohort), list(cohort.features)) == ("school", ["x1", "x2", "x3"])
    assert cluster(cohort_of(table, cluster="class")) == "class"
    assert cluster(cohort_of(table, cluster="")) is None
    with pytest.raises(InputError, match="cannot be both a sensitive column and the cluster"):
        cohort_of(table, cluster="g")


@pytest.mark.parametrize("group", ["Gender", "International"])
def test_the_dropout_data_have_no_cluster(shared, group):
    cohort = cohort_of(read_table(DROPOUT[0]), DROPOUT[1], groups=[group])
    assert (cluster(cohort), students(cohort)) == (None, 4424)


def test_an_essays_prompt_and_word_counts_are_no_clusters(shared):
    cohort = cohort_of(read_table(ESSAYS[0]), ESSAYS[1], text=None, types={"Token": "category"})
    assert (cluster(cohort), cohort.features["Type"].dtype.kind) == (None, "f")


def test_oulad_has_students_and_no_cluster_even_without_names(shared):
    table = read_table(OULAD[0]).rename(columns={"id_student": "a", "code_module": "b"})
    cohort = cohort_of(table, OULAD[1])
    assert (cluster(cohort), students(cohort)) == (None, 28_785)


@pytest.mark.parametrize(
    ("name", "choices"), [("School", {}), ("x", {}), ("School", {"id": "School"})]
)
def test_schools_are_clusters_and_their_students_are_counted(shared, name, choices):
    table = read_table(shared / "hsb/math_achievement.csv").rename(columns={"School": name})
    found = summary(table, Study(outcome="MathAch", below=8, groups="Sex", resamples=50), **choices)
    design = {"student": None, "cluster": name, "clusters": 160, "replicate_weights": 0}
    assert (found["design"], found["overall"]["students"]) == (design, 7185)


def test_pisa_numbers_its_schools_within_countries_and_its_students_within_schools(shared):
    table = read_table(shared / "pisa/pisa2003.parquet")
    table = table[table["country"].isin(["DEU", "AUT", "FRA"])]
    cohort = cohort_of(table, Study(outcome="math", below=420, groups="gender"))
    assert cohort.clustering.count == len(table.groupby(["country", "school_id"], observed=True))
    assert students(cohort) == len(table)


def test_copies_of_the_outcome_stay_out_unless_named(shared):
    table, study = (
        fault(shared, "outcome-copies"),
        Study(outcome="Final Score", below=50, groups="sex"),
    )
    table["Letter"] = pd.cut(table["Final Score"], [-99, 49.999, 70, 999], labels=list("FBA"))
    table["Out of 20"] = (table["Final Score"] / 5).round(1)
    result = audit(table, study.updated(resamples=100))
    assert list(result.main.original.cohort.features) == ["HW1"]
    assert result.has_gap
    named = ["HW1", "Current Score"]
    assert list(cohort_of(table, study, features=named).features) == named


@pytest.mark.parametrize("digits", [3, 1, 0])
def test_parts_of_a_total_hold_up_the_verdict_until_they_are_left_out_or_named(shared, digits):
    table = fault(shared, "parts-of-total").round({"Final_grade": digits})
    parts = [name for name in table if name.startswith("Grade.")]
    study = Study(outcome="Final_grade", below=7, groups="Gender", resamples=50)
    result = audit(table, study)
    assert list(result.main.original.cohort.parts) == parts
    assert "no verdict" in result.findings[0]
    for settled in ("exclude", "features"):
        assert summary(table, study, **{settled: parts})["no_verdict"] is None


def test_pisa_is_known_without_its_status(shared):
    study = Study(outcome="pv1math", below=420, groups="st004d01t")
    table = fault(shared, "pisa-without-escs")
    table["pv2math"] = table["pv1math"] + np.random.default_rng(0).normal(0, 30, 200)
    cohort = cohort_of(table, study)
    assert (list(cohort.features), cluster(cohort)) == (["st005q01ta"], "idschool")
    assert (cohort.features["st005q01ta"].max(), cohort.features.isna().sum().item()) == (5, 8)
    assert suggest_study(Table(table)).resilience is None


def test_the_score_that_defines_resilience_is_no_feature_unless_named(shared):
    table = read_table(shared / "pisa/pisa2022_sample.csv")
    study = suggest_study(Table(table)).updated(resilience={"scores": ["PV1READ"]})
    assert list(cohort_of(table, study).features) == ["ESCS", "PV1SCIE"]
    assert "PV1READ" in cohort_of(table, study, features=["ESCS", "PV1READ"]).features


@pytest.mark.parametrize(
    ("name", "values", "shares"),
    [
        ("Tutor", ["None assigned", *"abcdefg"], [0.86, *[0.02] * 7]),
        ("Class", ["Freshman", "Sophomore", "Junior", "Senior", "Postbac", "Other"], None),
    ],
)
def test_a_name_alone_hides_no_gross_gap(name, values, shares):
    table = scored({"a": 1500, "b": 1500})
    table.loc[table["g"] == "b", "score"] /= 2
    table[name] = np.random.default_rng(1).choice(values, 3000, p=shares)
    found = summary(table, use="support")
    assert (found["design"]["cluster"], found["attributes"]["g"]["verdict"]) == (None, "gap")


def test_students_without_a_school_are_not_one_school():
    table = in_classes("school", 12, False)
    table.loc[:999, "school"] = None
    assert cohort_of(table).clustering.count == 12 + 1000


def test_classes_that_are_mostly_of_one_group_are_clusters_under_any_name():
    table = in_classes("xyz", 12, True)
    table.loc[::10, "g"] = 1 - table["g"]
    assert cluster(cohort_of(table)) == "xyz"


def test_bands_that_refine_a_group_are_no_cluster(shared):
    table = read_table(OULAD[0]).dropna(subset="imd_band")
    table["deprived"] = table["imd_band"] < "40"
    cohort = cohort_of(table, OULAD[1], groups=["deprived"])
    assert (cluster(cohort), "imd_band" in cohort.features) == (None, True)


@pytest.mark.parametrize(
    "label", [np.repeat(["January", "March"], 400), [f"R_{7919 * n:x}" for n in range(800)]]
)
def test_a_label_for_each_copy_or_row_hides_no_pasting(label):
    table = pd.concat([stereotyped(400)] * 2).assign(source=label)
    assert students(cohort_of(table)) == 400


@pytest.mark.parametrize("classes", [4, 12])
def test_a_number_in_each_register_identifies_students_together_with_the_class(classes):
    table = enrolments(lambda n: n, count=30 * classes)
    key = table.pop("k")
    table = table.assign(student_no=key % 30, room=[f"7{chr(65 + n)}" for n in key // 30])
    assert students(cohort_of(table)) == 30 * classes


def test_absentees_do_not_hide_the_parts_of_a_total(shared):
    table = fault(shared, "parts-of-total")
    table.loc[::25, "Final_grade"] = 0
    assert len(cohort_of(table, Study(outcome="Final_grade", below=7, groups="Gender")).parts) == 6


def test_the_total_that_letter_grades_are_cut_from_stays_out():
    table = stereotyped(600).assign(y=lambda t: pd.qcut(t["x3"], 5, labels=list("FDCBA")))
    assert list(cohort_of(table, Study(outcome="y", groups="g")).features) == ["x1", "x2"]


def test_rows_are_kept_together_by_a_students_own_figure_if_the_identifier_was_removed():
    table = enrolments(lambda n: np.random.default_rng(1).normal(3, 0.5, 150).round(2)[n], 150, 8)
    table["y"] = table["y"].groupby(table.index // 8).transform("first")
    assert 75 < students(cohort_of(table)) <= 150


@pytest.mark.parametrize(
    ("values", "found"),
    [
        *(
            ([form.format(year, n) for year in years for n in range(1, 5)], True)
            for form in ("{}-{}", "Class {}–{}", "MATH 201{}-0{}")
            for years in ((7, 8, 9), (1, 2, 3))
        ),
        ([f"1-{n}" for n in range(1, 13)], True),
        ([f"{10 * n}-{10 * n + 10}%" for n in range(12)], False),
        (["<5", *(f"{5 * n} to {5 * n + 4}" for n in range(1, 11)), ">54"], False),
        ([f"{n / 4}-{(n + 1) / 4}" for n in range(12)], False),
        ([f"AY {year}-{(year + 1) % 100:02}" for year in range(1995, 2007)], False),
        ([f"{year}-{term}" for year in range(2018, 2024) for term in (1, 2)], False),
    ],
    ids=lambda value: value[1] if isinstance(value, list) else None,
)
def test_class_names_with_a_dash_are_clusters_and_bands_are_not(values, found):
    table = in_classes("class", 12, False)
    table["class"] = np.take(values, table["class"].str[1:].astype(int))
    cohort = cohort_of(table)
    assert (cluster(cohort) == "class", "class" in cohort.features) == (found, not found)


@pytest.mark.parametrize("chosen", [None, "xyz"])
def test_a_named_column_that_one_value_dominates_stays_a_feature(chosen):
    table, shares = in_classes("xyz", 12, False), [0.86, *[0.02] * 7]
    table["Tutor"] = np.random.default_rng(1).choice(["None assigned", *"abcdefg"], 3000, p=shares)
    cohort = cohort_of(table, cluster=chosen)
    assert (cluster(cohort), "Tutor" in cohort.features) == (chosen, True)


def test_a_filter_that_leaves_a_few_schools_treats_them_as_a_table_of_those_schools_would():
    table, kept = in_classes("school", 12, False), ["r0", "r1", "r2"]
    filtered = cohort_of(table, where={"school": kept})
    alone = cohort_of(table[table["school"].isin(kept)])
    assert list(filtered.features) == list(alone.features) == ["x1", "x2", "x3", "school"]


def test_a_named_copy_of_the_groups_is_neither_the_cluster_nor_a_feature():
    table = in_classes("school", 8, False)
    cohort = cohort_of(table.assign(g="Campus " + table["school"]))
    assert (cluster(cohort), "school" in cohort.features) == (None, False)


def test_predictors_with_many_values_stay_in_unless_they_lie_within_the_cluster():
    rng = np.random.default_rng(0)
    room, subject, district = rng.integers([[60], [70], [80]], size=(3, 6000))
    risk = sum(rng.normal(0, 0.8, 80)[codes] for codes in (room // 3, room, subject, district))
    table = pd.DataFrame({"school": room // 3, "A": room, "B": subject, "C": district})
    table = table.astype(str).radd("no. ")
    table = table.assign(group=rng.choice(["x", "y"], 6000), fails=rng.logistic(size=6000) < risk)
    study = Study(outcome="fails", positive=[True], groups=["group"])
    for own in (table, table.rename(columns={"school": "D"})):
        cohort = cohort_of(own, study)
        assert (cohort.clustering.count, list(cohort.features)) == (20, ["B", "C"])
