"""What the reader of a saved model can work out, from nothing but the file."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from edufair_core import InputError, audit
from edufair_core.modelling.learners import fit_learner
from edufair_core.modelling.saved.blurring import StudentMinimum
from edufair_core.modelling.saved.file import model_bytes, parse_model
from edufair_core.modelling.saved.from_libraries import plain_trees
from edufair_core.modelling.saved.pruning import pruned
from edufair_core.runtime.progress import Progress
from edufair_core.stats.round_numbers import between
from edufair_core.vocabulary import LEARNERS
from tests.support.simulated import (
    ANSWERS,
    FORUM,
    LOGGED,
    POSTS,
    PUPILS,
    QUICK,
    SCORED,
    TRAINED,
    final_model,
    scored,
    stereotyped,
)

TREE_LEARNERS = [learner for learner in LEARNERS if learner != "logistic"]


def with_incomes(n=301):
    table = stereotyped(n)
    return table.assign(income=(40_000 * np.exp(-0.5 * table.pop("x1"))).round(2))


def file_of(table, study):
    return model_bytes(final_model(table, study.updated(resamples=50)))


def parts(content, tag):
    """Every object with this tag in the file."""
    found = []
    json.loads(content, object_hook=lambda part: found.append(part.get(tag)) or part)
    return [part for part in found if isinstance(part, dict)]


def numbers_in(content):
    return np.array(re.findall(rb"(?<=[:,\[])-?\d+\.?\d*(?:e[-+]?\d+)?(?=[,\]}])", content), float)


def nearly_in(numbers, values):
    return np.isclose(np.asarray(numbers)[:, None], np.asarray(values), rtol=1e-9, atol=0).any()


def leaves_of(tree, x):
    feature, threshold, left, right = (
        np.array(tree[name]["array"]) for name in ("feature", "threshold", "left", "right")
    )
    node = np.zeros(len(x), dtype=int)
    while (inner := left[node] > 0).any():
        goes_left = x[np.arange(len(x)), feature[node]] <= threshold[node]
        node = np.where(inner, np.where(goes_left, left[node], right[node]), node)
    return node


@pytest.mark.slow
@pytest.mark.parametrize("learner", TREE_LEARNERS)
def test_plain_trees_give_the_librarys_scores_and_pruning_keeps_the_accuracy(learner):
    table = stereotyped(1600)
    x, y = table[["x1", "x2", "x3"]].to_numpy(copy=True), table["y"].to_numpy(bool)
    x[:, 2] = x[:, 2].round()
    fitted = fit_learner(learner, x[:600], y[:600], np.ones(600), 0)
    plain, expected = plain_trees(fitted), fitted.predict(x[600:])
    np.testing.assert_allclose(plain.predict(x[600:]), expected, atol=1e-6)
    found = pruned(plain, x[:600], StudentMinimum(np.arange(600), 10), Progress()).predict(x[600:])
    assert np.abs(found - expected).mean() < 0.03
    assert roc_auc_score(y[600:], found) > roc_auc_score(y[600:], expected) - 0.005


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "debias"),
    [*((learner, []) for learner in TREE_LEARNERS), ("lightgbm", ["reduction-dp"])],
)
def test_trees_hold_no_income_and_step_over_enough_students(learner, debias):
    """Each student has two rows, which must not count as two students."""
    students = with_incomes().assign(student_id=[f"P-{n}" for n in range(301)])
    content = file_of(pd.concat([students] * 2), QUICK.updated(model=learner, debias=debias))
    assert not parts(content, "booster")
    assert not nearly_in(np.unique(numbers_in(content)), students["income"])

    columns, trees = parts(content, "number-column"), parts(content, "tree")
    x = np.column_stack([(students[c["name"]] - c["mean"]) / c["spread"] for c in columns])
    assert min(np.unique(leaves_of(tree, x), return_counts=True)[1].min() for tree in trees) >= 10
    feature, threshold, left = (
        np.concatenate([tree[name]["array"] for tree in trees])
        for name in ("feature", "threshold", "left")
    )
    place = [column["name"] for column in columns].index("income")
    steps = np.unique(threshold[(feature == place) & (left > 0)])
    steps = steps * columns[place]["spread"] + columns[place]["mean"]
    incomes = np.sort(students["income"])
    assert len(steps) > 3
    assert not nearly_in(steps, [*incomes, *(incomes[1:] + incomes[:-1]) / 2])
    assert np.bincount(np.searchsorted(steps, incomes)).min() >= 10


@pytest.mark.slow
@pytest.mark.parametrize(
    "mark",
    [
        lambda few: np.where(few, "Roma", np.where(np.arange(len(few)) % 3, "a", "b")),
        lambda few: np.where(few, None, np.where(np.arange(len(few)) % 3, "a", "b")),
        lambda few: few.astype(float),
        lambda few: np.where(few, np.nan, np.arange(len(few)) % 7),
        lambda few: np.where(few, 17.25 + np.arange(len(few)), np.nan),
    ],
    ids=["category", "blank category", "yes or no", "blank number", "rare number"],
)
@pytest.mark.parametrize("learner", ["logistic", "xgboost"])
def test_the_file_is_the_same_whichever_few_students_stand_apart(mark, learner):
    """Six who all have the outcome, or six of whom none has it."""
    table, files = stereotyped(300), []
    typical = (table.index % 7 == 3) & (table.index % 3 > 0)
    for outcome in (0, 1):
        few = table.index.isin(table.index[(table["y"] == outcome) & typical][:6])
        assert few.sum() == 6
        marked = table.assign(extra=mark(few))
        files.append(file_of(marked, TRAINED.updated(model=learner)))
    assert files[0] == files[1]
    assert b"Roma" not in files[0]


def test_a_sensitive_feature_has_no_figure_for_a_small_or_uniform_group():
    table = stereotyped(400)
    group = np.where(table["g"] == 0, "large", "larger").astype(object)
    group[np.flatnonzero(table["y"])[:12]], group[-6:] = "all twelve", "only six"
    study = TRAINED.updated(features=["g", "x1"])
    (column,) = parts(file_of(table.assign(g=group), study), "category-column")
    assert column["levels"] == ["large", "larger"]


@pytest.mark.parametrize("method", ["group-cutoffs", "calibrated-eqodds-fnr"])
def test_a_debiaser_names_no_tiny_group_and_does_not_depend_on_it(method):
    table, study = scored({"a": 300, "b": 200, "tiny": 3}), SCORED.updated(debias=[method])
    table["score"] **= np.where(table["g"] == "b", 1.3, 1)
    content = file_of(table, study)
    assert content == file_of(table.assign(y=table["y"].mask(table["g"] == "tiny", 1)), study)
    assert b"tiny" not in content
    model = parse_model(content, "model")
    as_tiny, as_new = (model.predict(table.assign(g=group)) for group in ("tiny", "new"))
    assert as_tiny.table.equals(as_new.table)


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"flag_share": 0.9999},
        {"debias": ["group-cutoffs"]},
        {
            "debias": ["group-cutoffs"],
            "debias_settings": {"group-cutoffs": {"equalise": "both errors"}},
        },
    ],
)
def test_no_cutoff_is_a_score_or_half_way_between_two(choices):
    table = scored({"a": 151, "b": 100}).assign(score=lambda t: 100 * t["score"])
    result, scores = audit(table, SCORED.updated(**choices)), np.sort(table["score"])
    halves = (scores[:, None] + scores).ravel() / 2
    content = result.to_model()
    assert not nearly_in(numbers_in(content), halves)
    if "debias" not in choices:
        flagged = parse_model(content, "model").predict(table).table["flagged"]
        assert flagged.tolist() == result.predictions()["flagged"].tolist()


def test_words_and_skills_need_as_many_students_as_a_group():
    posts = FORUM.copy()
    posts.loc[posts["Student id"].isin(posts["Student id"].unique()[:9]), "Post"] += " Quillfeather"
    assert b"quillfeather" not in file_of(posts, POSTS)
    assert b"quillfeather" in file_of(posts, POSTS.updated(min_group_size=9))

    who = ANSWERS.columns[0]
    rare = ANSWERS.groupby(who).head(1).index[:7]
    log = ANSWERS.assign(Skill=ANSWERS["Skill"].mask(ANSWERS.index.isin(rare), "Braille"))
    content = audit(PUPILS, LOGGED, activity=log).to_model()
    assert b"Braille" not in content
    (counts,), (linear,) = parts(content, "skill-counts"), parts(content, "linear")
    assert linear["slopes"]["array"].count(0) == 2
    assert counts["usual_rates"]["array"][-1] == pytest.approx(log["Correct"].mean(), abs=0.03)


def test_too_few_students_give_no_model():
    with pytest.raises(InputError, match="Choose logistic regression"):
        file_of(stereotyped(28), TRAINED.updated(model="lightgbm"))
    with pytest.raises(InputError, match="under 50 students"):
        file_of(stereotyped(40), TRAINED.updated(min_group_size=50))


@given(st.floats(-1e9, 1e9), st.floats(1e-3, 1e9))
def test_a_round_number_lies_well_inside_its_gap(low, width):
    assert 0.24 < (between(low, low + width) - low) / width < 0.76


def test_a_round_number_has_no_more_digits_than_it_needs():
    assert [between(9, 10), between(35012.37, 35101.2), between(-1, 2)] == [9.5, 35060, 0]
