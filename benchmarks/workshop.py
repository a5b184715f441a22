"""Thirty visitors in Chromium at once: each with their own upload, and then all on one example."""

import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

import numpy as np
import psutil

from edufair_core.data.examples.catalogue import EXAMPLES, PLANTED
from edufair_core.data.examples.school import simulated_school
from tests.support.browser import BUSY, Visitor, chromium, server

VISITORS, COMPARING, MOST_MEGABYTES = 30, 6, 4000
EDUFAIR = [Path(sys.executable).with_name("edufair"), "--no-browser", "--port"]
PAGES = {"Audit": "Look closer", "Explain": "Next: try to narrow", "Report": "Preview"}
# The first visitor has not opened this one, so the room waits while it is worked out.
EXAMPLE = EXAMPLES["university"].title
# As shipped, a visitor's data waits two minutes for them to come back.
SHORT_WAIT = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "20"}
# Playwright's locators and `inner_text` cost a tab much work that no visitor causes, so the timed
# steps look at a tab with these scripts.
STATE = """([words, busy]) => {
    const all = selector => [...document.querySelectorAll(selector)];
    const text = document.querySelector('[data-testid="stMain"]')?.textContent ?? "";
    const drawn = text.includes(words) && !document.querySelector(busy)
        && all(".stPlotlyChart").every(chart => chart.querySelector(".main-svg"))
        && all('[data-testid="stMain"] img').every(image => image.complete);
    const state = [drawn, text.includes("in the queue"), text.includes("fault of its own")];
    // The second frame starts once the first has been painted.
    const frame = () => new Promise(requestAnimationFrame);
    return drawn ? frame().then(frame).then(() => state) : state;
}"""
MIDDLE = """([selector, words]) => {
    const found = [...document.querySelectorAll(selector)].find(e => e.textContent.includes(words));
    found.scrollIntoView({block: "nearest"});
    const {x, y, width, height} = found.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
}"""


class Room:
    def __init__(self, folder):
        self.folder, self.peak, self.queued = folder, 0, 0

    def megabytes(self):
        """Of the server and its workers, which all run in this folder."""
        total = 0
        for process in psutil.Process().children(recursive=True):
            try:
                total += process.memory_info().rss * (process.cwd() == str(self.folder))
            except psutil.Error:
                continue
        self.peak = max(self.peak, total / 1e6)
        return total / 1e6

    def cpu_seconds(self):
        """Of the server, and then of the browser."""
        server = browser = 0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                seconds = sum(process.cpu_times()[:2])
                server += seconds * (process.cwd() == str(self.folder))
                browser += seconds * ("chrom" in process.name())
        return np.array([server, browser])

    @contextmanager
    def timing(self, what):
        started, before = perf_counter(), self.cpu_seconds()
        yield
        seconds, (server, browser) = perf_counter() - started, self.cpu_seconds() - before
        cpu = f"{server:.0f} s of the server's CPU, {browser:.0f} s of the browser's"
        print(f"| {what}, for all | {seconds:.0f} s ({cpu}) |", flush=True)

    def wait_for(self, visitors, words, pause=0.5):
        """Until each page shows the words, has come to rest, and has painted all its charts."""
        waiting = list(visitors)
        while waiting:
            sleep(pause)
            self.megabytes()
            states = [visitor.page.evaluate(STATE, [words, BUSY]) for visitor in waiting]
            drawn, queued, failed = zip(*states, strict=True)
            self.queued = max(self.queued, sum(queued))
            assert not any(failed)
            waiting = [visitor for visitor, done in zip(waiting, drawn, strict=True) if not done]


def click(visitor, selector, words):
    visitor.page.mouse.click(*visitor.page.evaluate(MIDDLE, [selector, words]))


def turn_to(visitor, title):
    click(visitor, ".st-key-menu a", title)


def workshop(room, browser, address):
    visitors = [Visitor(browser, address, 1100, 700) for _ in range(VISITORS)]
    with room.timing("Arriving and uploading"):
        for number, visitor in enumerate(visitors):
            table = simulated_school(PLANTED, 2000 + number, seed=number)
            table["Gender"] += f" of room {number:02}"
            table.to_csv(path := room.folder / f"room {number:02}.csv", index=False)
            visitor.page.goto(address)
            visitor.file_input.set_input_files(path)
        room.wait_for(visitors, "Run the audit")
    for title, words in PAGES.items():
        with room.timing(title):
            for visitor in visitors:
                turn_to(visitor, title)
            room.wait_for(visitors, words)
        for number, visitor in enumerate(visitors):
            text = visitor.page.inner_text("body")
            assert {n for n in range(VISITORS) if f"room {n:02}" in text} == {number}
            assert f"{2000 + number:,} rows" in text
            assert not visitor.errors
    for visitor in visitors[:COMPARING]:
        visitor.debias_tab("Compare all methods")
        visitor.main.get_by_role("button", name="Compare all methods").click()
    seconds = []
    for visitor in visitors[COMPARING:][:10]:
        started = perf_counter()
        turn_to(visitor, "Audit")
        room.wait_for([visitor], "Look closer", pause=0.1)
        seconds.append(perf_counter() - started)
    print(f"| A light page, while {COMPARING} compare | {median(seconds):.1f} s |", flush=True)
    room.wait_for(visitors[:COMPARING], "Leaderboard")
    assert all(url.startswith((address, "blob:", "data:")) for v in visitors for url in v.requests)
    before = room.megabytes()
    for visitor in visitors:
        visitor.page.close()
    return before


def one_example(room, browser, address):
    visitors = [Visitor(browser, address, 1100, 700) for _ in range(VISITORS)]
    for visitor in visitors:
        visitor.page.goto(address)
    room.wait_for(visitors, EXAMPLE)
    for title, words in PAGES.items():
        with room.timing(f"{title} of one example"):
            for visitor in visitors:
                if title == "Audit":
                    click(visitor, ".st-key-examples button", EXAMPLE)
                else:
                    turn_to(visitor, title)
            room.wait_for(visitors, words)
        assert not any(visitor.errors for visitor in visitors)
    for visitor in visitors:
        visitor.page.close()


def main():
    with (
        tempfile.TemporaryDirectory() as name,
        server(Path(name), EDUFAIR, env=SHORT_WAIT) as address,
        chromium() as browser,
    ):
        room = Room(Path(name))
        # One visitor goes first, so that the libraries are loaded before memory is first read.
        first = Visitor(browser, address)
        first.open()
        first.click("Simulated school")
        first.debias_tab("Compare all methods")
        first.click("Compare all methods")
        first.sees("Leaderboard")
        first.go("Report")
        first.sees("Preview")
        first.page.close()
        sleep(30)
        idle = room.megabytes()
        print(f"| | Measured |\n|---|---|\n| Memory before | {idle:,.0f} MB |")
        full = workshop(room, browser, address)
        sleep(30)
        left = room.megabytes()
        one_example(room, browser, address)
        log = (room.folder / "server.log").read_text()
    print(f"| Most visitors waiting at once | {room.queued} |")
    print(f"| Peak memory | {room.peak:,.0f} MB (target {MOST_MEGABYTES:,}) |")
    print(f"| Memory just before, and 30 s after, all left | {full:,.0f} MB, {left:,.0f} MB |")
    assert "Unexpected" not in log
    assert "room" not in log
    return room.peak > MOST_MEGABYTES or left >= full


if __name__ == "__main__":
    sys.exit(main())
