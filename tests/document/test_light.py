from html import unescape

import numpy as np
import pytest

from edufair_core.document import charts
from edufair_core.document.charts import Axis
from edufair_core.document.renderers.light.drawing import STYLE, to_markup
from edufair_core.document.renderers.light.scale import Scale
from edufair_core.stats.uncertainty.estimate import Estimate

HOSTILE = "<img src=x onerror=\"alert(1)\"> & 'so' on"
SHARE = Axis(HOSTILE, (0, 0.5), percent=True)
RATE = charts.RateRow(HOSTILE, Estimate(0.4, 0.3, 0.9), 0, HOSTILE)
RATES = charts.RateChart("", SHARE, (charts.RatePanel(HOSTILE, "gap", HOSTILE, (RATE,), HOSTILE),))
RATIOS = charts.IntervalChart(
    "", Axis(HOSTILE, (0.25, 4)), (charts.Interval(HOSTILE, Estimate(2, 0, 4), 0),), 1, log=True
)
BARS = charts.BarChart("", Axis(HOSTILE, (0, 10)), (charts.Bar(HOSTILE, -3, start=8),))
PEOPLE = charts.PeopleChart("", (charts.Crowd(HOSTILE, 43, 100, 0, HOSTILE),))
LINE = charts.Line(HOSTILE, np.array([0, 0.1, 0.2, 0.4]), np.array([0.5, 0.2, np.nan, 0.1]), 0)
LINES = charts.LineChart("", Axis(HOSTILE, (0, 0.5), ticks=((0, HOSTILE),)), SHARE, (LINE,))
EVERY = (RATES, RATIOS, BARS, PEOPLE, LINES)


@pytest.mark.parametrize("chart", EVERY, ids=lambda chart: type(chart).__name__)
def test_users_text_stays_text(chart):
    markup = to_markup(chart)
    assert HOSTILE in unescape(markup)
    assert not any(piece in markup for piece in ("<img src=x", 'onerror="', "nan"))


def test_a_missing_value_breaks_a_line():
    assert "M0.00,0.00L20.00,60.00M80.00,80.00" in to_markup(LINES)


@pytest.mark.parametrize(
    ("values", "percent", "ticks"),
    [
        ([0, 0.3], True, "0% 5% 10% 15% 20% 25% 30%"),
        ([-0.3, 0.3], False, "−0.3 −0.2 −0.1 0 0.1 0.2 0.3"),
        ([0, 2_500_000, np.nan], False, "0 500,000 1,000,000 1,500,000 2,000,000 2,500,000"),
        ([7, 7], False, "6.6 6.8 7 7.2 7.4"),
    ],
)
def test_ticks_are_round_numbers(values, percent, ticks):
    scale = Scale.of(Axis("", percent=percent), values)
    assert " ".join(text for _, text in scale.ticks()) == ticks


def test_a_browser_puts_each_mark_at_its_value_on_a_phone(browser):
    page = browser.new_page(viewport={"width": 360, "height": 900})
    page.set_content(f"<style>{STYLE.read_text()}</style>{''.join(map(to_markup, EVERY))}")

    def ends(kind, mark):
        track, box = (page.locator(f".{kind} .{own}").bounding_box() for own in ("track", mark))
        return (np.array([0, box["width"]]) + box["x"] - track["x"]) / track["width"]

    assert ends("rates", "bar") == pytest.approx([0, 0.8], abs=0.01)
    assert ends("rates", "interval") == pytest.approx([0.6, 1], abs=0.01)
    assert ends("intervals", "dot").mean() == pytest.approx(0.75, abs=0.01)
    assert ends("bars", "bar") == pytest.approx([0.5, 0.8], abs=0.01)
    assert [page.locator(own).count() for own in (".marked", ".unmarked")] == [43, 57]
    (track := page.locator(".rates .track")).hover()
    tip = track.evaluate("track => getComputedStyle(track, '::after').content")
    assert tip == '"40.0% (30.0% to 90.0%)"'
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.close()
