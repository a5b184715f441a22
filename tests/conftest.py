import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

from tests import browser as real_browser

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not available")


@pytest.fixture(scope="session")
def shared():
    need(SHARED.is_dir(), "The real data in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def pdf_text():
    need(shutil.which("pdftotext"), "pdftotext (poppler-utils)")

    def read(content):
        run = subprocess.run(
            ["pdftotext", "-raw", "-", "-"], input=content, capture_output=True, check=True
        )
        return " ".join(run.stdout.decode().split())

    return read


@pytest.fixture(scope="module")
def browser():
    need(real_browser.CHROMIUM, "Chromium")
    with real_browser.chromium() as started:
        yield started
