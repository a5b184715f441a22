"""A real dashboard server and a real Chromium, for the tests and the screenshots."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from edufair_core import Study
from edufair_core.ui.state.project_file import parse_project

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
STREAMLIT = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), "--server.port"]
WELCOME = "Does a prediction treat your students fairly"
BUSY = (
    '[data-testid="stApp"]:not([data-test-script-state="notRunning"]), '
    '[data-testid="stProgress"], [data-stale="true"], [data-testid="stSkeleton"]'
)

expect.set_options(timeout=90_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server(folder, command=STREAMLIT, env=None, port=None):
    """Yields the address. `command` gets the port; the log and temp files go in `folder`."""
    port = port or free_port()
    (folder / "tmp").mkdir(exist_ok=True)
    env = os.environ | {"TMPDIR": str(folder / "tmp")} | (env or {})
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen(
            [*command, str(port)], cwd=folder, env=env, stdout=log, stderr=log
        )
    try:
        while not answers("127.0.0.1", port):
            assert process.poll() is None, (folder / "server.log").read_text()
            time.sleep(0.2)
        yield f"http://localhost:{port}"
    finally:
        process.kill()
        process.wait()


def wait_for(condition, visitor):
    for _ in range(600):
        if condition():
            return
        visitor.page.wait_for_timeout(200)
    raise AssertionError("It never happened")


def answers(host, port):
    with socket.socket() as probe:
        probe.settimeout(2)
        return probe.connect_ex((host, port)) == 0


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        yield browser
        browser.close()


class Visitor:
    def __init__(self, browser, address, width=1280, height=1000, theme="light"):
        self.address = address
        self.page = browser.new_page(
            viewport={"width": width, "height": height}, color_scheme=theme
        )
        self.page.set_default_timeout(90_000)
        self.requests = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.main = self.page.get_by_test_id("stMain")
        self.menu = self.page.locator(".st-key-menu")

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        expect(self.main.get_by_role("heading", level=1)).to_be_visible()
        self.settle()

    def settle(self):
        """Wait until the page has run and no job is in progress."""
        calm = 0
        while calm < 3:
            self.page.wait_for_timeout(120)
            calm = 0 if self.page.locator(BUSY).count() else calm + 1

    def reload(self):
        self.page.reload()
        expect(self.main.get_by_role("heading", level=1)).to_be_visible()
        self.settle()

    def go(self, title):
        self.menu.get_by_role("link", name=title).click()
        self.arrives(title)
        self.settle()

    def debias_tab(self, name):
        """Open a tab of the Debias page, without waiting for the options."""
        if not self.page.url.endswith("/debias"):
            self.menu.get_by_role("link", name="Debias").click()
        self.click(name, role="tab")

    def arrives(self, title):
        titles = f"{title}|{WELCOME}" if title == "Data" else title
        expect(self.main.get_by_role("heading", level=1)).to_have_text(re.compile(f"^({titles})"))

    @property
    def file_input(self):
        return self.main.locator('input[type=file]:not([accept*="toml"])').first

    def upload(self, path):
        field = self.file_input.element_handle()
        field.set_input_files(path)
        # The name shows while the file is still on its way. The box is renewed once it is read.
        self.page.wait_for_function("field => !field.isConnected", arg=field)
        self.sees(Path(path).name)
        self.settle()

    def click(self, name, role="button"):
        self.main.get_by_role(role, name=name).first.click()
        self.settle()

    def choose(self, label, option, exact=False):
        box = self.main.get_by_role("combobox", name=label, exact=exact)
        several = box.evaluate("box => !!box.closest('.stMultiSelect')")
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        # A list of several choices stays open.
        if several:
            self.page.keyboard.press("Escape")
        self.settle()

    def type(self, label, text):
        box = self.main.get_by_label(label)
        box.fill(text)
        box.press("Enter")
        self.settle()

    def download(self, name, path):
        with self.page.expect_download() as started:
            self.main.get_by_role("button", name=name).click()
        started.value.save_as(path)
        return path

    def tick(self, label):
        """A radio button or a checkbox."""
        self.main.locator(".stRadio, .stCheckbox").get_by_text(label).first.click()
        self.settle()

    def unfold(self, label):
        summary = self.main.locator("summary", has_text=label)
        if not summary.evaluate("summary => summary.parentElement.open"):
            summary.click()
            # While the form slides open, a click inside it can miss.
            self.page.wait_for_function(
                "own => own.parentElement.open && !own.parentElement.getAnimations().length",
                arg=summary.element_handle(),
            )

    def saved_work(self):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name="Save my work").click()
        return Path(started.value.path()).read_bytes()

    @property
    def study(self):
        """The choices that the server holds for this tab."""
        project, _ = parse_project(self.saved_work(), "saved work")
        return Study.from_toml((project.table or project.records).study)

    def sees(self, text):
        expect(self.main).to_contain_text(text)

    @property
    def text(self):
        return self.main.inner_text().replace("\u2060", "")

    @property
    def errors(self):
        return self.page.locator(
            '[data-testid="stException"], [data-testid="stAlertContentError"], [role="dialog"]'
        ).all_inner_texts()

    @property
    def summary(self):
        """The sidebar's lines, by their names."""
        parts = self.page.locator(".summary > *").all_text_contents()
        return dict(zip(parts[::2], parts[1::2], strict=True))

    @property
    def steps_done(self):
        return self.menu.locator('[class*="-done"] a').all_text_contents()

    def screenshot(self, path):
        self.page.mouse.move(0, 0)
        self.page.screenshot(path=path)
