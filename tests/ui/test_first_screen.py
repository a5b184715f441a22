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
from tests.support.browser import Visitor, server

# The pages of one visit. Each must have a `display.headline` and a chart.
PAGES = ("Audit",)
LAPTOP, NARROW, PHONE = (1366, 768), (1024, 768), (390, 844)

_SIDEWAYS = """() => [document.documentElement, document.querySelector('[data-testid=stMain]')]
    .every(box => box.scrollWidth <= box.clientWidth)"""


@pytest.fixture(scope="module")
def visitor(browser, tmp_path_factory):
    with server(tmp_path_factory.mktemp("server")) as address:
        visitor = Visitor(browser, address, *LAPTOP)
        visitor.open("data")
        yield visitor


def resize(visitor, width, height):
    visitor.page.set_viewport_size({"width": width, "height": height})


def check_pages(visitor, table, study, folder):
    """Saved work is the one way in that is the same for an example and a file."""
    saved = folder / "work.edufair"
    saved.write_bytes(projects.pack(Workspace(folder.name, table, study), CourseRecords()))
    visitor.go("Data")
    visitor.file_input.set_input_files(saved)
    expect(visitor.page.get_by_test_id("stSidebar")).to_contain_text(folder.name)
    visitor.settle()
    # A reload keeps the work, and drops the offer to undo its opening.
    for title in PAGES:
        visitor.go(title)
        headline = visitor.main.locator('[class*="st-key-headline"] h3').first
        chart = visitor.main.locator(".js-plotly-plot .main-svg").first
        for part in (headline, chart):
            expect(part).to_be_visible()
            box = part.bounding_box()
            assert 0 <= box["y"] <= LAPTOP[1] - box["height"], (title, box)
        assert visitor.errors == []
        for size in (NARROW, PHONE, LAPTOP):
            resize(visitor, *size)
            visitor.page.wait_for_function(_SIDEWAYS, timeout=10_000)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_shows_its_answer_on_the_first_screen(visitor, name, tmp_path):
    check_pages(visitor, EXAMPLES[name].table(), EXAMPLES[name].study, tmp_path)


def test_so_does_the_dropout_file_with_three_attributes(visitor, shared, tmp_path):
    study = DROPOUT[1].updated(groups=[*DROPOUT[1].groups, "Age at enrollment"])
    check_pages(visitor, Table(read_table(DROPOUT[0])), study, tmp_path)
