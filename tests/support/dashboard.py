"""The dashboard under AppTest, driven by the labels that a visitor sees."""

import re
import time
from html import unescape

from streamlit.testing.v1 import AppTest

from edufair_core.data.table import Table
from edufair_core.ui.state.session import Workspace
from tests.support.browser import ROOT
from tests.support.simulated import SCORED, scored


class Dashboard:
    def __init__(self, table=None, study=None):
        self.app = AppTest.from_file(ROOT / "tests/support/dashboard_script.py", default_timeout=60)
        if table is not None:
            table = table if isinstance(table, Table) else Table(table)
            self.app.session_state["workspace"] = Workspace("class.csv", table, study)
        self.app.run()

    @property
    def work(self):
        return self.app.session_state["workspace"]

    @property
    def reported(self):
        return self.work.jobs["results"].result()

    @property
    def pdf(self):
        """The whole report, which the Report page must be showing."""
        self.set("toggle", "pages after the brief", True)
        return self.work.jobs["report"].result()

    def open(self, page):
        self.app.switch_page(ROOT / "pages" / f"{page}.py")
        return self.settle()

    def settle(self):
        while self.app.run().get("progress"):
            time.sleep(0.05)
        assert not self.app.exception
        return self

    def widget(self, kind, label):
        return next(w for w in getattr(self.app, kind) if label in w.label.replace("\\", ""))

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.settle()

    def click(self, label):
        self.widget("button", label).click()
        return self.settle()

    def choose_methods(self, *methods):
        self.work.view["debias tab"] = "Choose a method"
        return self.open("debias").set("multiselect", "Methods", list(methods))

    def upload(self, name, content):
        first = next(box for box in self.app.file_uploader if box.label != "Study file")
        first.set_value((name, content, "text/csv"))
        return self.settle()

    @property
    def text(self):
        kinds = ("markdown", "text", "caption", "info", "warning", "error", "subheader")
        written = " ".join(e.value for kind in kinds for e in getattr(self.app, kind))
        titles = re.findall(r'<div class="chart-title">(.*?)</div>', self.html)
        return " ".join([written.replace("\\", ""), *map(unescape, titles)])

    @property
    def html(self):
        return " ".join(element.proto.body for element in self.app.get("html"))


SCORES = scored({"a": 150, "b": 90, "c": 3})


def load(dashboard, label, name, content):
    dashboard.widget("file_uploader", label).set_value((name, content, "text/plain"))
    return dashboard.settle()


def csv(frame):
    return frame.to_csv(index=False).encode()


MARKS = scored({"a": 90, "b": 60}).assign(student_id=range(1000, 1150))


JOINING = SCORED.updated(reading={"join": {"id": "student_id", "to": "student_id"}})


def joined():
    dashboard = Dashboard().open("data").upload("marks.csv", csv(MARKS.drop(columns="g")))
    load(dashboard, "same student", "autumn.csv", csv(MARKS[["student_id", "g"]]))
    dashboard.work.study = JOINING
    return dashboard
