import os
import re
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

from benchmarks.real_data import DATA
from edufair_core.analyses.drivers.screening import forest
from edufair_core.data.examples.forum import simulated_forum
from edufair_core.errors import InputError
from edufair_core.modelling.encoders import hub
from edufair_core.modelling.encoders.contract import has_deep
from tests.support import browser as real_browser
from tests.support.random_walk import OFFLINE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")
    # The longest files start first, so that no process is left to finish one alone.
    in_browser, slow = (
        {item.path for item in items if item.get_closest_marker(name)}
        for name in ("browser", "slow")
    )
    items.sort(key=lambda item: (item.path not in in_browser, item.path not in slow))


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not available")


@pytest.fixture(scope="session")
def shared():
    need(DATA.is_dir(), f"The real data in {DATA}")
    return DATA


@pytest.fixture(scope="session")
def pdf_text():
    need(shutil.which("pdftotext"), "pdftotext (poppler-utils)")

    def read(content):
        run = subprocess.run(
            ["pdftotext", "-raw", "-", "-"], input=content, capture_output=True, check=True
        )
        return " ".join(run.stdout.decode().split())

    return read


@pytest.fixture(scope="session")
def chromium():
    need(real_browser.CHROMIUM, "Chromium")
    return real_browser.chromium


@pytest.fixture(scope="module")
def browser(chromium):
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def server_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def address(server_folder):
    """One server for all tests that need nothing special, since starting one takes seconds."""
    # Importing the tests' package gives the server their settings for speed.
    start = "import runpy, tests; runpy.run_module('streamlit', run_name='__main__')"
    command = [sys.executable, "-c", start, *real_browser.STREAMLIT[3:]]
    env = OFFLINE | {"PYTHONPATH": str(real_browser.ROOT)}
    with real_browser.server(server_folder, command, env) as started:
        yield started


@pytest.fixture(scope="session")
def deep():
    need(has_deep(), "The deep extra")


@pytest.fixture(scope="session")
def minilm(deep):
    """The name of a real encoder, which is in the cache or can be fetched from the hub."""
    name = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        hub.download_notice(name)
    except InputError:
        need(False, f"The encoder {name}")
    return name


@pytest.fixture(scope="session")
def tiny_bert(deep, tmp_path_factory):
    """The folder of an untrained BERT that knows the simulated forum's words."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    words = sorted(set(re.findall(r"\w+|\S", " ".join(simulated_forum()["Post"]).lower())))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=2, num_attention_heads=2, **sizes)
    folder = tmp_path_factory.mktemp("tiny-bert")
    torch.manual_seed(0)
    BertForMaskedLM(config).save_pretrained(folder)
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def small_forests(monkeypatch):
    monkeypatch.setattr(forest, "TREES", 100)
    monkeypatch.setattr(forest, "LEAST_TREES", 10)
