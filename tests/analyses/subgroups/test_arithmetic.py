"""The arithmetic on cells, against the same figures worked out from rows."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import optimize, stats

from benchmarks.subgroup_data import Case
from edufair_core.analyses.subgroups.searching.candidates import list_candidates
from edufair_core.analyses.subgroups.searching.comparison import compare
from edufair_core.analyses.subgroups.searching.likelihood import (
    gap_interval,
    rate_interval,
    studentised_gap,
)
from edufair_core.analyses.subgroups.searching.rows import Rows
from edufair_core.analyses.subgroups.searching.shuffling import highest_chance_scores
from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress
from edufair_core.stats.rates import share_of
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.clusters import Clusters, ReplicateWeights

TABLES = [(30, 50, 200, 900), (10, 10, 300, 1000), (0, 12, 5, 400), (3, 15, 0, 2000)]


def members(candidates):
    return candidates.incidence.toarray().astype(bool)[:, candidates.cell]


def compared(case, replicates=0):
    rng = np.random.default_rng(0)
    columns, (mistake,), design = case.draw(rng)
    weight, clusters = design["weight"], None
    if case.clusters:
        factors = rng.choice([0.5, 1.5], (case.clusters, replicates))[design["cluster"]]
        survey = ReplicateWeights(factors, np.arange(len(weight))) if replicates else None
        clusters = Clusters.of(design["cluster"], survey)
    rows = Rows(weight, weight * mistake.suffered, design["student"], clusters)
    sample = Sample(weight, mistake.suffered, weight, design["student"], clusters)
    return compare(list(columns.values()), rows, 10, Progress()), sample


def test_the_candidates_are_all_large_conjunctions_of_up_to_three_values():
    codes = np.random.default_rng(0).integers(-1, 3, (4, 600))
    expected = {}
    for size in (1, 2, 3):
        for chosen, values in product(combinations(range(4), size), product(range(3), repeat=size)):
            rows = (values == codes[list(chosen)].T).all(axis=1)
            if rows.sum() >= 10:
                asked = dict(zip(chosen, values, strict=True))
                expected[tuple(asked.get(column, -1) for column in range(4))] = rows.tolist()
    candidates = list_candidates(list(codes), 10, Progress())
    listed = zip(candidates.conditions.tolist(), members(candidates).tolist(), strict=True)
    assert {tuple(conditions): rows for conditions, rows in listed} == expected


def test_a_search_too_large_for_the_memory_is_refused():
    codes = np.random.default_rng(0).integers(2, size=(50, 3000))
    with pytest.raises(InputError, match="50 columns have 3,000 combinations"):
        list_candidates(list(codes), 10, Progress())


@pytest.mark.parametrize(("hits", "size", "other_hits", "other_size"), TABLES)
def test_the_studentised_gap_is_the_root_of_the_g_test(hits, size, other_hits, other_size):
    table = [[hits, size - hits], [other_hits, other_size - other_hits]]
    g = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    rates = np.array([hits / size, other_hits / other_size])
    gap = studentised_gap(rates, np.array([size, other_size]))
    assert gap == pytest.approx(np.sign(rates[0] - rates[1]) * np.sqrt(g), abs=1e-6)


@pytest.mark.parametrize(("hits", "size", "other_hits", "other_size"), TABLES)
def test_the_likelihood_falls_by_the_bar_at_each_end(hits, size, other_hits, other_size):
    def likelihood(own, other):
        return stats.binom.logpmf([hits, other_hits], [size, other_size], [own, other]).sum()

    rates = hits / size, other_hits / other_size
    best = likelihood(*rates)
    rate = rate_interval(rates[0], size, 3)
    for end, limit in ((rate.low, 0), (rate.high, 1)):
        if rates[0] == limit:
            assert end == limit
        else:
            assert 2 * (best - likelihood(end, rates[1])) == pytest.approx(9, abs=1e-4)

    gap = gap_interval(rates, (size, other_size), 3)
    assert gap.low < gap.value < gap.high
    for end in (gap.low, gap.high):
        profile = optimize.minimize_scalar(
            lambda other, end=end: -likelihood(other + end, other),
            bounds=(max(0, -end), min(1, 1 - end)),
            options={"xatol": 1e-10},
        )
        assert 2 * (best + profile.fun) == pytest.approx(9, abs=1e-3)


def test_rates_and_sizes_agree_with_the_audits_for_weighted_students_in_several_cells():
    case = Case(
        students=300, values=(2, 3, 3), weight_spread=0.7, rows_each=3, student_likeness=0.5
    )
    comparison, sample = compared(case)
    shares, limited_by_scatter = comparison.shares, 0
    for candidate, inside in enumerate(members(comparison.candidates)):
        for side, rows in enumerate((inside, ~inside)):
            own = sample.take(rows)
            share = share_of(own.outcome, own)
            assert shares.rate[side, candidate] == pytest.approx(share.value)
            assert shares.students[side, candidate] == pytest.approx(own.effective_students)
            assert shares.size[side, candidate] <= share.size + 1e-6
            limited_by_scatter += shares.size[side, candidate] == pytest.approx(share.size)
    assert limited_by_scatter > len(comparison.candidates) / 2


@pytest.mark.parametrize("replicates", [0, 20])
def test_cluster_errors_agree_with_the_audits(replicates):
    case = Case(
        students=900, values=(2, 3, 3), weight_spread=0.5, clusters=25, segregation=(1, 0.5, 0)
    )
    comparison, sample = compared(case, replicates)
    for candidate, inside in enumerate(members(comparison.candidates)):
        own, others = (
            sample.clusters.spread_of_mean(sample.outcome, sample.weight * rows)
            for rows in (inside, ~inside)
        )
        expected = [spread.half_width(3) for spread in (own, others, own - others)]
        assert comparison.cluster_errors.half_widths(candidate, 3) == pytest.approx(expected)
        assert comparison.cluster_errors.clusters[candidate] == (own - others).clusters


@pytest.mark.parametrize("students", [300, 3000])
def test_shuffling_the_cells_counts_is_shuffling_the_rows(students):
    comparison, sample = compared(Case(students=students, values=(2, 2, 3), uneven=True))
    inside = members(comparison.candidates).astype(float)
    shuffled = np.random.default_rng(1).permuted(np.tile(sample.outcome, (999, 1)), axis=1)
    hits, size = inside @ shuffled.T, inside.sum(axis=1, keepdims=True)
    sizes = np.stack([size, students - size])
    gaps = studentised_gap(np.stack([hits, sample.outcome.sum() - hits]) / sizes, sizes)
    by_rows = np.sqrt((gaps.clip(0) ** 2 - comparison.handicap[:, np.newaxis]).clip(0))
    by_cells = highest_chance_scores([comparison], 0, Progress())
    assert stats.ks_2samp(by_rows.max(axis=0), by_cells).pvalue > 0.01
