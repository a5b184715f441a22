import numpy as np
import pandas as pd
import pytest

from edufair_core import InputError, Study, read_table
from edufair_core.cohort.group_names import GroupName, people
from edufair_core.cohort.groups import GroupRule, apply_rules
from edufair_core.data.examples.catalogue import EXAMPLES
from edufair_core.data.table import Table
from tests.support.simulated import SCORED, TRAINED, cohort_of, scored, stereotyped


def sizes(grouping):
    return dict(zip(grouping.keys, grouping.sizes.tolist(), strict=True))


@pytest.mark.parametrize(
    ("values", "rule"),
    [
        (["pass", "fail"], {"positive": ["FAIL"]}),
        ([0, 2], {"positive": [2]}),
        ([0.0, 2.0], {"positive": ["2.0"]}),
        ([False, True], {"positive": [True]}),
        ([10, 9.5], {"below": 10}),
        (["9", "10"], {"at_least": 10}),
        (["None", "Suspended"], {"positive": ["Suspended"]}),
    ],
)
def test_any_spelling_of_the_outcome_gives_the_same_students(values, rule):
    table = stereotyped(100)
    cohort = cohort_of(table.assign(y=np.take(values, table["y"])), **rule)
    assert cohort.outcome.positive.tolist() == (table["y"] == 1).tolist()


def test_unusable_rows_are_counted_once_each_with_their_reason():
    table = scored({"a": 30, "b": 30}).assign(
        y=np.tile(["4", "12", "15", "7", "9", "18"], 10), w=1.0
    )
    table.loc[:2, "y"] = [None, ".", "absent"]
    table.loc[2:3, "score"] = np.nan
    table.loc[4, "w"] = 0
    cohort = cohort_of(table, SCORED, below=10, weight="w")
    assert cohort.left_out == {
        'no value for "y"': 2,
        '"y" is not a number': 1,
        'no usable score in "score"': 1,
        'no weight above 0 in "w"': 1,
    }
    assert cohort.rows.tolist() == list(range(5, 60))


def test_blanks_are_a_group_and_spellings_are_merged():
    table = scored({"Female": 20, " female ": 5, "Male": 20, "": 2, "#N/A": 1, "x": 2}).replace(
        {"x": None}
    )
    cohort = cohort_of(table, SCORED, min_group_size=5)
    assert sizes(cohort.groupings[0]) == {"Female": 25, "Male": 20, "Not recorded": 5}
    assert '"Female"' in cohort.notices[0]


def test_a_full_stop_or_wide_letters_make_no_new_group():
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "Male")
    table = scored({"Male": 20, "Male.": 2, wide: 1, "A": 10, "A+": 10, "A²": 10, "A2": 10})
    found = sizes(cohort_of(table, SCORED).groupings[0])
    assert found == {"Male": 23, "A": 10, "A+": 10, "A²": 10, "A2": 10}


def test_curly_quotes_and_dashes_make_no_new_group_or_column():
    table = scored({"Bachelor's": 20, "Bachelor’s": 12, "18-24": 20, "18–24": 11})
    table = table.rename(columns={"g": "Mother’s degree"})
    found = sizes(cohort_of(table, SCORED, groups="Mother's degree").groupings[0])
    assert found == {"Bachelor's": 32, "18-24": 31}


def test_a_saved_rule_finds_its_group_however_either_is_spelled():
    rule = GroupRule("g", (), {"bachelor’s": "Bachelor’s"})
    codes, keys = apply_rules(Table(pd.DataFrame({"g": ["Bachelor’s", "bachelor's"]})), [rule])
    assert (codes.tolist(), keys) == ([0, 0], ["Bachelor’s"])


def test_codes_keep_their_spelling_and_can_be_named_or_merged():
    table = scored({0: 10, 1: 20, 2: 5, 3: 6})
    names = {"g": {"0": "women", 2: "others", "3.0": "others"}}
    grouping = cohort_of(table, SCORED, names=names, references={"g": "women"}).groupings[0]
    assert sizes(grouping) == {"0": 10, "1": 20, "others": 11}
    assert grouping.labels == ("women", "g 1", "others")
    assert grouping.reference == 0


def test_a_number_with_many_values_is_banded():
    table = scored({"a": 100}).assign(g=np.arange(100) % 20 + 18)
    assert list(sizes(cohort_of(table, SCORED).groupings[0]).values()) == [25] * 4
    by_hand = cohort_of(table, SCORED, cut_points={"g": [25, 21]}).groupings[0]
    assert sizes(by_hand) == {"under 21": 15, "21 to under 25": 20, "25 and over": 65}
    assert len(cohort_of(table, SCORED, types={"g": "category"}).groupings[0].keys) == 20


def test_identifiers_and_sensitive_columns_are_no_features_unless_named():
    table = stereotyped(100).assign(
        student_id=np.arange(100), name=[f"N{i}" for i in range(100)], k=1
    )
    assert list(cohort_of(table).features) == ["x1", "x2", "x3"]
    assert list(cohort_of(table, exclude=["x2"]).features) == ["x1", "x3"]
    assert list(cohort_of(table, features=["g", "x1"]).features) == ["g", "x1"]


def test_repeated_students_are_found_but_numbers_reused_by_each_school_are_not():
    table = stereotyped(100).assign(student_id=np.arange(100))
    twice = pd.concat([table, table])
    assert cohort_of(twice).student.max() == 99
    assert cohort_of(twice, id="").student.max() == 199
    assert cohort_of(stereotyped(200).assign(student_id=np.arange(200) % 40)).student.max() == 199


@pytest.mark.parametrize("name", ["Roll No", "SID", "StudentKey", "ID number", "Kennzahl"])
def test_a_repeated_identifier_is_found_under_other_names(name):
    table = stereotyped(100).assign(**{name: 1_000_003 + 7 * np.arange(100)})
    cohort = cohort_of(pd.concat([table] * 3).assign(row=np.arange(300)))
    assert (cohort.identifier.name, cohort.student.max()) == (name, 99)
    assert name not in cohort.features


def test_groups_of_students_are_not_taken_for_students():
    table = stereotyped(400)
    cohort = cohort_of(table.assign(study_group_id=np.arange(400) % 20 * 2 + table["g"]))
    assert cohort.student.max() == 399


def test_an_outcome_that_is_not_known_is_not_a_negative():
    for values in ([1, 1.0, 0, "0.0", "absent"], ["Fail", "fail", "Pass", "Pass", "Pending"]):
        table = stereotyped(100).assign(y=pd.Series(values * 20, dtype=object))
        cohort = cohort_of(table, positive=values[:1])
        assert (len(cohort), cohort.outcome.positive.sum()) == (80, 40)


def test_single_precision_scores_reach_their_own_cutoff():
    table = scored({"a": 50, "b": 50}).assign(score=np.float32([0.7, 0.1, 0.3, 0.9] * 25))
    assert (cohort_of(table, SCORED).score_source.scores >= 0.7).sum() == 50


def test_giveaways_are_found_in_numbers_categories_and_blanks_but_not_in_rare_categories():
    rng, table = np.random.default_rng(0), stereotyped(400)
    table["mark"] = rng.normal(size=400) - 3 * table["y"]
    table["status"] = np.where(table["y"], "left", rng.choice(["x", "y"], 400))
    table["exit"] = np.where(table["y"], rng.random(400), np.nan)
    table["town"] = [f"t{i}" for i in rng.integers(180, size=400)]
    cohort = cohort_of(table)
    assert (list(cohort.giveaways), list(cohort.unfit)) == (["mark"], ["status", "exit"])
    assert list(cohort_of(table, features=["status", "exit", "town"]).giveaways) == [
        "status",
        "exit",
    ]


def test_earlier_grades_give_away_the_portuguese_final_grade(shared):
    table = read_table(shared / "uci_student/student-por.csv")
    assert set(cohort_of(table, Study(outcome="G3", below=10, groups="sex")).giveaways) == {
        "G1",
        "G2",
    }


@pytest.mark.parametrize(
    ("edit", "choices", "message"),
    [
        ({}, {"groups": ["gg"]}, 'no column "gg". Did you mean "g"'),
        ({}, {"positive": [5]}, 'no value "5"'),
        ({}, {"positive": [0, 1]}, "needs both outcomes"),
        ({}, {"groups": ["y"]}, "cannot be both"),
        ({}, {"groups": []}, "at least one sensitive column"),
        ({}, {"features": ["y"]}, "cannot be a feature"),
        ({}, {"exclude": ["x1", "x2", "x3"]}, "No column is left"),
        ({}, {"references": {"g": 7}}, 'no group "7"'),
        ({}, {"weight": "x1"}, "in data row"),
        ({"g": "same"}, {}, "no groups to compare"),
        ({"g": [f"s{i}" for i in range(100)]}, {}, "names students"),
        ({"y": list("ab") * 50}, {"below": 1}, "holds no numbers"),
        ({"s": np.inf}, {"score": "s"}, "infinite in data row 1"),
        ({"s": [0.2, 0.4, 0.9, -99] * 25}, {"score": "s"}, "has -99 in data row 4"),
        ({"s": 0.5}, {"score": "s"}, "same score"),
        ({"s": list("AB") * 50}, {"score": "s"}, "Give the order"),
    ],
)
def test_a_wrong_choice_is_refused_with_its_cause(edit, choices, message):
    with pytest.raises(InputError, match=message):
        cohort_of(stereotyped(100).assign(**edit), TRAINED, **choices)


@pytest.mark.parametrize(
    ("name", "used"), [("university", 4137), ("high-school", 5970), ("simulated", 2400)]
)
def test_examples_open_with_every_choice_made(name, used):
    cohort = cohort_of(EXAMPLES[name].load(), EXAMPLES[name].study)
    assert len(cohort) == used
    assert not cohort.giveaways
    assert not any("=" in label for grouping in cohort.groupings for label in grouping.labels)


def test_an_outcome_that_is_not_known_yet_is_never_made_up():
    cohort = cohort_of(scored({"a": 40, "b": 40}), SCORED.without("outcome", "positive"))
    with pytest.raises(TypeError, match="NotYetKnown"):
        _ = cohort.yes_no
    with pytest.raises(TypeError, match="no known yes or no"):
        _ = cohort.sample().outcome


def test_a_value_that_only_belongs_to_people_does_not_name_them():
    assert people([GroupName("Hall", "Men’s hall")]) == "Men’s hall students"
