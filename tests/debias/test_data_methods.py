"""What makes each debiaser that changes the training rows the method whose name it bears."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from edufair_core.debias.after.borderline import borderline_order
from edufair_core.debias.before.fair_balance import best_clusters, silhouettes
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.stats.association import cramers_v, duchers_z, effective_number
from tests.support.debiasing import (
    THREE,
    applied,
    context_of,
    counts,
    of_class,
    of_group,
    plain_scores,
    rows_of,
)


def group_given_class(p):
    return p / of_class(p)[:, None]


def class_given_group(p):
    return p / of_group(p)


@pytest.mark.parametrize(
    ("method", "achieved", "wanted", "unchanged"),
    [
        ("balanced-class", of_class, 1 / 2, [group_given_class]),
        ("cb-class", class_given_group, 1 / 2, [of_group]),
        ("balanced-demo", of_group, 1 / 3, [class_given_group]),
        ("independence", duchers_z, 0, [of_class, of_group]),
        ("cb-demo", group_given_class, 1 / 3, [of_class]),
        ("cb-joint", np.asarray, 1 / 6, []),
    ],
)
def test_closed_form_weights(method, achieved, wanted, unchanged):
    rows = rows_of(rates=THREE, weighted=True)
    before, after = (r.cell_totals() / rows.weight.sum() for r in (rows, applied(method, rows)))
    assert after.sum() == pytest.approx(1, abs=1e-12)
    assert achieved(after) == pytest.approx(wanted, abs=1e-12)
    for margin in unchanged:
        assert margin(after) == pytest.approx(margin(before), abs=1e-12)


def test_the_data_measures_agree_with_the_weights_that_remove_them():
    rows = rows_of(rates=THREE)
    assert cramers_v(applied("independence", rows).cell_totals()) == pytest.approx(0, abs=1e-9)
    assert effective_number(
        of_group(applied("balanced-demo", rows).cell_totals())
    ) == pytest.approx(3)


@pytest.mark.parametrize("method", ["smote-class", "smote-demo", "smote-joint"])
def test_smote_reaches_its_targets_and_keeps_codes_and_real_rows(method):
    rows, rng = rows_of(600, THREE, weighted=True), np.random.default_rng(0)
    code, one_hot = rng.integers(1, 4, (600, 1)), np.eye(3)[rng.integers(3, size=600)]
    rows = replace(rows, x=np.hstack([rows.x, code, one_hot]), category_spans=(slice(4, 7),))
    grown, before = applied(method, rows), counts(rows)
    if method == "smote-class":
        assert of_class(counts(grown)).tolist() == [of_class(before).max()] * 2
    else:
        assert (
            counts(grown) == before.max(axis=1 if method == "smote-demo" else None, keepdims=True)
        ).all()
    assert (grown.x[:600] == rows.x).all()
    assert set(grown.x[:, 3]) == {1, 2, 3}
    assert set(grown.x[:, 4:].ravel()) == {0, 1}
    assert (grown.x[:, 4:].sum(axis=1) == 1).all()
    assert (grown.weight == rows.weight[grown.student]).all()
    assert len(np.unique(grown.x[:, 0])) > 0.99 * len(grown)
    old, new = (r.y if method == "smote-class" else r.cell for r in (rows, grown))
    for stratum in np.unique(old):
        assert (
            np.ptp(grown.x[new == stratum], axis=0) == np.ptp(rows.x[old == stratum], axis=0)
        ).all()


@pytest.mark.parametrize("size", [1, 2, 4])
def test_smote_copes_with_a_cell_smaller_than_its_neighbourhood(size):
    rows, notes = rows_of(200), []
    rows = rows.take(
        np.concatenate(
            [cell[: size if i == 2 else None] for i, cell in enumerate(rows.cell_members())]
        )
    )
    grown = CATALOGUE["smote-joint"]().apply(rows, context_of(rows, notes=notes))
    assert np.ptp(counts(grown)) == 0
    assert bool(notes) == (size == 1)


def test_uniform_sampling_draws_real_rows_to_independent_cells():
    rows = rows_of(rates=THREE, weighted=True)
    drawn, shares = applied("uniform-sampling", rows), rows.cell_totals() / rows.weight.sum()
    assert np.abs(counts(drawn) - 2000 * np.outer(of_class(shares), of_group(shares))).max() <= 0.5
    assert (drawn.x == rows.x[drawn.student]).all()
    assert (drawn.weight == 1).all()
    assert rows.weight[drawn.student].mean() > 1.15 * rows.weight.mean()


def test_fair_balance_balances_each_cluster_and_ignores_the_group():
    rows = rows_of(800)
    balanced = applied("fair-balance", rows)
    cluster, silhouette = best_clusters(rows.x, context_of(rows))
    assert silhouette[balanced.student].min() >= np.quantile(silhouette, 0.25) - 1e-3
    for index in np.unique(cluster):
        assert balanced.y[cluster[balanced.student] == index].mean() in (0, 0.5, 1)
    shuffled = applied("fair-balance", replace(rows, group=rows.group[::-1]))
    assert (shuffled.x == balanced.x).all()
    assert (shuffled.y == balanced.y).all()
    (ours,) = silhouettes(rows.x, [cluster], np.arange(800))
    assert ours == pytest.approx(silhouette_samples(rows.x, cluster), abs=1e-6)


@pytest.mark.parametrize("weighted", [False, True])
def test_massaging_flips_a_borderline_prefix_until_rates_are_equal(weighted):
    rows = rows_of(rates=THREE, weighted=weighted)
    massaged, totals = applied("massaging", rows), rows.cell_totals()
    wanted = of_group(totals) * of_class(totals)[1] / totals.sum()
    assert np.abs(massaged.cell_totals()[1] - wanted).max() <= rows.weight.max() / 2
    assert massaged.x is rows.x
    flipped, doubt = massaged.y != rows.y, np.abs(plain_scores(rows) - rows.y)
    for cell in rows.cell_members():
        assert doubt[cell][flipped[cell]].min(initial=1) >= doubt[cell][~flipped[cell]].max()


def test_preferential_sampling_drops_and_copies_borderline_prefixes():
    rows = rows_of(rates=THREE)
    sampled, before = applied("preferential-sampling", rows), counts(rows)
    assert (counts(sampled) == np.round(np.outer(of_class(before), of_group(before)) / 2000)).all()
    assert (sampled.y == rows.y[sampled.student]).all()
    times = np.bincount(sampled.student, minlength=2000)
    for order in borderline_order(rows, 0):
        assert (np.diff(np.abs(times[order] - 1)) <= 0).all()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("alpha", [1.0, 0.3])
def test_the_correlation_remover_shrinks_differences_in_mean(weighted, alpha):
    def offsets(r):
        means = [np.average(r.x, axis=0, weights=r.weight * (r.group == g)) for g in range(3)]
        return means - np.average(rows.x, axis=0, weights=rows.weight)

    rows = rows_of(rates=THREE, weighted=weighted)
    removed = applied("correlation-remover", rows, alpha=alpha)
    assert offsets(removed) == pytest.approx((1 - alpha) * offsets(rows), abs=1e-10)
