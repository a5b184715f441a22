"""The change per term of a gap or an AUC, with errors that keep a student's rows together."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, nan

import numpy as np
from scipy.special import stdtrit

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.cohort.needs import LEAST_CLUSTERS_OF_A_GROUP
from edufair_core.stats import roc
from edufair_core.stats.sample import Sample, kish_size, renumber
from edufair_core.stats.uncertainty import rubin
from edufair_core.stats.uncertainty.estimate import (
    ALPHA,
    TOO_FEW,
    Estimate,
    agreeing_p_value,
)

_NOTHING = 1e-9


@dataclass(frozen=True)
class Slope:
    """A change per term. `ends` are the fitted line's values in the first and the last term."""

    estimate: Estimate = TOO_FEW
    ends: tuple[float, float] = (nan, nan)
    freedom: float = inf
    adjusted_p_value: float = 1.0

    @property
    def p_value(self) -> float:
        value, high = self.estimate.value, self.estimate.high
        return agreeing_p_value(value, high - value, self.freedom) if high > value else 1.0

    @property
    def is_clear(self) -> bool:
        return self.adjusted_p_value <= ALPHA

    @property
    def gap_verdict(self) -> str:
        """Say what has become of a gap, in the words that a change since an earlier audit has."""
        if not self.is_clear:
            return "unclear"
        first, last = map(abs, self.ends)
        if self.ends[0] * self.ends[1] < 0 and min(first, last) > max(first, last) / 2:
            return "reversed"
        return "wider" if last > first else "narrower"

    @property
    def accuracy_verdict(self) -> str:
        if not self.is_clear:
            return "unclear"
        return "better" if self.estimate.value > 0 else "worse"


def pooled(draws: Sequence[Slope]) -> Slope:
    """Return one slope from those of several plausible values."""
    first, last = np.mean([own.ends for own in draws], axis=0)
    return Slope(rubin.pooled([own.estimate for own in draws]), (first, last), draws[0].freedom)


def gap_slope(sample: Sample, hit: Bools, in_group: Bools, term: Ints, stratum: Ints) -> Slope:
    """Return the trend of one group's rate less that of the sample's other rows.

    It is the group-by-term coefficient of a linear probability model with a level for each
    stratum in each term, and a gap for each stratum. So a changing mix of strata is no trend.
    """
    weight, cell = sample.weight, renumber(stratum * (term.max() + 1) + term)

    def ratio(codes: Ints, top: Floats, bottom: Floats) -> Floats:
        """Divide each code's weighted totals, and give each row the result for its code."""
        above, below = (np.bincount(codes, weight * own) for own in (top, bottom))
        return np.divide(above, below, out=np.zeros(len(above)), where=below > _NOTHING)[codes]

    # The three parts of the model are made orthogonal, so each is fitted alone.
    ones = np.ones(len(sample))
    group = in_group - ratio(cell, in_group * ones, ones)
    drift = group * (term - ratio(stratum, group**2 * term, group**2))
    if (information := float(weight @ drift**2)) < _NOTHING:
        return Slope()
    residual, leverage = hit * ones, np.zeros(len(sample))
    for codes, part in ((cell, ones), (stratum, group), (np.zeros_like(cell), drift)):
        residual = residual - part * ratio(codes, part * hit, part**2)
        leverage += weight * part**2 * ratio(codes, 1 / np.bincount(codes, weight)[codes], part**2)
    value = float(weight @ (drift * hit)) / information
    # Residuals are enlarged as in MacKinnon and White's (1985) HC3, for the sake of small groups.
    influence = weight * drift * residual / np.maximum(1 - leverage, _NOTHING**0.5) / information
    share = weight * group**2
    middle, mean = np.average(term, weights=share), weight @ (group * hit) / share.sum()
    ends = mean + value * (term.min() - middle), mean + value * (term.max() - middle)
    if (
        sample.clusters
        and min(sample.clusters.holding(side).sum() for side in (in_group, ~in_group))
        < LEAST_CLUSTERS_OF_A_GROUP
    ):
        return Slope()
    return _with_interval(value, ends, sample, influence, np.square(weight * drift))


def auc_slope(sample: Sample, term: Ints) -> Slope:
    """Return the trend of the terms' AUCs. Every term in the sample must have both outcomes."""
    terms = np.unique(term)
    if len(terms) < 2:
        return Slope()
    influence, areas, sizes = np.zeros(len(sample)), [], []
    for own in terms:
        part = sample.take(term == own)
        curve = roc.roc_curve(part)
        influence[term == own] = roc.auc_influence(part, curve)
        areas.append(curve.auc)
        sizes.append(1 / sum(1 / kish_size(side.weight) for side in part.classes))
    contrast, value, ends = _line(terms, np.array(areas), np.array(sizes))
    influence *= contrast[np.searchsorted(terms, term)]
    return _with_interval(value, ends, sample, influence, np.square(influence))


def slope_of_estimates(estimates: Sequence[Estimate]) -> Slope:
    """Return the trend of separate audits' figures, whose rows are no longer at hand.

    The error is the largest that recurring students could give: terms on one side of the middle
    are taken to err together, and nothing is taken off for errors that cancel between the sides.
    """
    terms = np.flatnonzero([own.defined for own in estimates])
    if len(terms) < 2:
        return Slope()
    values, low, high = np.array([(e.value, e.low, e.high) for e in estimates if e.defined]).T
    halves = np.maximum(high - values, values - low)
    contrast, value, ends = _line(terms, values, np.ones(len(terms)))
    half = float(np.hypot(*(np.maximum(side * contrast, 0) @ halves for side in (1, -1))))
    return Slope(Estimate(value, value - half, value + half), ends)


def _line(terms: Ints, values: Floats, weight: Floats) -> tuple[Floats, float, tuple[float, float]]:
    """Fit a straight line, and return each value's part in the slope, the slope and the ends."""
    centred, mean = terms - np.average(terms, weights=weight), np.average(values, weights=weight)
    contrast = weight * centred / (weight @ centred**2)
    slope = float(contrast @ values)
    return contrast, slope, (mean + slope * centred[0], mean + slope * centred[-1])


def _with_interval(
    value: float, ends: tuple[float, float], sample: Sample, influence: Floats, pull: Floats
) -> Slope:
    """Sum the rows' errors by student and by cluster, and take the wider of the two intervals.

    `pull` is each row's expected share of the variance, which gives the degrees of freedom.
    """
    freedom = max(1.0, kish_size(sample.per_student(pull)) - 1)
    error = float(np.linalg.norm(sample.per_student(influence)))
    half = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    if sample.clusters:
        weight = sample.weight
        spread = sample.clusters.spread_of_mean(influence * weight.sum() / weight, weight)
        if spread.half_width() > half:
            half, freedom = spread.half_width(), spread.freedom
    if half < _NOTHING:
        return Slope()
    return Slope(Estimate(value, value - half, value + half), ends, freedom)
