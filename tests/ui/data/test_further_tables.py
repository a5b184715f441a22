"""A log, a pool and a registrar's tables take the same corrections as the main table."""

import json

import pandas as pd
import pytest

from edufair_core import InputError, Reading, Study, audit, prepare_transcripts, read_table
from edufair_core.cli.main import main
from edufair_core.data.examples import university
from edufair_core.prepare.transcripts.preparation import changed
from edufair_core.ui.data.uploads import read_again
from tests.support.dashboard import Dashboard
from tests.support.records import OPTIONS, SPEC, WORKED, add, with_records
from tests.support.simulated import ANSWERS, LOGGED, PUPILS

# No guess finds the header under a title that is as wide and as wordy as it is.
TITLED_LOG = ",".join(f"Note{n}" for n in range(ANSWERS.shape[1])) + "\n"
TITLED_LOG += ANSWERS.to_csv(index=False)
TITLED_RECORDS = "Office,of,the,registrar,spring,export\n" + WORKED
STUDENTS = "student,sex\nann,Žena\nbob,-9\n"


def test_the_command_corrects_a_log_and_its_study_says_how(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PUPILS.to_csv("pupils.csv", index=False)
    (tmp_path / "log.csv").write_text(TITLED_LOG)
    (tmp_path / "study.toml").write_text(LOGGED.to_toml())
    command = "audit pupils.csv --study study.toml --activity log.csv --json a.json"
    assert main(command.split()) == 2
    assert main([*command.split(), "--activity-header-row", "2"]) == 0
    result = json.loads((tmp_path / "a.json").read_text())
    assert result["overall"] == audit(PUPILS, LOGGED, activity=ANSWERS).to_dict()["overall"]
    reading = Study(**result["study"]).reading
    pd.testing.assert_frame_equal(
        read_table("log.csv", reading=reading.of("activity")), ANSWERS, check_dtype=False
    )


def test_a_saved_study_reads_all_three_of_a_registrars_tables_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "courses.csv").write_text(TITLED_RECORDS)
    (tmp_path / "degrees.csv").write_text("Graduates\nstudent\nbob\n")
    (tmp_path / "students.csv").write_bytes(STUDENTS.encode("cp852"))
    files = "prepare transcripts courses.csv --degrees degrees.csv --students students.csv".split()
    corrections = "--header-row 2 --degrees-header-row 2 --students-encoding cp852 --missing=-9"
    first = [
        *files,
        *OPTIONS,
        "--first-credits",
        "4",
        "--known-at-entry",
        "SEX",
        *corrections.split(),
    ]
    assert main([*first, "--out", "a.csv", "--save-study", "s.toml"]) == 0
    assert main([*files, "--study", "s.toml", "--out", "b.csv"]) == 0
    study = Study.from_toml((tmp_path / "s.toml").read_text())
    assert study.transcripts.known_at_entry == ("sex",)
    for name in ("a.csv", "b.csv"):
        prepared = read_table(name, reading=study.reading).set_index("student")
        assert list(prepared["sex"].dropna().items()) == [("ann", "Žena")]
        assert list(prepared.index[prepared["completed"] == 1]) == ["bob"]


def test_a_log_is_corrected_on_the_page_and_a_wrong_turn_costs_nothing():
    dashboard = Dashboard(PUPILS, LOGGED.without("activity")).open("data")
    add(dashboard, "Activity log", TITLED_LOG).set("selectbox", "Header row", 2)
    work = dashboard.work
    assert list(work.table.activity.columns) == list(ANSWERS)
    assert (work.study.reading.activity.header_row, work.study.activity.skill) == (2, "Skill")
    study, log = work.study, work.table.activity
    assert "was not read" in dashboard.set("selectbox", "Encoding", "utf-16").text
    assert (dashboard.click("Undo this change").work.study, work.table.activity) == (study, log)
    assert add(dashboard, "Activity log", TITLED_LOG).work.study == study
    assert (
        add(dashboard, "Activity log", ANSWERS.to_csv(index=False)).work.study.reading == Reading()
    )
    assert len(work.table.activity) == len(ANSWERS)


def test_a_loaded_study_says_how_the_log_is_read():
    dashboard = Dashboard().open("data").upload("pupils.csv", PUPILS.to_csv(index=False).encode())
    work = add(dashboard, "Activity log", TITLED_LOG).work
    table = read_again(work, Reading(activity={"header_row": 2}))
    assert list(table.activity.columns) == list(ANSWERS)


@pytest.mark.slow
def test_course_records_and_a_refused_student_table_are_corrected_on_the_page():
    dashboard = with_records(TITLED_RECORDS).set("selectbox", "Header row", 2)
    dashboard.set("checkbox", "no table of degrees", True).set("number_input", "First-year", 4.0)
    assert "3 completed and 2 dropped" in dashboard.set("number_input", "for a degree", 8.0).text
    assert (
        "was not read"
        in add(dashboard, "Student table", "Class,2024\nstudent,1,2\nann,5,-9\n" + "bob,6,7\n").text
    )
    dashboard.app.selectbox(key="students header_row").set_value(2)
    work = dashboard.settle().set("text_input", "Other codes", "-9").work
    assert list(work.table.frame["2"].dropna()) == [7]
    reading = work.study.transcripts.reading
    assert (reading.header_row, reading.students.header_row, reading.missing) == (2, 2, ("-9",))


def test_merged_majors_hold_the_students_of_their_parts():
    made, spec = university.simulated_university(), university.COLUMNS
    before = prepare_transcripts(made.records, spec, degrees=made.degrees)["major"]
    fields = {"Science": ["chemistry", "Mathematics", "Alchemy"]}
    after = prepare_transcripts(
        made.records, changed(spec, merged_majors=fields), degrees=made.degrees
    )
    expected = before.replace(["Chemistry", "Mathematics"], "Science")
    pd.testing.assert_series_equal(after["major"], expected)
    assert 'Nobody has the major "Alchemy".' in after.attrs["notes"]
    with pytest.raises(InputError, match='"Music" is in both "a" and "b"'):
        prepare_transcripts(made.records, changed(spec, merged_majors={"a": "Music", "b": "Music"}))


def test_the_command_merges_majors(tmp_path):
    (tmp_path / "courses.csv").write_text(WORKED)
    options = [
        *OPTIONS,
        "--first-credits",
        "4",
        "--degree-credits",
        "8",
        "--out",
        tmp_path / "a.csv",
    ]
    command = ["prepare", "transcripts", tmp_path / "courses.csv", *options]
    assert main([*map(str, command), "--merge-major", "HIST=Arts"]) == 0
    plain = prepare_transcripts(read_table(tmp_path / "courses.csv"), SPEC)["major"]
    assert "HIST" in set(plain)
    assert list(read_table(tmp_path / "a.csv")["major"].dropna()) == list(
        plain.dropna().replace("HIST", "Arts")
    )


@pytest.mark.slow
def test_the_toy_transcripts_rare_majors_are_merged_on_the_page(shared):
    toy = {
        n: (shared / f"midfield/toy_{n}.csv").read_text() for n in ("course", "degree", "student")
    }
    dashboard = add(with_records(toy["course"]), "Table of degrees", toy["degree"])
    add(dashboard, "Student table", toy["student"]).set("radio", "predict", "major")
    assert "Merge rare majors, or" in dashboard.text
    counts = dashboard.work.table.frame["major"].value_counts()
    fields = {"Engineering": list(counts.index[:2]), "Others": list(counts.index[2:8])}
    for field, own in fields.items():
        dashboard.set("text_input", "Name a new field", field).set("multiselect", field, own)
    merged = dashboard.work.table.frame["major"].value_counts()
    assert [merged[field] for field in fields] == [counts[own].sum() for own in fields.values()]
    assert dashboard.widget("button", "Run the audit")
