"""A verdict cannot pass gross disparity, and leads with who is served worst."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from edufair_core import Study, audit, read_table
from edufair_core.cli.main import main
from tests.support.simulated import SCORED, scored, summary

AT_HALF = SCORED.updated(cutoff=0.5)


def decided(seed=0, **groups):
    """For each group: how many have the outcome, the share missed, the rest, the share flagged."""
    rng, parts = np.random.default_rng(seed), []
    for name, (positives, missed, negatives, wrongly) in groups.items():
        for y, count, share in ((1, positives, 1 - missed), (0, negatives, wrongly)):
            flagged = np.arange(count) < round(share * count)
            score = 0.5 * flagged + rng.uniform(0.01, 0.49, count)
            parts.append(pd.DataFrame({"g": name, "y": y, "score": score}))
    return pd.concat(parts, ignore_index=True)


def attribute(table, **changes):
    return summary(table, AT_HALF, **changes)["attributes"]["g"]


def pair(found):
    worst = found["worst_pair"]
    return found["verdict"], worst["group"], worst["against"], worst["metric"]


def check(table, tmp_path, *options):
    table.to_csv(path := tmp_path / "class.csv", index=False)
    roles = ["--outcome", "y", "--positive", "1", "--group", "g", "--score", "score"]
    return main(["audit", str(path), *roles, "--resamples", "100", "--fail-on-gap", *options])


def test_halved_scores_rank_alike_and_are_still_a_gap(shared):
    table = read_table(shared / "oulad/three_scores.parquet")
    table.loc[table["gender"] == "F", "vendor_b"] /= 2
    study = Study(outcome="final_result", positive=["Fail", "Withdrawn"], groups=["gender"])
    result = audit(table, study.updated(score="vendor_b", cutoff=0.5, resamples=100))
    found = result.to_dict()["attributes"]["gender"]
    assert found["gaps"]["F"]["abroca"]["verdict"] == "within_tolerance"
    assert pair(found) == ("gap", "F", "M", "fnr_difference")
    assert found["lead_metric"] == "fnr_difference"
    assert result.findings[0] == "gender: a gap was found in who is missed."
    assert 'misses 100 in 100 with gender "F"' in result.findings[1]


def test_a_rare_error_many_times_as_often_is_a_gap(tmp_path):
    table = decided(women=(100, 0.3, 5000, 0.03), men=(100, 0.3, 5000, 0.002))
    found = attribute(table, use="sanction")
    assert found["worst_pair"]["gap"]["high"] < 0.05
    assert pair(found) == ("gap", "women", "men", "fpr_difference")
    assert check(table, tmp_path, "--use", "sanction", "--cutoff", "0.5") == 1


@pytest.mark.parametrize(
    ("students", "rates", "verdict"),
    [
        (1000, (0.014, 0.01), "inconclusive"),
        (20_000, (0.012, 0.01), "within_tolerance"),
        (4000, (0.001, 0.0005), "within_tolerance"),
    ],
)
def test_rare_errors_pass_only_if_surely_under_double_or_negligible(students, rates, verdict):
    table = decided(a=(200, 0.3, students, rates[0]), b=(200, 0.3, students, rates[1]))
    assert attribute(table, use="sanction")["verdict"] == verdict


@pytest.mark.parametrize("use", ["undecided", "support", "sanction", "opportunity"])
@pytest.mark.parametrize(("lowest", "cutoff", "who"), [(1, 0.5, "everybody"), (1, 101, "nobody")])
def test_a_rule_that_decides_nothing_never_passes(use, lowest, cutoff, who, tmp_path):
    table = scored({"a": 6000, "b": 5000})
    table["score"] = lowest + (99 * table["score"]).round()
    result = audit(table, SCORED.updated(cutoff=cutoff, use=use))
    assert result.to_dict()["attributes"]["g"]["verdict"] == "inconclusive"
    assert result.findings[0].endswith(f"no verdict, because {who} is flagged.")
    assert check(table, tmp_path, "--use", use, "--cutoff", str(cutoff)) == 2


def test_a_few_scores_of_zero_do_not_save_a_cutoff_in_the_wrong_units():
    table = scored({"a": 6000, "b": 5000}).assign(score=lambda t: 1 + (99 * t["score"]).round())
    table.loc[::400, "score"] = 0
    assert "almost everybody" in summary(table, AT_HALF, use="support")["no_verdict"]


def test_two_groups_on_either_side_of_the_largest_are_compared():
    rates = {"large": (9000, 0.30), "high": (4000, 0.36), "low": (4000, 0.25)}
    table = decided(**{name: (n // 3, 1 - p, n - n // 3, p) for name, (n, p) in rates.items()})
    for reference in rates:
        found = attribute(table, use="opportunity", references={"g": reference})
        assert pair(found) == ("gap", "low", "high", "selection_ratio")
        assert found["worst_pair"]["gap"]["value"] == pytest.approx(25 / 36, abs=1e-3)


def test_a_largest_group_without_the_outcome_hides_no_gap():
    table = decided(large=(8, 0.5, 2000, 0.1), b=(150, 0.1, 301, 0.1), c=(150, 0.8, 300, 0.1))
    found = attribute(table, use="support")
    assert pair(found) == ("gap", "c", "b", "fnr_difference")
    assert (found["reference"], found["not_judged"]) == ("b", ["large"])
    assert attribute(table, use="sanction")["reference"] == "large"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_reference_changes_no_verdict_and_no_figure_of_the_worst_pair(seed):
    table = scored(dict.fromkeys("abcdefg", 300), seed=seed)
    noise = np.random.default_rng(seed).normal(size=len(table))
    table["score"] = np.where(
        table["g"] == "f", expit(0.7 * table["y"] - 1 + noise), table["score"]
    )
    first, *others = (attribute(table, references={"g": key}) for key in "afg")
    for other in others:
        assert (other["verdict"], other["worst_pair"]) == (first["verdict"], first["worst_pair"])


def test_among_many_groups_the_worst_pair_is_that_of_an_exhaustive_search():
    missed = np.random.default_rng(0).uniform(0.2, 0.6, 40).round(2)
    table = decided(**{f"g{i}": (300, share, 60, 0.2) for i, share in enumerate(missed)})
    found = attribute(table, use="support", resamples=50)
    assert pair(found)[:3] == ("gap", f"g{missed.argmax()}", f"g{missed.argmin()}")
    gap = found["worst_pair"]["gap"]
    assert gap["adjusted_p_value"] == pytest.approx(gap["p_value"] * 40 * 39 / 2)


def test_an_intersection_leads_with_its_worst_served_group():
    cells = {"ax": (900, 0.5), "ay": (400, 0.1), "bx": (400, 0.12), "by": (300, 0.62)}
    table = decided(**{name: (n, missed, n, 0.2) for name, (n, missed) in cells.items()})
    table = table.assign(h=table["g"].str[1], g=table["g"].str[0])
    found = summary(table, AT_HALF, groups=["g", "h"], use="support")
    assert pair(found["attributes"]["g × h"])[:3] == ("gap", "b × y", "a × y")
    headline = found["findings"].index("g × h: a gap was found in who is missed.")
    told = found["findings"][headline + 1]
    assert 'misses 62 in 100 with g "b" and h "y", but 10 in 100' in told


def test_a_gap_in_another_measure_is_stated_in_figures_and_is_not_the_verdict():
    found = summary(
        decided(a=(4000, 0.3, 4000, 0.1), b=(4000, 0.3, 4000, 0.3)), AT_HALF, use="support"
    )
    assert found["attributes"]["g"]["verdict"] == "within_tolerance"
    assert any('wrongly flags 30 in 100 with g "b", but 10' in s for s in found["findings"])


@pytest.mark.parametrize("blanks", [1, 3, 40])
def test_a_few_blanks_unsettle_nothing(blanks):
    table = decided(a=(4000, 0.3, 4000, 0.2), b=(4000, 0.3, 4000, 0.2))
    table.loc[table.sample(blanks, random_state=0).index, "g"] = None
    result = audit(table, AT_HALF.updated(use="opportunity"))
    assert result.to_dict()["attributes"]["g"]["verdict"] == "within_tolerance"
    assert any("not judged" in sentence.lower() for sentence in result.findings)


def test_many_blanks_are_a_group_like_any_other():
    table = decided(a=(900, 0.3, 900, 0.2), b=(900, 0.3, 900, 0.2), x=(90, 0.9, 90, 0.2))
    found = attribute(table.replace({"g": {"x": None}}), use="support")
    assert pair(found)[:2] == ("gap", "Not recorded")


def test_a_real_group_that_cannot_be_judged_keeps_the_rest_from_passing():
    table = decided(a=(4000, 0.3, 4000, 0.2), b=(4000, 0.3, 4000, 0.2), c=(5, 0.2, 60, 0.2))
    found = summary(table, AT_HALF, use="support")
    assert found["attributes"]["g"]["verdict"] == "inconclusive"
    assert "within the tolerance for the rest" in found["findings"][0]


def test_the_blank_genders_of_pisa_leave_its_verdict_as_it_is(shared):
    table = read_table(shared / "pisa/pisa2022_sample.csv")
    study = Study(resilience={}, groups=["ST004D01T"], use="sanction", resamples=100)
    for rows in (table, table.dropna(subset="ST004D01T")):
        assert audit(rows, study).findings[0].endswith("within the tolerance for wrong flags.")


def test_a_backwards_score_has_no_verdict_until_its_direction_is_given(tmp_path):
    table = scored({"a": 9000, "b": 8000}).assign(score=lambda t: 1 - t["score"])
    found = summary(table)
    assert found["findings"][0].endswith("because the score seems to run the wrong way.")
    gaps = found["attributes"]["g"]["gaps"]["b"].values()
    assert {gap["verdict"] for gap in gaps if "verdict" in gap} == {"inconclusive"}
    for said in ("reverse_score", "confirm_direction"):
        assert summary(table, **{said: True})["attributes"]["g"]["verdict"] == "within_tolerance"
    assert [check(table, tmp_path, *more) for more in ([], ["--reverse-score"])] == [2, 0]
