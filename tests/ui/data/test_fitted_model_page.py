"""Uploading a fitted model on the Data page."""

import pickle

import pytest
from sklearn.linear_model import LogisticRegression

from edufair_core.ui.data.transcripts.records import CourseRecords
from edufair_core.ui.state import projects
from tests.support.dashboard import Dashboard, load
from tests.support.fitted import STUDY, exported, fitted, risk_of, students, swapped

pytestmark = pytest.mark.slow


def test_a_model_is_uploaded_matched_audited_and_kept():
    table, pipeline = students(), fitted(LogisticRegression())
    dashboard = Dashboard(table.rename(columns={"credits": "ECTS"}), STUDY).open("data")
    dashboard.set("radio", "Where do the predictions", "fitted")
    load(dashboard, "Model file", "model.onnx", content := exported(pipeline))
    assert 'takes "credits"' in dashboard.text
    dashboard.set("selectbox", 'Column for "credits"', "ECTS")
    load(dashboard, "Model file", "model.pkl", pickle.dumps([]))
    assert "to_onnx" in dashboard.app.code[0].value
    dashboard.set("radio", "Where do the predictions", "trained")
    assert dashboard.work.study == STUDY
    dashboard.set("radio", "Where do the predictions", "fitted")
    dashboard.work.change(cutoff=STUDY.cutoff)

    before, after = (risk_of(pipeline, own) >= STUDY.cutoff for own in (table, swapped(table)))
    assert f"changes {(before != after).sum()} of 600 decisions" in dashboard.open("audit").text
    restored, _ = projects.unpack(projects.pack(dashboard.work, CourseRecords()), "work")
    assert restored.study == dashboard.work.study
    assert restored.analysis.model.content == content
