"""Which subgroups may be exported, and an attempt to subtract from those that are."""

from itertools import combinations, product

import numpy as np
import pytest

from edufair_core.analyses.subgroups import Mistake, Subgroup, exportable_subgroups
from edufair_core.stats.uncertainty.estimate import Estimate

LEAST = 10


def subgroup(**where):
    return Subgroup(where, "missed", 0, Estimate(), Estimate(), Estimate(), 0.0)


def school(cells):
    """Make the columns and outcomes from the failing and passing students of each cell."""
    rows = [
        (*cell, failed)
        for cell, counts in cells.items()
        for failed, count in zip((1, 0), counts, strict=True)
        for _ in range(count)
    ]
    *codes, outcome = np.array(rows).T
    return dict(zip("abc", codes, strict=False)), outcome


def exported(cells, offered, published=None, least=LEAST, rows_each=1):
    columns, outcome = school(cells)
    student = np.repeat(np.arange(len(outcome)), rows_each)
    columns, outcome = {name: codes[student] for name, codes in columns.items()}, outcome[student]
    kept = exportable_subgroups(
        [subgroup(**where) for where in offered],
        columns,
        [Mistake("missed", outcome == 1, outcome == 1)],
        published=list(columns.values()) if published is None else published(columns),
        outcome=outcome,
        min_group_size=least,
        student=student,
    )
    return [own.where for own in kept]


def grid(*shape, **special):
    """Every cell has 30 failing and 30 passing students, but those named like `c01`."""
    cells = dict.fromkeys(product(*map(range, shape)), (30, 30))
    return cells | {tuple(map(int, name[1:])): counts for name, counts in special.items()}


@pytest.mark.parametrize("rows_each", [1, 3])
@pytest.mark.parametrize(
    ("counts", "allowed"), [((10, 1), True), ((9, 30), False), ((30, 0), False)]
)
def test_a_subgroup_needs_enough_students_and_both_outcomes(counts, allowed, rows_each):
    kept = exported(grid(3, 3, c00=counts), [{"a": 0, "b": 0}], rows_each=rows_each)
    assert bool(kept) == allowed


def test_an_outcome_that_nearly_everybody_has_is_no_secret():
    cells = dict.fromkeys(grid(3, 3), (50, 3)) | {(0, 0): (50, 0)}
    assert exported(cells, [{"a": 0, "b": 0}])


@pytest.mark.parametrize(
    ("rest", "allowed"),
    [((10, 10), True), ((4, 4), False), ((1, 40), False), ((40, 0), False), ((0, 40), False)],
)
def test_the_rest_of_a_published_group_is_protected(rest, allowed):
    assert bool(exported(grid(3, 2, c01=rest), [{"a": 0, "b": 0}])) == allowed


def test_the_rest_of_the_total_is_protected():
    assert not exported({(0,): (90, 90), (1,): (3, 3)}, [{"a": 0}], published=lambda _: [])


def test_a_small_cell_in_neither_of_the_subgroups_groups_is_protected():
    # The cell (1, 1) is the total, less the groups a = 0 and b = 0, plus the subgroup.
    assert not exported(grid(2, 2, c11=(3, 3)), [{"a": 0, "b": 0}])


def test_of_two_subgroups_that_differ_by_a_few_the_first_is_kept():
    cells, wide, narrow = grid(3, 3, 2, c001=(3, 3)), {"a": 0, "b": 0}, {"a": 0, "b": 0, "c": 0}
    assert exported(cells, [wide, narrow]) == [wide]
    assert exported(cells, [narrow, wide]) == [narrow]


def test_published_cells_of_the_intersection_count():
    def with_one_cell(columns):
        shown = (columns["a"] == 0) & (columns["b"] == 0) & (columns["c"] == 0)
        return [*columns.values(), np.where(shown, 0, -1)]

    cells, offered = grid(3, 3, 2, c001=(3, 3)), [{"a": 0, "b": 0}]
    assert exported(cells, offered)
    assert not exported(cells, offered, with_one_cell)


def test_a_leak_that_needs_halving_is_found():
    # The groups a = 0 and b = 0, less the subgroup c = 0, count the first cell twice.
    cells = {(0, 0, 1): (7, 7), (0, 1, 0): (30, 30), (1, 0, 0): (30, 30), (1, 1, 1): (30, 30)}
    assert not exported(cells, [{"c": 0}], lambda columns: [columns["a"], columns["b"]])


def test_tiny_groups_elsewhere_do_not_withhold_a_subgroup_that_is_just_large_enough():
    cells = grid(4, 3, c00=(11, 11), c30=(1, 9), c31=(1, 9), c32=(1, 9))
    assert exported(cells, [{"a": 0, "b": 0}])


def test_a_least_size_of_one_withholds_nothing():
    assert exported(grid(2, 2, c00=(1, 0)), [{"a": 0, "b": 0}], least=1)


def solvable(cells, sets):
    """Try every union of cells, and return the exposed ones that the sets' figures determine."""
    codes, counts = np.array(list(cells)), np.array(list(cells.values()))
    known = np.array(
        [[all(cell["abc".index(n)] == v for n, v in own.items()) for cell in codes] for own in sets]
    )
    unions = np.array(list(product((0, 1), repeat=len(codes))))[1:]
    failing, passing = (unions @ counts).T
    of_everybody = (failing + passing < LEAST) | (failing == 0) | (passing == 0)
    of_failing = (failing > 0) & (failing < LEAST)
    leaks = set()
    for view, (seen, exposed) in enumerate(
        [(counts.sum(axis=1) > 0, of_everybody), (counts[:, 0] > 0, of_failing)]
    ):
        equations, wanted = known[:, seen].T.astype(float), unions[exposed][:, seen].T
        misfit = equations @ np.linalg.lstsq(equations, wanted)[0] - wanted
        leaks |= {(view, *own) for own in wanted.T[np.abs(misfit).max(axis=0) < 1e-8].tolist()}
    return leaks


@pytest.mark.slow
def test_no_small_set_follows_from_what_is_exported():
    values = {"a": 2, "b": 2, "c": 3}
    groups = [{}, *({name: code} for name, count in values.items() for code in range(count))]
    conjunctions = [
        dict(zip(names, codes, strict=True))
        for size in (2, 3)
        for names in combinations(values, size)
        for codes in product(*(range(values[name]) for name in names))
    ]
    kept_in_all, unguarded_leaks = 0, 0
    for seed in range(25):
        rng = np.random.default_rng(seed)
        cells = {
            cell: (int(rng.choice([0, 2, 6, 12, 25, 40])), int(rng.choice([1, 20, 30])))
            for cell in product(*map(range, values.values()))
        }
        offered = [conjunctions[index] for index in rng.choice(len(conjunctions), 8, replace=False)]
        kept, before = exported(cells, offered), solvable(cells, groups)
        assert solvable(cells, groups + kept) == before
        kept_in_all += len(kept)
        unguarded_leaks += solvable(cells, groups + offered) != before
    assert unguarded_leaks > 20
    assert kept_in_all > 50
