"""Bringing a real browser's tab to the state that a test starts from."""

from edufair_core.data.table import Table
from edufair_core.ui.data.transcripts.records import CourseRecords
from edufair_core.ui.state import projects
from edufair_core.ui.state.session import Workspace
from tests.support.browser import WELCOME

LAPTOP = {"width": 1366, "height": 768}


def open_work(visitor, frame, study, folder):
    work = Workspace("class.csv", Table(frame), study)
    (folder / "work.edufair").write_bytes(projects.pack(work, CourseRecords()))
    visitor.unfold("Load a saved study")
    visitor.main.locator('input[accept*="edufair"]').set_input_files(folder / "work.edufair")
    visitor.sees("class.csv")
    visitor.settle()


def back_to_the_laptop(visitor):
    """Also open the menu, which closes on a narrow screen."""
    visitor.page.set_viewport_size(LAPTOP)
    visitor.settle()
    if (closed := visitor.page.get_by_test_id("stExpandSidebarButton")).count():
        closed.click()
        visitor.settle()


def forget_everything(visitor):
    back_to_the_laptop(visitor)
    visitor.page.get_by_role("button", name="Forget my data").click()
    visitor.page.get_by_role("button", name="Forget it all").click()
    # A click on a link in the same instant could overtake this one.
    visitor.settle()
    visitor.page.keyboard.press("Escape")
    visitor.go("Data")
    visitor.sees(WELCOME)
