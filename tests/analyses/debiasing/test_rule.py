"""The stated rule, the saved model and the personal download decide alike."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from edufair_core import InputError, audit
from edufair_core.analyses.audit.final_model import fit_final_model
from edufair_core.analyses.audit.predictions import predictions_table
from edufair_core.analyses.debiasing.rule import rule_of
from edufair_core.analysis import Analysis
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.debias.recipe import Recipe, runnable_methods
from edufair_core.document.origin import Origin
from edufair_core.modelling.saved.file import model_bytes, parse_model
from edufair_core.runtime.progress import Progress
from tests.support.simulated import QUICK, cohort_of, stereotyped

pytestmark = pytest.mark.slow

BANDS = ["Very low", "Low", "Medium", "High", "Very high"]
STUDY = QUICK.updated(groups=["g", "h"], use="support", resamples=50, intersect=False)
KINDS = {
    "probability": (lambda p: p, {"flag_share": 0.3}),
    "probability of passing": (lambda p: (1 - p).round(2), {"reverse_score": True, "cutoff": 0.5}),
    "0 to 100": (lambda p: (100 * p).round(), {"cutoff": 50}),
    "points, reversed": (lambda p: (40 * (1 - p) ** 2).round(1), {"reverse_score": True}),
    "bands": (lambda p: np.take(BANDS, (5 * p).astype(int)), {"cutoff": "High"}),
}
VARIANTS = {
    **{name: (name, {}) for name in CATALOGUE if CATALOGUE[name].card.stage != "first"},
    "balanced-list, known": ("balanced-list", {"groups": "known"}),
    "group-cutoffs, both errors": ("group-cutoffs", {"equalise": "both errors"}),
}
AFTER = [name for name, (method, _) in VARIANTS.items() if CATALOGUE[method].card.stage == "post"]


def students(n=700, seed=0):
    table, rng = stereotyped(n, seed=seed), np.random.default_rng(seed + 50)
    module = np.where(table["x2"] + rng.normal(size=n) > 0, "law", "art")
    return table.assign(h=rng.choice(["old", "young"], n), module=module)


def supplied(kind, n=700, seed=0):
    table, (rescale, choices) = students(n, seed), KINDS[kind]
    return table.assign(risk=rescale(expit(1.3 * table["x1"]))), STUDY.updated(
        score="risk", **choices
    )


def with_method(study, variant):
    method, settings = VARIANTS[variant]
    settings = {
        **study.debias_settings,
        method: {**study.debias_settings.get(method, {}), **settings},
    }
    return study.updated(debias=[method], debias_settings=settings)


def by_hand(stated, table, score):
    """Apply the rule as a member of staff would, from the JSON alone."""
    rule = stated["rule"]
    cutoff = pd.Series(rule["other_cutoff"], table.index, dtype=float)
    if rule["columns"]:
        keys = table[rule["columns"]].astype(str).agg(" × ".join, axis=1)
        cutoff = keys.map(stated["cutoffs"]).astype(float).fillna(cutoff)
    assert cutoff.notna().all()
    if score.dtype.kind not in "fi":
        score = score.map(BANDS.index).astype(int) + 1
    elif rule["columns"]:
        assert not np.isin(cutoff, score).any()
    return (score <= cutoff if rule["flags"] == "at_most" else score >= cutoff).astype(int).tolist()


def rule_and_model(table, study):
    after = Analysis.of_frame(table, study).debiased_audit
    model = parse_model(model_bytes(fit_final_model(after, Progress())), "model")
    stated = rule_of(after, Progress()).to_dict()
    if any(card.sets_cutoffs for card in Recipe.of(study).cards):
        assert stated["rule"]["kind"] == "cutoffs"
    return after, stated, model


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("variant", AFTER)
def test_rule_model_and_download_agree_on_supplied_scores(variant, kind):
    table, study = supplied(kind)
    study = with_method(study, variant)
    if kind == "bands" and Recipe.of(study).cards[0].draws_lots:
        with pytest.raises(InputError, match="same band and group"):
            Analysis.of_frame(table, study).check_recipe()
        return
    after, stated, model = rule_and_model(table, study)
    download, predicted = predictions_table(after), model.predict(table.drop(columns="y")).table
    assert download["flagged"].tolist() == predicted["flagged"].tolist()
    assert download["score"].tolist() == predicted["score"].tolist()
    assert stated["rule"]["differing_rows"] == (download["flagged"] != after.flagged).sum() < 150
    assert download["flagged"].corr(table["y"]) > 0.15
    if stated["rule"]["kind"] == "cutoffs":
        assert by_hand(stated, table, table["risk"]) == predicted["flagged"].tolist()
    if kind == "bands":
        assert set(download["score"]) <= set(BANDS)
        twice = model.predict(pd.concat([table, table[::-1]])).table["flagged"].tolist()
        assert twice == twice[::-1]
        if not Recipe.of(study).guesses_groups:
            alike = download["flagged"].groupby(
                [table[name] for name in ("g", "h", "module", "risk")]
            )
            assert (alike.nunique() == 1).all()


@pytest.mark.parametrize("variant", VARIANTS)
def test_rule_and_saved_model_agree_on_a_trained_model(variant):
    study = with_method(STUDY.updated(validation="holdout"), variant)
    _, stated, model = rule_and_model(students(400), study)
    fresh = students(seed=1)
    predicted = model.predict(fresh.drop(columns="y")).table
    assert predicted["flagged"].corr(fresh["y"]) > 0.15
    if stated["rule"]["kind"] == "cutoffs":
        assert by_hand(stated, fresh, predicted["score"]) == predicted["flagged"].tolist()
    if Recipe.of(study).group_use == "decision":
        with pytest.raises(InputError, match='lacks "g"'):
            model.predict(fresh.drop(columns=["g", "h"]))
    else:
        assert model.predict(fresh.drop(columns=["y", "g", "h"])).table.equals(predicted)


@pytest.mark.parametrize("variant", ["balanced-list", "balanced-list, known", "fair-projection"])
def test_the_rule_fills_the_capacity_on_scores_with_a_heavy_tail(variant):
    table, study = supplied("0 to 100", 400)
    table["risk"] = np.exp(table["risk"] / 5 + table["x3"] / 100)
    result = audit(table, with_method(study.updated(flag_share=0.05), variant))
    assert result.predictions()["flagged"].sum() == 20


def test_a_report_states_each_cutoff_and_never_one_for_all():
    table, study = supplied("0 to 100")
    result = audit(table, study.updated(debias=["group-cutoffs"]))
    found = result.to_dict()
    cutoffs = found["debias"]["cutoffs"]
    assert cutoffs["0"] < 50 < cutoffs["1"]
    assert found["cutoff"]["value"] is None
    assert found["debias"]["before"]["cutoff"]["value"] == 50
    (about_50,) = [text for text in found["findings"] if "score of 50 or more" in text]
    assert about_50.startswith("Before debiasing")
    document = str(result.document(Origin("simulated")).body)
    assert all(f"a score of {cutoff:g} or more" in document for cutoff in cutoffs.values())


@pytest.mark.parametrize("variant", ["group-cutoffs", "balanced-list, known", "module-cutoffs"])
def test_a_few_students_have_no_cutoff_and_no_name_in_the_file(variant):
    table, study = supplied("0 to 100")
    table = table.astype({"g": str})
    table.loc[:13, "g"] = ["rare one", "rare two"] * 7
    table.loc[20:24, "module"] = "tiny module"
    result = audit(table, with_method(study, variant))
    cutoffs, file = result.to_dict()["debias"]["cutoffs"], result.to_model()
    assert all(value is None for key, value in cutoffs.items() if "rare" in key)
    assert any(cutoffs.values())
    assert "tiny" not in json.dumps(cutoffs)
    assert b"rare" not in file
    assert b"tiny" not in file
    predicted = parse_model(file, "model").predict(table)
    assert predicted.table["flagged"].tolist() == result.predictions()["flagged"].tolist()
    assert "new or was too" in " ".join(predicted.notices)


def test_only_methods_that_can_run_within_the_allowed_use_are_offered():
    table, study = supplied("0 to 100")
    cohort, bare = (cohort_of(t, study) for t in (table, table[["g", "h", "y", "risk"]]))
    after = [name for name, method in CATALOGUE.items() if method.card.stage == "post"]
    assert runnable_methods(cohort, study) == after
    assert runnable_methods(cohort, study, "training") == ["module-cutoffs", "balanced-list"]
    assert runnable_methods(cohort, study, "none") == ["module-cutoffs"]
    assert runnable_methods(bare, study, "training") == []
    assert "balanced-list" in runnable_methods(bare, study)
