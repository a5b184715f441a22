"""Redraw the screenshots and the sample report from the simulated school.

Run it from the checkout: python -m docs.make_images
"""

import tempfile
from pathlib import Path

from tests.support.browser import Visitor, chromium, server

DOCS = Path(__file__).parent

with (
    tempfile.TemporaryDirectory() as folder,
    server(Path(folder)) as address,
    chromium() as browser,
):
    visitor = Visitor(browser, address, width=1400, height=1400)
    visitor.open()
    visitor.click("Simulated school")
    visitor.sees("Look closer")
    visitor.settle()
    visitor.screenshot(DOCS / "images/audit.png")

    visitor.debias_tab("Compare all methods")
    visitor.click("Compare all methods")
    visitor.sees("Leaderboard")
    visitor.click("Options", role="tab")
    visitor.click("Apply")
    visitor.sees("The rule to use")
    visitor.settle()
    visitor.screenshot(DOCS / "images/debias.png")

    visitor.go("Report")
    visitor.sees("Preview")
    visitor.download("Download the PDF", DOCS / "sample-report.pdf")
