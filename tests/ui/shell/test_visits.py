"""How long the server keeps a visitor's work, and for whom."""

import asyncio
import json
import re
import socket
import socketserver
import sys
import threading
from contextlib import contextmanager, suppress
from importlib.metadata import version
from select import select
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from packaging.requirements import Requirement
from packaging.version import Version
from playwright.sync_api import expect

from edufair_core.ui.shell import privacy, visits
from tests.support.browser import ROOT, Visitor, server, wait_for
from tests.support.simulated import scored

pytestmark = pytest.mark.slow

WATCHED = [sys.executable, "-m", "streamlit", "run", str(ROOT / "tests/support/watched_app.py")]
CLASS = scored({"a": 90, "b": 60}).set_axis(["sex", "dropout", "risk"], axis=1)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / ".streamlit").symlink_to(ROOT / ".streamlit")
    env = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "14", "PYTHONPATH": str(ROOT)}
    with server(folder, [*WATCHED, "--server.port"], env) as started:
        yield started
    assert "Traceback" not in (folder / "server.log").read_text()


@pytest.fixture(scope="module")
def tab(own_tab):
    return own_tab


@pytest.fixture
def file(tmp_path):
    """With a column that tells this test's table from any other."""
    CLASS.assign(**{tmp_path.name: 1}).to_csv(tmp_path / "mine.csv", index=False)
    return tmp_path / "mine.csv"


def newcomer(browser, address):
    visitor = Visitor(browser, address)
    visitor.open()
    return visitor


def with_table(visitor, file):
    visitor.upload(file)
    visitor.tick("Sanction")
    return visitor


def held(visitor, address, file):
    """How many copies of the file are in memory, as an upload and as a table."""
    return json.loads(visitor.page.request.get(f"{address}/held/{file.parent.name}").text())


def test_only_the_same_tab_comes_back_to_its_work(visitor, file):
    with_table(visitor, file)
    visitor.go("Audit")
    before = visitor.text
    for _ in range(2):
        visitor.reload()
        assert visitor.text == before

    link = visitor.page.url
    with visitor.page.expect_popup() as duplicated:
        # Like "Duplicate tab", this copies the session storage.
        visitor.page.evaluate("link => { window.open(link) }", link)
    with visitor.page.context.expect_page() as pasted:
        visitor.page.evaluate("link => { window.open(link, '_blank', 'noopener') }", link)
    for other in (duplicated.value, pasted.value):
        expect(other.get_by_test_id("stMain")).to_contain_text("There is no data yet")
        other.close()
    visitor.go("Data")
    assert visitor.study.use == "sanction"


@contextmanager
def cable(address):
    """Yields another address for the server, and an event that cuts the way to it while set."""
    cut = threading.Event()

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            port = urlsplit(address).port
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
                other = {self.request: far, far: self.request}
                while not cut.is_set():
                    for end in select(list(other), [], [], 0.1)[0]:
                        if not (data := end.recv(2**16)):
                            return
                        other[end].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield f"http://localhost:{relay.server_address[1]}", cut
        finally:
            cut.set()
            relay.shutdown()


def personal_file(visitor):
    visitor.go("Report")
    with visitor.page.expect_download() as started:
        visitor.main.get_by_role("button", name="each student's score").click()
    preview = visitor.main.locator("img").get_attribute("src")
    links = [started.value.url, preview]
    assert [visitor.page.request.get(link).status for link in links] == [200, 200]
    return links


def test_a_closed_tab_is_forgotten_while_a_sleeping_one_is_kept(browser, address, file, tmp_path):
    CLASS.to_csv(tmp_path / "kept.csv", index=False)
    with cable(address) as (far_address, cut):
        sleeper = with_table(newcomer(browser, far_address), tmp_path / "kept.csv")
        leaver = with_table(newcomer(browser, address), file)
        links = personal_file(leaver)
        cut.set()
        app = sleeper.page.get_by_test_id("stApp")
        expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
        leaver.page.close()
        wait_for(lambda: held(sleeper, address, file)["tables"] == 0, sleeper)
        assert [sleeper.page.request.get(link).status for link in links] == [404, 404]

        cut.clear()
        expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
        sleeper.settle()
        sleeper.go("Audit")
        sleeper.sees("wrongly flag")
        assert sleeper.study.use == "sanction"
        sleeper.page.close()


def test_forgetting_leaves_no_download_upload_or_table(visitor, address, file):
    with_table(visitor, file)
    visitor.file_input.set_input_files(file)
    visitor.sees("has replaced")
    assert held(visitor, address, file) == {"uploads": 0, "tables": 2}
    visitor.click("Dismiss")
    wait_for(lambda: held(visitor, address, file)["tables"] == 1, visitor)
    visitor.reload()
    links = personal_file(visitor)
    visitor.page.get_by_role("button", name="Forget my data").click()
    visitor.page.get_by_role("button", name="Forget it all").click()
    visitor.sees("There is no data yet")
    assert [visitor.page.request.get(link).status for link in links] == [404, 404]
    wait_for(lambda: held(visitor, address, file)["tables"] == 0, visitor)
    visitor.reload()
    visitor.sees("There is no data yet")


def test_a_download_outlasts_the_clearing_up_after_a_reload_in_another_tab(visitor, browser, file):
    """A busy server or a slow line can leave a while between making a file and fetching it."""
    with_table(visitor, file)
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("button", name="Save my work").click()
    other = newcomer(browser, visitor.address)
    other.reload()
    assert visitor.page.request.get(started.value.url).status == 200
    visitor.go("Audit")
    wait_for(lambda: visitor.page.request.get(started.value.url).status == 404, visitor)
    other.page.close()


@pytest.fixture
def absent_visitors(monkeypatch):
    """A server on which nobody is connected, and a clock that stands still."""
    clock = SimpleNamespace(now=0)
    fake = SimpleNamespace(is_active_session=lambda _: False, close_session=lambda _: None)
    monkeypatch.setattr(
        visits, "runtime", SimpleNamespace(exists=lambda: True, get_instance=lambda: fake)
    )
    monkeypatch.setattr(visits, "monotonic", lambda: clock.now)
    monkeypatch.setattr(visits, "_visits", {})
    return clock


@pytest.mark.parametrize(("closed", "seconds"), [(True, 120), (False, 30 * 60)])
def test_work_is_kept_as_long_as_the_docs_say(absent_visitors, closed, seconds):
    visit = visits._visits["own"] = visits._Visit(seen=0, closed=closed)
    for absent_visitors.now, kept in ((seconds - 5, True), (seconds - 2, False)):
        visits._sweep("own", visit)
        assert ("own" in visits._visits) == kept


def test_the_sweeper_outlives_a_fault_and_logs_no_message(absent_visitors, monkeypatch, caplog):
    cell = "a student's name"

    def changed_by_streamlit(context):
        raise AttributeError(cell)

    async def sweep():
        async with visits.sweeping(None), asyncio.timeout(60):
            for name, context in (("broken", object()), ("later", None)):
                visits._visits[name] = visits._Visit(seen=-3600, context=context)
                while name in visits._visits:
                    await asyncio.sleep(0.01)

    privacy.keep_student_data_in_memory()
    monkeypatch.setattr(visits.internals, "drop_files", changed_by_streamlit)
    monkeypatch.setattr(visits, "_SECONDS_BETWEEN_SWEEPS", 0.01)
    # Playwright has an event loop of its own in this thread.
    (thread := threading.Thread(target=asyncio.run, args=(sweep(),))).start()
    thread.join()
    assert visits._visits == {}
    assert "AttributeError" in caplog.text
    assert cell not in caplog.text


def test_no_later_streamlit_is_allowed_than_the_tested_one():
    line = re.search(r"^streamlit\b.*", (ROOT / "requirements.txt").read_text(), re.MULTILINE)[0]
    allowed, tested = Requirement(line).specifier, Version(version("streamlit"))
    assert tested in allowed
    for other in (tested.minor - 1, tested.minor + 1):
        assert f"{tested.major}.{other}" not in allowed
