"""Simulated students for the search for subgroups, with or without a planted one."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from edufair_core.analyses.subgroups import Mistake, search_subgroups


@dataclass(frozen=True)
class Case:
    """Every row has the same chance of the mistake, unless a subgroup is planted."""

    name: str = ""
    students: int = 2400
    values: tuple[int, ...] = (3, 3, 3, 3, 3)
    uneven: bool = False
    """Each value of a column is half as common as the one before."""
    rate: float = 0.3
    two_mistakes: bool = False
    weight_spread: float = 0.0
    """The standard deviation of the weights' logarithm."""
    telling_weights: bool = False
    """Rows that suffer the mistake are sampled more rarely in one group, and weigh more there."""
    rows_each: float = 1.0
    """The mean number of a student's rows. The last column varies between them."""
    student_likeness: float = 0.0
    clusters: int = 0
    cluster_likeness: float = 0.15
    segregation: tuple[float, ...] = (0, 0, 0, 0, 0)
    """For each column, the share of students who have their cluster's value."""
    slopes: bool = False
    """Half of a cluster's effect differs between the values of the first column."""
    planted: int = 0
    """The planted subgroup has code 0 in this many of the first columns."""
    excess: float = 0.0

    @property
    def where(self):
        return {f"c{index}": 0 for index in range(self.planted)}

    def draw(self, rng):
        """Return the columns, the mistakes, and the keyword arguments for the design."""
        student = np.repeat(
            np.arange(self.students), rng.geometric(1 / self.rows_each, self.students)
        )
        design, count = {"student": student}, len(student)
        codes = [self._codes(rng, values, self.students)[student] for values in self.values]
        if self.rows_each > 1:
            codes[-1] = self._codes(rng, self.values[-1], count)
        risk = _mixed(
            rng.normal(size=self.students)[student], rng.normal(size=count), self.student_likeness
        )
        if self.clusters:
            sizes = rng.lognormal(0, 0.8, self.clusters)
            cluster = rng.choice(self.clusters, self.students, p=sizes / sizes.sum())[student]
            for own, values, share in zip(codes, self.values, self.segregation, strict=True):
                alike = (rng.random(self.students) < share)[student]
                own[alike] = self._codes(rng, values, self.clusters)[cluster[alike]]
            effect = rng.normal(size=self.clusters)[cluster]
            if self.slopes:
                by_value = rng.normal(size=(self.clusters, self.values[0]))
                effect = _mixed(by_value[cluster, codes[0]], effect, 0.5)
            risk = _mixed(effect, risk, self.cluster_likeness)
            design["cluster"] = cluster
        inside = np.all([own == 0 for own in codes[: self.planted]], axis=0)
        suffered = risk < ndtri(self.rate + self.excess * inside)

        weight = rng.lognormal(0, self.weight_spread, self.students)[student]
        if self.telling_weights:
            rare = suffered & (codes[0] == 0)
            weight = np.where(rare, 3 * weight * (rng.random(count) < 1 / 3), weight)
        mistakes = [Mistake("missed", np.ones(count, dtype=bool), suffered)]
        if self.two_mistakes:
            failing = rng.random(count) < 0.4
            mistakes = [
                Mistake("missed", failing, suffered),
                Mistake("flagged", ~failing, suffered),
            ]
        columns = {f"c{index}": own for index, own in enumerate(codes)}
        return columns, mistakes, {**design, "weight": weight}

    def search(self, seed):
        columns, mistakes, design = self.draw(np.random.default_rng(seed))
        return search_subgroups(columns, mistakes, seed=seed + 1, **design)

    def _codes(self, rng, values, count):
        shares = 0.5 ** np.arange(values) if self.uneven else np.ones(values)
        return rng.choice(values, count, p=shares / shares.sum())


def _mixed(shared, own, likeness):
    """Mix two standard normal variables into one, with this part of its variance shared."""
    return np.sqrt(likeness) * shared + np.sqrt(1 - likeness) * own


GROUPS = {
    "groups of students": (0, 0, 0, 0, 0),
    "groups of whole clusters": (1, 1, 1, 1, 1),
    "groups partly by cluster": (1, 0.8, 0.5, 0.5, 0),
}
WITHOUT_A_GAP = [
    Case("Independent students"),
    Case("150 students", students=150),
    Case("Two columns of two values", values=(2, 2)),
    Case("Two mistakes as one family", two_mistakes=True),
    Case("Mistakes of 1%, uneven groups", rate=0.01, uneven=True),
    Case("Mistakes of 90%, uneven groups", rate=0.9, uneven=True),
    Case("Weights", weight_spread=1),
    Case("Weights, mistakes of 2%", weight_spread=1, rate=0.02, uneven=True),
    Case("Weights, mistakes of 80%", weight_spread=1, rate=0.8, uneven=True),
    Case("Weights that go with the mistake", weight_spread=0.3, telling_weights=True),
    Case("Three rows a student", students=800, rows_each=3, student_likeness=0.6),
    Case("Three identical rows a student", students=800, rows_each=3, student_likeness=1),
    Case("Three rows, mistakes of 2%", students=800, rows_each=3, student_likeness=0.6, rate=0.02),
    *(
        Case(f"{clusters} clusters, {name}", clusters=clusters, segregation=segregation)
        for clusters in (6, 12, 30, 150)
        for name, segregation in GROUPS.items()
    ),
    Case("12 clusters, each with a gap of its own", clusters=12, slopes=True),
    Case("60 clusters, each with a gap of its own", clusters=60, slopes=True),
    *(
        Case(
            f"{clusters} very unlike clusters, whole, mistakes of {rate:.0%}",
            clusters=clusters,
            cluster_likeness=0.5,
            segregation=GROUPS["groups of whole clusters"],
            rate=rate,
        )
        for clusters in (30, 150)
        for rate in (0.03, 0.3, 0.8)
    ),
    Case(
        "40 clusters, weights, repeats and two mistakes",
        clusters=40,
        segregation=GROUPS["groups partly by cluster"],
        weight_spread=0.7,
        rows_each=1.5,
        student_likeness=0.6,
        two_mistakes=True,
    ),
]
PLANTED = [
    Case("One condition, +8 points", planted=1, excess=0.08),
    Case("Two conditions, +12 points", planted=2, excess=0.12),
    Case("Three conditions, +20 points", planted=3, excess=0.2),
]
