"""A measure that is registered once reaches every audit."""

import json
from unittest.mock import patch

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import precision_score

from edufair_core import audit
from edufair_core.auditing.measures import catalogue
from edufair_core.auditing.measures.catalogue import FIGURES, GAPS, MAIN_GAPS, RATE_GAPS
from edufair_core.cohort.needs import lead_needs
from edufair_core.stats.rates import FP, TP, Cells
from tests.support.simulated import SCORED, TRAINED, cohort_of, scored, stereotyped, summary


@pytest.fixture
def false_discovery_gap():
    about = "Of flagged students, the share without the outcome."
    fdr = catalogue.rate("fdr", "False discoveries", about, Cells([FP], [FP, TP]), improves=-1)
    with patch.dict(FIGURES), patch.dict(GAPS), patch.dict(RATE_GAPS):
        yield catalogue.register(
            catalogue.difference("fdr_difference", "False discovery gap", "False discoveries", fdr)
        )


def test_a_new_gap_is_estimated_and_judged_in_the_json(false_discovery_gap):
    table = scored({"a": 900, "b": 600})
    noise = np.random.default_rng(1).normal(size=len(table))
    table["score"] = np.where(table["g"] == "b", expit(noise - 0.5), table["score"])
    found = json.loads(json.dumps(summary(table, cutoff=0.5)))["attributes"]["g"]
    expected = {
        key: 1 - precision_score(own["y"], own["score"] >= 0.5) for key, own in table.groupby("g")
    }
    for key, value in expected.items():
        assert found["groups"][key]["fdr"]["value"] == pytest.approx(value)
    gap = found["gaps"]["b"]["fdr_difference"]
    assert gap["value"] == pytest.approx(expected["b"] - expected["a"])
    assert gap["low"] < gap["value"] < gap["high"]
    assert gap["verdict"] == "gap"


def test_a_new_figure_says_why_it_is_missing(false_discovery_gap):
    table = scored({"a": 300, "b": 200})
    table.loc[table["g"] == "b", "score"] *= 0.4
    found = summary(table, cutoff=0.5)["attributes"]["g"]
    assert found["groups"]["b"]["fdr"] == {"value": None, "reason": "nobody is flagged"}


def test_a_new_gap_is_compared_before_and_after_a_remedy(false_discovery_gap):
    result = audit(stereotyped(600), TRAINED.updated(debias=["uniform-sampling"]))
    (gaps,) = result.to_dict()["debias"]["change"]["attributes"]["g"]["gaps"].values()
    # The false discovery rate is one less the precision, on every redraw too.
    own, mirror = (gaps[key] for key in ("fdr_difference", "precision_difference"))
    assert (own["low"], own["high"]) == pytest.approx((-mirror["high"], -mirror["low"]))


def test_a_key_cannot_be_registered_twice():
    with pytest.raises(ValueError, match='already a measure with the key "abroca"'):
        catalogue.register(GAPS["abroca"])


@pytest.mark.parametrize("use", ["undecided", "support", "sanction", "opportunity"])
def test_the_reference_is_chosen_by_what_the_verdict_needs(use):
    study = SCORED.updated(use=use)
    leads = lead_needs(cohort_of(scored({"a": 50, "b": 50}), study), study)
    assert leads
    assert leads == {key: MAIN_GAPS[key].need for key in leads}
