"""Simulated tables and short ways to audit them."""

import numpy as np
import pandas as pd
from scipy.special import expit

from edufair_core import Study, audit
from edufair_core.analyses.audit.final_model import fit_final_model
from edufair_core.analyses.compare.comparison import comparison_task
from edufair_core.analysis import Analysis
from edufair_core.auditing.decisions import decide
from edufair_core.auditing.ranking import rank
from edufair_core.data.examples.catalogue import EXAMPLES
from edufair_core.data.examples.forum import simulated_forum
from edufair_core.data.examples.tutoring import simulated_tutoring
from edufair_core.data.table import Table
from edufair_core.modelling.scores import Scores
from edufair_core.prepare.handover import build_cohort
from edufair_core.runtime.progress import Progress
from edufair_core.stats.sample import Sample

SCORED = Study(outcome="y", positive=[1], groups=["g"], score="score", resamples=100)
TRAINED = Study(outcome="y", positive=[1], groups=["g"], resamples=100)


def scored(sizes, rate=0.3, seed=0):
    """Groups of these sizes, all served alike by the score."""
    rng = np.random.default_rng(seed)
    group = np.repeat(list(sizes), list(sizes.values()))
    y = (rng.random(len(group)) < rate).astype(int)
    return pd.DataFrame(
        {"g": group, "y": y, "score": expit(1.4 * y - 1.4 + rng.normal(size=len(y)))}
    )


def stereotyped(n=2000, rates=(0.35, 0.6), seed=0):
    """Outcome rates differ by group, and two of the three features carry the group."""
    rng = np.random.default_rng(seed)
    g = rng.integers(len(rates), size=n)
    y = (rng.random(n) < np.take(rates, g)).astype(int)
    side, noise = g / (len(rates) - 1) - 0.5, rng.normal(size=(3, n))
    features = {
        "x1": 1.5 * (y - 0.5) + side + noise[0],
        "x2": 2 * side + 0.7 * noise[1],
        "x3": noise[2],
    }
    return pd.DataFrame({"g": g, "y": y, **features})


def untidy(n=600, seed=0, rates=(0.3, 0.5)):
    """With a category, blanks, and column names that some libraries refuse."""
    rng = np.random.default_rng(seed)
    table = stereotyped(n, rates, seed).rename(columns={"x1": 'mark [0,20] "a"<b>', "x3": "{x}:3"})
    table["course"] = rng.choice(["art", "law", "maths", None], n)
    table.loc[rng.random(n) < 0.1, "x2"] = np.nan
    return table


def sample(score, outcome, weight=None, student=None):
    n = len(score)
    return Sample(
        np.asarray(score, float),
        np.asarray(outcome, bool),
        np.ones(n) if weight is None else np.asarray(weight, float),
        np.arange(n) if student is None else np.asarray(student),
    )


def cohort_of(table, study=TRAINED, **changes):
    return build_cohort(Table(table), study.updated(**changes))


def summary(table, study=SCORED, **changes):
    return audit(table, study.updated(**changes)).to_dict()


# Few rounds, for tests of the plumbing around the methods that loop.
QUICK = TRAINED.updated(
    debias_settings={
        **{
            f"label-debias-{goal}": {"rounds": 6, "tree_rounds": 2}
            for goal in ("dp", "eqopp", "eqodds")
        },
        **{f"fairbatch-{goal}": {"epochs": 60, "refits": 2} for goal in ("dp", "eqopp", "eqodds")},
        **{f"reduction-{goal}": {"grid_size": 5, "bound": 0.05} for goal in ("dp", "eqodds")},
    }
)


FORUM = simulated_forum(300)
POSTS = EXAMPLES["forum"].study.updated(resamples=50)
PUPILS, ANSWERS = simulated_tutoring(240, 16)
LOGGED = EXAMPLES["tutoring"].study.updated(resamples=50, activity={"tracer": "counts"})


def calls_to(monkeypatch, owner, name):
    """The list that gets the arguments of each call from now on."""
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: (calls.append(a), original(*a, **k))[1])
    return calls


def comparison_of(table, study, methods=(), progress=None, **options):
    analysis = Analysis.of_frame(table, study, progress)
    return analysis.run(comparison_task(analysis, methods, **options))


def final_model(table, study):
    """Without the audit's five folds, which these tests do not need."""
    cohort, study = cohort_of(table, study), study.updated(cutoff=0.4)
    scores = Scores(np.arange(len(cohort)), np.linspace(0, 1, len(cohort)))
    return fit_final_model(
        decide(cohort, rank(cohort, scores, study, Progress()), study), Progress()
    )


def misread_test(shift=1.5, noise=0.0, students=2000):
    """Outcomes follow two traits. In group b, the test misreads one of them."""
    rng = np.random.default_rng(0)
    in_b, (ability, effort, lot, slip) = rng.random(students) < 0.4, rng.normal(size=(4, students))
    return pd.DataFrame(
        {
            "g": np.where(in_b, "group b", "group a"),
            "test": ability + in_b * (shift + noise * slip),
            "effort": effort,
            "lot": lot,
            "y": (rng.random(students) < expit(-2.5 * ability - 1.2 * effort - 0.5)).astype(int),
        }
    )
