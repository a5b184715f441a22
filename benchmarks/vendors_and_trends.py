"""False winners and false trends in simulated tables: python -m benchmarks.vendors_and_trends"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from edufair_core import Study
from edufair_core.analyses.models.vendors.section import VENDORS
from edufair_core.analyses.trend.section import TREND
from edufair_core.analysis import Analysis

RUNS = 200
MOST_FALSE = 0.075
PLAIN = Study(outcome="y", positive=[1], groups=["g"], score="a", use="support", resamples=200)
PLAIN = PLAIN.updated(id="", cluster="")
RIVALS = PLAIN.updated(rivals=["b"], flag_share=0.3)
TERMS = PLAIN.updated(over="term", cutoff=0.5, id="student")


def vendors(seed, students=1000, noise=(1.0, 1.0), schools=0, shift=0.0):
    """Each vendor sees a student's risk through noise of its own, and of its own for each school.

    `shift` lowers the first vendor's scores in group "y".
    """
    rng = np.random.default_rng(seed)
    risk, school = rng.normal(size=students), rng.integers(max(schools, 1), size=students)
    table = pd.DataFrame({"g": np.where(rng.random(students) < 0.35, "y", "x")})
    table["y"] = (rng.random(students) < expit(2 * risk - 1)).astype(int)
    for name, spread in zip("abc", noise, strict=False):
        seen = risk + spread * rng.normal(size=students)
        if schools:
            seen += 0.5 * rng.normal(size=schools)[school]
        table[name] = expit(seen - (name == "a") * shift * (table["g"] == "y"))
    return table.assign(school=school) if schools else table


def terms(seed, students=500, count=6, stay=0.0, growth=0.0, fading=0.0, schools=0):
    """Group "y" is missed more often throughout, and by `growth` more in each term.

    A student keeps their outcome and most of their score, and stays on with the chance `stay`.
    """
    rng, parts = np.random.default_rng(seed), []
    student = np.arange(students)
    in_y, fails = rng.random((2, students * count)) < [[0.35], [0.4]]
    own, school = rng.normal(size=students * count), rng.integers(schools or 1, size=len(in_y))
    drift = rng.normal(0, 0.1 * bool(schools), size=schools or 1)
    for term in range(count):
        lower = in_y[student] * (0.3 + (growth + drift[school[student]]) * term)
        seen = (1.6 - fading * term) * (fails[student] - 0.5) - lower + 0.95 * own[student]
        columns = {"student": student, "term": 2015 + term, "y": fails[student].astype(int)}
        columns |= {"g": np.where(in_y[student], "y", "x"), "school": school[student]}
        parts.append(pd.DataFrame(columns | {"a": expit(seen + 0.3 * rng.normal(size=students))}))
        student = np.where(
            rng.random(students) < stay, student, student % students + students * (term + 1)
        )
    table = pd.concat(parts, ignore_index=True)
    return table if schools else table.drop(columns="school")


def result_of(topic, table, study):
    analysis = Analysis.of_frame(table, study)
    return analysis.run(topic.task_for(analysis))


def names_a_winner(seed, study=RIVALS, **design):
    return result_of(VENDORS, vendors(seed, **design), study.updated(seed=seed)).best is not None


def finds_a_trend(seed, study=TERMS, **design):
    trend = result_of(TREND, terms(seed, **design), study.updated(seed=seed, resamples=50))
    return trend.auc_slope.is_clear or any(own.slope.is_clear for own in trend.series)


WITHOUT = {
    "Two equal vendors": names_a_winner,
    "Three equal vendors, use undecided": partial(
        names_a_winner, study=RIVALS.updated(rivals=["b", "c"], use="undecided"), noise=(1, 1, 1)
    ),
    "Two equal vendors, 150 students": partial(names_a_winner, students=150),
    "Two equal vendors, 12 schools": partial(
        names_a_winner, study=RIVALS.updated(cluster="school"), schools=12
    ),
    "A steady gap, new students each term": finds_a_trend,
    "A steady gap, 70% stay on each term": partial(finds_a_trend, stay=0.7),
    "A steady gap, 12 schools that drift apart": partial(
        finds_a_trend, study=TERMS.updated(cluster="school"), schools=12
    ),
}
WITH = {
    "One vendor has half the noise": partial(names_a_winner, noise=(0.5, 1)),
    "The gap grows by about 4 points a term": partial(finds_a_trend, growth=0.12),
}


def main():
    shares = {}
    for name, run in (WITHOUT | WITH).items():
        runs = RUNS if name in WITHOUT else RUNS // 4
        shares[name] = np.mean([run(seed) for seed in range(runs)])
        print(f"| {name} | {runs} | {shares[name]:.1%} |", flush=True)
    return int(any(shares[name] > MOST_FALSE for name in WITHOUT))


if __name__ == "__main__":
    sys.exit(main())
