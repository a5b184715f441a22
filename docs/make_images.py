"""Redraw the screenshots and the sample report from the simulated school.

Run it from the checkout: python -m docs.make_images
"""

import io
import tempfile
from pathlib import Path

import pypdfium2
from PIL import Image

from edufair_core.data.examples.catalogue import EXAMPLES
from tests.support.browser import Visitor, chromium, server

DOCS = Path(__file__).parent
REPORT = DOCS / "sample-report.pdf"
LAPTOP = 1366, 768


def save(picture: Image.Image, name: str) -> None:
    """Save a picture with a palette, which makes it about a third of the size."""
    small = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2)
    small.save(DOCS / "images" / f"{name}.png", optimize=True)


def screenshot(visitor: Visitor, name: str) -> None:
    visitor.settle()
    assert visitor.errors == [], visitor.errors
    visitor.page.mouse.move(0, 0)
    # Charts are drawn a moment after the page has run.
    visitor.page.wait_for_timeout(1000)
    save(Image.open(io.BytesIO(visitor.page.screenshot())), name)


def walk_through(visitor: Visitor) -> None:
    visitor.open()
    visitor.click(EXAMPLES["simulated"].title)
    visitor.sees("Look closer")
    for title in ("Audit", "Data", "Explain", "Debias"):
        visitor.go(title)
        screenshot(visitor, title.lower())
    visitor.go("Report")
    visitor.sees("Preview")
    visitor.download("Download the PDF", REPORT)


def draw_brief() -> None:
    report = pypdfium2.PdfDocument(REPORT)
    first, second = (report[page].render(1.15).to_pil() for page in (0, 1))
    sheet = Image.new("RGB", (2 * first.width + 6, first.height + 4), "lightgrey")
    sheet.paste(first, (2, 2))
    sheet.paste(second, (first.width + 4, 2))
    save(sheet, "brief")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        server(Path(folder)) as address,
        chromium() as browser,
    ):
        walk_through(Visitor(browser, address, *LAPTOP))
    draw_brief()
