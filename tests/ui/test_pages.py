"""What the pages keep, redo and refuse, without a browser."""

import logging

import numpy as np
import pytest

from edufair_core import analysis
from edufair_core.analyses.compare.section import COMPARISON
from edufair_core.analyses.first_phase.section import FIRST_PHASE
from edufair_core.data.examples.catalogue import EXAMPLES
from edufair_core.modelling import encoding
from edufair_core.modelling.encoders import hub
from edufair_core.modelling.encoders.skills import SkillCounts
from edufair_core.ui.data import activity_form
from edufair_core.ui.shell import privacy
from tests.support.browser import ROOT
from tests.support.dashboard import SCORES, Dashboard
from tests.support.simulated import (
    ANSWERS,
    FORUM,
    LOGGED,
    POSTS,
    PUPILS,
    SCORED,
    TRAINED,
    calls_to,
    scored,
    stereotyped,
)

pytestmark = pytest.mark.slow

PAGES = sorted(page.stem for page in (ROOT / "pages").glob("*.py"))


def bands(table):
    return table.assign(score=np.take(["low", "medium", "high"], (table["score"] * 3).astype(int)))


STUDIES = {
    **{
        name: (example.table(), example.study.updated(resamples=50))
        for name, example in EXAMPLES.items()
    },
    "probabilities": (SCORES, SCORED.updated(debias=["calibrated-eqodds-fnr"], use="opportunity")),
    "numbers": (SCORES.assign(score=SCORES["score"] * -40), SCORED.updated(reverse_score=True)),
    "bands": (bands(SCORES), SCORED),
    "decisions": (SCORES.assign(score=SCORES["score"] > 0.5), SCORED),
    "no outcomes": (SCORES, SCORED.updated(outcome=None)),
}


@pytest.mark.parametrize("name", STUDIES)
def test_every_page_and_tab_works_for_each_kind_of_study(name):
    dashboard = Dashboard(*STUDIES[name])
    for page in PAGES:
        errors = [error.value for error in dashboard.open(page).app.error]
        assert not errors or (name == "no outcomes" and "must wait" in errors[0])
        if page in ("audit", "explain", "debias", "report"):
            # Work that is redone on every run of a page also drops whatever was built on it.
            jobs = dict(dashboard.work.jobs)
            dashboard.app.run()
            assert [own for own in jobs if dashboard.work.jobs[own] is not jobs[own]] == [], page
    for tab in [tab.label for tab in dashboard.open("audit").app.tabs]:
        dashboard.app.session_state["audit tab"] = tab
        assert not dashboard.settle().app.error
    for tab in [tab.label for tab in dashboard.open("explain").app.tabs]:
        dashboard.work.view["explain tab"] = tab
        assert not dashboard.settle().app.error
    assert dashboard.work.study == STUDIES[name][1]


def test_the_cutoff_names_and_reference_never_refit(monkeypatch):
    dashboard = Dashboard(stereotyped(400), TRAINED).open("audit")
    monkeypatch.setattr(analysis, "baseline_scores", None)
    assert "flagged: 15 in 100" in dashboard.set("slider", "Share of students", 15).text
    dashboard.set("radio", "Set by", "cutoff").set("slider", "Cut-off", 0.7)
    assert "score of 0.7 or more" in dashboard.text
    dashboard.open("data").set("text_input", "g 0", "women").open("audit")
    dashboard.set("selectbox", "Reference group", "0")
    dashboard.app.session_state["audit tab"] = "Full table"
    assert "Gaps against women" in dashboard.settle().text


def test_a_model_is_adopted_with_one_click_and_the_old_scores_stay_out_of_it():
    table = stereotyped(200).assign(score=lambda t: t["x3"] * 10)
    dashboard = Dashboard(table, SCORED.updated(cutoff=5, resamples=50)).open("models")
    dashboard.click("Compare models").click("Use LightGBM")
    assert "LightGBM scored each fifth" in dashboard.open("audit").text
    assert 'learns from "x1", "x2", "x3".' in dashboard.open("data").text.replace(" and", ",")


def test_resilience_can_be_defined_on_a_schools_own_columns():
    dashboard = Dashboard(stereotyped(400), TRAINED).open("data").set("radio", "outcome is", True)
    assert "Say which column holds the socio-economic status" in dashboard.text
    dashboard.set("selectbox", "Socio-economic", "x2").set("selectbox", "Test score", "x3")
    dashboard.set("number_input", "At or below", 50.0)
    table = dashboard.work.table.frame
    count = (
        (table["x2"] <= table["x2"].median()) & (table["x3"] >= table["x3"].quantile(0.75))
    ).sum()
    assert f"{count} of 400 students are resilient" in dashboard.text


def test_a_large_table_that_differs_in_one_cell_gets_its_own_result():
    table = scored({"a": 70_000, "b": 50_000})
    dashboard = Dashboard(table, SCORED).open("audit")
    table = table.assign(g=table["g"].mask(table.index == 61_234, "b"))
    dashboard.open("data").upload("class.csv", table.to_csv(index=False).encode()).open("audit")
    groups = dashboard.work.jobs["audit"].result().attributes[0].groups
    assert {group.key: group.n for group in groups} == {"a": 69_999, "b": 50_001}


def test_results_follow_a_changed_setting():
    dashboard = Dashboard(stereotyped(400), TRAINED).open("audit")
    before = dashboard.app.text[0].value
    dashboard.open("data").set("multiselect", "Columns to leave out", ["x1"]).open("audit")
    assert dashboard.app.text[0].value != before


def test_a_method_fitted_for_one_cutoff_goes_stale_when_it_moves():
    dashboard = Dashboard(stereotyped(300), TRAINED.updated(debias=["reduction-eqodds"]))
    assert "What it changes" in dashboard.open("debias").text
    dashboard.open("audit").set("slider", "Share of students", 15).open("debias")
    assert "stale" in dashboard.text
    assert "What it changes" not in dashboard.text
    assert "What it changes" in dashboard.click("Refit").text


def test_a_clash_is_explained_and_a_setting_takes_effect_only_when_applied():
    dashboard = Dashboard(stereotyped(300), TRAINED)
    assert "Use smote-demo" in dashboard.choose_methods("cb-demo", "reduction-dp").text
    assert dashboard.widget("button", "Apply").disabled
    dashboard.set("multiselect", "Methods", ["correlation-remover"]).click("Apply")
    dashboard.set("number_input", "Share of the difference", 0.0)
    assert "Not applied yet" in dashboard.text
    assert "changed nothing" not in dashboard.text
    assert "changed nothing" in dashboard.click("Apply").text


def test_a_comparison_is_shown_only_under_its_own_settings():
    dashboard = Dashboard(SCORES, SCORED).open("compare").click("Compare all")
    assert "Nothing is recommended" in dashboard.set("number_input", "Most AUC", 0.1).text
    assert dashboard.open("report").reported.results.of(COMPARISON) is not None
    dashboard.open("data").set("radio", "used for", "support")
    assert "Nothing is recommended" not in dashboard.open("compare").text


def test_one_click_leaves_out_a_giveaway():
    table = stereotyped(200).assign(final=lambda t: t["y"] * 3 + t["x3"])
    dashboard = Dashboard(table, TRAINED).open("data")
    assert '"final" nearly gives away' in dashboard.text
    assert "gives away" not in dashboard.click('Leave out "final"').text
    assert dashboard.work.study.exclude == ("final",)


def test_a_backwards_score_is_reversed_with_one_click():
    dashboard = Dashboard(SCORES.assign(score=1 - SCORES["score"]), SCORED).open("audit")
    assert "wrong way" in dashboard.text
    assert "wrong way" not in dashboard.click("Reverse the score").text


def test_a_bad_upload_loses_nothing_and_a_corrected_one_keeps_the_choices():
    dashboard = Dashboard(SCORES, SCORED).open("audit")
    before = dashboard.text
    assert "Line 3" in dashboard.open("data").upload("bad.csv", b"a,b\n1,2\n1,2,3\n4,5\n").text
    assert dashboard.open("audit").text == before
    corrected = SCORES.copy()
    corrected.loc[200, "y"] = None
    dashboard.open("data").upload("class.csv", corrected.to_csv(index=False).encode())
    assert "239 of 243 rows" in dashboard.open("audit").text


def test_no_model_is_trained_while_the_score_column_is_still_to_be_chosen():
    dashboard = Dashboard(SCORES.assign(x=1.5), SCORED).open("data")
    assert (
        "Choose the column" in dashboard.set("selectbox", "Score column", None).open("audit").text
    )
    assert dashboard.work.study.exclude == ("score",)


def test_a_pass_mark_can_be_chosen():
    table = stereotyped(200).assign(grade=np.arange(200) % 20)
    dashboard = Dashboard(table, TRAINED).open("data").set("selectbox", "Outcome column", "grade")
    assert (
        "Students whose grade is below 10 make up 100 of them (50%)"
        in dashboard.set("number_input", "Pass mark", 10).text
    )
    assert "grade is at least 10" in dashboard.set("selectbox", "Flag marks", "at_least").text


def test_long_work_can_be_cancelled_and_started_again(monkeypatch):
    def endless(cohort, study, progress):
        progress.cancelled.wait()
        progress.check()

    dashboard = Dashboard(stereotyped(200), TRAINED)
    with monkeypatch.context() as patch:
        patch.setattr(analysis, "baseline_scores", endless)
        dashboard.app.switch_page(ROOT / "pages/audit.py").run()
        assert "Cancelled" in dashboard.click("Cancel").text
    assert dashboard.work.jobs["scores"].finished.wait(5)
    assert "ABROCA" in dashboard.click("Start again").text


def test_a_fault_is_logged_without_its_message(caplog):
    privacy.keep_student_data_in_memory()
    logger, cell = logging.getLogger("streamlit.error_util"), "a student's name"
    logger.addHandler(caplog.handler)
    try:
        float(cell)
    except ValueError as error:
        logger.error("Uncaught app execution", exc_info=error)
    logger.removeHandler(caplog.handler)
    assert "ValueError" in caplog.text
    assert cell not in caplog.text


def test_a_log_is_uploaded_mapped_and_never_encoded_again(monkeypatch):
    dashboard = Dashboard(PUPILS, LOGGED.updated(activity=None)).open("data")
    dashboard.widget("file_uploader", "Activity log").set_value(
        ("log.csv", ANSWERS.to_csv(index=False).encode(), "text/csv")
    )
    monkeypatch.setattr(activity_form, "has_deep", lambda: False)
    monkeypatch.setattr(encoding, "has_deep", lambda: False)
    assert '".[deep]"' in dashboard.settle().text
    assert "after 9" in dashboard.set("text_input", "activity up to", "9").text
    fits = calls_to(monkeypatch, SkillCounts, "fit")
    assert "Mean success rate" in dashboard.open("audit").set("slider", "Share of", 15).text
    dashboard.choose_methods("embedding-projection").click("Apply")
    assert "a computer could tell" in dashboard.text
    assert dashboard.open("report").reported.results.of(FIRST_PHASE).probe
    assert len(fits) == 5
    model = dashboard.reported.to_model()
    dashboard.open("predict").upload("model.json", model)
    for label, frame in (("New students", PUPILS), ("activity log", ANSWERS)):
        file = "new.csv", frame.to_csv(index=False).encode(), "text/csv"
        dashboard.widget("file_uploader", label).set_value(file)
        dashboard.settle()
    assert f"of {len(PUPILS)} rows are flagged" in dashboard.text


def test_an_encoder_is_downloaded_only_when_asked_and_tuning_is_timed(tiny_bert, monkeypatch):
    monkeypatch.setattr(hub, "download_notice", lambda name: "It is 90 MB.")
    loads = calls_to(monkeypatch, hub, "folder_of")
    dashboard = Dashboard(FORUM, POSTS.updated(validation="holdout")).open("data")
    dashboard.set("selectbox", "Encoder", "Another, from Hugging Face or a folder")
    assert "It is 90 MB." in dashboard.set("text_input", "name or folder", tiny_bert).text
    assert "TF-IDF" in dashboard.open("audit").text
    assert not loads
    assert "No text is cut off" in dashboard.open("data").click("Download it").text
    dashboard.choose_methods("debiased-bert")
    assert "DebiasedBERT will take" in dashboard.text
    assert 'DebiasedBERT was applied for "' in dashboard.click("Apply").text
