import json

import numpy as np
import pytest

from benchmarks.false_recommendations import PLANTED, planted
from edufair_core import InputError, Study, audit, compare
from edufair_core.analyses.compare.section import COMPARISON
from edufair_core.analyses.compare.sentences import how_compared
from edufair_core.analyses.options import trade_off
from edufair_core.analyses.options.section import OPTIONS, options_table
from edufair_core.analyses.options.standard import FAMILY
from edufair_core.analysis import Analysis
from edufair_core.auditing.sentences.headline import next_step
from edufair_core.cli.main import main
from edufair_core.data.examples.school import simulated_school
from edufair_core.document.origin import Origin
from tests.support.simulated import SCORED, TRAINED, scored, stereotyped, summary

TABLE = stereotyped(1500).assign(module=np.resize(["art", "law", "maths"], 1500))
STUDY = TRAINED.updated(use="support", max_auc_loss=0.1)
FIGURES = ("gap_before", "gap", "gap_change", "verdict", "students", "levels_down", "auc_change")


@pytest.fixture(scope="module")
def analysis():
    return Analysis.of_frame(TABLE, STUDY)


@pytest.fixture(scope="module")
def options(analysis):
    return analysis.run(OPTIONS.task_for(analysis))


@pytest.fixture(scope="module")
def result():
    return audit(TABLE, STUDY, options=True)


@pytest.fixture(scope="module")
def tried(result):
    return {own["id"]: own for own in result.to_dict()["options"]["tried"]}


@pytest.mark.slow
@pytest.mark.parametrize("method", ["balanced-list", "module-cutoffs"])
def test_a_method_has_one_judgement_as_an_option_in_a_comparison_and_applied(tried, method):
    (row,) = compare(TABLE, STUDY, methods=[method], jobs=1).to_dict()["methods"]
    applied = summary(TABLE, STUDY, **tried[method]["study"])["debias"]["change"]["attributes"]["g"]
    for name in FIGURES:
        assert tried[method][name] == row[name] == applied["judgement"][name]
    assert (row["shortfall"], row["name"]) == (tried[method]["shortfall"], tried[method]["name"])
    (against_the_reference,) = applied["gaps"].values()
    assert against_the_reference["fnr_difference"]["verdict"] == row["verdict"]


@pytest.mark.parametrize("option", ["leave-out", "another-learner", "more-capacity"])
def test_a_plain_remedy_gives_what_an_audit_with_its_choices_gives(tried, option):
    found = summary(TABLE, STUDY, **tried[option]["study"])["attributes"]["g"]
    worse, better = (found["groups"][key]["fnr"]["value"] for key in tried[option]["between"])
    assert tried[option]["gap"]["value"] == pytest.approx(abs(worse - better))
    assert tried[option]["group_use"] == "none"


def test_the_proxy_is_the_column_left_out_and_every_column_counts_against_it():
    table = stereotyped(3000, rates=(0.2, 0.7))
    table["x1"] -= table["g"]
    analysis = Analysis.of_frame(table, STUDY)
    (remedy, *_) = (own.remedy for own in analysis.run(OPTIONS.task_for(analysis)).trials)
    assert remedy.changes == {"exclude": ("x2",)}
    assert remedy.family == FAMILY + 2


def test_less_use_of_the_group_comes_first_and_nothing_beyond_the_limit_is_offered(options):
    def offered(use):
        return options.offered(STUDY.updated(group_use=use))

    assert len(offered(None)) == len(offered("decision")) == FAMILY
    uses = [own.remedy.group_use for own in offered(None) if own.is_recommended]
    assert uses == ["training", "decision"]
    assert {own.remedy.group_use for own in offered("training")} == {"none", "training"}
    assert {own.remedy.group_use for own in offered("none")} == {"none"}


def test_nothing_beyond_the_limit_is_compared_or_applied():
    study = STUDY.updated(group_use="training")
    found = compare(TABLE, study, methods=["independence", "group-cutoffs"], jobs=1).to_dict()
    assert [(row["group_use"], row["status"]) for row in found["methods"]] == [
        ("training", "ok"),
        ("decision", "skipped"),
    ]
    assert found["methods"][0].keys() == found["methods"][1].keys()
    with pytest.raises(InputError, match="in training only"):
        audit(TABLE, study.updated(debias=["group-cutoffs"]))
    assert Study.from_toml('debias = ["group-cutoffs"]').allows("decision")


def test_when_none_qualifies_it_says_what_would_change_that():
    table = scored({"a": 900, "b": 900})
    table["score"] **= np.where(table["g"] == "a", 1, 1.8)
    found = audit(table, SCORED.updated(use="support", group_use="none"), options=True)
    assert found.to_dict()["options"]["recommended"] == []
    assert "if the group could be used further" in found.to_dict()["options"]["answer"]


@pytest.mark.parametrize(
    ("size", "why"), [(100, "shows no gap for certain"), (12_000, "within the tolerance")]
)
def test_without_a_gap_nothing_is_tried(size, why):
    found = audit(scored({"a": size, "b": size}), SCORED.updated(use="support"), options=True)
    assert why in found.to_dict()["options"]["answer"]
    assert found.to_dict()["options"]["tried"] == []


def test_without_a_verdict_the_options_advise_what_the_audit_does():
    study = SCORED.updated(use="support", cutoff=0.5)
    result = audit(scored({"a": 100, "b": 100}), study, options=True)
    assert result.to_dict()["options"]["answer"].endswith(next_step(result.main.final))


@pytest.mark.parametrize(("use", "advice"), [("support", "add students"), ("sanction", "overrule")])
def test_nobody_is_told_to_add_students_to_a_list_for_sanctions(use, advice):
    table = scored({"a": 600, "b": 600})
    # A flag goes by the group alone, save for the best and worst scores.
    middling = table["score"].between(*table["score"].quantile([0.2, 0.8]))
    table["score"] = table["score"].mask(middling, np.where(table["g"] == "a", 0.55, 0.45))
    study = SCORED.updated(use=use, cutoff=0.5, group_use="none")
    (section,) = (s for s in audit(table, study, options=True).sections if s.chapter == "options")
    assert section.advice.startswith(f"No standard option is recommended, so let staff {advice}")


@pytest.mark.slow
def test_the_trade_off_pools_plausible_values_as_the_option_does():
    rng, table = np.random.default_rng(2), stereotyped(700)
    names = ["PV1MATH", "PV2MATH"]
    table[names] = 400 + 100 * table[["y"]].to_numpy() + rng.normal(0, 40, (len(table), 2))
    table = table.drop(columns="y").assign(ESCS=rng.normal(size=len(table)), CNT="AAA")
    limits = {"status_percentile": 90, "score_percentile": 55}
    study = STUDY.updated(resilience=limits, features=["x1", "x2"])
    analysis = Analysis.of_frame(table, study)
    trial = analysis.run(OPTIONS.task_for(analysis)).trials[-1]
    stops = analysis.run(trade_off.trade_off_task(analysis, "g", trial.remedy)).stops
    gap = trial.judgement.gap
    assert len(set(gap.before.draws)) == 2
    assert (stops[0].gap, stops[-1].gap) == pytest.approx((gap.before.value, gap.after.value))
    compared = compare(table, study, methods=["group-cutoffs"], jobs=1).results.of(COMPARISON)
    assert "the first plausible value" in how_compared(compared)


def test_no_option_is_said_to_need_no_group_while_the_model_reads_it():
    study = STUDY.updated(features=["g", "x1"], group_use="none")
    result = audit(stereotyped(900), study, options=True)
    table = options_table(result.results.of(OPTIONS).offered(study))
    kept = table[~table["What you would do"].str.startswith('Leaving out "g"')]
    assert set(kept["A student's group"]) == {
        'The model itself still needs "g" to score a student.'
    }


def test_bands_that_are_too_coarse_to_adjust_give_no_idle_options():
    table = scored({"a": 900, "b": 900})
    band = np.digitize(table["score"] ** np.where(table["g"] == "a", 1, 1.8), [0.2, 0.45])
    study = SCORED.updated(use="support", score_order=(bands := ["low", "mid", "high"]))
    found = audit(table.assign(score=np.take(bands, band)), study, options=True).to_dict()
    assert found["options"]["tried"] == []
    assert "Finer scores" in found["options"]["answer"]


def test_the_brief_has_the_options_with_their_price(result, tried):
    brief = repr(result.document(Origin()).brief)
    best = tried[result.to_dict()["options"]["recommended"][0]]
    assert best["price"] in brief
    assert f"{100 * best['gap']['value']:.1f} points" in brief


def test_the_trade_off_runs_from_the_model_as_it_stands_to_the_option(analysis, options):
    trial = next(own for own in options.trials if own.remedy.id == "balanced-list")
    stops = analysis.run(trade_off.trade_off_task(analysis, "g", trial.remedy)).stops
    assert (stops[0].gap, stops[0].overall.changed) == (trial.judgement.gap.before.value, 0)
    assert (stops[-1].gap, stops[-1].overall) == (
        trial.judgement.gap.after.value,
        trial.judgement.overall,
    )
    half = analysis.with_study(trial.remedy.at_strength(0.5).applied_to(STUDY)).debiased
    assert stops[5].gap == half.attributes[0].judgement.gap.after.value


@pytest.mark.slow
def test_the_option_for_a_planted_gap_works_on_fresh_students():
    before, after, _ = planted(0, simulated_school(PLANTED, 20_000, seed=99))
    assert 0.07 < before < 0.14
    assert after < before / 2


def test_the_command_prints_the_options_within_the_limit(tmp_path, capsys):
    table = scored({"a": 500, "b": 500})
    table["score"] **= np.where(table["g"] == "a", 1, 1.8)
    table.to_csv(file := tmp_path / "scores.csv", index=False)
    (study := tmp_path / "s.toml").write_text(SCORED.updated(use="support").to_toml())
    words = ["compare", str(file), "--study", str(study), "--json", str(tmp_path / "c.json")]
    assert main([*words, "--group-use", "none"]) == 0
    assert "The price" in capsys.readouterr().out
    found = json.loads((tmp_path / "c.json").read_text())
    assert {own["group_use"] for own in found["options"]["tried"]} == {"none"}
    assert all(row["group_use"] == "none" for row in found["methods"] if row["status"] == "ok")
