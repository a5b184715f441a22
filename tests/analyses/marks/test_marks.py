"""Predicted marks through the library and the command."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.marks import STUDY, simulated_marks
from benchmarks.vendors_and_trends import MARKS as SCORERS
from benchmarks.vendors_and_trends import marks as two_scorers
from edufair_core import InputError, Study, audit, compare_models, load_model
from edufair_core.analyses.marks import explanation
from edufair_core.analyses.marks.charts import ScaleCharts
from edufair_core.analyses.marks.remedies import options_task
from edufair_core.analysis import Analysis
from edufair_core.cli.main import main
from edufair_core.data.examples.catalogue import EXAMPLES
from edufair_core.vocabulary import LEARNERS, MARK_REMEDIES
from tests.support.documents import pages

TRAINED = Study(outcome="mark", groups=["g"], features=["x", "proxy"], id="", cluster="")


def marks(*sizes):
    return simulated_marks(np.random.default_rng(0), sizes or (150, 150))


def harsh():
    table = marks()
    return table.assign(machine=table.machine - 0.5 * (table.g == "a"))


def underrated(n=300):
    """Group a does better than "x" suggests, and "proxy" tells of the group only in part."""
    rng = np.random.default_rng(0)
    a, x = np.arange(n) % 2 == 0, rng.normal(size=n)
    mark = 10 + 2 * x + 1.2 * a + rng.normal(size=n)
    table = pd.DataFrame({"g": np.where(a, "a", "b"), "x": x, "mark": mark})
    return table.assign(proxy=a + rng.normal(0, 0.5, n), machine=10.6 + 2 * x)


def gap_of(found):
    return found["attributes"]["g"]["gaps"]["b"]["mean_error_difference"]["value"]


def test_half_a_mark_off_every_woman_fails_the_check(tmp_path, capsys):
    for table, status in ((marks(), 0), (harsh(), 1)):
        table.assign(g=table.g.map({"a": "women", "b": "men"})).to_csv(
            tmp_path / "t.csv", index=False
        )
        options = "--outcome mark --score machine --group g --fail-on-gap".split()
        assert main(["audit", str(tmp_path / "t.csv"), *options]) == status
    errors = (table.machine - table.mark)[table.g == "a"]
    assert f"marks women {-errors.mean():.2f} points lower than" in capsys.readouterr().out


def test_a_number_is_a_mark_unless_it_is_said_to_be_classes_or_was_stored_so():
    table = marks().round()
    text = 'outcome = "mark"\nscore = "machine"\ngroups = ["g"]\nresamples = 50\n'
    study, stored = (Study.from_toml(f"format = {number}\n{text}") for number in (2, 1))
    as_marks = audit(table, study)
    assert "rmse" in as_marks.to_dict()["overall"]
    assert Study.from_toml(stored.to_toml()) == stored == study.updated(outcome_type="classes")
    earlier = audit(table, stored).to_dict()
    assert (
        earlier["classes"]
        == audit(table, study.updated(types={"mark": "category"})).to_dict()["classes"]
    )
    with pytest.raises(InputError, match="--outcome-type classes"):
        as_marks.since(earlier).to_dict()


@pytest.mark.parametrize(
    ("change", "choices", "message"),
    [
        ({"machine": 3.0}, {}, "every student the same mark"),
        ({"machine": "good"}, {}, '"machine" holds no numbers'),
        ({"mark": "good"}, {"outcome_type": "number"}, '"mark" holds no numbers'),
        ({}, {"mark_scale": [0, 10]}, "in data row .*outside the scale of 0 to 10"),
        ({}, {"outcome_type": "number", "below": 50}, "one side of the pass mark"),
        ({}, {"second_rater": "mark"}, "both the outcome and the second rater"),
        ({}, {"debias": ["massaging"]}, "needs two classes.*group-offsets"),
        ({}, {"debias": ["independence"]}, "changes how a model is trained"),
        ({}, {"debias": ["group-offsets"], "group_use": "training"}, "further than you have"),
    ],
)
def test_a_mistake_is_named(change, choices, message):
    with pytest.raises(InputError, match=message):
        audit(marks().assign(**change), STUDY.updated(**choices))


def test_words_among_marks_are_counted_and_a_group_with_one_mark_has_its_reason():
    table = marks(100, 100, 20).astype({"mark": object})
    table.loc[:2, "mark"] = "absent"
    table.loc[table.g == "c", "mark"] = 10.0
    result = audit(table, STUDY)
    assert result.to_dict()["rows"]["left_out"] == {'"mark" is not a number': 3}
    own = result.main.original.attribute("g").group("c")
    assert own.figures["correlation"].reason == "all have the same real mark"
    exported = result.to_dict()["attributes"]["g"]["groups"]["c"]
    assert "withheld" in exported["mean_error"]["reason"]


def test_another_scale_gets_no_verdict_and_is_rescaled_only_on_request(tmp_path):
    table = harsh().assign(machine=lambda own: 20 * own.machine)
    result = audit(table, STUDY)
    assert "another scale" in result.no_verdict
    assert not result.has_gap
    rescaled = audit(table, STUDY.updated(rescale=True))
    scores = rescaled.predictions()["score"]
    assert (scores.mean(), scores.std()) == pytest.approx((table.mark.mean(), table.mark.std()))
    assert rescaled.has_gap
    (tmp_path / "m.json").write_bytes(rescaled.to_model())
    assert load_model(tmp_path / "m.json").predict(table).table["score"].equals(scores)


@pytest.mark.parametrize("side", ["below", "at_least"])
def test_the_pass_mark_counts_wrong_fails_the_right_way_round(side):
    table = harsh().round()
    result = audit(table, STUDY.updated(outcome_type="number", resamples=50, **{side: 10}))
    found = result.to_dict()["pass_mark"]["attributes"]["g"]["groups"]["a"]
    own, passing = table[table.g == "a"], table[table.mark >= 10]
    assert found["fpr"]["value"] == pytest.approx((own[own.mark >= 10].machine < 10).mean())
    assert found["auc"]["value"] == pytest.approx(roc_auc_score(own.mark >= 10, own.machine))
    told = f"wrongly fails {(passing.machine < 10).sum()} of {len(passing)}"
    assert any(told in sentence for sentence in result.findings)


def test_the_search_finds_a_subgroup_that_no_column_shows():
    table = marks(400, 400).assign(h=lambda own: own.index % 2)
    table["machine"] += np.where((table.g == "a") == (table.h == 0), -0.4, 0.4)
    result = audit(table, STUDY.updated(groups=["g", "h"], intersect=False))
    assert not result.main.has_gap
    assert result.has_gap
    found = [(own["where"], own["metric"]) for own in result.to_dict()["subgroups"]]
    assert ({"g": "a", "h": "0"}, "under_marked_difference") in found


@pytest.mark.slow
@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_predicts_explains_and_is_saved(learner, tmp_path, small_forests):
    table = underrated(200)
    result = audit(table, TRAINED.updated(model=learner, validation="holdout"), explain=True)
    found = result.to_dict()
    assert found["overall"]["correlation"]["value"] > 0.7
    assert next(iter(found["explanation"]["importance"])) == "x"
    story = result.student(row=int(result.predictions()["row"].iloc[0]))
    assert story.base + sum(story.parts.values()) == pytest.approx(story.score, abs=1e-3)
    (tmp_path / "m.json").write_bytes(result.to_model())
    scores = load_model(tmp_path / "m.json").predict(table.drop(columns="mark")).table["score"]
    assert np.sqrt(((scores - table.mark) ** 2).mean()) < 1.2


@pytest.mark.slow
def test_the_gap_is_split_into_columns_and_real_marks():
    table = underrated().assign(machine=lambda own: own.machine - own.proxy)
    found = audit(table, STUDY, explain=True).to_dict()
    split = found["explanation"]["error_gaps"]["g"]
    assert split["predicted"] - split["real"] == pytest.approx(-gap_of(found))
    assert next(iter(split["columns"])) == "proxy"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("remedy", "study"),
    [*((own, TRAINED) for own in MARK_REMEDIES), *((own, STUDY) for own in [*MARK_REMEDIES][1:])],
)
def test_a_students_own_mark_never_moves_their_prediction(remedy, study):
    table, study = underrated(), study.updated(debias=[remedy])
    best = table.mark == table.mark.max()
    first, second = (
        audit(own, study).predictions()["score"]
        for own in (table, table.assign(mark=table.mark + best))
    )
    assert first[best].item() == pytest.approx(second[best].item())
    assert not np.allclose(first, second)


@pytest.mark.parametrize("remedy", ["blind-correction", "group-offsets"])
@pytest.mark.parametrize("study", [TRAINED, STUDY], ids=["trained", "supplied"])
def test_a_correction_closes_the_gap_and_goes_into_the_saved_model(remedy, study, tmp_path):
    table = underrated(600)
    result = audit(table, study.updated(debias=[remedy]))
    found = result.to_dict()
    assert abs(gap_of(found)) < 0.1 < 0.4 < gap_of(found["debias"]["before"])
    rise = found["overall"]["rmse"]["value"] - found["debias"]["before"]["overall"]["rmse"]["value"]
    assert found["debias"]["rmse_change"]["value"] == pytest.approx(rise)
    (tmp_path / "m.json").write_bytes(result.to_model())
    new = table.drop(columns=["mark"] if remedy == "group-offsets" else ["mark", "g"])
    errors = load_model(tmp_path / "m.json").predict(new).table["score"] - table.mark
    assert np.ptp(errors.groupby(table.g).mean()) < 0.1


def test_reweighing_makes_the_marks_independent_of_the_group():
    table = underrated(600).assign(proxy=lambda own: (own.g == "a") * 1.0)
    study = TRAINED.updated(features=["proxy"])
    before, after = (
        np.ptp(audit(table, own).predictions().groupby("g")["score"].mean())
        for own in (study, study.updated(debias=["independence"]))
    )
    assert after < before / 4


@pytest.mark.slow
def test_exports_tell_nothing_of_a_small_group_or_of_a_few_students():
    table = marks(150, 60, 6, 6)
    table["machine"] -= 0.5 * (table.g == "b")
    study = STUDY.updated(outcome_type="number", below=10, resamples=50, debias=["group-offsets"])
    result = audit(table, study, explain=True, options=True)
    text, errors = result.to_json(), (table.machine - table.mark).groupby(table.g).mean()
    assert f"{errors['b']:.6f}"[:-1] in text
    assert all(f"{errors[key]:.6f}"[:-1] not in text for key in "cd")
    assert set(
        json.loads(result.to_model())["content"]["model"]["pipeline"]["pipeline"]["group_numbers"][
            "mapping"
        ]
    ) == {"a", "b"}
    protected = result.protected.audit
    _, along = ScaleCharts(protected).of(protected.attribute("g"))
    assert {line.label[-1] for line in along.lines[:-1]} == {"a", "b"}
    assert all(len(line.x) <= (table.g == line.label[-1]).sum() // 10 for line in along.lines[:-1])
    assert len(pages(result.to_pdf(brief=True))) == 2
    assert "After the remedy" in result.to_html()
    assert result.to_xlsx()


def test_a_gap_that_has_grown_since_an_earlier_audit_is_said_to_have():
    result = audit(harsh(), STUDY).since(audit(marks(), STUDY).to_dict())
    changes = {gap["metric"]: gap["verdict"] for gap in result.to_dict()["since_earlier"]["gaps"]}
    assert changes["mean_error_difference"] == "wider"
    assert "Since the earlier audit" in result.to_html(brief=True)


def test_the_six_learners_are_compared(small_forests):
    found = compare_models(underrated(120), TRAINED.updated(validation="holdout")).to_dict()
    errors = [row["rmse"]["value"] for row in found["models"]["rows"]]
    assert (len(errors), errors) == (6, sorted(errors))


@pytest.mark.slow
def test_the_command_saves_a_corrected_scorer_that_marks_next_terms_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = underrated()
    table.to_csv("t.csv", index=False)
    table.drop(columns="mark").to_csv("next.csv", index=False)
    study = "t.csv --outcome mark --score machine --group g --mark-scale 0 20 --no-rescale"
    remedy = "--mark-tolerance 0.3 --debias group-offsets --save-model m.json --fail-on-gap"
    assert main(f"audit {study} {remedy}".split()) == 0
    assert main("predict m.json next.csv --out marks.csv".split()) == 0
    found = pd.read_csv("marks.csv")
    assert "flagged" not in found
    assert (found.score - table.mark).groupby(table.g).mean().abs().max() < 1e-6


def test_a_remedy_that_widens_another_attributes_gap_is_not_recommended():
    example = EXAMPLES["predicted-gpa"]
    found = audit(example.load(), example.study.updated(debias_for="Sex"), options=True).to_dict()
    rows = {row["id"]: (row["opens"], row["recommended"]) for row in found["options"]["rows"]}
    assert rows["blind-correction"] == (["Race"], False)
    assert rows["group-offsets"] == ([], True)


def test_the_options_give_a_gap_one_sign_in_words_and_in_the_chart():
    analysis = Analysis.of_frame(two_scorers(0, shift=3).drop(columns="b"), SCORERS)
    options = analysis.run(options_task(analysis))
    as_it_stands = options.chart.rows[0].estimate.value
    assert as_it_stands == pytest.approx(3, abs=0.7)
    assert f"from {as_it_stands:.1f} to" in options.headline
    assert options.chart.x.title == "Mean error: g x minus g y"


@pytest.mark.parametrize("shift", [-1, 1])
def test_the_split_of_a_gap_has_the_sign_and_the_order_of_the_options(shift):
    table = underrated().assign(mark=lambda t: t.mark + (shift - 1) * 1.2 * (t.g == "a"))
    analysis = Analysis.of_frame(table, TRAINED)
    options = analysis.run(options_task(analysis))
    found = analysis.run(explanation.explanation_task(analysis))
    chart = explanation.split_gap(found, options.audit, options.audit.attribute("g")).chart
    assert chart.bars[-1].value == pytest.approx(options.chart.rows[0].estimate.value)
    assert chart.bars[-1].value > 0
    assert options.chart.x.title == f"Mean error: {chart.subtitle}"
