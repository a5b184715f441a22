"""Predicted marks on the dashboard."""

import numpy as np
import pytest

from benchmarks.marks import STUDY, simulated_marks
from tests.support.dashboard import Dashboard, csv

pytestmark = pytest.mark.slow

TABLE = simulated_marks(np.random.default_rng(0), (150, 150)).round(1)
HARSH = TABLE.assign(machine=TABLE.machine - 0.5 * (TABLE.g == "a"))


def test_predicted_marks_in_an_upload_are_audited_as_marks_and_a_switch_loses_nothing():
    names = {"g": "gender", "mark": "final mark", "machine": "predicted mark"}
    dashboard = Dashboard().open("data").upload("marks.csv", csv(HARSH.rename(columns=names)))
    assert dashboard.widget("segmented_control", "What kind").value == "A mark"
    chosen = dashboard.set("number_input", "Pass mark", 10.0).work.study
    dashboard.set("segmented_control", "What kind", "Pass or fail")
    assert "Give the pass mark" in dashboard.text
    assert dashboard.set("segmented_control", "What kind", "A mark").work.study == chosen
    dashboard.set("number_input", "Lowest possible", 0.0).set("number_input", "Highest poss", 20.0)
    assert dashboard.work.study.mark_scale == (0, 20)
    assert "lower than their real marks" in dashboard.open("audit").text
    assert "At the pass mark of 10, the model wrongly fails" in dashboard.text


def test_another_scale_is_asked_about_and_a_remedy_can_be_applied_and_removed():
    dashboard = Dashboard(HARSH.assign(machine=HARSH.machine * 10), STUDY).open("audit")
    assert "There is no verdict" in dashboard.text
    assert "than their real marks" in dashboard.click("Rescale it").text
    dashboard.open("debias").click("Apply: An offset")
    assert dashboard.work.study.debias == ("group-offsets",)
    assert "After the remedy" in dashboard.text
    assert not dashboard.click("Train the model").app.error
    assert dashboard.click("Remove the remedy").work.study.debias == ()


def test_a_method_for_two_classes_says_so_and_can_be_dropped():
    dashboard = Dashboard(HARSH, STUDY.updated(debias=["group-cutoffs"])).open("debias")
    assert "needs two classes" in dashboard.text
    assert "An offset for each group takes the gap" in dashboard.click("Continue without").text


def test_the_model_can_be_taken_home_without_a_remedy():
    dashboard = Dashboard(HARSH, STUDY).open("debias").click("Train the model")
    assert "Download the model" in [own.proto.label for own in dashboard.app.get("download_button")]
