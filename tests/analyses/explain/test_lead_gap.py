import json
from dataclasses import replace
from itertools import combinations
from math import factorial

import numpy as np
import pytest
from scipy.special import expit

from edufair_core import audit
from edufair_core.analyses.explain import explanation
from edufair_core.analyses.explain.gap_split import split_gap
from edufair_core.analyses.explain.lead_gap.answer import answer_for
from edufair_core.analyses.explain.lead_gap.charts import split_chart
from edufair_core.analyses.explain.lead_gap.split import OWN_CUTOFF, split_lead_gap
from edufair_core.analyses.explain.section import EXPLANATION
from edufair_core.auditing.decisions import decide
from edufair_core.auditing.ranking import rank
from edufair_core.runtime.progress import Progress
from tests.support.simulated import TRAINED, misread_test


def explained(table, **changes):
    return audit(
        table, TRAINED.updated(**{"use": "support", "resamples": 50} | changes), explain=True
    )


def split_and_pair(found):
    split, pair = found["explanation"]["lead_gaps"]["g"], found["attributes"]["g"]["worst_pair"]
    assert [split[key] for key in ("group", "against", "metric")] == [
        pair[key] for key in ("group", "against", "metric")
    ]
    assert sum(split["parts"].values()) + split["unexplained"] == pytest.approx(split["total"])
    return split, pair


def test_the_split_matches_shapley_values_worked_out_over_every_set_of_columns():
    rng = np.random.default_rng(0)
    own, other = rng.normal([1, 0.3, 0], [1, 2, 1], (150, 3)), rng.normal(size=(120, 3))

    def rate(swapped):
        rest = [column for column in range(3) if column not in swapped]
        return np.mean(own[:, list(swapped)].sum(1)[:, None] + other[:, rest].sum(1) > 0)

    exact = [
        sum(
            factorial(size) * factorial(2 - size) / 6 * (rate((*before, column)) - rate(before))
            for size in range(3)
            for before in combinations({0, 1, 2} - {column}, size)
        )
        for column in range(3)
    ]
    weights = np.repeat([[1 / 150, 0], [0, 1 / 120]], [150, 120], axis=1)
    parts = split_gap(np.vstack([own, other]), *weights, lambda margin: 1.0 * (margin > 0))
    assert parts == pytest.approx(exact, abs=0.004)
    assert parts.sum() == pytest.approx(rate((0, 1, 2)) - rate(()), abs=1e-12)


@pytest.mark.parametrize(
    ("use", "metric", "worse"),
    [("support", "fnr_difference", "group b"), ("sanction", "fpr_difference", "group a")],
)
def test_a_gap_in_errors_is_laid_at_the_door_of_the_one_column_that_makes_it(use, metric, worse):
    split, pair = split_and_pair(explained(misread_test(), use=use).to_dict())
    assert (split["metric"], split["group"]) == (metric, worse)
    assert split["total"] == pytest.approx(pair["gap"]["value"], abs=1e-12)
    assert split["parts"]["test"] == pytest.approx(split["total"], rel=0.12)
    assert abs(split["unexplained"]) < 0.01
    assert split["sentence"].endswith('mainly because of "test".')


def test_a_gap_in_selection_is_split_as_the_difference_of_the_two_shares():
    result = explained(misread_test(), use="opportunity")
    found = result.to_dict()
    split, _ = split_and_pair(found)
    a, b = (own["selection_rate"]["value"] for own in found["attributes"]["g"]["groups"].values())
    assert split["total"] == pytest.approx(-abs(a - b), abs=1e-12)
    assert split["parts"]["test"] == pytest.approx(split["total"], rel=0.12)

    shown = result.main.original
    chart = split_chart(answer_for(result.results.of(EXPLANATION), shown, shown.attribute("g")))
    *parts, whole = chart.bars
    assert whole.label == f"The whole gap: {100 * abs(a - b):.1f}"
    assert parts[-1].start + parts[-1].value == pytest.approx(whole.value)
    assert parts[0].label.startswith("test: +")


def test_a_gap_in_ranking_is_laid_at_the_door_of_the_noisy_column():
    result = explained(misread_test(shift=0, noise=2.5))
    shown = result.main.original
    (pair,) = (own for own in shown.attribute("g").beside if own.metric == "abroca")
    split = split_lead_gap(result.results.of(EXPLANATION), shown, pair, 1)
    lost = pair.better.figures["auc"].value - pair.worse.figures["auc"].value
    assert split.total == pair.gap.estimate.value
    assert sum(split.parts.values()) == pytest.approx(lost, abs=0.002)
    # The noise also weakens how "test" and "effort" go together, and the two share that loss.
    assert split.parts["test"] > 3 * split.parts["effort"]
    assert abs(split.parts["lot"]) < 0.002


def test_where_there_is_no_gap_none_is_split():
    result = explained(misread_test(shift=0))
    assert result.to_dict()["explanation"]["lead_gaps"] == {}
    shown = result.main.original
    answer = answer_for(result.results.of(EXPLANATION), shown, shown.attribute("g"))
    assert answer.split is None
    assert answer.headline.endswith(("there is none to explain.", "there is no gap to explain."))


def test_a_sample_of_the_students_still_gives_the_audits_own_gap(monkeypatch):
    monkeypatch.setattr(explanation, "MOST_ROWS", 400)
    found = explained(misread_test()).to_dict()
    split, pair = split_and_pair(found)
    assert found["explanation"]["rows"] < 500
    assert sum(split["parts"].values()) == pytest.approx(pair["gap"]["value"], abs=0.01)


def test_a_gap_that_cut_offs_by_group_make_is_not_blamed_on_a_column():
    result = explained(misread_test(shift=0))
    plain = result.main.original
    in_b = np.isin(np.arange(plain.overall.n), plain.attribute("g").group("group b").rows)
    scores = replace(plain.scores, own_cutoff=np.where(in_b, 0.9, np.nan))
    shown = decide(plain.cohort, rank(plain.cohort, scores, plain.study, Progress()), plain.study)
    answer = answer_for(result.results.of(EXPLANATION), shown, shown.attribute("g"))
    assert answer.split.parts[OWN_CUTOFF] == pytest.approx(answer.split.total, rel=0.12)
    assert answer.headline.endswith("mainly because of each group's own cut-off.")


@pytest.mark.slow
def test_supplied_scores_are_split_through_a_surrogate_or_not_at_all():
    table = misread_test()
    table["score"] = expit(-2 * table["test"] - table["effort"]).round(1)
    split, pair = split_and_pair(explained(table, model=None, score="score", cutoff=0.5).to_dict())
    assert split["total"] == pytest.approx(pair["gap"]["value"])
    assert split["parts"]["test"] == pytest.approx(split["total"], rel=0.15)

    opaque = explained(table.drop(columns="test"), model=None, score="score", cutoff=0.5)
    assert "lead_gaps" not in opaque.to_dict()["explanation"]
    assert any(own.startswith("This table cannot explain the gap") for own in opaque.findings)


def test_a_gap_in_one_of_many_classes_is_split_by_its_lead_over_the_others():
    table = misread_test()
    table["y"] = np.select([table["y"] == 1, table["effort"] > 0.5], ["left", "top"], "middle")
    found = explained(table, positive=[]).to_dict()
    split = found["explanation"]["classes"]["left"]["lead_gaps"]["g"]
    gap = found["classes"]["left"]["attributes"]["g"]["worst_pair"]["gap"]["value"]
    assert split["total"] == pytest.approx(gap)
    assert split["parts"]["test"] == pytest.approx(gap, rel=0.12)
    assert abs(split["unexplained"]) < 0.03


@pytest.mark.slow
def test_an_export_has_no_split_that_rests_on_too_few_students_and_no_means(pdf_text):
    table = misread_test(students=600)
    having = table[table["y"] == 1].groupby("g").size().min()
    result = explained(table, min_group_size=int(having))
    assert "g" in result.to_dict()["explanation"]["lead_gaps"]
    text = pdf_text(result.to_pdf())
    assert '"test" is higher for' in text
    assert "on average, against" not in text
    stricter = explained(table, min_group_size=int(having) + 1)
    assert "parts" not in json.dumps(stricter.to_dict()["explanation"]["lead_gaps"])
