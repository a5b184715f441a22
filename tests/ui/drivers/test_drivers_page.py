"""The Drivers page: what it keeps and redoes, and a tour of it in real Chromium."""

import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from edufair_core import Study
from edufair_core.analyses.drivers import stages
from tests.support.dashboard import Dashboard
from tests.support.drivers import school

pytestmark = pytest.mark.slow


def test_changing_the_controls_does_not_screen_again(small_forests, monkeypatch):
    dashboard = Dashboard(school(), Study()).open("drivers")
    assert "Choose the outcome" in dashboard.text
    dashboard.set("selectbox", "Outcome", "grade").click("Screen the columns")
    monkeypatch.setattr(stages, "screen", lambda *_: pytest.fail("screened again"))
    assert "Exploratory" in dashboard.set("selectbox", "Factor", "hours").text
    first = stages.finished_stages(dashboard.work.analysis)
    dashboard.set("multiselect", "Never hold equal", ["ability"])
    second = stages.finished_stages(dashboard.work.analysis)
    assert second.screening is first.screening is not None
    assert "ability" in set(first.to_dict()["controls"]) - set(second.to_dict()["controls"])

    assert "cannot be both" in dashboard.set("selectbox", "Instrument", "hours").text
    assert stages.finished_stages(dashboard.work.analysis).estimation is None
    assert "the effect of" in dashboard.set("selectbox", "Instrument", "lottery").text
    dashboard.set("selectbox", "Outcome", "noise")
    assert stages.finished_stages(dashboard.work.analysis).screening is None


def test_switching_how_controls_are_chosen_loses_neither_list():
    study = Study(drivers={"outcome": "grade", "factor": "hours", "force": ["sex"]})
    dashboard = Dashboard(school(), study).open("drivers")
    dashboard.set("radio", "held equal", True).set("multiselect", "Controls, in", ["town", "noise"])
    own = dashboard.set("radio", "held equal", False).work.study.drivers
    assert (own.controls, own.force) == (None, ("sex",))
    own = dashboard.set("radio", "held equal", True).work.study.drivers
    assert (own.given_controls, own.force) == (["town", "noise"], ())


def test_from_screening_to_the_contour_plot(visitor, shared, tmp_path):
    visitor.upload(shared / "uci_student/student-por.csv")
    visitor.go("Drivers")
    visitor.choose("Outcome", "G3")
    visitor.click("Screen the columns")
    visitor.sees('go most steadily with "G3" are "failures"')
    leads = visitor.main.locator(".light-chart").first
    expect(leads).to_be_in_viewport(ratio=0.9)
    assert leads.inner_text().startswith("failures")
    expect(visitor.main.locator(".heatmaplayer image")).to_be_visible()

    visitor.choose("Factor", "higher")
    visitor.sees("Exploratory")
    visitor.click("2. Choose controls", role="tab")
    visitor.sees("Which step chose each control")
    visitor.choose("Columns that come after the factor", "failures")
    visitor.click("3. Estimate", role="tab")
    visitor.sees("What something unmeasured could do to higher=yes")
    expect(visitor.main.locator(".contourlevel path").first).to_be_visible()

    found = json.loads(visitor.download("Download the JSON", tmp_path / "a.json").read_text())
    assert found["findings"][0] in visitor.text
    assert "failures" not in found["controls"]
    assert len(found["screening"]) == 5
    lines = pd.read_csv(visitor.download("regression table", tmp_path / "a.csv"))
    assert set(lines["fit"]) >= {"No controls", "Plug-in", "Cross-validated"}
