"""How soon the command, the first page and a moved cut-off answer."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.real_data import OULAD
from edufair_core import read_table
from tests.support.browser import STREAMLIT, Visitor, chromium, server
from tests.support.dashboard import Dashboard

EMPTY_APP = (
    "import pandas\nimport streamlit as st\nst.title('Data')\nst.write('Simulated university')\n"
)
RUNS = 5


def timed(action, *arguments, **options):
    started = perf_counter()
    action(*arguments, **options)
    return perf_counter() - started


def help_seconds():
    command = [Path(sys.executable).with_name("edufair"), "--help"]
    return median(
        timed(subprocess.run, command, capture_output=True, check=True) for _ in range(RUNS)
    )


def first_page_seconds():
    """From starting the server until Chromium shows the page's last words: ours, and empty."""

    def visit(command):
        with server(folder, command) as address:
            visitor = Visitor(browser, address)
            visitor.page.goto(address)
            visitor.page.wait_for_function(
                "document.body.innerText.includes('Simulated university')"
            )
            visitor.page.close()

    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        (folder / "empty.py").write_text(EMPTY_APP)
        quiet = ["--server.headless=true", "--server.address=127.0.0.1"]
        quiet += ["--browser.gatherUsageStats=false", "--server.fileWatcherType=none"]
        empty = [*STREAMLIT[:4], "empty.py", *quiet, "--server.port"]
        pairs = [(timed(visit, STREAMLIT), timed(visit, empty)) for _ in range(RUNS)]
    return [median(side) for side in zip(*pairs, strict=True)]


def cutoff_seconds():
    """A whole run of the page's script; and how many steps a round of the pages starts again."""
    dashboard = Dashboard(read_table(OULAD[0]), OULAD[1].updated(use="support")).open("audit")
    seconds = median(
        timed(dashboard.widget("slider", "Share of students").set_value(share).run)
        for share in range(10, 60, 5)
    )
    pages = ("data", "audit", "sources", "explain", "report")
    for page in pages:
        dashboard.open(page)
    jobs = dict(dashboard.work.jobs)
    for page in pages:
        dashboard.open(page)
    return seconds, sum(job is not jobs.get(slot) for slot, job in dashboard.work.jobs.items())


if __name__ == "__main__":
    helped, (ours, empty), (moved, redone) = help_seconds(), first_page_seconds(), cutoff_seconds()
    print("| | Measured | Target |\n|---|---|---|")
    print(f"| `edufair --help` | {helped:.2f} s | 0.3 s |")
    print(f"| First page | {ours:.2f} s against {empty:.2f} s: {ours / empty:.2f}× | 1.5× |")
    print(f"| Moving the cut-off | {moved:.2f} s | 0.3 s |")
    print(f"| Steps redone on going back to five pages | {redone} | 0 |")
    sys.exit(helped > 0.3 or ours > 1.5 * empty or moved > 0.3 or redone > 0)
