"""The one judgement of a remedy, with each way in which it once went wrong."""

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.real_data import DROPOUT, OULAD
from edufair_core import audit, compare, read_table
from edufair_core.auditing.change import before_and_after
from edufair_core.auditing.exports.tables import gap_changes_table
from edufair_core.auditing.judging.judgement import Shortfall
from edufair_core.auditing.sentences import change
from edufair_core.runtime.progress import Progress
from tests.support.simulated import SCORED, TRAINED, scored, stereotyped

FIXED = SCORED.updated(use="support", cutoff=0.5, resamples=200)


def with_misses(sizes, missed):
    """Half of each group fails, and the score misses exactly these shares of them."""
    table = scored(sizes).assign(y=lambda own: own.index % 2)
    place = table.groupby(["g", "y"]).cumcount() / (table["g"].map(sizes) / 2)
    found = np.where(table["y"] == 1, place >= table["g"].map(missed), place < 0.1)
    return table.assign(score=np.where(found, 0.6, 0.1) + 0.3 * place)


def changed(sizes, before, after):
    audits = (audit(with_misses(sizes, own), FIXED).main.original for own in (before, after))
    return before_and_after(*audits, Progress()).attributes[0]


def test_places_that_move_from_a_small_group_to_a_large_one_are_a_reallocation():
    sizes = {"many": 9000, "few": 600}
    found = changed(sizes, {"many": 0.4, "few": 0.25}, {"many": 0.39, "few": 0.4}).judgement
    assert [side.counts.more_found for side in found.sides] == [45, -45]
    assert (found.reallocates, found.levelled) == (True, "")
    assert found.shortfall(FIXED.updated(max_auc_loss=0.5), 1) is None
    assert change.price(found).endswith("; as many in all.")


def test_a_gap_that_closes_with_no_gain_levels_down():
    sizes = {"a": 2000, "b": 2000}
    found = changed(sizes, {"a": 0.4, "b": 0.2}, {"a": 0.4, "b": 0.4}).judgement
    assert found.shortfall(FIXED, 1) == Shortfall.LEVELS_DOWN
    assert "finds as many" in change.price(found)
    assert "200 fewer in all, with 200 fewer flagged" in change.price(found)


def test_a_gap_that_is_reversed_is_told_so_and_not_recommended():
    sizes = {"a": 4000, "b": 4000}
    found = changed(sizes, {"a": 0.42, "b": 0.2}, {"a": 0.28, "b": 0.34}).judgement
    assert found.shortfall(FIXED, 1) == Shortfall.OVERSHOOTS
    assert "from 22.0 to 6.0 points the other way" in change.gap_sentence(found)


def test_a_gap_that_is_closed_exactly_is_narrower_even_where_it_was_barely_shown():
    found = changed({"a": 500, "b": 500}, {"a": 0.4, "b": 0.3}, {"a": 0.352, "b": 0.352})
    assert found.others[0].group.gaps["fnr_difference"].estimate.high > 0.01
    assert found.judgement.gap.verdict == found.others[0].gaps["fnr_difference"].verdict == "better"
    assert found.judgement.gap.p_value < 0.001


def test_an_interval_that_leaves_out_zero_beside_no_verdict_has_its_reason():
    found = changed({"a": 120, "b": 120}, {"a": 0.45, "b": 0.3}, {"a": 0.3, "b": 0.3})
    gap = found.judgement.gap
    assert (gap.verdict, gap.change.high < 0, found.judgement.levelled) == ("unclear", True, "")
    assert change.gap_sentence(found.judgement).endswith("the gap itself could have been chance.")
    table = gap_changes_table(found, ["fnr_difference"])
    assert table["Result"].tolist() == ["Unclear: the gap itself could have been chance"]


def test_closing_one_pair_is_not_enough_while_a_third_group_is_left_behind():
    sizes, before = dict.fromkeys("abc", 3000), {"a": 0.42, "b": 0.4, "c": 0.2}
    found = changed(sizes, before, before | {"a": 0.2}).judgement
    assert (found.size_after, found.largest_left) == pytest.approx((0, 0.2))
    assert found.shortfall(FIXED, 1) == Shortfall.TOO_LITTLE


def test_the_counts_are_those_of_the_flags():
    table, study = stereotyped(600), TRAINED.updated(use="support")
    before = audit(table, study).predictions()["flagged"]
    result = audit(table, study.updated(debias=["massaging"]))
    after, failed = result.predictions()["flagged"], table["y"] == 1
    for group, counts in result.to_dict()["debias"]["students"]["g"].items():
        own = table["g"] == int(group)
        assert counts == {
            "missed_before": (own & failed & ~before).sum(),
            "missed_after": (own & failed & ~after).sum(),
            "newly_flagged": (own & after & ~before).sum(),
            "no_longer_flagged": (own & before & ~after).sum(),
        }


def test_a_remedy_that_narrows_the_lead_gap_says_that_it_widens_another():
    table = scored({"a": 1500, "b": 1500})
    table["score"] = expit(np.log(table["score"] / (1 - table["score"])) - (table["g"] == "a"))
    table.loc[table["y"] == 0, "score"] = scored({"a": 1500, "b": 1500})["score"]
    found = audit(table, SCORED.updated(use="support", debias=["group-cutoffs"]))
    assert any(text.startswith("It widens the gap in wrong flags") for text in found.findings)


@pytest.mark.slow
def test_levelling_down_is_said_only_of_a_gap_that_narrowed(shared):
    study = DROPOUT[1].updated(debias=["independence"], debias_for="Scholarship holder")
    found = audit(read_table(DROPOUT[0]), study.updated(resamples=200)).to_dict()
    for own in found["debias"]["change"]["attributes"].values():
        assert not own["levels_down"] or own["judgement"]["verdict"] == "better"
    assert not any("levels down" in text for text in found["findings"])


@pytest.mark.slow
def test_on_oulad_by_disability_group_cutoffs_come_before_a_method_that_leaves_most(shared):
    table = read_table(OULAD[0]).drop_duplicates("id_student")
    study = OULAD[1].updated(use="support", groups=["disability"], resamples=200)
    found = compare(table, study, methods=["independence", "group-cutoffs"], jobs=1).to_dict()
    row = found["methods"][1]
    assert (row["levels_down"], row["reallocates"]) == (False, True)
    assert found["recommended"][0] == "group-cutoffs"


def test_a_remedy_that_loses_more_students_in_all_than_it_helps_is_not_recommended():
    sizes = {"many": 9000, "few": 600}
    found = changed(sizes, {"many": 0.2, "few": 0.4}, {"many": 0.24, "few": 0.25}).judgement
    assert found.shortfall(FIXED.updated(max_auc_loss=0.5), 1) == Shortfall.LOSES_STUDENTS
    reason = change.shortfall_clause(found, Shortfall.LOSES_STUDENTS, FIXED)
    assert reason.startswith("it misses 135 more students in all, to help 45 of the")
