"""One battery for every debiaser, through the whole pipeline."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from edufair_core import InputError
from edufair_core.data.examples.catalogue import EXAMPLES
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.debias.recipe import Recipe
from edufair_core.modelling.folds import Split, study_splits
from edufair_core.modelling.scores import CrossFit
from edufair_core.runtime.progress import Progress
from tests.support.browser import ROOT
from tests.support.simulated import (
    QUICK,
    SCORED,
    TRAINED,
    cohort_of,
    scored,
    stereotyped,
    summary,
    untidy,
)

# Those for a first phase need writing, and are tested with it.
every_method = pytest.mark.parametrize(
    "method", [m for m in CATALOGUE if CATALOGUE[m].card.stage != "first"]
)


def first_fold(cohort, study, methods, split=None):
    split = split or study_splits(cohort, study)[0]
    return CrossFit(cohort, study, [split], Progress()).scores(Recipe.of(study, methods))


@pytest.fixture(scope="module")
def awkward():
    """Three groups and a tiny one, with categories, blanks and weights."""
    table = untidy(450, rates=(0.3, 0.4, 0.5))
    table.loc[:2, ["g", "y"]] = [9, 0]
    return cohort_of(
        table.assign(w=np.random.default_rng(0).uniform(0.3, 3, 450)),
        QUICK,
        weight="w",
        min_group_size=3,
    )


@pytest.mark.slow
@every_method
def test_awkward_data_give_repeatable_scores_that_never_use_the_evaluated_labels(awkward, method):
    split = study_splits(awkward, QUICK)[0]
    flipped = awkward.outcome.positive ^ np.isin(np.arange(len(awkward)), split.test)
    first, again = (
        first_fold(cohort, QUICK, [method], split)
        for cohort in (
            awkward,
            replace(awkward, outcome=replace(awkward.outcome, positive=flipped)),
        )
    )
    assert ((first.score >= 0) & (first.score <= 1)).all()
    assert roc_auc_score(awkward.outcome.positive[first.rows], first.score) > 0.6
    about_the_tiny_group = any(awkward.groupings[0].labels[-1] in note for note in first.notes)
    assert about_the_tiny_group == CATALOGUE[method].card.uses_groups
    np.testing.assert_array_equal(first.score, again.score)
    np.testing.assert_array_equal(first.own_cutoff, again.own_cutoff)
    assert not first.same_as(first_fold(awkward, QUICK, []))


@pytest.mark.slow
@every_method
def test_a_rare_outcome_is_still_ranked_and_flagged(method):
    cohort = cohort_of(stereotyped(3000, (0.025, 0.035)).assign(module=["a", "b"] * 1500), QUICK)
    scores = first_fold(cohort, QUICK, [method])
    flagged = scores.decide(cohort, QUICK)[1]
    # The lottery of calibrated equalised odds costs much of the ranking by design.
    assert roc_auc_score(cohort.outcome.positive[scores.rows], scores.score) > (
        0.5 if "calibrated" in method else 0.7
    )
    assert 0.005 < flagged.mean() < 0.08


@pytest.mark.parametrize("method", CATALOGUE)
def test_the_docs_describe_each_method(method):
    assert f"`{method}`" in (ROOT / "docs/debiasing.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("method", [m for m in CATALOGUE if Recipe.of(SCORED, [m]).needs_group])
def test_a_group_first_seen_at_prediction_passes_through(method):
    table = stereotyped(500)
    table.loc[480:, "g"] = 7
    cohort, split = cohort_of(table), Split(np.arange(400), np.arange(400, 500))
    study = TRAINED.updated(debias_settings={"fair-projection": {"mode": "known"}})
    adjusted, plain = (first_fold(cohort, study, methods, split) for methods in ([method], []))
    assert "g 7 was not seen in fitting" in " ".join(adjusted.notes)
    assert adjusted.decide(cohort, study)[1][80:].any()
    if method != "correlation-remover":
        assert adjusted.score[80:] == pytest.approx(plain.score[80:])


@pytest.mark.slow
@pytest.mark.parametrize("method", [m for m in CATALOGUE if CATALOGUE[m].card.stage == "post"])
def test_post_processors_are_cross_fitted_on_supplied_scores(method):
    table = scored({"a": 400, "b": 300}).assign(module=["x"] * 360 + ["y"] * 340)
    table["score"] **= np.where(table["g"] == "a", 1, 1.6)
    found = summary(table, debias=[method], use="support")
    assert found["rows"]["scored"] == 700
    assert found["debias"]["decisions_changed"] > 0


def test_group_cutoffs_leave_abroca_exactly_as_it_was():
    found = summary(stereotyped(), TRAINED, debias=["group-cutoffs"], use="support")
    (change,) = found["debias"]["change"]["attributes"]["g"]["gaps"].values()
    assert change["abroca"] == {"value": 0, "low": 0, "high": 0, "verdict": "unclear"}
    assert change["fnr_difference"]["verdict"] == "better"


def test_a_method_that_changes_nothing_says_so():
    found = summary(
        stereotyped(300),
        TRAINED,
        debias=["correlation-remover"],
        debias_settings={"correlation-remover": {"alpha": 0}},
    )
    assert "changed nothing" in " ".join(found["findings"])


def test_a_group_without_an_outcome_is_refused_by_name():
    table = stereotyped(400)
    table.loc[table["g"] == 0, "y"] = 0
    with pytest.raises(InputError, match='more than "g 0" has'):
        summary(table, TRAINED, debias=["independence"])
    assert summary(table, TRAINED, debias=["balanced-class"])["overall"]["auc"]["value"] > 0.8


def test_a_few_blanks_with_one_outcome_stop_no_method():
    table = stereotyped(400)
    table.loc[table.index[table["y"] == 1][:2], "g"] = np.nan
    found = summary(table, TRAINED, debias=["independence"], min_group_size=1)
    gaps = found["debias"]["change"]["attributes"]["g"]["gaps"]
    assert gaps["Not recorded"]["calibration_difference"]["reason"] == "too few students to tell"


@pytest.mark.slow
def test_levelling_down_and_spill_over_are_always_spoken_of():
    table = scored({"a": 1500, "b": 1400}).assign(h=np.arange(2900) % 2)
    distance = np.where(table["g"] == "a", 2.0, 0.8)
    signal = np.random.default_rng(1).normal(size=2900) + distance * (table["y"] - 0.5)
    table["score"] = expit(distance * signal + logit(0.3))
    harmful = summary(table, debias=["calibrated-eqodds-weighted"], groups=["g", "h"])
    assert harmful["debias"]["change"]["attributes"]["g"]["levels_down"] == ["b"]
    assert 'gets worse for students with g "a"' in " ".join(harmful["findings"])
    helpful = " ".join(
        summary(stereotyped(), TRAINED, debias=["group-cutoffs"], use="support")["findings"]
    )
    assert "It is not shown to level down" in helpful
    assert "gaps for others cannot be checked" in helpful


def test_spill_over_names_the_attribute_that_got_worse():
    table = scored({"a": 3000, "b": 2900})
    table["h"] = np.where((table["g"] == "b") & (np.arange(5900) % 2 == 0), "x", "z")
    table["score"] **= np.where(
        (table["g"] == "b") & (table["h"] == "z"), 4, 0.9 + 0.1 * (table["g"] == "a")
    )
    found = summary(table, debias=["group-cutoffs"], groups=["g", "h"], use="sanction")
    widens = found["debias"]["change"]["attributes"]["g"]["judgement"]["widens"]
    assert {"attribute": "h", "metric": "fpr_difference"} in widens
    assert "It widens the gap in who is wrongly flagged between" in " ".join(found["findings"])


@pytest.mark.parametrize(
    ("methods", "reason"),
    [
        (["cb-demo", "independence"], "cb-joint balances both"),
        (["smote-class", "uniform-sampling"], "smote-joint balances both"),
        (["massaging", "preferential-sampling"], "nothing to correct"),
        (["reduction-dp", "cb-demo"], "Use smote-demo"),
        (["reduction-dp", "label-debias-dp"], "both set the students' weights"),
        (["label-debias-dp", "fairbatch-dp"], "steer the same training"),
        (["fair-projection", "group-cutoffs"], "steer the same scores"),
    ],
)
def test_clashing_methods_are_refused_with_the_reason(methods, reason):
    with pytest.raises(InputError, match=reason):
        Recipe.of(TRAINED, methods)


@pytest.mark.parametrize(
    ("methods", "advice"),
    [
        (["cb-demo", "smote-class"], "The steps run as SMOTE for outcomes, then"),
        (["smote-class", "cb-demo"], "alone sets"),
        (["cb-demo", "fairbatch-dp"], "moves the weights again"),
        (["massaging", "independence"], "nothing to correct"),
        (["massaging", "reduction-eqodds"], "edited them"),
        (["smote-class", "fair-projection"], "Platt scaling"),
    ],
)
def test_doubtful_chains_run_with_advice(methods, advice):
    assert advice in " ".join(Recipe.of(TRAINED, methods).advice)


def test_a_chain_does_not_depend_on_the_order_given_and_each_step_sees_the_one_before():
    cohort = cohort_of(stereotyped(600))
    one, other = (
        first_fold(cohort, TRAINED, ids)
        for ids in (["smote-joint", "cb-joint"], ["cb-joint+smote-joint"])
    )
    assert one.same_as(other)
    # Once SMOTE has filled the cells evenly, the weights have nothing left to do.
    assert one.same_as(first_fold(cohort, TRAINED, ["smote-joint"]))


def test_a_post_processor_sees_the_features_as_the_correlation_remover_left_them():
    study = EXAMPLES["simulated"].study.updated(groups=["Home language"], resamples=50)
    found = summary(
        EXAMPLES["simulated"].load(), study, debias=["correlation-remover", "fair-projection"]
    )
    (gaps,) = found["attributes"]["Home language"]["gaps"].values()
    assert abs(gaps["fnr_difference"]["value"]) < 0.08


def test_recalibration_undoes_the_shift_of_balancing():
    cohort = cohort_of(stereotyped(3000, (0.08, 0.12)))
    shifted, mended = (
        first_fold(
            cohort, TRAINED.updated(recalibrate=on), ["balanced-class", "fair-projection"]
        ).score.mean()
        for on in (False, True)
    )
    assert shifted > 0.25
    assert mended == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"neighbours": 2.5}, "whole number from 1 to 20"), ({"k": 3}, 'It has "neighbours"')],
)
def test_a_wrong_setting_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Recipe.of(TRAINED.updated(debias_settings={"smote-class": settings}), ["smote-class"])


def test_a_students_lot_follows_their_identifier():
    table = scored({"a": 60, "b": 50}).assign(id=[f"s{n}" for n in range(110)])
    forwards, backwards = (
        cohort_of(t, SCORED, id="id").tickets for t in (table, pd.DataFrame(table[::-1]))
    )
    assert (forwards == backwards[::-1]).all()
