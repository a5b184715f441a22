"""Course records to one row per student, against transcripts worked out by hand."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edufair_core import InputError, Study, audit, read_table
from edufair_core.cli.main import main
from edufair_core.cohort.outcomes.classes import has_classes
from edufair_core.data.examples import university
from edufair_core.data.readers.reading import parse_table
from edufair_core.data.table import Table
from edufair_core.prepare import handover
from edufair_core.prepare.transcripts import kept_out, prepare_transcripts, study_for
from edufair_core.prepare.transcripts.joining import likely_id
from edufair_core.prepare.transcripts.preparation import changed
from edufair_core.prepare.transcripts.prepared import definition_notices, left_out
from edufair_core.study.transcripts import Transcripts
from tests.support.records import NAMES, OPTIONS, SPEC, WORKED, preparation


def csv(text):
    return parse_table(text.encode(), "a.csv")


def prepared(records=WORKED, degrees=None, students=None, **changes):
    tables = [csv(t) if isinstance(t, str) else t for t in (records, degrees, students)]
    spec = changed(SPEC, **changes)
    return prepare_transcripts(tables[0], spec, degrees=tables[1], students=tables[2])


def by_student(frame, column):
    return frame.set_index("student")[column].dropna().to_dict()


def features(frame):
    return frame.set_index("student").filter(regex="^(credits|grade)_")


def test_features_match_transcripts_worked_by_hand():
    found = features(prepared())
    assert list(found) == [
        f"{k}_{d}" for k in ("credits", "grade") for d in ("CHEM", "HIST", "MATH")
    ]
    expected = {
        "ann": [1, 1, 3, np.nan, np.nan, (2 * 4 + 1 * 2) / 3],
        "bob": [0, 0, 4, np.nan, np.nan, (0 + 3.3) / 2],
        "dev": [0, 4, 0, np.nan, 2.7, np.nan],
        "fay": [4, 0, 0, 1.0, np.nan, np.nan],
    }
    np.testing.assert_allclose(found.loc[list(expected)], list(expected.values()))


def test_outcomes_match_transcripts_worked_by_hand():
    frame = prepared()
    # Fay passed one course twice, which is 4 credits and not 8.
    assert by_student(frame, "completed") == {"ann": 1, "bob": 0, "fay": 0, "gus": 1, "hal": 1}
    # Gus and Hal have ties, which go to the later pass.
    assert by_student(frame, "major") == {"ann": "HIST", "gus": "HIST", "hal": "MATH"}
    assert by_student(frame, "left_out_because") == {
        "cai": "never reached the first-year load",
        "dev": "still under way",
        "eva": "entered too recently",
    }
    assert "load (1); entered too recently (1); still under way (1)" in frame.attrs["notes"][0]


def test_a_tie_within_one_term_goes_by_the_alphabet_and_never_to_a_blank():
    rows = [("a", 1, name, credits, "A") for name, credits in (("Zoo", 4), ("art", 4), ("", 9))]
    assert list(preparation(rows).frame["major"]) == ["art"]


COURSE = st.tuples(
    st.sampled_from("abc"),
    st.integers(1, 6),
    st.sampled_from(["MATH", "math", "Art", "LAW"]),
    st.sampled_from([0.1, 0.5, 1, 3]),
    st.sampled_from(["A", "B-", "F", "W", "P", "AU"]),
)
STARTERS = [(name, 1, "GYM", 1, "B") for name in "abc"]
POINTS = {"A": 4, "B": 3, "B-": 2.7, "F": 0}


def first_years(rows):
    """Each student's rows up to the term that reaches 4 credits, found the slow way."""
    kept, ends = [], dict.fromkeys("abc", np.inf)
    for student in "abc":
        for term in range(1, 7):
            kept += [row for row in rows if row[:2] == (student, term)]
            if sum(round(r[3] * 10) for r in kept if r[0] == student and r[4] != "AU") >= 40:
                ends[student] = term
                break
    return kept, ends


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(COURSE, min_size=12, max_size=30), st.lists(COURSE, min_size=5, max_size=30))
def test_features_match_a_plain_loop_and_no_later_term_changes_one(rows, others):
    early, ends = first_years(STARTERS + rows)
    found = features(preparation(STARTERS + rows).frame)
    later = [row for row in others if row[1] > ends[row[0]]]
    pd.testing.assert_frame_equal(features(preparation(later + early[::-1]).frame), found)
    for student, line in found.rename(columns=str.lower).iterrows():
        for name in {row[2].lower() for row in early if row[4] != "AU"}:
            own = [r for r in early if (r[0], r[2].lower()) == (student, name) and r[4] != "AU"]
            marks = [(POINTS[r[4]], r[3]) for r in own if r[4] in POINTS]
            mean = sum(g * c for g, c in marks) / sum(c for _, c in marks) if marks else np.nan
            assert line[f"credits_{name}"] == pytest.approx(sum(r[3] for r in own))
            assert line[f"grade_{name}"] == pytest.approx(mean, nan_ok=True)


def test_a_table_of_degrees_decides_except_for_those_who_never_reached_the_load():
    degrees = "student,major\ncai,Law\nbob,\nbob,Art\nbob,Law\nzed,Law\n"
    frame = prepared(degrees=degrees)
    assert by_student(frame, "completed") == {"ann": 0, "bob": 1, "fay": 0, "hal": 0}
    assert by_student(frame, "major") == {"bob": "Art"}
    assert 'lists 2 of the 8 students under "student", and 1 who' in " ".join(frame.attrs["notes"])


def test_a_supplied_outcome_overrides_all_but_the_first_year_load():
    students = "student,Completed,major\nann,no,Art\ncai,yes,Art\neva,yes,Law\ndev,enrolled,\n"
    frame = prepared(students=students)
    assert by_student(frame, "completed") == {"ann": 0, "eva": 1}
    assert by_student(frame, "major") == {"eva": "Law"}
    assert list(frame)[-4:] == ["completed", "major", "left_out_because", "completed_definition"]
    named = prepared(students="student,end\nann,BA\nbob,X\n", outcome="end", completed_values="ba")
    assert by_student(named, "completed") == {"ann": 1, "bob": 0}


def test_each_institution_has_its_own_last_terms():
    rows = [("a", 1, "X"), ("b", 4, "X"), ("c", 4, "Y"), *(("d", t, "Y") for t in range(5, 9))]
    rows += [("e", term, "X") for term in (2, 3)]
    table = pd.DataFrame(rows, columns=["student", "term", "institution"])
    table = table.assign(department="M", credits=4, grade="A")
    assert by_student(prepared(table, degree_credits=99), "completed") == {"a": 0, "c": 0}
    assert "b" in by_student(prepared(table, degree_credits=99, institution=""), "completed")
    with pytest.raises(InputError, match="more than one"):
        prepared(table.assign(student=table["student"].replace({"c": "a", "d": "b"})))


def test_quick_completers_of_recent_cohorts_do_not_shorten_the_follow_up():
    slow = [(f"slow{n}", t, "M", 4, "A") for n in range(3) for t in range(1, 9)]
    quick = [(f"quick{n}", t, "M", 16, "A") for n in range(5) for t in (9, 10)]
    frame = preparation(slow + quick, degree_credits=32).frame
    assert set(by_student(frame, "completed")) == {"slow0", "slow1", "slow2"}
    assert preparation(slow + quick, degree_credits=32, follow_up_terms=0).frame["completed"].all()


def test_the_published_thresholds_are_suggested_for_records_like_the_published_ones():
    terms = [f"{season} {2010 + year}" for year in range(9) for season in ("Winter", "Fall")][1:]
    stays = {"done": 8, "also": 8, "too": 8, "left": 3, "slow": 17}
    rows = [(who, term, "M", 2.5, 70) for who, count in stays.items() for term in terms[:count]]
    work = preparation(rows, first_credits=None, degree_credits=None)
    assert (work.first_credits, work.degree_credits) == (5, 18)


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_table():
    clean = csv(WORKED).assign(credits=lambda t: t["credits"] / 2)
    messy = pd.concat([clean, clean.head(3), clean.head(1).assign(student="")]).sample(
        frac=1, random_state=0
    )
    messy.loc[messy["student"] == "fay", "department"] = " chem."
    messy.loc[messy["grade"] == "AUD", "credits"] = np.nan
    messy = csv(messy.to_csv(index=False, sep=";", decimal=","))
    found, expected = (prepared(t, first_credits=2, degree_credits=4) for t in (messy, clean))
    pd.testing.assert_frame_equal(found, expected)
    assert "copies of another were skipped (3)" in " ".join(found.attrs["notes"])


def test_a_department_in_half_width_letters_is_the_same_department():
    rows = [("ann", 1, name, 2, "A") for name in ("\u30c7\u30fc\u30bf", "\uff83\uff9e\uff70\uff80")]
    frame = prepare_transcripts(pd.DataFrame(rows, columns=NAMES), SPEC)
    assert frame.filter(regex="^credits_").to_numpy().tolist() == [[4]]


def test_a_degree_programme_named_course_does_not_make_every_pass_a_repeat():
    rows = [("a", term, "M", 2, "A") for term in range(1, 5)]
    table = pd.DataFrame(rows, columns=NAMES).assign(course="BSc Mathematics")
    assert by_student(prepared(table), "completed") == {"a": 1}


@pytest.mark.parametrize("row", ["ann,,MATH,1,2,A", "ann,1,MATH,1,,A"])
def test_a_course_without_a_term_or_credits_leaves_its_student_out(row):
    found = by_student(prepared(f"{WORKED}{row}\n"), "left_out_because")
    assert found["ann"] == "a course has no term or no credits"


def test_ids_match_when_one_file_has_lost_its_zeros():
    records = "student,term,department,credits,grade\n007,1,M,4,A\n010,1,M,4,A\n100,1,M,4,A\n"
    students = pd.DataFrame({"Student ID": [10.0, 7.0, np.nan], "adult": [True, False, True]})
    frame = prepared(records, "id\n7\n", students)
    assert by_student(frame, "completed") == {"007": 1}
    assert by_student(frame, "adult") == {"007": "False", "010": "True"}
    with pytest.raises(InputError, match='"7" in the table of degrees could be any of'):
        prepared(f"{records}07,1,M,4,A\n", "id\n7\n")


MANY = pd.DataFrame([(n, 1, f"Name {n}", 4, "A") for n in range(50)], columns=NAMES)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"records": WORKED + "ann,1,M,1,-3,A\n"}, '"credits" is "-3" in data row 24'),
        ({"records": WORKED + "ann,1,M,1,three,A\n"}, '"credits" is "three" in data row 24'),
        ({"department": "student"}, "both the student and the department"),
        ({"records": MANY}, "belongs to one student"),
        ({"grade": None}, 'holds the grade. Is it "grade"'),
        ({"term": "trm"}, 'Did you mean "term"'),
        ({"degree_credits": 3}, "less than the first-year load"),
        ({"first_credits": 0}, "first_credits"),
        ({"degrees": "student\nzed\n"}, 'No "student" of the table of degrees'),
        ({"degrees": "student,graduated\nann,yes\nbob,no\n"}, '"graduated" has "no"'),
        ({"degrees": "a,b\nann,x\n"}, "which column of the table of degrees"),
        ({"degrees_id": "student"}, "for use with a table of degrees"),
        ({"students": "student,sex\nann,F\nann,F\nann,M\n"}, "rows 1 and 3"),
        ({"students": "student,completed\nann,BA\n"}, '"BA". Say which'),
        ({"outcome": "result"}, "must be a column of a student table"),
    ],
)
def test_a_mistake_is_named(given, message):
    with pytest.raises(InputError, match=message):
        prepared(**given)


def test_only_first_year_columns_are_features_unless_known_at_entry():
    students = "student,sat,credits_total,grade_total,left on\nann,1,120,3,x\n"
    frame = prepared(students=students)
    assert set(frame) - set(kept_out(frame)) == set(features(frame))
    assert "sat" not in kept_out(frame, changed(SPEC, known_at_entry=["sat", "major"]))
    assert "major" in kept_out(frame, changed(SPEC, known_at_entry=["sat", "major"]))
    assert kept_out(["completed", "major", "credits_total", "grade"]) == {}


def test_a_column_that_never_changes_for_a_student_comes_along_but_is_no_feature():
    records = csv(WORKED).assign(sex=lambda t: t["student"].str[0], room=range(23), major="Law")
    frame = prepared(records)
    assert by_student(frame, "sex") == {name: name[0] for name in frame["student"]}
    assert "room" not in frame
    assert {"sex", "student_major"} <= kept_out(frame).keys()


@pytest.mark.slow
def test_the_simulated_university_gives_an_audit_without_a_leak():
    made = university.simulated_university()
    students = made.students.merge(made.degrees, how="left")
    frame = prepare_transcripts(
        made.records, university.COLUMNS, degrees=made.degrees, students=students
    )
    study = study_for(Table(frame), university.COLUMNS).updated(resamples=50)
    result = audit(frame, study, explain=True)
    assert set(result.main.original.cohort.features) == set(frame.filter(regex="^(credits|grade)_"))
    assert 0.62 < result.to_dict()["overall"]["auc"]["value"] < 0.8
    assert frame.attrs["notes"][1] in result.findings
    # The report has its own totals, which may lack a few students who were set aside.
    assert frame.attrs["notes"][0] not in result.findings
    hardest = frame.filter(regex="^grade_").mean().nsmallest(3).index.str.removeprefix("grade_")
    assert set(hardest) == {"Mathematics", "Chemistry", "Economics"}
    explained = result.to_dict()["explanation"]
    by_grade = sorted(explained["departments"], key=lambda own: own["mean_grade"])
    assert [own["name"] for own in by_grade[:3]] == list(hardest)
    lost = explained["permutation_importance"][f"grade_{hardest[0]}"]
    assert by_grade[0]["grade"]["mean"] == lost


def test_the_command_writes_a_file_that_keeps_its_reasons_and_a_study_that_repeats_it(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(WORKED.replace("B+", "E"))
    start = ["prepare", "transcripts", "in.csv", "--out"]
    options = [*OPTIONS, "--first-credits", "4", "--degree-credits", "8"]
    assert main([*start, "a.csv", *options]) == 2
    assert '"E"' in capsys.readouterr().err
    assert not (tmp_path / "a.csv").exists()
    options += ["--grade-means", "E=passed:3.3", "--save-study", "s.toml"]
    assert main([*start, "a.csv", *options]) == 0
    assert "Terms, earliest first: 1; 2; 3; 5; 6; 7; 8" in capsys.readouterr().out
    assert main([*start, "b.csv", "--study", "s.toml", "--known-at-entry", "sat"]) == 2
    assert main([*start, "b.csv", "--study", "s.toml"]) == 0
    text = (tmp_path / "a.csv").read_text()
    assert text == (tmp_path / "b.csv").read_text()
    assert set(pd.read_csv(io.StringIO(text), dtype=str)["completed"].fillna("")) == {"1", "0", ""}
    assert Study.from_toml((tmp_path / "s.toml").read_text()).transcripts.grades["E"].value == 3.3

    table = Table(read_table(tmp_path / "a.csv"))
    pd.testing.assert_frame_equal(features(table.frame), features(prepared()), check_dtype=False)
    assert [int(rows.sum()) for rows in left_out(table, "completed").values()] == [1, 1, 1]
    assert left_out(table, "major")["dropped out, so no major"].sum() == 2
    assert "passing 8 credits" in definition_notices(table)[0]


@pytest.mark.slow
def test_midfield_agrees_with_plain_pandas(shared):
    terms = pd.read_parquet(shared / "midfield/term.parquet").sort_values(["mcid", "term"])
    terms = terms[terms["mcid"].str.endswith("7")].assign(field=lambda t: t["cip6"].str[:2])
    names = ["mcid", "term", "field", "hours_term_attempt", "gpa_term"]
    spec = Transcripts(**dict(zip(NAMES, names, strict=True)), first_credits=30)
    frame = prepare_transcripts(terms, spec).set_index("mcid")
    hours = terms["hours_term_attempt"]
    early = terms[hours.groupby(terms["mcid"]).cumsum() - hours < 30]
    expected = early.pivot_table(names[3], "mcid", "field", "sum", fill_value=0)
    np.testing.assert_allclose(frame[list("credits_" + expected.columns)], expected)
    assert frame["completed"][expected.sum(axis=1) < 30].isna().all()


def test_no_time_to_completion_is_stated_when_nobody_completed():
    assert "cohort needs 3 terms" in " ".join(prepared().attrs["notes"])
    assert "cohort needs" not in " ".join(prepared(degree_credits=99).attrs["notes"])


def test_majors_that_are_numbered_departments_are_classes_and_not_marks():
    majors = [f"{number % 12:02}" for number in range(240)]
    frame = pd.DataFrame({"major": majors, "credits_01": 3, "grade_01": 2.0, "completed": 1})
    study = Study(outcome="major", groups=["completed"])
    for columns, expected in ((list(frame), True), (["major", "completed"], False)):
        table = Table(frame[columns])
        assert has_classes(table, study, handover.prepare(table, study).facts) == expected


def test_the_student_number_of_a_table_of_degrees_goes_before_any_other_identifier():
    table = Table(pd.DataFrame({"Programme ID": [1, 2], "Student number": [5, 6]}))
    assert likely_id(table, "id") == "Student number"
    assert likely_id(Table(pd.DataFrame({"Programme ID": [1], "who": [5]})), "id") is None


def test_a_status_that_is_not_recorded_is_no_dropout():
    students = csv("student,status\nann,Awarded\ncai,Not recorded\neva,Left\n")
    spec = changed(SPEC, outcome="status", completed_values=["Awarded"])
    frame = prepare_transcripts(csv(WORKED), spec, students=students)
    assert by_student(frame, "completed") == {"ann": 1, "eva": 0}
