"""How closely predicted marks agree with real ones. The definitions are those of ETS's RSMTool.

Each figure is a function of a few weighted sums, so its jackknife costs one pass over the rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.lazy import lazy
from edufair_core.stats.rates import share_of
from edufair_core.stats.sample import Sample
from edufair_core.stats.uncertainty.clusters import MOST_BLOCKS, Clusters
from edufair_core.stats.uncertainty.estimate import Estimate, undefined
from edufair_core.stats.uncertainty.means import ONE_STUDENT, Mean

_ONE_MARK = undefined("all have the same real mark")
_NO_SECOND_RATER = undefined("too few have a second rating")
NO_STEP = undefined("the marks have no common step")
_LEAST_RATED_TWICE = 10


@dataclass(frozen=True, eq=False)
class Moments:
    """Of two sets of marks. Each array has the observed value, and then that of each replicate."""

    mean: tuple[Floats, Floats]
    variance: tuple[Floats, Floats]
    """These are divided by n."""
    covariance: Floats
    correction: Floats
    """It is n ÷ (n − 1), with Kish's effective n."""

    def sd(self, side: int) -> Floats:
        return np.sqrt(self.variance[side] * self.correction)

    @property
    def shift(self) -> Floats:
        return self.mean[1] - self.mean[0]

    @property
    def correlation(self) -> Floats:
        return self.covariance / np.sqrt(self.variance[0] * self.variance[1])

    @property
    def qwk(self) -> Floats:
        return 2 * self.covariance / (self.variance[0] + self.variance[1] + self.shift**2)


@dataclass(frozen=True, eq=False)
class Agreement:
    """The marks of one group. The `sample` holds the predicted ones as its scores."""

    sample: Sample
    real: Floats
    second: Floats | None
    """A second rater's marks, with NaN where there is none."""
    steps_apart: Ints | None
    """How far the rounded prediction is from the real mark, if the scale has a step."""
    ways: tuple[Clusters, ...]
    """The replicates: of students, and then of any clusters."""
    whole: "Agreement | None" = None
    """All students, if this is only a part of them."""

    @classmethod
    def of(
        cls, sample: Sample, real: Floats, second: Floats | None, steps_apart: Ints | None
    ) -> "Agreement":
        students = Clusters(sample.student % MOST_BLOCKS, min(sample.students, MOST_BLOCKS))
        ways = (students, sample.clusters) if sample.clusters else (students,)
        return cls(sample, real, second, steps_apart, ways)

    def take(self, rows: Ints) -> "Agreement":
        return Agreement(
            self.sample.take(rows),
            self.real[rows],
            None if self.second is None else self.second[rows],
            None if self.steps_apart is None else self.steps_apart[rows],
            tuple(way.take(rows) for way in self.ways),
            self.everyone,
        )

    @property
    def everyone(self) -> "Agreement":
        return self.whole or self

    @lazy
    def errors(self) -> Floats:
        return self.sample.score - self.real

    @lazy
    def error(self) -> Mean:
        return Mean.of(self.errors, self.sample)

    @lazy
    def squared_error(self) -> Mean:
        return Mean.of(self.errors**2, self.sample)

    def mean_error(self) -> Estimate:
        return self.error.interval()

    def mae(self) -> Estimate:
        return Mean.of(np.abs(self.errors), self.sample).positive_interval()

    def rmse(self) -> Estimate:
        return self.squared_error.positive_interval().mapped(sqrt)

    def correlation(self) -> Estimate:
        if np.ptp(self.sample.score) == 0:
            return undefined("all have the same predicted mark")
        return self._varying(lambda way: self._moments[way].correlation, bounded=True)

    def qwk(self) -> Estimate:
        return self._varying(lambda way: self._moments[way].qwk, bounded=True)

    def smd(self) -> Estimate:
        return self._varying(lambda way: self._moments[way].shift / self._moments[way].sd(0))

    def dsm(self) -> Estimate:
        if np.ptp(self.everyone.sample.score) == 0:
            return undefined("all have the same predicted mark")

        def difference(way: int) -> Floats:
            own, everyone = self._moments[way], self.everyone._moments[way]
            real, predicted = ((own.mean[i] - everyone.mean[i]) / everyone.sd(i) for i in (0, 1))
            return predicted - real

        return self._jackknifed(difference)

    def within_steps(self, steps: int) -> Estimate:
        if self.steps_apart is None:
            return NO_STEP
        return self.share(self.steps_apart <= steps)

    def share(self, rows: Bools) -> Estimate:
        return share_of(rows, self.sample).interval()

    def rater_qwk(self) -> Estimate:
        if self.second is None or not self._has_enough_second_ratings:
            return _NO_SECOND_RATER
        twice = np.isfinite(self.second)
        second, weight = np.where(twice, self.second, self.real), self.sample.weight * twice
        return self._varying(lambda way: self._moments_of(second, weight, way).qwk, bounded=True)

    def prmse(self) -> Estimate:
        if self.second is None or not self._has_enough_second_ratings:
            return _NO_SECOND_RATER
        twice, weight = np.isfinite(self.second), self.sample.weight
        second, ratings = np.where(twice, self.second, self.real), 1.0 + twice
        mean, centre = (self.real + second) / 2, self.everyone._centre

        def reduction(way: int) -> Floats:
            def total(values: Floats | Bools | float) -> Floats:
                return self._total(weight * values, way)

            rows, count, unit = total(1.0), total(ratings), total(weight) / total(1.0)
            noise = total((self.real - second) ** 2 / 2) / total(twice)
            between = total(ratings * (mean - centre) ** 2)
            between -= total(ratings * (mean - centre)) ** 2 / count
            true = (between - (rows - unit) * noise) / (count - unit * total(ratings**2) / count)
            missed = (total(ratings * (mean - self.sample.score) ** 2) - rows * noise) / count
            return 1 - missed / np.where(true > 0, true, np.nan)

        return self._varying(reduction, "the raters disagree too much to tell")

    @property
    def _has_enough_second_ratings(self) -> bool:
        assert self.second is not None
        return len(np.unique(self.sample.student[np.isfinite(self.second)])) >= _LEAST_RATED_TWICE

    @lazy
    def _centre(self) -> float:
        """Sums of squares are taken about it, to keep their precision."""
        return float(self.real.mean())

    @lazy
    def _moments(self) -> list[Moments]:
        ways = range(len(self.ways))
        return [self._moments_of(self.sample.score, self.sample.weight, way) for way in ways]

    def _total(self, values: Floats, way: int) -> Floats:
        return self.ways[way].totals(np.zeros(len(values), dtype=np.intp), 1, values)[:, 0]

    def _moments_of(self, other: Floats, weight: Floats, way: int) -> Moments:
        a, b = self.real - self.everyone._centre, other - self.everyone._centre
        total = self._total(weight, way)
        mean_a, mean_b, aa, bb, ab, unit = (
            self._total(weight * values, way) / total
            for values in (a, b, a * a, b * b, a * b, weight)
        )
        variance = aa - mean_a**2, bb - mean_b**2
        return Moments((mean_a, mean_b), variance, ab - mean_a * mean_b, total / (total - unit))

    def _varying(
        self, figure: Callable[[int], Floats], otherwise: str = "", bounded: bool = False
    ) -> Estimate:
        """Estimate a figure that needs real marks that vary. A `bounded` one lies within ±1."""
        if np.ptp(self.real) == 0:
            return _ONE_MARK
        found = self._jackknifed(figure, otherwise)
        if not (bounded and found.defined):
            return found
        return replace(found, low=max(-1.0, found.low), high=min(1.0, found.high))

    def _jackknifed(self, figure: Callable[[int], Floats], otherwise: str = "") -> Estimate:
        """The interval is the widest that any way of replicating gives."""
        if self.sample.students < 2:
            return ONE_STUDENT
        with np.errstate(divide="ignore", invalid="ignore"):
            values = [figure(way) for way in range(len(self.ways))]
        if not np.isfinite(value := float(values[0][0])):
            return undefined(otherwise or "the marks vary too little")
        half = max(
            way.spread(np.where(np.isfinite(own), own, np.nan)).half_width()
            for way, own in zip(self.ways, values, strict=True)
        )
        return Estimate(value, value - half, value + half)
