import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from sklearn.metrics import roc_auc_score

from edufair_core.stats import density, roc
from edufair_core.stats.cutoffs import CutoffRule
from edufair_core.stats.rates import confusion_by_cutoff, rate_of
from edufair_core.stats.roc import aucs_of
from edufair_core.stats.uncertainty import proportions
from edufair_core.stats.uncertainty.estimate import holm
from edufair_core.stats.uncertainty.proportions import Proportion
from edufair_core.stats.uncertainty.resampling import Redraws, area_between
from tests.support.simulated import sample

ROWS = st.lists(
    st.tuples(st.integers(0, 8), st.booleans(), st.integers(1, 4)), min_size=2, max_size=25
).filter(lambda rows: len({outcome for _, outcome, _ in rows}) == 2)


def curve(rows):
    return roc.roc_curve(sample(*zip(*rows, strict=True)))


def ranked(*labels):
    return roc.roc_curve(sample(-np.arange(len(labels)), labels))


@pytest.mark.parametrize(
    ("a", "b", "area"),
    [
        (ranked(1, 0, 0, 1), ranked(0, 1, 1, 0), 0.5),
        (ranked(1, 0, 0, 1), roc.roc_curve(sample([1, 1], [0, 1])), 0.25),
        (ranked(1, 1, 0, 0), ranked(0, 0, 1, 1), 1.0),
        (ranked(1, 0, 1, 0), ranked(1, 1, 0, 0), 0.25),
        (ranked(1, 0, 1, 0), ranked(1, 1, 0, 0, 1, 1, 0, 0), 0.0),
    ],
)
def test_abroca_matches_cases_worked_by_hand(a, b, area):
    assert roc.abroca(a, b) == pytest.approx(area)


@given(ROWS, ROWS)
def test_abroca_matches_a_fine_grid_over_scikit_learns_curves(a, b):
    grid = (np.arange(50_000) + 0.5) / 50_000
    heights = []
    for score, outcome, weight in (zip(*rows, strict=True) for rows in (a, b)):
        fpr, tpr, _ = sk.roc_curve(outcome, score, sample_weight=weight, drop_intermediate=False)
        heights.append(np.interp(grid, fpr, tpr))
    assert roc.abroca(curve(a), curve(b)) == pytest.approx(
        abs(heights[0] - heights[1]).mean(), abs=1e-4
    )


@given(ROWS, ROWS)
def test_abroca_is_symmetric_bounded_and_blind_to_the_scale_of_scores(a, b):
    area = roc.abroca(curve(a), curve(b))
    assert area == pytest.approx(roc.abroca(curve(b), curve(a)))
    assert abs(curve(a).auc - curve(b).auc) - 1e-12 <= area <= 1 + 1e-12
    stretched = [(np.exp(score) - 7, outcome, weight) for score, outcome, weight in a]
    assert roc.abroca(curve(stretched), curve(b)) == pytest.approx(area)


@given(ROWS, ROWS)
def test_a_weight_counts_like_repeated_rows(a, b):
    repeated = [(score, outcome, 1) for score, outcome, weight in a for _ in range(weight)]
    assert roc.abroca(curve(repeated), curve(b)) == pytest.approx(roc.abroca(curve(a), curve(b)))


@given(ROWS)
def test_auc_and_pr_auc_match_scikit_learn(rows):
    score, outcome, weight = zip(*rows, strict=True)
    own = sample(score, outcome, weight)
    assert roc.auc(own, curve(rows)).value == pytest.approx(
        sk.roc_auc_score(outcome, score, sample_weight=weight)
    )
    assert roc.average_precision(own, curve(rows)).value == pytest.approx(
        sk.average_precision_score(outcome, score, sample_weight=weight)
    )


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (10, 10), (3, 12), (81, 263)])
def test_wilson_interval_matches_scipy(hits, n):
    ours, theirs = (
        Proportion(hits / n, n).interval(),
        stats.binomtest(hits, n).proportion_ci(method="wilson"),
    )
    assert (ours.low, ours.high) == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("a", "b", "ends"),
    [
        ((56, 70), (48, 80), (0.0524, 0.3339)),
        ((5, 56), (0, 29), (-0.0381, 0.1926)),
        ((0, 10), (0, 20), (-0.1611, 0.2775)),
    ],
)
def test_difference_matches_newcombes_worked_examples(a, b, ends):
    found = proportions.difference(*(Proportion(hits / n, n).interval() for hits, n in (a, b)))
    assert (found.low, found.high) == pytest.approx(ends, abs=1e-4)


@given(st.integers(0, 30), st.integers(1, 40))
def test_each_end_of_a_ratio_is_where_the_scaled_difference_touches_zero(hits_a, hits_b):
    a, b = Proportion(hits_a / 30, 30).interval(), Proportion(hits_b / 40, 40).interval()
    found = proportions.ratio(a, b)
    assert proportions.difference(a, b.mapped(lambda p: p * found.low)).low == pytest.approx(
        0, abs=1e-9
    )
    assert proportions.difference(a, b.mapped(lambda p: p * found.high)).high == pytest.approx(
        0, abs=1e-9
    )


def test_mid_p_is_fishers_tail_less_half_the_observed_table():
    tail = stats.fisher_exact([[9, 3], [5, 15]], alternative="greater").pvalue
    expected = 2 * (tail - stats.hypergeom.pmf(9, 32, 14, 12) / 2)
    assert proportions.same_share_p_value(
        Proportion(9 / 12, 12), Proportion(5 / 20, 20)
    ) == pytest.approx(expected)


def test_holm_matches_a_case_worked_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_madd_is_0_for_alike_and_2_for_apart_and_never_falls_with_finer_bins():
    def madd(a, b, bins):
        shares = [
            density.shares(np.bincount(density.bin_of(s, (0, 1), bins), minlength=bins))
            for s in (a, b)
        ]
        return density.madd(*shares)

    a, b = np.random.default_rng(0).random((2, 500))
    assert madd(a, a, 5) == 0
    assert madd(a * 0.4, np.append(0.6 + 0.4 * b, 1.0), 5) == pytest.approx(2)
    assert madd(a, b, 5) <= madd(a, b, 10) <= madd(a, b, 20)
    assert density.madd_bins(500, 500) == 5


def test_copies_of_a_student_add_no_information():
    rng = np.random.default_rng(0)
    score, outcome = rng.random(200), rng.random(200) < 0.4
    copied = sample(np.tile(score, 3), np.tile(outcome, 3), student=np.tile(np.arange(200), 3))
    assert copied.effective_size == 200


def test_binned_curves_of_the_bootstrap_stay_close_to_the_exact_area():
    rng, exact, binned = np.random.default_rng(0), [], []
    for distance in (1.0, 1.5):
        outcome = rng.random(20_000) < 0.03
        own = sample(rng.normal(size=20_000) + distance * outcome, outcome)
        exact.append(roc.roc_curve(own))
        binned.append(Redraws(own, 50, rng, 0).curves(own, exact[-1])[0, 0])
    assert area_between(*binned) == pytest.approx(roc.abroca(*exact), abs=1e-3)


@given(ROWS, st.floats(0.05, 0.95))
def test_a_capacity_is_filled_as_far_as_whole_ties_allow(rows, share):
    own = sample(*zip(*rows, strict=True))
    cutoff = CutoffRule(share=share).resolve(own.score, own.outcome, own.weight)
    flagged = np.average(own.score >= cutoff, weights=own.weight)
    assert flagged <= share + 1e-9 or cutoff == own.score.max()
    assume((own.score < cutoff).any())
    assert np.average(own.score >= own.score[own.score < cutoff].max(), weights=own.weight) > share


def test_the_sweep_gives_scikit_learns_precision_and_recall():
    rng = np.random.default_rng(0)
    own = sample(rng.random(300).round(2), rng.random(300) < 0.3, rng.random(300))
    precision, recall, cutoffs = sk.precision_recall_curve(
        own.outcome, own.score, sample_weight=own.weight
    )
    cells = confusion_by_cutoff(own, cutoffs)
    assert rate_of("precision", cells) == pytest.approx(precision[:-1])
    assert rate_of("tpr", cells) == pytest.approx(recall[:-1])


def test_the_aucs_of_many_rows_of_scores_are_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    scores, outcome, weight = rng.integers(6, size=(5, 40)), rng.random(40) < 0.3, rng.random(40)
    scores[2] = 5
    expected = [roc_auc_score(outcome, own, sample_weight=weight) for own in scores]
    assert aucs_of(scores / 5, outcome, weight) == pytest.approx(expected)
