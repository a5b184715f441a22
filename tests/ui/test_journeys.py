"""From a table to a report or to next term's scores, in real Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from edufair_core import Study, audit, read_table
from edufair_core.data.examples.school import simulated_school

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tab(own_tab):
    return own_tab


def test_from_the_dropout_file_to_a_pdf(visitor, shared, tmp_path, pdf_text):
    file = shared / "uci_dropout/dropout.csv"
    visitor.upload(file)
    visitor.click("Clear all")
    visitor.choose("Values that the model should flag", "Dropout")
    visitor.choose("Sensitive columns", "Scholarship holder")
    visitor.type("Gender 0", "women")
    visitor.type("Gender 1", "men")
    visitor.click("Run the audit")
    visitor.sees("Scholarship holder: a gap was found in who is missed")
    verdicts = re.findall(r"Of students whose.*", visitor.text)[:2]
    assert re.search(r"\d in 100 men, but \d+ in 100 women", visitor.text)
    for tab in visitor.main.get_by_role("tab").all_inner_texts():
        visitor.click(tab, role="tab")
        assert visitor.errors == []
    assert not any("Plotly" in url for url in visitor.requests)

    visitor.go("Debias")
    cards = visitor.main.locator('.st-key-cards [class*="st-key-card-"]').all()
    assert len(cards) == 4
    for card in cards:
        assert card.locator(".light-chart").count() == 1
        assert (box := card.bounding_box())["y"] + box["height"] <= 768
    visitor.debias_tab("Choose a method")
    visitor.choose("Methods", "Reweighing")
    visitor.choose("For the groups of", "Gender")
    visitor.click("Apply")
    visitor.sees("What it changes")
    change = re.search(r"The gap in [^.]* between men and women, .*?chance", visitor.text)[0]
    visitor.go("Explain")
    visitor.sees("The whole gap")
    chart = visitor.main.locator(".light-chart").first.bounding_box()
    assert chart["y"] + chart["height"] <= 768
    visitor.tick("After debiasing")
    visitor.click("What the model relies on", role="tab")
    visitor.sees("Which way each column pushes")
    visitor.sees("Before and after debiasing")
    assert visitor.main.locator(".light-chart .bar").count() == 2 * 12 + 2 * 4
    expect(visitor.main.locator(".scatterlayer .point")).to_have_count(12 * 1000)
    assert visitor.main.locator(".light-chart .dot").count() == 12

    visitor.go("Report")
    report = pdf_text(visitor.download("Download the PDF", tmp_path / "r.pdf").read_bytes())
    for sentence in (*verdicts, change, "Curricular units 2nd sem (approved)"):
        assert sentence in report
    study = Study(
        outcome="Target",
        positive=["Dropout"],
        groups=["Gender", "Scholarship holder"],
        names={"Gender": {0: "women", 1: "men"}},
        debias=["independence"],
        debias_for="Gender",
    )
    downloaded = json.loads(visitor.download("Download the JSON", tmp_path / "r.json").read_text())
    assert (
        downloaded
        == audit(read_table(file), study, explain=True, sources=True, options=True).to_dict()
    )

    visitor.go("Data")
    assert visitor.main.get_by_label("Gender 0").input_value() == "women"
    assert visitor.errors == []


def test_from_diagnosis_through_a_comparison_to_next_terms_scores(visitor, tmp_path, pdf_text):
    visitor.click("Simulated school")
    visitor.sees("Look closer")
    visitor.go("Explain")
    visitor.sees('mainly because of "First-term mark" and "Entry test"')
    visitor.click("Sources of bias", role="tab")
    visitor.sees('For "Home language", the data show columns that give the group away')
    assert "and a rare outcome" not in visitor.text
    visitor.main.get_by_text("Plant a bias in the simulated school").click()
    visitor.settle()
    switch = visitor.main.get_by_test_id("stCheckbox").get_by_text("Class imbalance")
    switch.click()
    visitor.sees("a rare outcome.")
    switch.click()
    visitor.sees("show columns that give the group away.")

    visitor.debias_tab("Choose a method")
    visitor.choose("Methods", "Correlation remover")
    visitor.choose("Methods", "Massaging")
    visitor.sees("The steps run as Massaging, then Correlation remover")
    visitor.click("Apply")
    visitor.sees('Massaging + Correlation remover was applied for "Home language"')
    for words in (
        "It overshoots",
        "to 6.4 points the other way",
        "in all",
        "The decision changes for",
    ):
        visitor.sees(words)
    expect(visitor.main.locator(".light-chart")).to_have_count(1)
    visitor.click("Train the model on all students")
    model = visitor.download("Download the model", tmp_path / "model.json")

    visitor.debias_tab("Compare all methods")
    visitor.main.get_by_role("button", name="Compare all methods").click()
    visitor.sees("Results so far")
    visitor.click("Cancel")
    visitor.sees("Cancelled")
    visitor.click("Start again")
    visitor.click("Compare all methods")
    visitor.sees("30 methods and recipes ran")
    chart = visitor.main.locator(".js-plotly-plot").first.bounding_box()
    assert chart["y"] < visitor.main.get_by_text("Leaderboard").bounding_box()["y"]
    answer = re.search(r".* narrows the gap for .*", visitor.text)
    visitor.click("Apply it")
    visitor.sees('was applied for "Home language"')
    visitor.go("Report")
    assert answer[0] in pdf_text(
        visitor.download("Download the PDF", tmp_path / "r.pdf").read_bytes()
    )

    simulated_school(students=50, seed=1).drop(columns="Result").to_csv(
        tmp_path / "new.csv", index=False
    )
    visitor.go("Predict")
    for index, file in enumerate((model, tmp_path / "new.csv")):
        visitor.main.locator("input[type=file]").nth(index).set_input_files(file)
        visitor.sees(["among the students who failed", "of 50 rows are flagged"][index])
        visitor.settle()
    assert len(read_table(visitor.download("Download each", tmp_path / "scores.csv"))) == 50
    assert visitor.errors == []


def test_from_the_pisa_sample_to_the_country_chart_and_a_waterfall(visitor, shared):
    visitor.upload(shared / "pisa/pisa2022_sample.csv")
    visitor.sees("702 of 24,525 students are resilient")
    visitor.sees("Resilience by CNT, continued")
    visitor.settle()
    # 79 systems have ESCS; the other two points are girls and boys. One blank is set aside.
    assert visitor.main.locator(".light-chart .dot").count() == 79 + 2
    visitor.click("Run the audit")
    visitor.sees("Among those eligible students, the AUC is 0.8")

    visitor.go("Explain")
    visitor.click("Average scores", role="tab")
    visitor.sees("That difference could be chance")
    visitor.click("One column", role="tab")
    visitor.sees("How ESCS pushes the score")
    expect(visitor.main.locator(".scatterlayer .point").first).to_be_visible()
    assert 500 < visitor.main.locator(".scatterlayer .point").count() <= 1000
    visitor.click("One student", role="tab")
    visitor.type("Or a student", "800020")
    visitor.sees("Student 800020 (row 2) has a score of")
    assert visitor.main.locator(".light-chart .bar").count() == 3
    assert "ESCS = -1.0903" in visitor.main.locator(".light-chart.bars").text_content()
    assert visitor.errors == []
