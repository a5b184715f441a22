"""Gaps within modules, and auditing a part of a table."""

import numpy as np
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable

from benchmarks import school_data
from edufair_core import InputError, Study, audit, compare, read_table
from edufair_core.cli.main import main
from tests.support.simulated import summary

STUDY = school_data.STUDY.updated(resamples=50, references={"group": "men"})
VENDOR = Study(
    outcome="final_result",
    positive=["Fail", "Withdrawn"],
    groups=["gender"],
    score="vendor_a",
    cutoff=0.5,
    resamples=100,
)


def modules(between=0.35, within=0.0, seed=0):
    return school_data.modules(between, within, np.random.default_rng(seed))


def kinds(found):
    within = found["attributes"]["group"]["within"]
    return {(column, own["kind"]) for column in within for own in within[column]["findings"]}


def test_pooled_gaps_are_those_of_mantel_and_haenszel():
    table = modules(within=0.2).assign(flagged=lambda t: t["score"] >= STUDY.cutoff)
    found = summary(table, STUDY, within=["module"])["attributes"]["group"]["within"]["module"]
    counts = table.groupby(["module", "group", "flagged"]).size().to_numpy().reshape(8, 2, 2)
    ratio = StratifiedTable(list(counts[:, ::-1, ::-1])).riskratio_pooled
    assert found["gaps"]["women"]["selection_ratio"]["value"] == pytest.approx(ratio)

    cells = table[~table["outcome"]].groupby(["module", "group"])["flagged"]
    rates, sizes = cells.mean().unstack(), cells.size().unstack()
    each, weights = rates["women"] - rates["men"], sizes.prod(axis=1) / sizes.sum(axis=1)
    variance = (rates * (1 - rates) / sizes).sum(axis=1) @ weights**2 / weights.sum() ** 2
    gap = found["gaps"]["women"]["fpr_difference"]
    assert gap["value"] == pytest.approx(np.average(each, weights=weights))
    assert gap["high"] - gap["low"] == pytest.approx(2 * 1.96 * np.sqrt(variance), rel=0.03)
    for module, value in each.items():
        assert found["strata"][module]["women"]["fpr_difference"]["value"] == pytest.approx(value)


@pytest.mark.slow
def test_a_gap_between_modules_is_found_unasked_and_keeps_its_verdict(shared, pdf_text):
    result = audit(read_table(shared / "oulad/three_scores.parquet"), VENDOR)
    found = result.to_dict()["attributes"]["gender"]
    assert (found["verdict"], list(found["within"])) == ("gap", ["code_module"])
    gap = found["within"]["code_module"]["gaps"]["F"]["fpr_difference"]
    assert [gap[end] for end in ("value", "low", "high")] == pytest.approx(
        [0.006, -0.008, 0.020], abs=6e-4
    )
    assert gap["verdict"] == "within_tolerance"
    report = pdf_text(result.to_pdf())
    assert 'is much smaller among students with the same "code_module"' in report
    assert "Pooled within" in report


@pytest.mark.slow
def test_a_remedy_that_opens_a_gap_within_modules_is_not_recommended(shared):
    table, study = read_table(shared / "oulad/three_scores.parquet"), VENDOR.updated(use="sanction")
    result = compare(table, study, methods=["group-cutoffs"])
    found = result.to_dict()
    (row,) = found["methods"]
    assert (row["verdict"], row["opens_gap_within"]) == ("better", "code_module")
    assert found["recommended"] == []
    assert any('opens a gap within each "code_module"' in sentence for sentence in result.findings)
    applied = audit(table, study.updated(debias=["group-cutoffs"]))
    assert any('opens a gap within each "code_module"' in text for text in applied.findings)


def test_a_remedy_for_a_gap_that_is_in_every_module_is_still_recommended():
    study = STUDY.updated(use="sanction", within=["module"], resamples=200)
    found = compare(modules(0.0, 0.5), study, methods=["group-cutoffs"]).to_dict()
    assert found["recommended"] == ["group-cutoffs"]


def test_a_hidden_gap_is_in_the_headline_and_a_reversed_one_is_named():
    hidden = summary(modules(within=-0.42), STUDY)
    assert kinds(hidden) == {("module", "hidden")}
    assert hidden["findings"][0].endswith('overall, but there is a gap within "module".')
    table = school_data.modules(0.42, -0.2, np.random.default_rng(0), 20_000)
    assert kinds(summary(table, STUDY)) == {("module", "reversed")}


@pytest.mark.slow
@pytest.mark.parametrize("name", school_data.MODULE_CASES)
def test_planted_gaps_are_reported_and_others_are_not(name):
    share = school_data.simulate_modules(name, 15)
    assert share >= 0.85 if school_data.MODULE_CASES[name][2] else share <= 0.15


def test_bands_of_the_score_itself_are_no_finding():
    table = modules(0.0, 0.5).assign(
        band=lambda t: np.where(t["score"] >= STUDY.cutoff, "hi", "lo")
    )
    assert kinds(summary(table, STUDY)) == set()


def test_each_of_many_classes_is_looked_at_within_modules():
    table = modules()
    table["score"] = np.take(list("ABC"), np.searchsorted([0.4, 0.7], table["score"]))
    table["outcome"] = np.random.default_rng(0).choice(list("ABC"), len(table))
    found = summary(table, STUDY.without("positive", "cutoff"), use="opportunity")
    assert kinds(found["classes"]["C"]) == {("module", "between")}
    assert any("is much smaller" in sentence for sentence in found["findings"])


def test_a_small_module_is_withheld_with_another_so_that_it_does_not_follow():
    table = modules(0.0)
    table.loc[:59, "module"] = "Z"
    table.loc[:59, "outcome"] = table.index[:60] < 3
    within = summary(table, STUDY, within="module")["attributes"]["group"]["within"]["module"]
    shown = {
        name: own["women"]["fpr_difference"]["value"] for name, own in within["strata"].items()
    }
    assert shown["Z"] is None
    assert 2 <= list(shown.values()).count(None) <= 3


def test_a_part_of_a_table_gives_the_result_of_those_rows_alone(tmp_path):
    table = modules()
    part = table[table["module"].isin(["A", "B"]) & (table["note 2"] == "u")]
    found = summary(table, STUDY, where={"module": ["a", "B"], "note 2": "u"})
    assert found["attributes"] == summary(part, STUDY)["attributes"]
    assert sum(found["rows"]["left_out"].values()) == len(table) - len(part)

    table.to_csv(tmp_path / "all.csv", index=False)
    options = ["--outcome", "outcome", "--positive", "True", "--group", "group", "--score", "score"]
    options += ["--where", "module=A", "--where", "module=B", "--where", "note 2=u"]
    main(["audit", str(tmp_path / "all.csv"), *options, "--predictions", str(tmp_path / "out.csv")])
    assert read_table(tmp_path / "out.csv")["row"].tolist() == list(part.index + 1)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"where": {"module": "Q"}}, 'no value "Q" to filter by'),
        ({"where": {"modul": "A"}}, 'Did you mean "module"'),
        ({"within": "outcome"}, "is the outcome or the score"),
        ({"within": "name"}, "too many to measure gaps within"),
    ],
)
def test_a_wrong_choice_is_refused_with_its_cause(choices, message):
    with pytest.raises(InputError, match=message):
        summary(modules().assign(name=[f"n{i}" for i in range(4000)]), STUDY, **choices)


def test_a_vendors_own_bands_block_no_remedy():
    table = modules(0.0, 0.6)
    table["band"] = np.take(["low", "mid", "high"], np.searchsorted([0.4, 0.7], table["score"]))
    found = compare(table, STUDY.updated(use="support", resamples=200), methods=["group-cutoffs"])
    assert (kinds(found.to_dict()), found.to_dict()["recommended"]) == (set(), ["group-cutoffs"])


def test_opposite_gaps_that_average_out_are_named():
    table = modules(0.0)
    sign = table["module"].map({"D": 1, "E": -1}).fillna(0) * (table["group"] == "women")
    table["score"] = (table["score"] + 0.3 * sign).clip(0, 1)
    found = " ".join(summary(table, STUDY, within="module", use="opportunity")["findings"])
    assert 'The average hides a gap in "D"' in found


def test_modules_known_by_a_code_are_checked_under_any_name():
    table = modules(within=-0.42)
    table["CRN"] = table.pop("module").map(lambda letter: 100 * ord(letter))
    assert kinds(summary(table, STUDY)) == {("CRN", "hidden")}


@pytest.mark.slow
def test_group_cutoffs_are_not_recommended_for_an_opportunity_either(shared):
    table = read_table(shared / "oulad/three_scores.parquet")
    found = compare(table, VENDOR.updated(use="opportunity"), methods=["group-cutoffs"])
    assert found.to_dict()["recommended"] == []
