import json

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fl
from scipy.special import expit
from sklearn import metrics as sk

from edufair_core import InputError, audit
from tests.support.simulated import SCORED, scored, summary


def attribute(table, **changes):
    return summary(table, **changes)["attributes"]["g"]


def worse_for_b(n=600):
    table = scored({"a": n + 1, "b": n})
    noise = np.random.default_rng(1).normal(size=len(table))
    return table.assign(
        score=np.where(table["g"] == "b", expit(0.3 * table["y"] - 1.4 + noise), table["score"])
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_rates_match_fairlearn_and_areas_match_scikit_learn(weighted):
    table = scored({"a": 300, "b": 150, "c": 80}).round(2)
    table["w"] = np.random.default_rng(0).uniform(0.2, 3, len(table)) if weighted else 1.0
    found = attribute(table, cutoff=0.4, weight="w")
    rates = {
        "selection_rate": fl.selection_rate,
        "tpr": fl.true_positive_rate,
        "fpr": fl.false_positive_rate,
        "fnr": fl.false_negative_rate,
        "precision": sk.precision_score,
        "accuracy": sk.accuracy_score,
        "f1": sk.f1_score,
    }
    areas = {"auc": sk.roc_auc_score, "pr_auc": sk.average_precision_score}
    flagged = (table["score"] >= 0.4).astype(int)
    for measures, prediction in ((rates, flagged), (areas, table["score"])):
        expected = fl.MetricFrame(
            metrics=measures,
            y_true=table["y"],
            y_pred=prediction,
            sensitive_features=table["g"],
            sample_params={name: {"sample_weight": table["w"]} for name in measures},
        ).by_group
        for (group, name), value in expected.stack().items():
            assert found["groups"][group][name]["value"] == pytest.approx(value)

    pair = table["g"] != "c"
    given = {"sensitive_features": table["g"][pair], "sample_weight": table["w"][pair]}
    gaps = {name: gap["value"] for name, gap in found["gaps"]["b"].items()}
    arrays = table["y"][pair], flagged[pair]
    assert gaps["equalized_odds_difference"] == pytest.approx(
        fl.equalized_odds_difference(*arrays, **given)
    )
    assert min(gaps["selection_ratio"], 1 / gaps["selection_ratio"]) == pytest.approx(
        fl.demographic_parity_ratio(*arrays, **given)
    )
    groups = found["groups"]
    assert gaps["tpr_difference"] == pytest.approx(
        groups["b"]["tpr"]["value"] - groups["a"]["tpr"]["value"]
    )
    b = table[table["g"] == "b"]
    assert groups["b"]["calibration"]["value"] == pytest.approx(
        np.average(b["score"] - b["y"], weights=b["w"])
    )


def test_the_three_verdicts():
    assert attribute(worse_for_b())["verdict"] == "gap"
    assert attribute(scored({"a": 6000, "b": 5000}))["verdict"] == "within_tolerance"
    unclear = attribute(scored({"a": 150, "b": 120}))
    assert unclear["verdict"] == "inconclusive"
    assert unclear["gaps"]["b"]["abroca"]["times_needed"] > 4
    lenient = attribute(worse_for_b(), abroca_tolerance=0.5)
    assert (lenient["gaps"]["b"]["abroca"]["verdict"], lenient["verdict"]) == (
        "within_tolerance",
        "gap",
    )


@pytest.mark.parametrize(
    ("use", "lead", "words"),
    [
        ("undecided", "abroca", " in 100 men, but"),
        ("support", "fnr_difference", " in 100 men, but"),
        ("opportunity", "selection_ratio", "reaches men less often"),
        ("sanction", "fpr_difference", "other than those who failed, the model wrongly flags"),
    ],
)
def test_the_use_picks_the_lead_metric_and_the_sentence_names_who_is_worse_off(use, lead, words):
    found = summary(worse_for_b(), use=use, names={"g": {"b": "men"}}, outcome_name="failed")
    assert found["lead_metric"] == lead
    assert (
        found["attributes"]["g"]["verdict"]
        == found["attributes"]["g"]["gaps"]["b"][lead]["verdict"]
    )
    assert words in found["findings"][1]


def test_a_group_too_small_to_judge_never_passes():
    table = scored({"a": 3000, "b": 25}).assign(
        score=lambda t: 0.1 + 0.8 * t["y"] + t["score"] / 100
    )
    found = summary(table, abroca_tolerance=0.9)
    assert found["attributes"]["g"]["verdict"] == "inconclusive"
    assert "too few students to tell" in " ".join(found["findings"][1:3])


def test_a_group_without_positives_is_undefined_and_all_else_is_reported():
    table = scored({"a": 200, "b": 50}, rate=0.15)
    table.loc[table["g"] == "b", "y"] = 0
    found = attribute(table)
    assert found["groups"]["b"]["tpr"] == {"value": None, "reason": "no students whose y is 1"}
    assert found["gaps"]["b"]["abroca"]["value"] is None
    assert found["gaps"]["b"]["tpr_difference"]["verdict"] == "inconclusive"
    assert found["gaps"]["b"]["fpr_difference"]["value"] is not None


def test_nobody_flagged_in_the_reference_leaves_the_ratio_undefined():
    table = scored({"a": 200, "b": 100})
    table.loc[table["g"] == "a", "score"] /= 10
    gaps = attribute(table, cutoff=0.3)["gaps"]["b"]
    assert gaps["selection_ratio"]["value"] is None
    assert "is 0" in gaps["selection_ratio"]["reason"]
    assert gaps["selection_difference"]["verdict"] == "gap"
    assert (
        attribute(table, cutoff=0.3, references={"g": "b"})["gaps"]["a"]["selection_ratio"]["value"]
        == 0
    )


def test_an_intersection_equals_the_joined_column():
    table = scored({"a": 300, "b": 200})
    table["h"] = np.random.default_rng(0).choice(["x", "y"], 500)
    crossed = summary(table, groups=["g", "h"])["attributes"]["g × h"]
    joined = attribute(table.assign(g=table["g"] + " × " + table["h"]))
    for key, gaps in joined["gaps"].items():
        for metric, gap in gaps.items():
            for part in ("value", "low", "high", "chance"):
                assert crossed["gaps"][key][metric].get(part) == gap.get(part)


def test_the_correction_is_for_every_pair_and_lead_measure_and_shuffles_can_meet_it():
    table = pd.concat([worse_for_b(), scored({f"c{i}": 120 for i in range(10)}, seed=3)])
    gap = attribute(table)["gaps"]["b"]["abroca"]
    assert gap["p_value"] < 1 / 101
    assert gap["adjusted_p_value"] == pytest.approx(3 * 66 * gap["p_value"])
    assert gap["verdict"] == "gap"


def test_copying_each_students_row_narrows_no_interval():
    table = scored({"a": 200, "b": 150}).assign(id=np.arange(350))
    once, thrice = (
        attribute(t, id="id", resamples=1000)["gaps"]["b"] for t in (table, pd.concat([table] * 3))
    )
    for metric in ("abroca", "madd", "fnr_difference", "selection_ratio", "auc_difference"):
        assert thrice[metric]["high"] == pytest.approx(once[metric]["high"], rel=0.1)


def test_by_default_as_many_are_flagged_as_have_a_rare_outcome():
    table = scored({"a": 1000, "b": 900}, rate=0.03)
    result = audit(table, SCORED)
    assert result.predictions()["flagged"].sum() == table["y"].sum()
    assert result.to_dict()["cutoff"]["assumed"]
    assert audit(table, SCORED.updated(flag_share=0.15)).predictions()["flagged"].sum() == 285


def test_a_cutoff_outside_probabilities_is_refused():
    with pytest.raises(InputError, match="between 0 and 1"):
        summary(scored({"a": 50, "b": 50}), cutoff=50)


def test_any_number_ranks_like_a_probability_but_has_no_calibration():
    table = worse_for_b()
    plain, stretched = attribute(table), attribute(table.assign(score=table["score"] * 700 - 50))
    assert stretched["gaps"]["b"]["abroca"] == plain["gaps"]["b"]["abroca"]
    assert stretched["groups"]["b"]["calibration"]["reason"] == "the scores are not probabilities"


def test_bands_are_ordered_by_meaning_and_not_by_alphabet():
    table = scored({"a": 300, "b": 200})
    rank = pd.qcut(table["score"], 3, labels=False)
    expected = sk.roc_auc_score(table["y"], rank)
    for words, order in (
        (["Low risk", "Medium risk", "High risk"], []),
        (list("CAB"), list("CAB")),
    ):
        found = summary(table.assign(score=np.take(words, rank)), score_order=order)
        assert found["overall"]["auc"]["value"] == pytest.approx(expected)


@pytest.mark.parametrize("words", [[0, 1], ["no", "yes"], [False, True]])
def test_a_decision_gives_rates_and_says_why_the_rest_is_missing(words):
    table = scored({"a": 300, "b": 200})
    decided = (table["score"] > 0.6).astype(int)
    found = summary(table.assign(score=np.take(words, decided)))
    assert found["overall"]["selection_rate"]["value"] == pytest.approx(decided.mean())
    assert "yes/no" in found["attributes"]["g"]["gaps"]["b"]["abroca"]["reason"]
    assert found["lead_metric"] == "equalized_odds_difference"


def test_a_backwards_score_is_pointed_out_and_reversed_only_on_request():
    table = scored({"a": 300, "b": 200}).assign(score=lambda t: (20 - 20 * t["score"]).round())
    as_given, turned = summary(table), summary(table, reverse_score=True, cutoff=9)
    assert as_given["overall"]["auc"]["high"] < 0.5
    assert "wrong way" in " ".join(as_given["findings"])
    assert turned["overall"]["auc"]["value"] == pytest.approx(
        1 - as_given["overall"]["auc"]["value"]
    )
    assert turned["overall"]["selection_rate"]["value"] == pytest.approx(
        (table["score"] <= 9).mean()
    )


@pytest.mark.parametrize("outcome", [None, "y"])
def test_scores_without_outcomes_still_give_selection_and_madd(outcome):
    gaps = attribute(worse_for_b().assign(y=np.nan), outcome=outcome, cutoff=0.4)["gaps"]["b"]
    assert gaps["selection_ratio"]["verdict"] == "gap"
    assert gaps["madd"]["value"] > 2 * gaps["madd"]["chance"]
    assert gaps["fpr_difference"]["reason"] == gaps["abroca"]["reason"] == "must wait for outcomes"


def test_madd_is_undefined_when_its_bins_cannot_part_the_scores():
    table = scored({"a": 300, "b": 200})
    table["score"] = table["score"] / 20 + 0.1 * (table["g"] == "b")
    assert "one of the 3 bins" in attribute(table)["gaps"]["b"]["madd"]["reason"]


def test_the_seed_fixes_every_figure():
    table = worse_for_b(100)
    assert json.loads(audit(table, SCORED).to_json()) == summary(table)
    assert attribute(table) != attribute(table, seed=1)
