"""What makes each debiaser that steers the training the method whose name it bears."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from fairlearn import reductions
from scipy.optimize import approx_fprime
from scipy.special import expit, log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from edufair_core.debias.base import Context
from edufair_core.debias.before import label_debias
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.debias.during import descent
from edufair_core.debias.during.reduction import scaled_costs
from edufair_core.debias.steering import Steering
from edufair_core.stats.cutoffs import CutoffRule
from edufair_core.stats.dealing import deal
from tests.support.debiasing import (
    THREE,
    context_of,
    gaps,
    of_class,
    plain_scores,
    rows_of,
)
from tests.support.simulated import calls_to


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "limit"),
    [
        *((f"label-debias-{goal}", 0.03) for goal in ("dp", "eqopp", "eqodds")),
        *((f"reduction-{goal}", 0.08) for goal in ("dp", "eqodds")),
        *((f"fairbatch-{goal}", 0.10) for goal in ("dp", "eqopp", "eqodds")),
        ("adversarial-debiasing", 0.08),
    ],
)
def test_training_methods_close_the_gap_that_they_target(method, limit):
    rows, goal = rows_of(), method.rsplit("-")[-1].replace("debiasing", "eqodds")
    score = CATALOGUE[method]().fit(rows, context_of(rows)).predict(rows.x)
    assert gaps(rows, plain_scores(rows) >= 0.5)[goal] > 0.2
    assert gaps(rows, score >= 0.5)[goal] < limit
    assert roc_auc_score(rows.y, score) > (0.8 if goal == "dp" else 0.84)


@pytest.mark.parametrize("method", ["label-debias-eqopp", "reduction-eqodds"])
def test_loops_act_at_the_studys_cutoff_when_the_outcome_is_rare(method):
    rows = rows_of(10_000, (0.02, 0.04))
    context = context_of(rows, CutoffRule())
    plain, score = plain_scores(rows), CATALOGUE[method]().fit(rows, context).predict(rows.x)
    cutoff = context.cutoff(plain, rows)
    assert 0.01 < (score >= cutoff).mean() < 0.06
    assert (
        gaps(rows, score >= context.cutoff(score, rows))["eqopp"]
        < gaps(rows, plain >= cutoff)["eqopp"] / 2
    )


def test_label_debias_starts_plain_and_favours_the_positives_of_the_underflagged_group():
    rows = rows_of()
    (first, _), (second, _) = islice(
        CATALOGUE["label-debias-dp"]().rounds(rows, context_of(rows)), 2
    )
    assert (first == rows.weight).all()
    assert np.sign(rows.cell_totals(second - 1)).tolist() == [[-1, 1], [1, -1]]


def test_steady_rounds_taken_together_end_where_single_rounds_do(monkeypatch):
    rows, method = rows_of(), CATALOGUE["label-debias-dp"]({"rounds": 60, "step": 0.05})
    together = list(method.rounds(rows, context_of(rows)))
    monkeypatch.setattr(label_debias, "_STEADY", 0)
    singly = list(method.rounds(rows, context_of(rows)))
    assert len(together) < 15 < len(singly) == 60
    assert singly[-1][1] < singly[0][1] / 2
    assert together[-1][1] == pytest.approx(singly[-1][1], abs=0.015)


def test_steering_refits_one_fold_a_round_and_scores_only_unseen_students(monkeypatch):
    rows, fits = rows_of(300), calls_to(monkeypatch, Context, "fit")
    context, heavier = context_of(rows), np.where(rows.y, 3.0, 1.0)
    steering, fold = Steering(rows, context), deal(rows.y, rows.student, 3, 0)
    steering.scores(rows.weight)
    scores = [steering.scores(heavier) for _ in range(5)]
    assert len(fits) == 3 + 3
    unseen = cross_val_predict(
        LogisticRegression(),
        rows.x,
        rows.y,
        cv=PredefinedSplit(fold),
        params={"sample_weight": heavier / heavier.mean()},
        method="predict_proba",
    )
    assert scores[2] == pytest.approx(unseen[:, 1], abs=2e-3)
    assert steering.weight == pytest.approx(heavier)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["label-debias-eqopp", "fairbatch-eqopp"])
def test_trees_are_steered_to_a_narrow_gap_among_new_students(method):
    rows, fresh = rows_of(), rows_of(6000, seed=1)
    context = context_of(rows, learner="lightgbm")
    models = (
        context.fit(rows.x, rows.y, rows.weight),
        CATALOGUE[method]().fit(rows, context),
    )
    before, after = (gaps(fresh, model.predict(fresh.x) >= 0.5)["eqopp"] for model in models)
    assert after < 0.1 < 0.2 < before


@pytest.mark.parametrize("goal", ["dp", "eqodds"])
def test_the_reduction_finds_the_model_of_fairlearns_whole_grid(goal):
    rows, method = rows_of(1000, (0.2, 0.45)), CATALOGUE[f"reduction-{goal}"]()
    ours = method.fit(rows, context_of(rows, CutoffRule(0.35))).members[0]

    class Unscaled(LogisticRegression):
        def fit(self, x, y, sample_weight):
            return super().fit(x, y, sample_weight / sample_weight.mean())

    constraint, (fp, fn) = getattr(reductions, method.moment)(), scaled_costs(0.35, rows)
    constraint.default_objective = lambda: reductions.ErrorRate(costs={"fp": fp, "fn": fn})
    search = reductions.GridSearch(
        Unscaled(tol=1e-8),
        constraint,
        **{name: method.settings[name] for name in ("grid_size", "grid_limit")},
    )
    # fairlearn lays its grid along the first group that it meets.
    ordered = rows.take(np.argsort(-np.bincount(rows.group)[rows.group], kind="stable"))
    search.fit(ordered.x, ordered.y.astype(int), sensitive_features=ordered.group)
    assert search.lambda_vecs_[search.best_idx_].any()
    assert ours.predict(rows.x) == pytest.approx(search.predict_proba(rows.x)[:, 1], abs=2e-3)


def test_the_reductions_mixture_meets_its_bound_for_three_groups():
    rows = rows_of(900, THREE)
    mixture = CATALOGUE["reduction-eqodds"]().fit(rows, context_of(rows))
    votes = np.average(
        [m.predict(rows.x) >= 0.5 for m in mixture.members], axis=0, weights=mixture.shares
    )
    hits, totals = rows.cell_totals(votes), rows.cell_totals()
    assert np.abs(hits / totals - (of_class(hits) / of_class(totals))[:, None]).max() < 0.02


def test_the_reduction_says_when_it_left_the_model_unconstrained():
    rows, notes = rows_of(4000), []
    twice = rows.take(np.tile(np.arange(4000), 2))
    group = np.repeat([0, 1], 4000)
    rows = replace(twice, group=group, x=np.column_stack([twice.x, group]))
    CATALOGUE["reduction-dp"]().fit(rows, context_of(rows, notes=notes))
    assert "unconstrained" in notes[0]


@pytest.mark.parametrize("goal", ["dp", "eqopp", "eqodds"])
def test_fairbatch_moves_its_shares_in_small_steps_on_the_simplex(goal):
    rows, shares = rows_of(rates=THREE), np.full((2, 3), 1 / 3)
    score = plain_scores(rows)
    for _ in range(12):
        before = shares.copy()
        CATALOGUE[f"fairbatch-{goal}"]().move(shares, rows, score, 0.05)
        assert np.abs(shares - before).max() <= 0.05 + 1e-12
        assert shares.sum(axis=1) == pytest.approx(1)
    assert shares.min() == 0
    assert goal != "eqopp" or (shares[0] == 1 / 3).all()


@pytest.mark.parametrize("count", [1, 7, 1024, 9000])
def test_batches_are_numpys_weighted_draws(count):
    weights = np.random.default_rng(1).lognormal(0, 3, count)
    weights[1::3] = 0
    expected = np.random.default_rng(2).choice(
        count, descent.epoch_shape(count), p=weights / weights.sum()
    )
    assert (descent.draw_batches(weights, np.random.default_rng(2)) == expected).all()


def test_adversarial_gradients_match_finite_differences_and_oppose_the_rival():
    rows, rng = rows_of(40, THREE, weighted=True), np.random.default_rng(0)
    x, theta, rival = descent.with_intercept(rows.x), rng.normal(size=4), rng.normal(size=13)

    def own_loss(theta):
        return rows.weight @ np.logaddexp(0, np.where(rows.y, -1, 1) * (x @ theta))

    def rival_loss(theta, rival):
        s = expit((1 + abs(rival[0])) * (x @ theta))
        inputs = np.column_stack([s, s * rows.y, s * ~rows.y, np.ones(40)])
        return (
            -rows.weight
            @ log_softmax(inputs @ rival[1:].reshape(3, 4).T, axis=1)[np.arange(40), rows.group]
        )

    predictor, adversary, helps = descent.adam_state(theta), descent.adam_state(rival), np.zeros(4)
    for row in zip(x, rows.y, rows.group, rows.weight, strict=True):
        descent.add_gradients(predictor, adversary, helps, *row)
    assert predictor[3] == pytest.approx(approx_fprime(theta, own_loss), abs=1e-4)
    assert helps == pytest.approx(approx_fprime(theta, lambda t: rival_loss(t, rival)), abs=1e-4)
    assert adversary[3] == pytest.approx(
        approx_fprime(rival, lambda r: rival_loss(theta, r)), abs=1e-4
    )
    descent.oppose(predictor[3], helps, 0.5)
    assert predictor[3] @ helps == pytest.approx(-0.5 * helps @ helps, abs=1e-9)
