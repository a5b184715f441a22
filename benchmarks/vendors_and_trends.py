"""False winners and false trends in simulated tables: python -m benchmarks.vendors_and_trends

Words after it choose the cases whose names have one of them.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from edufair_core import Study, audit
from edufair_core.analyses.models.vendors.section import VENDORS
from edufair_core.analyses.trend.section import MARK_TREND, TREND
from edufair_core.analysis import Analysis

RUNS = 200
MOST_FALSE = 0.075
PLAIN = Study(outcome="y", positive=[1], groups=["g"], score="a", use="support", resamples=200)
PLAIN = PLAIN.updated(id="", cluster="")
RIVALS = PLAIN.updated(rivals=["b"], flag_share=0.3)
# EduFair has to find the students and any clusters by itself.
UNTOLD = RIVALS.without("id", "cluster")
TERMS = PLAIN.updated(over="term", cutoff=0.5, id="student")
MARKS = Study(outcome="y", groups=["g"], score="a", id="student", cluster="")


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


def enrolments(seed, students=1000, each=1, modules=1):
    """Each student has `each` rows, which share most of their risk and of each vendor's noise.

    Modules come in pairs, which differ in difficulty and in their share of group "y". Each vendor
    is the noisier in one module of a pair, so neither is better overall.
    """
    rng, rows = np.random.default_rng(seed), students * each
    student, module = np.arange(rows) % students, rng.integers(modules, size=rows)
    difficulty = module // 2 * 0.4 - 0.1 * modules

    def lasting():
        return 0.9 * rng.normal(size=students)[student] + 0.4 * rng.normal(size=rows)

    risk = lasting() + difficulty
    in_y = (rng.random(students) < 0.35 + 0.2 * difficulty[:students])[student]
    table = pd.DataFrame({"student": student, "g": np.where(in_y, "y", "x")})
    table["y"] = (rng.logistic(size=students)[student] < 2 * risk - 1).astype(int)
    for side, name in enumerate("ab"):
        spread = np.where(module % 2 == side, 1.4, 0.6) if modules > 1 else 1.0
        table[name] = expit(risk + spread * lasting())
    return table.assign(module=[f"m{own}" for own in module]) if modules > 1 else table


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


def names_a_winner(seed, study=RIVALS, table=vendors, **design):
    return result_of(VENDORS, table(seed, **design), study.updated(seed=seed)).best is not None


def finds_a_trend(seed, study=TERMS, **design):
    trend = result_of(TREND, terms(seed, **design), study.updated(seed=seed, resamples=50))
    return trend.drift.is_clear or any(own.slope.is_clear for own in trend.series)


def earlier_results(table, study):
    """Audit the last term, with the results of all the others."""
    *earlier, now = (audit(rows, study) for _, rows in table.groupby("term"))
    return now.since(*(own.to_dict() for own in earlier)).to_dict()


def in_modules(table, seed, each=1):
    """Give each student `each` of three modules. Group "y" fares worse in the later ones, which
    more of them take each term. So the raw gap grows, and no module's does.
    """
    rng = np.random.default_rng([seed, 1])
    first = (rng.random(table["student"].max() + 1)[table["student"]] * 3).astype(int)
    moves = rng.random(len(table)) < 0.15 * (table["term"] - 2015)
    parts = [table.assign(module=(np.where(moves, 2, first) + step) % 3) for step in range(each)]
    table = pd.concat(parts, ignore_index=True)
    lower = 0.5 * table["module"] * (table["g"] == "y")
    return table.assign(
        a=expit(logit(table["a"]) - lower), module="m" + table["module"].astype(str)
    )


def finds_one_in_earlier_results(seed, modules=0, **design):
    """With `modules` for each student, only the trend within modules counts."""
    table, study = terms(seed, count=4, **design), TERMS.without("over").updated(resamples=50)
    if modules:
        table, study = in_modules(table, seed, modules), study.updated(within=["module"])
    found = earlier_results(table, study)
    trend = found["attributes"]["g"]["trend"]
    slopes = [trend["slope"]["y"], found["drift"]["slope"]]
    if modules:
        slopes = trend["within"]["module"]["y"].values()
    return any(own["verdict"] != "unclear" for own in slopes)


def marks(seed, students=600, noise=(1.0, 1.0), shift=0.0, count=1, growth=0.0):
    """Two scorers see a student's ability through noise. Half of it stays from term to term.

    The first marks group "y" lower by `shift`, and by `growth` more in each term.
    """
    rng, parts = np.random.default_rng(seed), []
    in_y, (ability, *lasting) = rng.random(students) < 0.35, rng.normal(size=(3, students))
    for term in range(count):
        table = pd.DataFrame({"student": range(students), "term": 2015 + term})
        table["g"], table["y"] = np.where(in_y, "y", "x"), 50 + 10 * ability
        table["y"] += 3 * rng.normal(size=students)
        for name, spread, own in zip("ab", noise, lasting, strict=True):
            table[name] = 50 + 10 * ability + 3 * spread * (own + rng.normal(size=students))
        parts.append(table.assign(a=table["a"] - in_y * (shift + growth * term)))
    return pd.concat(parts, ignore_index=True)


def names_a_scorer(seed, **design):
    return result_of(VENDORS, marks(seed, **design), MARKS.updated(rivals=["b"])).best is not None


def finds_a_trend_in_marks(seed, **design):
    table = marks(seed, 300, count=5, shift=1, **design)
    trend = result_of(MARK_TREND, table, MARKS.updated(over="term"))
    return trend.drift.is_clear or trend.series[0].slope.is_clear


WITHOUT = {
    "Two equal vendors": names_a_winner,
    "Three equal vendors, use undecided": partial(
        names_a_winner, study=RIVALS.updated(rivals=["b", "c"], use="undecided"), noise=(1, 1, 1)
    ),
    "Two equal vendors, 150 students": partial(names_a_winner, students=150),
    "Two equal vendors, 12 schools": partial(
        names_a_winner, study=RIVALS.updated(cluster="school"), schools=12
    ),
    "Two equal vendors, six modules": partial(
        names_a_winner, study=UNTOLD.updated(within=["module"]), table=enrolments, modules=6
    ),
    "Two equal vendors, three rows a student": partial(
        names_a_winner, study=UNTOLD, table=enrolments, each=3
    ),
    "A steady gap, new students each term": finds_a_trend,
    "A steady gap, 70% stay on each term": partial(finds_a_trend, stay=0.7),
    "A steady gap, 12 schools that drift apart": partial(
        finds_a_trend, study=TERMS.updated(cluster="school"), schools=12
    ),
    "Earlier results, new students each term": finds_one_in_earlier_results,
    "Earlier results, 70% stay on": partial(finds_one_in_earlier_results, stay=0.7),
    "Earlier results within modules, as their mix changes": partial(
        finds_one_in_earlier_results, modules=1
    ),
    "The same with two modules each, and 70% staying on": partial(
        finds_one_in_earlier_results, modules=2, stay=0.7
    ),
    "Two equal scorers of marks": names_a_scorer,
    "A steady gap in marks, the same students": finds_a_trend_in_marks,
}
WITH = {
    "One vendor has half the noise": partial(names_a_winner, noise=(0.5, 1)),
    "The gap grows by about 4 points a term": partial(finds_a_trend, growth=0.12),
    "Earlier results, about 10 points a term": partial(finds_one_in_earlier_results, growth=0.3),
    "The same within modules": partial(finds_one_in_earlier_results, growth=0.3, modules=1),
    "One scorer has four fifths of the noise": partial(names_a_scorer, noise=(0.8, 1)),
    "The gap in marks grows by 0.5 a term": partial(finds_a_trend_in_marks, growth=0.5),
}


def main():
    shares = {}
    for name, run in (WITHOUT | WITH).items():
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        runs = RUNS if name in WITHOUT else RUNS // 4
        shares[name] = np.mean([run(seed) for seed in range(runs)])
        print(f"| {name} | {runs} | {shares[name]:.1%} |", flush=True)
    return int(any(shares.get(name, 0) > MOST_FALSE for name in WITHOUT))


if __name__ == "__main__":
    sys.exit(main())
