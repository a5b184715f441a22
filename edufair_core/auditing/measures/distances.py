"""ABROCA and MADD between two groups, with what chance alone would give."""

from dataclasses import dataclass, field, replace

import numpy as np

from edufair_core.arrays import Floats, Ints
from edufair_core.auditing.measures.gaps import in_few_clusters, missing_gap, rate_difference
from edufair_core.auditing.result import NOBODY, Gap, GroupAudit
from edufair_core.cohort.cohort import Cohort
from edufair_core.cohort.needs import ROC_CURVE
from edufair_core.lazy import lazy
from edufair_core.stats import density, roc
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.estimate import Estimate, agreeing_p_value, margin, undefined
from edufair_core.stats.uncertainty.resampling import Redraws, area_between, freedom_of
from edufair_core.stats.uncertainty.shuffle import AlignedShuffle, Chance
from edufair_core.study import Study


def group_rng(study: Study, rows: Ints, *purpose: int) -> np.random.Generator:
    """Return a generator seeded by who is in the group, so its name and position change nothing."""
    return np.random.default_rng([study.seed, rows[0], len(rows), *purpose])


def redraws_of(sample: Sample, rows: Ints, study: Study) -> Redraws:
    return Redraws(sample, study.resamples, group_rng(study, rows), study.seed)


def score_span(cohort: Cohort, sample: Sample) -> tuple[float, float]:
    """Return the range over which distributions of scores are binned."""
    if cohort.scale.bands:
        return 0.5, len(cohort.scale.bands) + 0.5
    if cohort.scale.kind == "probability":
        return 0.0, 1.0
    return float(sample.score.min()), float(sample.score.max())


@dataclass(frozen=True, eq=False)
class GroupWithRedraws:
    """A group with its redraws, which live only as long as the group is being compared."""

    group: GroupAudit
    study: Study
    like: "GroupWithRedraws | None" = None
    """The same rows under other scores, whose redraws are the same."""

    @lazy
    def redraws(self) -> Redraws:
        if self.like:
            return self.like.redraws
        return redraws_of(self.group.sample, self.group.rows, self.study)

    @lazy
    def curves(self) -> Floats:
        assert self.group.curve is not None
        return self.redraws.curves(self.group.sample, self.group.curve)


@dataclass(frozen=True, eq=False)
class Distances:
    """The distances between groups of one attribute. `everyone` holds all the scored rows."""

    cohort: Cohort
    everyone: Sample
    study: Study
    known: dict[tuple[str, str], Gap] = field(default_factory=dict)

    def two(self, own: GroupAudit, other: GroupAudit) -> "TwoGroups":
        return TwoGroups(
            GroupWithRedraws(own, self.study), GroupWithRedraws(other, self.study), self
        )

    @lazy
    def span(self) -> tuple[float, float]:
        return score_span(self.cohort, self.everyone)

    def abroca(self, own: GroupWithRedraws, other: GroupWithRedraws) -> Gap:
        """Return the area between two groups' ROC curves. Each pair is worked out once."""
        a, b = own.group, other.group
        if a.curve is None or b.curve is None:
            return missing_gap("auc", a, b)
        # Always in one order, so that it makes no difference which group is the reference.
        if a.rows[0] > b.rows[0]:
            gap = self.abroca(other, own)
            return replace(gap, students=gap.students[::-1])
        if (a.key, b.key) not in self.known:
            shuffle = AlignedShuffle((a.sample, a.curve), (b.sample, b.curve), _rng(own, other, 1))
            area = roc.abroca(a.curve, b.curve)
            chance = Chance.among(area, shuffle.draw(self.study.resamples))
            freedom = freedom_of(a.sample, b.sample)
            between = own.curves - other.curves
            errors = own.redraws.stretched(area_between(between, between[0]), freedom)[1:]
            gap = _distance(area, chance, errors, freedom, 1.0)
            self.known[a.key, b.key] = replace(
                gap,
                students=(ROC_CURVE.students_in(a.sample), ROC_CURVE.students_in(b.sample)),
                few_clusters=in_few_clusters(*(g.measured["auc"].spread for g in (a, b))),
            )
        return self.known[a.key, b.key]

    def madd(self, own: GroupWithRedraws, other: GroupWithRedraws) -> Gap:
        """Return the distance between two groups' distributions of scores."""
        cohort, span = self.cohort, self.span
        a, b = own.group.sample, other.group.sample
        if not (len(a) and len(b)):
            return Gap(undefined(NOBODY))
        if cohort.scale.kind == "decision":
            return Gap(undefined("a yes/no decision has no distribution of scores"))
        bins = len(cohort.scale.bands) or density.madd_bins(a.students, b.students)
        shares_a, shares_b = (
            side.redraws.of(density.shares, density.bin_of(sample.score, span, bins), bins)
            for side, sample in ((own, a), (other, b))
        )
        seen_a, seen_b = shares_a[0, 0], shares_b[0, 0]
        if np.count_nonzero(seen_a + seen_b) == 1:
            return Gap(
                undefined(f"all scores lie in one of the {bins} bins that these sizes allow")
            )
        value, freedom = float(density.madd(seen_a, seen_b)), freedom_of(a, b)
        shuffled = density.shuffled_madd(
            (a, seen_a), (b, seen_b), own.study.resamples, _rng(own, other, 2)
        )
        between = shares_a - shares_b
        errors = own.redraws.stretched(density.madd(between, between[0]), freedom)[1:]
        gap = _distance(value, Chance.among(value, shuffled), errors, freedom, 2.0)
        return replace(
            gap, students=(a.effective_students, b.effective_students), bins=bins, span=span
        )


@dataclass(frozen=True, eq=False)
class TwoGroups:
    """What a gap is estimated from: one group, and the other that it is set against."""

    own: GroupWithRedraws
    other: GroupWithRedraws
    distances: Distances
    known: dict[str, Gap] = field(default_factory=dict)

    def rate_difference(self, rate: str) -> Gap:
        """Return the difference in a rate. It is worked out once, as several measures use it."""
        if rate not in self.known:
            own, other = self.own.group.rates[rate], self.other.group.rates[rate]
            self.known[rate] = rate_difference(own, other)
        return self.known[rate]


def _rng(own: GroupWithRedraws, other: GroupWithRedraws, purpose: int) -> np.random.Generator:
    return group_rng(own.study, own.group.rows, purpose, int(other.group.rows[0]))


def _distance(value: float, chance: Chance, errors: Floats, freedom: float, most: float) -> Gap:
    """Turn a distance into a gap with an interval, a p-value and its level by chance.

    `errors` are how far the difference moves in each redraw, with a column for each way.
    """
    # The bootstrap is too sure of itself in a small class, where the shuffle is not.
    half, p_value, median = max(margin(errors), chance.margin), chance.p_value, chance.median
    if errors.shape[1] > 1:
        p_value = max(p_value, agreeing_p_value(value, margin(errors[:, 1]), freedom))
        median = max(median, float(np.median(errors[:, 1])))
    estimate = Estimate(value, max(0.0, value - half), min(most, value + half))
    return Gap(estimate, p_value, chance=median)
