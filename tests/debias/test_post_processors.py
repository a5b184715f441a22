"""What makes each debiaser that adjusts a finished model the method whose name it bears."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.stats.cutoffs import CutoffRule
from tests.support.debiasing import (
    THREE,
    applicants,
    context_of,
    gaps,
    of_group,
    plain_scores,
    rows_of,
)


@pytest.mark.parametrize("errors", ["fpr", "fnr", "weighted"])
def test_calibrated_eqodds_raises_each_groups_cost_to_the_highest(errors):
    rows = rows_of(rates=(0.4, 0.45, 0.5), weighted=True)
    score = plain_scores(rows)
    lottery = CATALOGUE[f"calibrated-eqodds-{errors}"]().fit(rows, score, context_of(rows))
    base, share = np.array(lottery.base_rates), np.array(lottery.shares)
    expected = (1 - share[rows.group]) * score + (share * base)[rows.group]
    fp, fn = rows.cell_totals(np.abs(expected - rows.y)) / rows.cell_totals()
    cost = {"fpr": fp, "fnr": fn, "weighted": (1 - base) * fp + base * fn}[errors]
    assert 0 == share.min() < share.max() < 1
    assert np.ptp(cost) < 1e-12
    drawn = lottery.scores(score, applicants(rows))
    assert ((drawn == score) | (drawn == base[rows.group])).all()
    assert (drawn != score).mean() == pytest.approx(share[rows.group].mean(), abs=0.03)


def test_calibrated_eqodds_says_when_a_whole_group_gets_one_score():
    rows, notes = rows_of(rates=(0.2, 0.7)), []
    CATALOGUE["calibrated-eqodds-fnr"]().fit(
        rows, plain_scores(rows), context_of(rows, notes=notes)
    )
    assert "Everyone in b got the same score" in notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("divergence", ["cross-entropy", "kl"])
@pytest.mark.parametrize("rates", [(0.35, 0.6), THREE])
def test_fair_projection_solves_its_constrained_problem(divergence, rates):
    rows = rows_of(60, rates)
    p = (plain_scores(rows) + 1e-4) / (1 + 2e-4)
    method = CATALOGUE["fair-projection"]({"mode": "known", "divergence": divergence})
    found = method.fit(rows, plain_scores(rows), context_of(rows)).scores(
        plain_scores(rows), applicants(rows)
    )

    def slack(h):
        room = []
        for belief, right in ((1 - p, 1 - h), (p, h)):
            overall = np.average(right, weights=belief)
            for group in range(rows.groups):
                own = np.average(right, weights=belief * (rows.group == group))
                room += [1.01 * overall - own, own - 0.99 * overall]
        return np.array(room)

    def distance(h):
        a, b = (h, p) if divergence == "kl" else (p, h)
        return np.mean(a * np.log(a / b) + (1 - a) * np.log((1 - a) / (1 - b)))

    direct = minimize(
        distance,
        p,
        method="SLSQP",
        bounds=[(1e-6, 1 - 1e-6)] * 60,
        constraints={"type": "ineq", "fun": slack},
        options={"ftol": 1e-13, "maxiter": 500},
    )
    assert slack(p).min() < -0.01
    assert slack(found).min() > -1e-4
    assert found == pytest.approx(direct.x, abs=1e-3)


def test_fair_projection_needs_no_group_and_leaves_scores_that_comply():
    rows = rows_of()
    score, blind = plain_scores(rows), replace(applicants(rows), group=np.full(2000, -1))
    strict, lax = (
        CATALOGUE["fair-projection"]({"alpha": alpha})
        .fit(rows, score, context_of(rows))
        .scores(score, blind)
        for alpha in (0.01, 0.9)
    )
    assert gaps(rows, strict >= 0.5)["eqopp"] < 0.06
    assert lax == pytest.approx(score, abs=1e-4)


@pytest.mark.parametrize(
    ("use", "event"), [("support", [1]), ("sanction", [0]), ("opportunity", [0, 1])]
)
def test_group_cutoffs_equalise_the_lead_rate_at_the_same_capacity(use, event):
    rows = rows_of(rates=THREE, weighted=True)
    score, context = plain_scores(rows), context_of(rows, CutoffRule(share=0.3), use=use)
    fitted = CATALOGUE["group-cutoffs"]().fit(rows, score, context)
    flagged = score >= fitted.cutoffs(applicants(rows))
    assert (
        np.ptp(of_group(rows.cell_totals(flagged)[event]) / of_group(rows.cell_totals()[event]))
        < 0.015
    )
    assert np.average(flagged, weights=rows.weight) == pytest.approx(0.3, abs=0.01)
    assert fitted.scores(score, applicants(rows)) is score


def test_randomised_cutoffs_equalise_both_errors_even_for_a_rare_outcome():
    rows = rows_of(20_000, (0.02, 0.04))
    score, method = plain_scores(rows), CATALOGUE["group-cutoffs"]({"equalise": "both errors"})
    flagged = score >= method.fit(rows, score, context_of(rows)).cutoffs(applicants(rows))
    assert gaps(rows, flagged)["eqodds"] < 0.04
    assert flagged[rows.y].mean() > 0.5
    assert method.described().draws_lots
