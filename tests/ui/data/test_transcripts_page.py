"""Course records on the Data page, without and with a browser."""

import json

import pytest

from edufair_core import Study, read_table
from edufair_core.cli.main import main
from tests.support.dashboard import Dashboard
from tests.support.records import WORKED, add, with_records
from tests.support.simulated import SCORED, scored

pytestmark = pytest.mark.slow


def test_the_example_is_one_click_from_a_verdict_and_choices_survive_a_change():
    dashboard = Dashboard().open("data").click("Simulated university")
    assert "Family background: a gap was found in who is missed" in dashboard.open("audit").text
    dashboard.open("data").set("radio", "predict", "completion")
    dashboard.set("multiselect", "Columns to leave out", ["credits_Music"])
    dashboard.set("number_input", "First-year load", 15.0)
    study = dashboard.work.study
    assert (study.positive, study.use, study.transcripts.first_credits) == (("1",), "support", 15)
    assert study.exclude == ("credits_Music",)
    assert dashboard.work.table.frame.filter(like="credits_").sum(axis=1).median() == 15
    study = dashboard.set("radio", "predict", "major").work.study
    assert (study.outcome, study.positive) == ("major", ())

    add(dashboard, "course records", WORKED).click("Dismiss")
    assert "Simulated" not in dashboard.text


def test_degrees_are_asked_for_first_and_no_stale_table_is_audited():
    dashboard = with_records()
    assert "Upload a table of degrees, or say" in dashboard.text
    dashboard.set("checkbox", "no table of degrees", True).set("number_input", "First-year", 4.0)
    assert "3 completed and 2 dropped" in dashboard.set("number_input", "for a degree", 8.0).text
    assert "1 completed and 3 dropped" in add(dashboard, "Table of degrees", "student\nbob\n").text
    assert "3 completed and 2 dropped" in dashboard.click("Remove").text
    assert "both the term and" in dashboard.set("selectbox", "Department", "term").text
    assert "There is no data yet" in dashboard.open("audit").text
    dashboard.open("data").set("selectbox", "Department", "department")
    dashboard.set("radio", "Your table has", False).set("radio", "Your table has", True)
    assert "3 completed and 2 dropped" in dashboard.text


def test_an_unknown_grade_and_an_unclear_order_are_settled_on_the_page():
    text = "student,term,dept,credits,grade\na,Herbst,M,2,E\na,Lenz,M,2,A\n"
    dashboard = with_records(text).set("checkbox", "no table of degrees", True)
    assert 'does not know: "E"' in dashboard.text
    dashboard.set("selectbox", "It counts as", "passed").set("number_input", "Its value", 0.5)
    assert "Settle the term order" in dashboard.text
    dashboard.click("This order is right").set("number_input", "First-year", 2.0)
    assert dashboard.work.table.frame["grade_M"][0] == 0.5
    dashboard.set("text_area", "One term a line", "Lenz\nHerbst")
    assert dashboard.work.table.frame["grade_M"][0] == 4


def test_another_tables_audit_gives_way_only_on_request():
    dashboard = with_records(dashboard=Dashboard(scored({"a": 30, "b": 30}), SCORED))
    add(dashboard, "Table of degrees", "student\nbob\n")
    assert dashboard.work.source == "class.csv"
    assert dashboard.click("Audit these course records").work.source == "courses.csv"


def test_from_midfields_course_records_to_a_pdf(visitor, shared, tmp_path, pdf_text):
    files = [shared / f"midfield/toy_{name}.csv" for name in ("course", "degree", "student")]
    visitor.upload(files[0])
    visitor.click("Treat it as course records")
    visitor.sees("earliest first: 19881, 19883, 19891")
    for label, file in (("Table of degrees", files[1]), ("Student table", files[2])):
        region = visitor.main.get_by_role("region", name=label)
        region.locator("input[type=file]").set_input_files(file)
        visitor.sees(file.name)
        visitor.sees("More options")
        visitor.settle()
        assert visitor.main.locator(".st-key-resamples input").input_value() == "1000"
    visitor.type("First-year load, in credits", "30")
    visitor.sees("the term that reaches 30 credits")
    table = visitor.download("Download this table", tmp_path / "page.csv")
    visitor.click("Run the audit")
    visitor.sees("Look closer")
    visitor.go("Report")
    report = pdf_text(visitor.download("Download the PDF", tmp_path / "r.pdf").read_bytes())
    result = json.loads(visitor.download("Download the JSON", tmp_path / "r.json").read_text())
    study = visitor.download("Download the study", tmp_path / "s.toml")

    courses = read_table(files[0])
    hours = courses[courses["grade"] != "AUD"].groupby("mcid")["hours_course"].sum()
    short = f"never reached the first-year load ({(hours < 30).sum()})"
    assert short in report
    assert short in " ".join(result["findings"])
    chosen = Study.from_toml(study.read_text())
    tolerances = chosen.abroca_tolerance, chosen.difference_tolerance, chosen.ratio_tolerance
    assert (chosen.groups, *tolerances, chosen.resamples) == (("sex",), 0.05, 0.05, 0.8, 1000)
    again = tmp_path / "command.csv"
    command = ["prepare", "transcripts", files[0], "--study", study, "--out", again]
    assert main([*map(str, [*command, "--degrees", files[1], "--students", files[2]])]) == 0
    assert again.read_bytes() == table.read_bytes()
