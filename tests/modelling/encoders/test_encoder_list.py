"""On a shared server, visitors choose among the operator's encoders, and none fetches code."""

import json
import os
import shutil
from unittest.mock import patch

import numpy as np
import pytest
import streamlit as st

from edufair_core import InputError, audit
from edufair_core.modelling.encoders import hub
from edufair_core.modelling.encoders.pretrained import Pretrained
from edufair_core.modelling.saved.file import parse_model
from edufair_core.ui.shell import sign_in
from edufair_core.vocabulary import ENCODERS
from tests.support.dashboard import Dashboard
from tests.support.simulated import FORUM, POSTS, calls_to

AS_SHIPPED = {
    "server.address": "127.0.0.1",
    "browser.serverAddress": "localhost",
    "server.allowedHosts": ["localhost", "127.0.0.1"],
}


@pytest.fixture(autouse=True)
def own_environment():
    with patch.dict(os.environ):
        os.environ.pop(hub.LIST_VARIABLE, None)
        yield


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"server.address": "0.0.0.0"},
        {"server.address": None},
        {"browser.serverAddress": "edufair.school.example"},
        {"server.allowedHosts": ["localhost", "edufair.school.example"]},
        {"server.allowedHosts": []},
    ],
)
def test_a_server_that_others_can_reach_keeps_to_the_usual_encoders(options, monkeypatch):
    monkeypatch.setattr(st, "get_option", (AS_SHIPPED | options | {"secrets.files": []}).get)
    sign_in.guard()
    assert hub.operators_list() == (list(ENCODERS)[1:] if options else None)


def test_no_study_or_saved_model_gets_past_the_list(tiny_bert, monkeypatch):
    study = POSTS.updated(encoder=tiny_bert, validation="holdout")
    model = parse_model(audit(FORUM, study).to_model(), "model")
    os.environ[hub.LIST_VARIABLE] = f"all-MiniLM-L6-v2, {os.path.relpath(tiny_bert)}"
    assert len(model.predict(FORUM[:3]).table) == 3

    os.environ[hub.LIST_VARIABLE] = "all-MiniLM-L6-v2"
    looks = calls_to(monkeypatch, hub, "_on_disk")
    for attempt in (
        lambda: audit(FORUM, study),
        lambda: model.predict(FORUM),
        lambda: hub.download_notice(tiny_bert),
        lambda: hub.is_here("someone/else"),
    ):
        with pytest.raises(InputError, match="not on this server's list"):
            attempt()
    assert not looks

    monkeypatch.setattr(hub, "_on_disk", lambda name, revision: (name, revision))
    assert hub.folder_of("all-MiniLM-L6-v2", "refs/pr/7") == ("all-MiniLM-L6-v2", None)


@pytest.mark.slow
def test_the_data_page_offers_only_the_list(tiny_bert):
    os.environ[hub.LIST_VARIABLE] = tiny_bert
    dashboard = Dashboard(FORUM, POSTS).open("data")
    assert dashboard.widget("selectbox", "Encoder").options == [ENCODERS["tfidf"], tiny_bert]
    assert "No text is cut off" in dashboard.set("selectbox", "Encoder", tiny_bert).text
    loaded = Dashboard(FORUM, POSTS.updated(encoder="someone/else")).open("data")
    assert "is not on this server" in loaded.text


@pytest.mark.parametrize(
    "key", ["attn_implementation", "_attn_implementation", "_attn_implementation_internal"]
)
def test_an_encoders_settings_cannot_name_a_kernel(tiny_bert, tmp_path, key, monkeypatch):
    from transformers import modeling_utils

    def embed(folder):
        return Pretrained.named(str(folder), 32).load().embed(["the exam"], lambda _: None)

    def fetch(*_, **__):
        pytest.fail("A kernel would have been fetched")

    monkeypatch.setattr(modeling_utils, "lazy_import_flash_attention", fetch)
    shutil.copytree(tiny_bert, tmp_path, dirs_exist_ok=True)
    settings = json.loads((file := tmp_path / "config.json").read_text())
    file.write_text(json.dumps(settings | {key: "kernels-community/made-up"}))
    np.testing.assert_array_equal(embed(tmp_path), embed(tiny_bert))
    file.write_text(json.dumps(settings | {"quantization_config": {"quant_method": "mxfp4"}}))
    with pytest.raises(InputError, match="is quantised"):
        embed(tmp_path)
