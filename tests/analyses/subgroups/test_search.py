"""What the search names, and what it does not."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.subgroup_data import Case
from benchmarks.subgroups import oulad_search
from edufair_core.analyses.subgroups import Mistake, search_subgroups
from edufair_core.runtime.progress import CancelledError, Progress

SMALL = Case(students=400, values=(2, 2, 3), segregation=(0, 0, 0))


def uniform_columns(count, values=(3, 3, 3, 3)):
    rng = np.random.default_rng(0)
    return {name: rng.integers(own, size=count) for name, own in zip("abcd", values, strict=False)}


def missed(chance):
    suffered = np.random.default_rng(1).random(len(chance)) < chance
    return [Mistake("missed", np.ones(len(chance), dtype=bool), suffered)]


def named(search):
    return [subgroup.where for subgroup in search.found]


@pytest.mark.parametrize("conditions", [1, 2, 3])
def test_a_planted_subgroup_is_named_once_and_without_its_restatements(conditions):
    case = Case(students=6000, planted=conditions, excess=0.3)
    assert named(case.search(0)) == [case.where]


def test_separate_subgroups_are_all_named_with_the_worst_first():
    c = uniform_columns(20_000)
    small = (c["b"] == 1) & (c["c"] == 1) & (c["d"] == 1)
    chance = np.where(small, 0.8, np.where(c["a"] == 0, 0.4, 0.2))
    assert named(search_subgroups(c, missed(chance))) == [{"b": 1, "c": 1, "d": 1}, {"a": 0}]


def test_a_part_that_is_worse_than_the_rest_of_a_finding_is_named_too():
    c = uniform_columns(20_000)
    chance = 0.2 + 0.2 * (c["a"] == 0) + 0.2 * ((c["a"] == 0) & (c["b"] == 0))
    assert named(search_subgroups(c, missed(chance))) == [{"a": 0, "b": 0}, {"a": 0}]


def test_copies_and_near_copies_of_a_column_add_no_finding():
    c = uniform_columns(6000, (3, 3, 20))
    c |= {"copy": c["a"], "near": np.where(c["c"] == 0, c["b"], c["a"])}
    assert named(search_subgroups(c, missed(0.2 + 0.3 * (c["a"] == 0)))) == [{"a": 0}]


def test_the_figures_are_those_of_the_students_who_can_suffer_the_mistake():
    case = Case(planted=2, excess=0.4, two_mistakes=True, weight_spread=0.5, rows_each=2)
    columns, mistakes, design = case.draw(np.random.default_rng(0))
    search = search_subgroups(columns, mistakes, **design)
    assert {subgroup.metric for subgroup in search.found} == {"missed", "flagged"}
    for subgroup in search.found + search.within_chance:
        mistake = next(own for own in mistakes if own.metric == subgroup.metric)
        inside = subgroup.members(columns)
        own, others = (
            np.average(mistake.suffered, weights=design["weight"] * (rows & mistake.can_suffer))
            for rows in (inside, ~inside)
        )
        assert subgroup.n == len(set(design["student"][inside & mistake.can_suffer]))
        values = subgroup.rate.value, subgroup.others.value, subgroup.gap.value
        assert values == pytest.approx((own, others, own - others))


@pytest.mark.slow
@pytest.mark.parametrize("clusters", [0, 40])
def test_list_interval_and_p_value_agree_on_what_is_beyond_chance(clusters):
    case = replace(SMALL, planted=2, excess=0.16, clusters=clusters)
    searches = [case.search(seed) for seed in range(20)]
    assert 0 < sum(bool(search.found) for search in searches) < 20
    for search in searches:
        assert len(search.found + search.within_chance) > 0
        assert all(s.adjusted_p_value <= 0.05 and s.gap.low > 0 for s in search.found)
        assert all(s.adjusted_p_value > 0.05 and s.gap.covers(0) for s in search.within_chance)


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    [
        replace(SMALL, two_mistakes=True),
        replace(SMALL, rate=0.02, weight_spread=1),
        replace(SMALL, students=200, rows_each=4, student_likeness=0.9),
        replace(SMALL, clusters=20, cluster_likeness=0.4, segregation=(1, 0.8, 0)),
    ],
    ids=["two mistakes", "rare and weighted", "repeated students", "clusters"],
)
def test_without_a_gap_a_subgroup_is_seldom_named(case):
    assert np.mean([bool(case.search(seed).found) for seed in range(80)]) <= 0.075


@pytest.mark.slow
def test_the_winners_interval_covers_its_true_gap_although_its_estimate_is_inflated():
    case = replace(SMALL, planted=3, excess=0.2)
    searches = [case.search(seed) for seed in range(60)]
    gaps = [s.gap for search in searches for s in search.found if s.where == case.where]
    assert np.mean([gap.value for gap in gaps]) > 0.25
    assert np.mean([gap.covers(0.2) for gap in gaps]) >= 0.9


def test_copying_every_row_of_a_student_adds_no_evidence():
    columns = uniform_columns(900)
    (mistake,) = missed(0.3 + 0.2 * (columns["a"] == 0))
    student = np.repeat(np.arange(900), 3)
    copied = search_subgroups(
        {name: codes[student] for name, codes in columns.items()},
        [Mistake("missed", mistake.can_suffer[student], mistake.suffered[student])],
        student=student,
    ).found[0]
    once = search_subgroups(columns, [mistake]).found[0]
    assert (copied.where, copied.n) == (once.where, once.n)
    assert copied.gap.low == pytest.approx(once.gap.low)


@pytest.mark.parametrize(("schools", "judged"), [(1, False), (2, False), (8, True)])
def test_a_subgroup_in_one_or_two_clusters_is_not_judged(schools, judged):
    school = np.arange(4000) % 40
    columns = {"a": (school < schools).astype(int)}
    search = search_subgroups(columns, missed(0.1 + 0.8 * columns["a"]), cluster=school)
    assert (search.candidates, named(search)) == ((2, [{"a": 1}]) if judged else (0, []))


def test_replicate_weights_take_the_place_of_the_jackknife():
    columns = uniform_columns(2000, (2,))
    (mistake,) = mistakes = missed(0.3 + 0.15 * columns["a"])
    calm = np.ones((2000, 20))
    wild = np.where((mistake.suffered & (columns["a"] == 1))[:, np.newaxis], [0.5, 1.5] * 10, 1)
    assert named(search_subgroups(columns, mistakes, replicate_factors=calm)) == [{"a": 1}]
    assert not search_subgroups(columns, mistakes, replicate_factors=wild).found


@pytest.mark.parametrize(("students", "expected"), [(9, []), (10, [{"a": 1}])])
def test_ten_students_who_can_suffer_the_mistake_are_needed(students, expected):
    student = np.repeat(np.arange(500), 2)
    columns = {"a": (student < 50).astype(int)}
    mistake = Mistake("missed", (student < students) | (student >= 50), student < 70)
    assert named(search_subgroups(columns, [mistake], student=student)) == expected


@pytest.mark.parametrize(("can_suffer", "suffered"), [(False, False), (True, False), (True, True)])
def test_nothing_is_named_if_everybody_is_treated_alike(can_suffer, suffered):
    mistake = Mistake("missed", np.full(300, can_suffer), np.full(300, suffered))
    search = search_subgroups(uniform_columns(300), [mistake], cluster=np.arange(300) % 10)
    assert search.found + search.within_chance == ()


def test_the_seed_fixes_the_result():
    assert SMALL.search(3) == SMALL.search(3)


def test_the_search_can_be_cancelled():
    progress = Progress()
    progress.cancelled.set()
    with pytest.raises(CancelledError):
        search_subgroups(uniform_columns(300), missed(np.full(300, 0.3)), progress=progress)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"columns": {}}, "at least one column"),
        ({"columns": {"a": np.zeros(50)}}, 'codes of "a"'),
        ({"mistakes": missed(np.zeros(50)) * 2}, "metric of its own"),
        ({"mistakes": [Mistake("missed", np.ones(50, int), np.ones(50, int))]}, "booleans"),
        ({"weight": np.full(50, np.nan)}, "finite"),
        ({"student": np.arange(49)}, "equally long"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    arguments = {"columns": uniform_columns(50), "mistakes": missed(np.zeros(50))}
    with pytest.raises(ValueError, match=message):
        search_subgroups(**arguments | change)


@pytest.mark.usefixtures("shared")
def test_oulad_misses_one_region_and_qualification_most():
    values, search = oulad_search()
    worst = search().found[0]
    where = {name: values[name][code] for name, code in worst.where.items()}
    assert where == {"highest_education": "A Level or Equivalent", "region": "Ireland"}
    assert (worst.rate.value, worst.others.value) == pytest.approx((0.59, 0.32), abs=0.005)
