"""Redraw the screenshots from the simulated school: python -m docs.make_images"""

import tempfile
from pathlib import Path

from tests.browser import Visitor, chromium, server

IMAGES = Path(__file__).parent / "images"

with (
    tempfile.TemporaryDirectory() as folder,
    server(Path(folder)) as address,
    chromium() as browser,
):
    visitor = Visitor(browser, address, width=1500, height=1640)
    visitor.open()
    visitor.click("Simulated school")
    visitor.sees("Look closer")
    visitor.settle()
    visitor.screenshot(IMAGES / "audit.png")
