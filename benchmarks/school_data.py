"""Simulated data that are not one flat table: clusters, copies, many groups, and modules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import sqrt

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import norm

from benchmarks.simulation import CUTOFF, Group
from edufair_core import Study, audit
from edufair_core.auditing.decisions import decide
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.sentences.findings import findings
from edufair_core.data.table import Table
from edufair_core.modelling.scores import baseline_scores
from edufair_core.prepare.handover import build_cohort
from edufair_core.runtime.progress import Progress
from edufair_core.vocabulary import USES

# No option is set beyond the roles and the cut-off: students and clusters must be found.
STUDY = Study(
    outcome="outcome", positive=[True], groups=["group"], score="score", cutoff=expit(CUTOFF)
)
NO_GAP = {"abroca": 0, "fnr_difference": 0, "fpr_difference": 0, "selection_ratio": 1}
_SCHOOL_SHARE = 0.05
_DISTANCE = Group(1).distance


def schools(count, by_school, rng, students=2400):
    """Schools of unequal size differ in outcomes, in scores and in how well the score ranks.

    Groups are whole schools, or mixed within them. Then each school also treats its two groups a
    little differently, which is no gap over all schools.
    """
    sizes = np.exp(0.6 * rng.normal(size=count))
    school = np.repeat(np.arange(count), np.maximum(10, students * sizes / sizes.sum()).astype(int))
    rows = len(school)
    if by_school:
        group = (rng.permutation(count) % 2)[school]
    else:
        group = (rng.random(rows) < rng.uniform(0.25, 0.75, count)[school]).astype(int)

    def shared():
        own = rng.normal(size=(count, 2))[school, group]
        return (rng.normal(size=count)[school] + own) / sqrt(2)

    def noise():
        return sqrt(_SCHOOL_SHARE) * shared() + sqrt(1 - _SCHOOL_SHARE) * rng.normal(size=rows)

    outcome = noise() < norm.ppf(0.3)
    score = expit(noise() + (_DISTANCE + 0.25 * shared()) * outcome)
    names = np.array(["a", "b"])[group]
    return pd.DataFrame(
        {"school": 101 + school, "group": names, "outcome": outcome, "score": score}
    )


def flat(groups, each, rng):
    table = Group(groups * each, rate=0.3).draw(rng)[["outcome", "score"]]
    return table.assign(score=expit(table["score"]), group=[f"g{i % groups}" for i in table.index])


def pasted(times, rng):
    return pd.concat([flat(2, 300, rng)] * times, ignore_index=True)


def partly_pasted(rng):
    table = flat(2, 300, rng)
    copies = table.sample(900, replace=True, random_state=rng)
    return pd.concat([table, copies], ignore_index=True)


def five_attributes(rng):
    table = flat(2, 1000, rng)
    return table.assign(**{f"trait {i}": rng.choice(["x", "y"], len(table)) for i in range(4)})


@dataclass(frozen=True)
class Case:
    """None of them has a gap."""

    name: str
    table: Callable[[np.random.Generator], pd.DataFrame]
    groups: tuple[str, ...] = ("group",)


CASES = [
    *(
        Case(f"{count} schools, {how}", partial(schools, count, by_school))
        for by_school, how in ((True, "groups by school"), (False, "groups mixed"))
        for count in (6, 12, 40)
    ),
    Case("A table pasted three times", partial(pasted, 3)),
    Case("Rows copied at random", partly_pasted),
    Case("30 groups of 150", partial(flat, 30, 150)),
    Case(
        "Five attributes and their intersection",
        five_attributes,
        ("group", *(f"trait {i}" for i in range(4))),
    ),
]


def for_every_use(table, study):
    """The steps of `audit`. The scores are ranked once, since the use changes only the verdicts."""
    cohort = build_cohort(Table(table), study)
    ranking = rank(cohort, baseline_scores(cohort, study, Progress()), study, Progress())
    return {use: decide(cohort, ranking, study.updated(use=use)) for use in USES}


def simulate(case, runs, resamples, seed=0):
    """The share of audits with a gap in any headline, by use; and each measure's coverage."""
    rng, study = np.random.default_rng(seed), STUDY.updated(groups=case.groups, resamples=resamples)
    alarms, covered = {name: [] for name in (*USES, "abroca")}, {metric: [] for metric in NO_GAP}
    for run in range(runs):
        audits = for_every_use(case.table(rng), study.updated(seed=run))
        for use, found in audits.items():
            alarms[use].append(any("a gap" in finding.headline for finding in findings(found)))
        attributes = audits["support"].attributes
        alarms["abroca"].append(any(p.metric == "abroca" for a in attributes for p in a.beside))
        for metric, true in NO_GAP.items():
            gaps = (group.gaps[metric] for attribute in attributes for group in attribute.others)
            covered[metric] += [gap.estimate.covers(true) for gap in gaps if not gap.too_few]
    return tuple({name: np.mean(own) for name, own in part.items()} for part in (alarms, covered))


def modules(between, within, rng, students=4000):
    """Eight modules, whose students get higher or lower scores, and three columns of no import.

    `between` ties women to the modules with higher scores; `within` raises their scores in each.
    """
    module = rng.integers(8, size=students)
    level = np.linspace(-1, 1, 8)[module]
    woman = rng.random(students) < 0.5 + between * level
    outcome = rng.random(students) < 0.3
    score = rng.normal(size=students) + _DISTANCE * outcome + 0.7 * level + within * woman
    others = {f"note {n}": rng.choice(list("uvwxyz")[:n], students) for n in (2, 4, 6)}
    return pd.DataFrame(
        {
            "module": np.array(list("ABCDEFGH"))[module],
            "group": np.where(woman, "women", "men"),
            "outcome": outcome,
            "score": expit(score),
            **others,
        }
    )


# Each with the kind of finding that is right for it.
MODULE_CASES = {
    "A gap between modules": (0.35, 0.0, "between"),
    "A gap hidden within modules": (0.35, -0.42, "hidden"),
    "No gap": (0.0, 0.0, None),
    "The same gap in every module": (0.0, 0.4, None),
    "The same gap in every module, and women in some more than others": (0.05, 0.4, None),
}


def simulate_modules(name, runs, use="undecided", seed=0):
    """The share of audits that report the planted finding; without one, any finding."""
    (between, within, kind), rng = MODULE_CASES[name], np.random.default_rng(seed)
    study, reported = STUDY.updated(use=use, resamples=50), []
    for _ in range(runs):
        found = audit(modules(between, within, rng), study).main.original.attributes[0].within
        kinds = {(own.column, pattern.kind) for own in found for pattern in own.patterns}
        reported.append(("module", kind) in kinds if kind else bool(kinds))
    return np.mean(reported)


def schools_by_lot(table, column, study, runs, seed=0):
    """How many audits say that there is a gap, with whole schools dealt to two groups."""
    rng, (school, distinct) = np.random.default_rng(seed), pd.factorize(table[column])
    dealt = (np.array(["a", "b"])[rng.permutation(len(distinct)) % 2][school] for _ in range(runs))
    results = (audit(table.assign(lot=lot), study.updated(groups=["lot"])) for lot in dealt)
    return sum("a gap" in result.findings[0] for result in results)
