"""The lessons: their figures, their takeaways at every setting, and their page."""

import re
from itertools import product

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics import roc_curve

from edufair_core import audit
from edufair_core.data.examples.catalogue import EXAMPLES
from edufair_core.document.charts import BarChart
from edufair_core.lessons import chance
from edufair_core.lessons.catalogue import LESSONS
from tests.support.browser import Visitor, server
from tests.support.dashboard import Dashboard
from tests.support.simulated import SCORED, scored

pytestmark = pytest.mark.slow


def answers(lesson_id):
    """By setting, less the notes on its options."""
    lesson = LESSONS[lesson_id]
    return {
        tuple(option.split(":")[0] for option in chosen): lesson.answer(*chosen)
        for chosen in product(*(control.options for control in lesson.controls))
    }


def lengths(chart):
    return np.array([bar.value for bar in chart.bars])


def counts(sentence):
    return [float(count) for count in re.findall(r"([\d.]+) (?:times )?in 100", sentence)]


def test_the_first_lesson_gives_the_figures_of_the_simulated_example():
    example = EXAMPLES["simulated"]
    rows = audit(example.load(), example.study.updated(cutoff=0.4, resamples=50)).predictions()
    wrong = (rows["outcome"] != rows["flagged"]).groupby([rows["outcome"], rows["Home language"]])
    expected = (100 * wrong.mean()).round()
    assert counts(LESSONS["cutoff"].answer("40%").lead) == [*expected[1], *expected[0]]


def test_a_higher_cutoff_trades_errors_and_none_closes_a_gap():
    rates = np.array([counts(answer.lead) for answer in answers("cutoff").values()])
    missed, wrongly_flagged = rates[:, :2], rates[:, 2:]
    assert (np.diff(missed, axis=0) > 0).all()
    assert (np.diff(wrongly_flagged, axis=0) < 0).all()
    assert (missed[:, 1] > missed[:, 0] + 2).all()
    assert (wrongly_flagged[:, 0] > wrongly_flagged[:, 1] + 2).all()


def test_chance_gives_an_area_in_every_class_and_more_in_smaller_ones():
    typical = {}
    for (size, number), answer in answers("chance").items():
        areas = answer.charts[1].lines[0].y
        assert areas.min() > 0
        assert answer.lead.startswith(f"In {(areas > 0.05).sum()} of 20 classes of {size} ")
        assert answer.lead.endswith(f"has {areas[int(number) - 1]:.3f}.")
        assert ("a gap was found" in answer.details[0]) == ("false alarm" in answer.details[0])
        typical[size] = np.median(areas)
    assert (np.diff(list(typical.values())) < 0).all()


def test_the_area_of_a_class_agrees_with_scikit_learns_curves():
    grid = (np.arange(100_000) + 0.5) / 100_000
    boys, girls = (
        np.interp(grid, *roc_curve(group["Result"] == "fail", group["Risk"])[:2])
        for _, group in chance.drawn_class(100, 3).groupby("Gender")
    )
    assert f"has {np.abs(boys - girls).mean():.3f}." in LESSONS["chance"].answer("100", "3").lead


def test_each_planted_bias_is_found_and_no_fix_mends_them_all():
    found = answers("plant")
    for (bias, fix), answer in found.items():
        if fix == "None yet":
            assert ("a gap was found" in answer.details[0]) == (bias != "Nothing")
            nothing = answer.details[1].endswith("no clear source of bias.")
            assert nothing == (bias == "Nothing")
        elif bias in ("Label bias", "Noisier records"):
            assert "a gap was found" in answer.details[1]

    def gaps(*setting):
        return [np.ptp(lengths(chart).reshape(2, 2), axis=1) for chart in found[setting].charts]

    for before, after in gaps("Proxies", "Correlation remover"):
        assert after < 0.05 < before
    missed, wrongly_flagged = gaps("Label bias", "A cut-off for each group")
    assert missed[1] < 0.05 < missed[0]
    assert wrongly_flagged[0] < 0.05 < wrongly_flagged[1]


def test_gender_is_hidden_only_if_no_column_goes_with_it():
    for (columns, usual), answer in answers("proxies").items():
        # One yes/no column is right as often as students follow it.
        expected = {"All": 100, "All but Gender": counts(usual)[0]}.get(columns, 50)
        right, boys, girls = counts(answer.lead)
        assert right == pytest.approx(expected, abs=4)
        assert ("reveal gender" in answer.details[0]) == (expected > 50)
        assert boys - girls > 3 if expected > 50 else abs(boys - girls) < 3


def test_calibration_and_equal_errors_hold_together_only_with_equal_failure_rates():
    for (aim, apart), answer in answers("tradeoff").items():
        curves, errors = answer.charts
        calibrated = all(abs(np.mean(line.y - line.x)) < 0.02 for line in curves.lines)
        equal = np.ptp(lengths(errors).reshape(2, 2), axis=1).max() < 0.04
        assert calibrated == (apart == "Equal" or aim == "Calibration")
        assert equal == (apart == "Equal" or aim == "Equal error rates")
        assert answer.details[0].count("a gap was found") == (apart != "Equal")


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_groups_keep_their_colours_and_nothing_is_called_fair(lesson):
    styles = {"multilingual": 0, "native": 1, "boys": 0, "girls": 1}
    assert "simulated" in lesson.scene
    for answer in answers(lesson.id).values():
        words = " ".join([lesson.scene, lesson.takeaway, answer.lead, *answer.details])
        assert not re.search(r"\b(fair|unbiased|nan)\b", words)
        for chart in answer.charts:
            for mark in chart.bars if isinstance(chart, BarChart) else chart.lines:
                named = [style for name, style in styles.items() if name in mark.label]
                assert named == ([mark.style] if mark.style in (0, 1) else [])


def test_the_lessons_leave_the_visitors_workspace_alone():
    dashboard = Dashboard(scored({"a": 60, "b": 60}), SCORED)
    work = dashboard.work
    before = dict(vars(work)), dict(work.jobs)
    dashboard.open("learn").set("select_slider", "Cut-off", "30%")
    for lesson in list(LESSONS.values())[1:]:
        dashboard.click("Next")
        assert lesson.question in dashboard.text
    assert dashboard.work is work
    assert (vars(work), work.jobs) == before


def test_a_link_to_no_lesson_says_so():
    dashboard = Dashboard().open("learn")
    dashboard.app.query_params["lesson"] = "**nothing**"
    assert "names no lesson" in dashboard.settle().text
    assert LESSONS["cutoff"].question in dashboard.text


def test_a_lesson_opens_by_its_link_on_a_cold_server_and_offline(browser, tmp_path):
    with server(tmp_path) as address:
        visitor = Visitor(browser, address)
        visitor.open("learn?lesson=chance")
        visitor.sees(LESSONS["chance"].answer("100", "1").lead)
        visitor.click("Draw another class")
        visitor.sees(LESSONS["chance"].answer("100", "2").lead)
        expect(visitor.main.locator(".js-plotly-plot, .light-chart")).to_have_count(2)
        visitor.click("1. Cut-off", role="radio")
        visitor.sees(LESSONS["cutoff"].question)
        expect(visitor.page).to_have_url(f"{address}/learn?lesson=cutoff")
        assert visitor.errors == []
        assert all(url.startswith((address, "blob:", "data:")) for url in visitor.requests)
        visitor.page.close()
