"""In real Chromium, a wrong turn changes no choice, and what was typed last counts."""

import json
import re
import socket
from functools import partial

import pytest
from playwright.sync_api import expect

from edufair_core import Study
from tests.support.browser import Visitor, server
from tests.support.drivers import school
from tests.support.random_walk import Walk
from tests.support.simulated import FORUM, POSTS, scored
from tests.support.tabs import open_work

pytestmark = pytest.mark.slow


def upload(visitor, table, path):
    table.to_csv(path, index=False)
    visitor.upload(path)


def run_audit(visitor):
    visitor.click("Run the audit")
    visitor.sees("Look closer")


def test_a_look_at_course_records_costs_no_choice(visitor, tmp_path):
    table = scored({"a": 90, "b": 60}).set_axis(["sex", "dropout", "risk"], axis=1)
    upload(visitor, table, tmp_path / "class.csv")
    visitor.tick("Sanction")
    visitor.unfold("Course records, or")
    visitor.tick("Course records:")
    visitor.tick("One row per student")
    run_audit(visitor)
    assert visitor.study == Study(
        outcome="dropout", positive=[1], groups=["sex"], score="risk", use="sanction"
    )


def test_escape_and_a_wrong_model_file_cost_no_choice(visitor, tmp_path):
    table = scored({"a": 90, "b": 60}).set_axis(["sex", "dropout", "risk"], axis=1)
    upload(visitor, table, tmp_path / "class.csv")
    before = visitor.study
    for label, shown in (("Outcome column", "dropout"), ("Score column", "risk")):
        box = visitor.main.get_by_role("combobox", name=label)
        box.click()
        expect(visitor.page.get_by_role("option").first).to_be_visible()
        visitor.page.keyboard.press("Escape")
        expect(visitor.page.get_by_role("option")).to_have_count(0)
        assert box.input_value() == shown
    visitor.settle()
    assert visitor.study == before

    visitor.go("Models")
    visitor.unfold("Compare with a fitted model")
    (tmp_path / "notes.onnx").write_text("No model")
    visitor.main.locator("input[type=file]").set_input_files(tmp_path / "notes.onnx")
    visitor.sees("is not an ONNX model")
    visitor.settle()
    expect(visitor.main.get_by_text("Another model's file")).to_be_visible()
    visitor.click("Close")
    assert visitor.study == before


def test_going_back_leads_out_of_the_lessons(visitor):
    visitor.go("Learn")
    visitor.click("Next:")
    visitor.sees("How large a gap can chance alone make?")
    visitor.page.go_back()
    visitor.sees("Does one cut-off treat two groups alike?")
    visitor.settle()
    visitor.page.go_back()
    visitor.arrives("Data")


def test_resilience_keeps_its_country(visitor, shared):
    visitor.upload(shared / "pisa/pisa2022_sample.csv")
    before = visitor.study
    visitor.click("Choose an outcome column")
    visitor.unfold("academic resilience")
    visitor.tick("Academic resilience, worked")
    visitor.tick("Opportunity")
    visitor.sees("702 of 24,525 students are resilient")
    assert visitor.study == before.updated(use="opportunity")


def test_the_simulated_university_runs_without_its_degrees(visitor):
    visitor.main.get_by_role("button", name="Simulated university").click()
    visitor.sees("Look closer")
    visitor.go("Data")
    before = visitor.study
    visitor.click("Remove")
    visitor.tick("I have no table of degrees")
    run_audit(visitor)
    assert visitor.study.without("transcripts") == before.without("transcripts")


def test_drivers_keeps_its_controls_through_an_outcome_that_is_refused(visitor, tmp_path):
    upload(visitor, school().assign(same=1), tmp_path / "school.csv")
    visitor.go("Drivers")
    visitor.choose("Outcome", "grade")
    visitor.choose("Factor", "hours")
    visitor.click("2. Choose controls", role="tab")
    visitor.tick("I will name them")
    visitor.choose("Controls, in the order", "ability")
    before, answer = visitor.study, re.search(r".*otherwise.*", visitor.text)[0]
    visitor.choose("Outcome", "same")
    assert "Choose controls" not in visitor.text
    visitor.choose("Outcome", "grade")
    visitor.click("3. Estimate", role="tab")
    assert visitor.study == before
    assert before.drivers.given_controls == ["ability"]
    assert answer in visitor.text


def deliver_late(page, route):
    page.wait_for_timeout(500)
    route.continue_()


def test_the_field_typed_last_counts_without_enter(visitor, tmp_path, pdf_text):
    table = scored({"a": 90, "b": 60}).set_axis(["sex", "dropout", "risk"], axis=1)
    upload(visitor, table, tmp_path / "class.csv")
    visitor.unfold("More options")
    visitor.main.get_by_label("The outcome in words").fill("left early")
    visitor.go("Report")
    visitor.reload()
    # On a slow line, the page is at rest before its progress bar has been loaded.
    visitor.page.route("**/Progress.*.js", partial(deliver_late, visitor.page))
    visitor.unfold("Title, logo and paper")
    visitor.main.get_by_label("Author").fill("Board of studies")
    report = pdf_text(visitor.download("Download the PDF", tmp_path / "r.pdf").read_bytes())
    assert "Board of studies" in report
    assert "left early" in report
    visitor.main.get_by_label("Institution").fill("Hill School")
    found = json.loads(visitor.download("Download the JSON", tmp_path / "r.json").read_text())
    assert found["study"]["report"]["institution"] == "Hill School"


def test_a_short_random_walk(browser, address, tmp_path):
    """benchmarks/random_walk.py takes a long one."""
    visitor = Visitor(browser, address)
    counts = Walk(visitor, tmp_path, seed=1).run(20, between_audits=10)
    visitor.page.close()
    assert counts["changes"]
    assert counts["audits"]


def test_cancelling_an_encoder_keeps_the_tolerances(deep, browser, tmp_path):
    # A hub that never answers keeps the page waiting until it is cancelled.
    with socket.create_server(("127.0.0.1", 0)) as hub:
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}
        env |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "0"}
        with server(tmp_path, env=env) as started:
            visitor = Visitor(browser, started)
            visitor.open()
            open_work(visitor, FORUM, POSTS, tmp_path)
            before = visitor.study
            box = visitor.main.get_by_role("combobox", name="Encoder")
            box.click()
            box.fill("MiniLM")
            visitor.page.get_by_role("option", name="MiniLM").click()
            visitor.click("Cancel")
            visitor.choose("Encoder", "TF-IDF")
            run_audit(visitor)
            assert (visitor.study, visitor.errors) == (before, [])
            visitor.page.close()
