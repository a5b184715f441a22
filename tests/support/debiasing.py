"""Simulated rows for a debiaser to be fitted on, outside any study."""

import numpy as np

from edufair_core.debias.base import Applicants, Context, Rows
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.runtime.progress import Progress
from edufair_core.stats.cutoffs import CutoffRule
from tests.support.simulated import stereotyped

THREE = (0.25, 0.45, 0.6)
HALF = CutoffRule(0.5)


def rows_of(n=2000, rates=(0.35, 0.6), weighted=False, seed=0):
    table = stereotyped(n, rates, seed)
    weight = np.random.default_rng(9).uniform(0.3, 3, n) if weighted else np.ones(n)
    x, labels = table[["x1", "x2", "x3"]].to_numpy(), tuple("abc"[: len(rates)])
    return Rows(x, table["y"].to_numpy() == 1, table["g"].to_numpy(), weight, np.arange(n), labels)


def context_of(rows, rule=HALF, learner="logistic", use="undecided", notes=None):
    rate = np.average(rows.y, weights=rows.weight)
    return Context(learner, 0, rule, use, rate, Progress(), ([] if notes is None else notes).append)


def applied(method, rows, **settings):
    return CATALOGUE[method](settings).apply(rows, context_of(rows))


def plain_scores(rows):
    return context_of(rows).fit(rows.x, rows.y, rows.weight).predict(rows.x)


def applicants(rows):
    return Applicants(rows.x, rows.group, np.random.default_rng(3).random(len(rows)))


def counts(rows):
    return np.bincount(rows.cell).reshape(2, -1)


def gaps(rows, flagged):
    hits, totals = rows.cell_totals(flagged), rows.cell_totals()
    fpr, tpr = np.ptp(hits / totals, axis=1)
    return {
        "dp": np.ptp(hits.sum(axis=0) / totals.sum(axis=0)),
        "eqopp": tpr,
        "eqodds": max(tpr, fpr),
    }


def of_class(p):
    return p.sum(axis=1)


def of_group(p):
    return p.sum(axis=0)
