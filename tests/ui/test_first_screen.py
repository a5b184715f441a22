"""On a small laptop, a page shows its answer and its picture without scrolling."""

import pytest
from playwright.sync_api import expect

from benchmarks.real_data import DROPOUT
from edufair_core import read_table
from edufair_core.data.examples.catalogue import EXAMPLES
from edufair_core.data.table import Table
from edufair_core.ui.data.transcripts.records import CourseRecords
from edufair_core.ui.state import projects
from edufair_core.ui.state.session import Workspace
from tests.support.browser import WELCOME, Visitor

pytestmark = pytest.mark.slow

# The pages of one visit. Each must have a `display.headline` and a chart.
PAGES = ("Audit", "Explain", "Debias")
LAPTOP, NARROW, PHONE = (1366, 768), (1024, 768), (390, 844)

_FITS_ACROSS = """() => [document.documentElement, document.querySelector('[data-testid=stMain]')]
    .every(box => box.scrollWidth <= box.clientWidth)"""


@pytest.fixture(scope="module")
def tab(browser, address):
    visitor = Visitor(browser, address, *LAPTOP)
    visitor.open()
    return visitor


@pytest.fixture
def visitor(tab):
    """A fresh start in the same tab, since loading the page's scripts again takes seconds."""
    yield tab
    resize(tab, *LAPTOP)
    tab.settle()
    if (closed := tab.page.get_by_test_id("stExpandSidebarButton")).count():
        closed.click()
    tab.go("Data")
    tab.page.get_by_role("button", name="Forget my data").click()
    tab.page.get_by_role("button", name="Forget it all").click()
    tab.sees(WELCOME)
    tab.page.keyboard.press("Escape")
    tab.settle()


def resize(visitor, width, height):
    visitor.page.set_viewport_size({"width": width, "height": height})


def check_pages(visitor):
    for title in PAGES:
        visitor.go(title)
        headline = visitor.main.locator('[class*="st-key-headline"] h3').first
        chart = visitor.main.locator(".light-chart").first
        for part in (headline, chart):
            expect(part).to_be_visible()
            box = part.bounding_box()
            assert 0 <= box["y"] <= LAPTOP[1] - box["height"], (title, box)
        assert visitor.errors == []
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
    study = study.updated(groups=[*study.groups, "Age at enrollment"])
    work = Workspace(path.name, Table(read_table(path)), study)
    (tmp_path / "work.edufair").write_bytes(projects.pack(work, CourseRecords()))
    visitor.unfold("Load a saved study")
    visitor.main.locator('input[accept*="edufair"]').set_input_files(tmp_path / "work.edufair")
    visitor.sees(path.name)
    check_pages(visitor)
