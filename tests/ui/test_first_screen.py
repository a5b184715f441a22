"""On a small laptop, a page shows its answer and its picture without scrolling."""

import pytest
from playwright.sync_api import expect

from benchmarks.real_data import DROPOUT
from edufair_core import read_table
from edufair_core.data.examples.catalogue import EXAMPLES
from tests.support.simulated import TRAINED, stereotyped
from tests.support.tabs import LAPTOP, back_to_the_laptop, open_work

pytestmark = pytest.mark.slow

NARROW, PHONE = {"width": 1024, "height": 768}, {"width": 390, "height": 844}

_FITS_ACROSS = """() => [document.documentElement, document.querySelector('[data-testid=stMain]')]
    .every(box => box.scrollWidth <= box.clientWidth)"""


def check_first_screen(visitor):
    headline = visitor.main.locator('[class*="st-key-headline"] h3').first
    chart = visitor.main.locator(".light-chart").first
    visitor.main.evaluate("main => main.scrollTo(0, 0)")
    for part in (headline, chart):
        expect(part).to_be_visible()
        box = part.bounding_box()
        assert 0 <= box["y"] <= LAPTOP["height"] - box["height"], (visitor.page.url, box)
    assert visitor.errors == []


def check_widths(visitor, *sizes):
    for size in sizes:
        visitor.page.set_viewport_size(size)
        visitor.settle()
        # Charts follow a new width a moment later. One that stays too wide times out here.
        visitor.page.wait_for_function(_FITS_ACROSS, timeout=20_000)


def check_pages(visitor):
    """Each page is opened once, at the size at which the last one was left."""
    visitor.go("Audit")
    check_first_screen(visitor)
    check_widths(visitor, NARROW, PHONE)

    visitor.click("Next:", role="link")
    visitor.arrives("Explain")
    check_widths(visitor, PHONE, NARROW)
    back_to_the_laptop(visitor)
    check_first_screen(visitor)

    visitor.go("Debias")
    check_first_screen(visitor)
    check_widths(visitor, NARROW, PHONE)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_shows_its_answer_on_the_first_screen(visitor, name):
    visitor.click(EXAMPLES[name].title)
    check_pages(visitor)


def test_so_does_the_dropout_file_with_three_attributes(visitor, shared, tmp_path):
    path, study = DROPOUT
    study = study.updated(groups=[*study.groups, "Age at enrollment"], resamples=200)
    open_work(visitor, read_table(path)[::2], study, tmp_path)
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
