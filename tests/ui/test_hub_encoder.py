"""A real encoder from the Hugging Face hub, from the Data page through to Predict in Chromium."""

import json
import re
from itertools import product

import pandas as pd
import pytest

from edufair_core import Study
from edufair_core.modelling.encoders import hub
from tests.support.tabs import forget_everything, open_work

pytestmark = pytest.mark.slow

OPENINGS = ["I have a question on", "Please help me with", "I am lost with", "Who can explain"]
TOPICS = {
    "maths": ["algebra", "fractions", "geometry", "the theorem", "integrals", "matrices"],
    "money": ["fees", "the invoice", "my loan", "a refund", "the payment", "my scholarship"],
}
POSTS = pd.DataFrame(
    [
        (f"{opening} {topic}", subject, "ab"[place % 2])
        for subject, topics in TOPICS.items()
        for (place, opening), topic in product(enumerate(OPENINGS), topics)
    ],
    columns=["Post", "Subject", "Group"],
)
# No word of these is in the posts, so only an encoder that knows meanings can sort them.
NEW = {
    "maths": ["Quadratic equations confuse everyone", "Trigonometry proofs seem hard"],
    "money": ["Tuition costs too much", "Our bank charged interest twice"],
}


def test_minilm_is_chosen_audited_saved_and_sorts_new_posts_by_their_meaning(
    minilm, visitor, tmp_path
):
    # The tests' server stays off the network, so the encoder is fetched here.
    if not hub.is_here(minilm):
        assert re.search(r"\(\d+ MB\) will be downloaded", hub.download_notice(minilm))
        hub.folder_of(minilm)
    study = Study(outcome="Subject", positive=["maths"], groups=["Group"], resamples=50)
    brief = study.updated(report={"omit": ["sources", "explanations", "options"]})
    open_work(visitor, POSTS, brief, tmp_path)
    visitor.unfold("Learn from writing")
    visitor.choose("Column of writing", "Post")
    visitor.choose("Encoder", "MiniLM")
    visitor.sees("No text is cut off")
    visitor.click("Run the audit")
    visitor.sees("MiniLM")

    visitor.go("Report")
    found = json.loads(visitor.download("Download the JSON", tmp_path / "r.json").read_text())
    assert found["overall"]["auc"]["value"] > 0.95
    visitor.click("Train the model on all students")
    model = visitor.download("Download the model", tmp_path / "model.json")
    assert hub.revision_of(minilm).encode() in model.read_bytes()

    new = pd.DataFrame({"Post": NEW["maths"] + NEW["money"]})
    assert not set(" ".join(new["Post"]).split()) & set(" ".join(POSTS["Post"]).split())
    new.to_csv(tmp_path / "new.csv", index=False)
    forget_everything(visitor)
    visitor.go("Predict")
    for place, file in enumerate((model, tmp_path / "new.csv")):
        visitor.main.locator("input[type=file]").nth(place).set_input_files(file)
        visitor.sees(f"{file.name}: ")
        visitor.settle()
    scores = pd.read_csv(visitor.download("Download each", tmp_path / "scores.csv"))["score"]
    assert scores[:2].min() > 0.5 > scores[2:].max()
