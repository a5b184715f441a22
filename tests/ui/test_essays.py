"""Real essays in real Chromium."""

import json
import re

import pandas as pd
import pytest

from tests.support.tabs import forget_everything

pytestmark = pytest.mark.slow


@pytest.fixture
def essays(shared, tmp_path):
    first = pd.read_csv(shared / "ellipse/essays.csv", nrows=500)
    first.to_csv(tmp_path / "essays.csv", index=False)
    return tmp_path / "essays.csv"


def test_a_saved_study_repeats_an_audit_of_essays(visitor, essays, tmp_path):
    visitor.upload(essays)
    visitor.choose("Outcome column", "Overall")
    visitor.choose("Flag marks", "At or above")
    visitor.type(re.compile("^Pass mark$"), "3.5")
    visitor.choose("Column of writing", "full_text")
    visitor.go("Report")
    visitor.sees("Preview")
    study = visitor.download("Download the study", tmp_path / "saved.toml")
    first = visitor.download("Download the JSON", tmp_path / "first.json").read_text()
    assert "embedding" in json.loads(first)["diagnosis"]["gender"]

    forget_everything(visitor)
    visitor.upload(essays)
    visitor.main.get_by_text("Load a saved study").click()
    visitor.main.locator('input[accept*="toml"]').set_input_files(study)
    visitor.sees('The model learns from "full_text"')
    visitor.go("Report")
    assert visitor.download("Download the JSON", tmp_path / "second.json").read_text() == first


def test_from_essays_to_a_pdf_on_their_marks(visitor, essays, tmp_path, pdf_text):
    visitor.upload(essays)
    visitor.choose("Outcome column", "Overall")
    visitor.click("A mark", role="radio")
    visitor.choose("Column of writing", "full_text")
    visitor.click("Run the audit")
    visitor.sees("agreement (QWK)")
    headline = visitor.main.locator('[class*="st-key-headline"] h3').first.inner_text().strip()
    visitor.go("Report")
    report = " ".join(
        pdf_text(visitor.download("Download the PDF", tmp_path / "r.pdf").read_bytes()).split()
    )
    assert "the model marks" in headline.lower()
    assert headline in report
    assert 'predicts the mark "Overall"' in report
    assert visitor.errors == []
