"""On a small laptop, a page shows its answer and its picture without scrolling."""

import pytest
from playwright.sync_api import expect

from benchmarks.real_data import DROPOUT
from edufair_core import read_table
from edufair_core.data.examples.catalogue import EXAMPLES
from tests.support.simulated import TRAINED, stereotyped
from tests.support.tabs import open_work

pytestmark = pytest.mark.slow

# The pages of one visit. Each must have a `display.headline` and a chart.
PAGES = ("Audit", "Explain", "Debias")
LAPTOP, NARROW, PHONE = (1366, 768), (1024, 768), (390, 844)

_FITS_ACROSS = """() => [document.documentElement, document.querySelector('[data-testid=stMain]')]
    .every(box => box.scrollWidth <= box.clientWidth)"""


def resize(visitor, width, height):
    visitor.page.set_viewport_size({"width": width, "height": height})


def check_first_screen(visitor):
    headline = visitor.main.locator('[class*="st-key-headline"] h3').first
    chart = visitor.main.locator(".js-plotly-plot").first
    visitor.main.evaluate("main => main.scrollTo(0, 0)")
    for part in (headline, chart):
        expect(part).to_be_visible()
        box = part.bounding_box()
        assert 0 <= box["y"] <= LAPTOP[1] - box["height"], (visitor.page.url, box)
    assert visitor.errors == []


def check_pages(visitor):
    for title in PAGES:
        visitor.go(title)
        check_first_screen(visitor)
    # The menu closes on a phone, so the narrow screens come last, by the browser's own history.
    sizes = [NARROW, PHONE]
    for title in PAGES[::-1]:
        expect(visitor.main.get_by_role("heading", level=1)).to_have_text(title)
        for width, height in sizes:
            resize(visitor, width, height)
            visitor.settle()
            # Charts follow a new width a moment later. One that stays too wide times out here.
            visitor.page.wait_for_function(_FITS_ACROSS, timeout=20_000)
        sizes.reverse()
        if title != PAGES[0]:
            visitor.page.go_back()


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_shows_its_answer_on_the_first_screen(visitor, name):
    visitor.click(EXAMPLES[name].title)
    check_pages(visitor)


def test_so_does_the_dropout_file_with_three_attributes(visitor, shared, tmp_path):
    path, study = DROPOUT
    study = study.updated(groups=[*study.groups, "Age at enrollment"], resamples=200)
    open_work(visitor, read_table(path), study, tmp_path)
    check_pages(visitor)


def test_so_do_an_audit_with_two_warnings_and_the_pages_under_more(visitor, tmp_path):
    table = stereotyped(150).assign(a=lambda t: t.y * 4 + t.x3, b=lambda t: t.y * 4 + t.x2)
    study = TRAINED.updated(drivers={"outcome": "x1", "factor": "x2", "controls": [["x3"]]})
    open_work(visitor, table, study, tmp_path)
    visitor.go("Audit")
    assert visitor.text.count("nearly gives away") == 2
    check_first_screen(visitor)
    visitor.go("Models")
    visitor.click("Compare models")
    check_first_screen(visitor)
    visitor.go("Drivers")
    check_first_screen(visitor)
