"""The whole comparison on the dropout data, in Chromium: python -m benchmarks.compare_speed

Memory is read from /proc, so this needs Linux.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import perf_counter

from benchmarks.real_data import DROPOUT
from tests.support.browser import Visitor, chromium, server


def megabytes(folder):
    """The resident memory of the server and its workers, which all run in this folder."""
    pages = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").resolve() == folder:
                pages += int((process / "statm").read_text().split()[1])
    return pages * 4096 / 1e6


def main():
    with (
        tempfile.TemporaryDirectory() as name,
        server(Path(name)) as address,
        chromium() as browser,
    ):
        visitor = Visitor(browser, address)
        visitor.open()
        visitor.upload(DROPOUT[0])
        visitor.choose("Sensitive columns", "Scholarship holder")
        visitor.debias_tab("Compare all methods")
        start, first_row, peak = perf_counter(), None, 0
        visitor.main.get_by_role("button", name="Compare all methods").click()
        while not visitor.main.get_by_role("heading", name="Leaderboard").count():
            if first_row is None and visitor.main.get_by_test_id("stDataFrame").count():
                first_row = perf_counter() - start
            peak = max(peak, megabytes(Path(name)))
            visitor.page.wait_for_timeout(200)
        whole = perf_counter() - start
        visitor.sees("30 methods and recipes ran")
    print("| | Measured | Target |\n|---|---|---|")
    print(f"| First row on screen | {first_row:.1f} s | 5 s |")
    print(f"| All methods | {whole:.0f} s | 45 s |")
    print(f"| Peak memory, server and workers | {peak:,.0f} MB | 2,000 MB |")
    return first_row > 5 or whole > 45 or peak > 2000


if __name__ == "__main__":
    sys.exit(main())
