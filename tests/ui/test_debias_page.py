import pytest

from edufair_core import Study, read_table
from edufair_core.analyses.options.section import OPTIONS
from tests.support.dashboard import Dashboard
from tests.support.simulated import QUICK, SCORED, TRAINED, scored, stereotyped

pytestmark = pytest.mark.slow

STUDY = TRAINED.updated(use="support", max_auc_loss=0.1, resamples=50)


@pytest.fixture(scope="module")
def opened():
    return Dashboard(stereotyped(800), STUDY).open("debias")


@pytest.fixture
def dashboard(opened):
    opened.work.study = STUDY
    return opened.open("debias")


def press(dashboard, key):
    dashboard.app.button(key=key).click()
    return dashboard.settle()


def cards(dashboard):
    keys = (button.key or "" for button in dashboard.app.button)
    return [key.split()[1] for key in keys if key.startswith("apply ") and " at " not in key]


def test_it_opens_with_a_short_headline_and_four_cards(dashboard):
    assert len(dashboard.app.subheader[0].value.split()) <= 25
    assert len(cards(dashboard)) == 4
    assert dashboard.open("report").reported.results.of(OPTIONS).trials


def test_one_click_applies_and_one_undoes(dashboard):
    promised = dashboard.app.subheader[0].value
    press(dashboard, f"apply {(first := cards(dashboard)[0])}")
    assert dashboard.app.subheader[0].value.endswith(promised)
    assert "The rule to use" in dashboard.text
    assert press(dashboard, f"undo {first}").work.study == STUDY


def test_one_option_takes_the_place_of_another_and_undoing_restores_the_cutoff(dashboard):
    dashboard.work.change(cutoff=0.5, group_use="none")
    before = dashboard.settle().work.study
    assert sorted(cards(dashboard)) == ["another-learner", "leave-out", "more-capacity"]
    assert press(dashboard, "apply leave-out").work.study.exclude
    study = press(dashboard, "apply more-capacity").work.study
    assert (study.exclude, study.cutoff) == ((), None)
    assert press(dashboard, "undo more-capacity").work.study == before


def test_the_slider_changes_nothing_until_its_strength_is_applied(dashboard):
    assert "At 50% strength" in dashboard.set("slider", "Strength", 50).text
    assert dashboard.work.study == STUDY
    assert "at 50% strength narrows" in dashboard.click("Apply at 50%").text
    assert dashboard.click("Undo").work.study == STUDY


def test_a_stricter_answer_stops_a_remedy_that_goes_beyond_it(dashboard):
    press(dashboard, "apply balanced-list-known").work.change(group_use="training")
    assert "further than you allow" in dashboard.settle().text
    assert "in training only" in dashboard.open("report").text


def test_a_fresh_apply_is_never_stale():
    dashboard = Dashboard(stereotyped(300), QUICK).choose_methods("label-debias-dp").click("Apply")
    dashboard.click("Remove").work.change(flag_share=0.2)
    assert "What it changes" in dashboard.choose_methods("label-debias-dp").click("Apply").text


def test_an_assumed_cutoff_is_named_beside_the_answer_that_nothing_needs_mending():
    study = SCORED.updated(use="support", difference_tolerance=0.3)
    shown = Dashboard(scored({"a": 400, "b": 400}), study).open("debias").text
    assert "Nothing needs mending" in shown
    assert "The cut-off is assumed" in shown


def test_a_gap_that_turns_round_by_chance_raises_no_alarm(shared):
    study = Study(
        outcome="G3", below=10, groups=["sex", "address"], exclude=["G1", "G2"], use="support"
    )
    table = read_table(shared / "uci_student/student-por.csv")
    dashboard = Dashboard(table, study.updated(resamples=100)).choose_methods("independence")
    shown = dashboard.set("selectbox", "For the groups of", "sex").click("Apply").text
    assert "the other way, but that could be chance" in shown
    assert "overshoots" not in shown
    assert "Reversed" not in shown
