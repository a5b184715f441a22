"""The Data page's three questions: what is guessed, what is awaited and what the sidebar says."""

import html
import re

import pytest

from edufair_core import Study, read_table
from edufair_core.ui.data.transcripts.records import CourseRecords
from edufair_core.ui.state import projects
from tests.support.dashboard import Dashboard, csv
from tests.support.simulated import scored

pytestmark = pytest.mark.slow

CLASS = scored({"a": 90, "b": 60}).set_axis(["sex", "dropout", "risk"], axis=1)
LETTERS = CLASS.drop(columns=["dropout", "risk"]).assign(
    hours=range(150), result=[*"ABCDEFG" * 21, *"ABC"], mark=[n % 20 for n in range(150)]
)


def uploaded(table):
    return Dashboard().open("data").upload("class.csv", csv(table))


def summary(dashboard):
    shown = "".join(own.proto.body for own in dashboard.app.sidebar.get("html"))
    return {name: html.unescape(v) for name, v in re.findall("<dt>(.*?)</dt><dd>(.*?)<", shown)}


def guesses(dashboard):
    marked = [name for name, value in summary(dashboard).items() if value.endswith("(guess)")]
    assert dashboard.text.count("-badge[Guess]") == len(marked)
    return marked


def kind(dashboard, answer):
    return dashboard.set("segmented_control", "What kind of outcome", answer)


def test_a_guess_is_marked_until_it_is_touched_or_the_audit_is_run():
    dashboard = uploaded(CLASS)
    assert guesses(dashboard.set("radio", "used for", "support")) == ["Outcome", "Groups", "Model"]
    assert guesses(dashboard.set("multiselect", "should flag", ["0"])) == ["Groups", "Model"]
    assert guesses(dashboard.upload("spring.csv", csv(CLASS[5:]))) == ["Groups", "Model"]
    assert guesses(dashboard.click("Run the audit").open("data")) == []


def test_nobody_gets_seven_classes_by_leaving_a_field_empty():
    dashboard = uploaded(LETTERS)
    waiting = 'Choose the values of "result"'
    assert waiting in dashboard.open("audit").text
    dashboard.open("data").set("multiselect", "should flag", ["G"])
    assert waiting in dashboard.set("multiselect", "should flag", []).text
    dashboard.set("selectbox", "Outcome column", "mark")
    assert waiting in dashboard.set("selectbox", "Outcome column", "result").text
    assert waiting in dashboard.set("radio", "outcome is", True).click("Choose an outcome").text
    assert waiting in dashboard.upload("spring.csv", csv(LETTERS[1:])).text
    again, _ = projects.unpack(projects.pack(dashboard.work, CourseRecords()), "work.edufair")
    assert again.awaits_rule
    assert 'The classes are "A", "B"' in kind(dashboard, "Several classes").text


def test_each_kind_of_outcome_keeps_its_own_answer():
    dashboard = uploaded(LETTERS).set("selectbox", "Outcome column", "mark")
    assert dashboard.widget("segmented_control", "What kind").options == [
        "Yes or no",
        "Pass or fail",
        "A mark",
    ]
    assert summary(dashboard)["Outcome"] == "mark, pass mark not chosen yet"
    dashboard.set("number_input", "Pass mark", 0.0).set("selectbox", "Flag marks", "at_least")
    kind(dashboard, "Yes or no").set("multiselect", "should flag", ["3"])
    assert kind(dashboard, "Pass or fail").work.study == Study(
        outcome="mark", at_least=0, groups=["sex"]
    )
    assert kind(dashboard, "Yes or no").work.study.positive == ("3",)


@pytest.mark.parametrize(
    ("choices", "outcome", "model"),
    [
        ({}, "not chosen yet", "Logistic regression"),
        ({"score": "hours"}, "not known yet", 'From the column "hours"'),
        ({"outcome": "mark", "below": 9.5}, "mark below 9.5", "Logistic regression"),
        ({"outcome": "result", "model": "lightgbm"}, "result, in several classes", "LightGBM"),
        ({"outcome": "result", "positive": ["<b>", "G"]}, "result is <b> or G", None),
        ({"outcome": "mark", "below": 9, "outcome_name": "failed"}, "Students who failed", None),
        ({"resilience": {}}, "Academic resilience", None),
    ],
)
def test_the_sidebar_says_what_has_been_chosen(choices, outcome, model):
    assert summary(Dashboard(LETTERS, Study(**choices))) == {
        "Data": "class.csv, 150 rows",
        "Outcome": outcome,
        "Groups": "not chosen yet",
        "Model": model or "Logistic regression",
        "Use": "Not decided yet",
    }


def test_the_sidebar_says_what_is_awaited():
    assert summary(Dashboard()) == {"Data": "none yet"}
    dashboard = uploaded(LETTERS).set("radio", "come from", "column")
    assert summary(dashboard)["Model"] == "score column not chosen yet"
    dashboard.upload("spring.csv", csv(LETTERS.rename(columns={"sex": "g"})))
    assert summary(dashboard)["Missing"] == "sex"


def test_a_vendors_column_is_audited_with_one_click_in_place_of_a_trained_model(shared):
    dashboard = uploaded(read_table(shared / "oulad/three_scores.parquet")[::20])
    before = dashboard.work.study
    assert before.trains
    dashboard.click('Audit "vendor_b" instead')
    assert dashboard.work.study == before.updated(score="vendor_b")


def test_the_data_page_does_not_send_its_visitor_to_the_data_page():
    dashboard = uploaded(CLASS).set("radio", "come from", "fitted")
    assert "Upload the fitted model's file." in dashboard.text
    assert "Data page" not in dashboard.text
    links = dashboard.open("audit").app.main.get("page_link")
    assert [link.proto.label for link in links] == ["Go to the Data page →"]
