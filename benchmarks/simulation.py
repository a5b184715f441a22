"""Simulated groups whose true gaps are known, audited as a user's table would be."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import norm

from edufair_core import Study, audit

CUTOFF = 0.6


@dataclass(frozen=True)
class Group:
    """Normal scores. `positives` fixes their number; else each row has the outcome at `rate`."""

    students: int
    rate: float = 0.2
    auc: float = 0.8
    shift: float = 0.0
    positives: int | None = None
    weight_spread: float = 0.0
    most_rows: int = 1

    @property
    def distance(self):
        return sqrt(2) * norm.ppf(self.auc)

    def draw(self, rng):
        rows = rng.integers(1, self.most_rows + 1, self.students)
        student = np.repeat(np.arange(self.students), rows)

        def noise():
            """A student's rows are correlated at 0.8."""
            shared = rng.normal(size=self.students)[student]
            return sqrt(0.8) * shared + sqrt(0.2) * rng.normal(size=len(student))

        outcome = student < self.positives if self.positives else noise() < norm.ppf(self.rate)
        weight = np.exp(self.weight_spread * rng.normal(size=self.students))[student]
        score = noise() + self.distance * outcome + self.shift
        return pd.DataFrame({"id": student, "outcome": outcome, "score": score, "weight": weight})


@dataclass(frozen=True)
class Case:
    name: str
    reference: Group
    other: Group
    edges: tuple[float, ...] = ()
    """With edges, scores are rounded to the bands between them."""

    @property
    def has_gap(self):
        return self.reference.auc != self.other.auc

    @property
    def alike(self):
        """Shifted scores rank alike, and still give a real gap in who is missed."""
        return not self.has_gap and self.reference.shift == self.other.shift

    def table(self, rng):
        parts = [self.reference.draw(rng).assign(group="a"), self.other.draw(rng).assign(group="b")]
        table = pd.concat(parts, ignore_index=True)
        if self.edges:
            # Each band takes its lower edge, so that CUTOFF, which is an edge, flags the same rows.
            lower = np.array([self.edges[0] - 1, *self.edges])
            table["score"] = lower[np.searchsorted(self.edges, table["score"])]
        return table.assign(
            id=table["group"] + table["id"].astype(str), score=expit(table["score"])
        )

    def truth(self):
        fpr = np.linspace(0, 1, 20_001)

        def figures(group):
            curve = norm.cdf(group.distance + norm.ppf(fpr))
            if self.edges:
                cuts = np.array([np.inf, *self.edges[::-1], -np.inf]) - group.shift
                curve = np.interp(fpr, norm.sf(cuts), norm.sf(cuts - group.distance))
            false, true = norm.sf(CUTOFF - group.shift - np.array([0, group.distance]))
            rate = group.positives / group.students if group.positives else group.rate
            return curve, true, false, rate * true + (1 - rate) * false

        b, a = figures(self.other), figures(self.reference)
        return {
            "abroca": np.trapezoid(abs(b[0] - a[0]), fpr),
            "auc_difference": np.trapezoid(b[0] - a[0], fpr),
            "fnr_difference": a[1] - b[1],
            "fpr_difference": b[2] - a[2],
            "selection_ratio": b[3] / a[3],
        }


_FIVE_BANDS = (-0.6, 0.0, CUTOFF, 1.4)
_TWENTY_BANDS = (*np.arange(-1.6, 0.5, 0.2), CUTOFF, *np.arange(0.8, 2.1, 0.2))

CASES = [
    Case("Equal groups of 50", Group(50), Group(50)),
    Case("Equal groups of 120", Group(120), Group(120)),
    Case("Equal groups of 500", Group(500), Group(500)),
    Case("Equal groups of 2,500", Group(2500), Group(2500)),
    Case("Outcome rates 40% and 8%, 100 in the second", Group(400, 0.4), Group(100, 0.08)),
    Case("Outcome rates 40% and 8%, 500 each", Group(500, 0.4), Group(500, 0.08)),
    Case("Scores shifted, outcome rates differ", Group(400, 0.4), Group(300, 0.1, shift=1.0)),
    Case("5 positives in one group", Group(500), Group(50, positives=5)),
    Case("20 positives in one group", Group(500), Group(100, positives=20)),
    Case(
        "20 positives in one group, AUC 0.95",
        Group(500, auc=0.95),
        Group(100, auc=0.95, positives=20),
    ),
    Case("Ties: 3 bands", Group(400, 0.3), Group(200), (-0.2, CUTOFF)),
    Case("Ties: 5 bands", Group(400, 0.4), Group(250, 0.12), _FIVE_BANDS),
    Case("Ties: 20 bands", Group(300), Group(300), _TWENTY_BANDS),
    Case("Weights", Group(500, weight_spread=0.8), Group(500, weight_spread=0.8)),
    Case("Weights in one group only", Group(500, 0.4), Group(400, 0.15, weight_spread=1.0)),
    Case("Repeated students", Group(300, most_rows=5), Group(200, most_rows=5)),
    Case("Repeated students in one group only", Group(400, 0.4), Group(150, most_rows=6)),
    Case(
        "Ties, weights and repeated students",
        Group(400, 0.3, weight_spread=0.6, most_rows=4),
        Group(300, weight_spread=0.6, most_rows=4),
        _FIVE_BANDS,
    ),
    Case("AUC 0.80 against 0.66, 500 each", Group(500), Group(500, auc=0.66)),
    Case("AUC 0.80 against 0.66, 120 each", Group(120), Group(120, auc=0.66)),
    Case(
        "AUC 0.80 against 0.66, ties, weights and repeats",
        Group(500, weight_spread=0.6, most_rows=4),
        Group(500, auc=0.66, weight_spread=0.6, most_rows=4),
        _FIVE_BANDS,
    ),
]


@dataclass(frozen=True)
class Outcome:
    """Shares of the simulated data sets. Coverage counts those with enough students to judge."""

    significant: float
    gap_verdicts: float
    gap_headlines: float
    chance_over_median: float
    coverage: dict[str, tuple[int, int]]


def simulate(case, runs, resamples, seed=0):
    rng, truth = np.random.default_rng(seed), case.truth()
    study = Study(
        outcome="outcome",
        positive=[True],
        groups=["group"],
        references={"group": "a"},
        score="score",
        id="id",
        weight="weight",
        cutoff=float(expit(CUTOFF - 1e-9)),
        resamples=resamples,
    )
    found, verdicts = [], []
    for run in range(runs):
        (attribute,) = audit(case.table(rng), study.updated(seed=run)).main.original.attributes
        found.append(attribute.others[0].gaps)
        verdicts.append(attribute.verdict)
    coverage = {}
    for metric, true in truth.items():
        judged = [g[metric].estimate for g in found if not g[metric].too_few]
        covered = [e.low - 1e-9 <= true <= e.high for e in judged if e.defined]
        coverage[metric] = (sum(covered), len(covered))
    areas = [gaps["abroca"] for gaps in found if gaps["abroca"].estimate.defined]
    return Outcome(
        significant=np.mean([gap.p_value <= 0.05 for gap in areas]),
        gap_verdicts=np.mean([gap.verdict == "gap" for gap in areas]),
        gap_headlines=verdicts.count("gap") / runs,
        chance_over_median=np.median([gap.chance for gap in areas])
        / np.median([gap.estimate.value for gap in areas]),
        coverage=coverage,
    )
