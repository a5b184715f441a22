"""Least squares with robust or clustered errors, and the checks that come before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from scipy import sparse

from edufair_core.analyses.drivers.estimating.clustered import spread_of_slopes
from edufair_core.analyses.drivers.observations import Observations
from edufair_core.analyses.drivers.terms import (
    FEW,
    Term,
    TermMatrix,
    check_size,
    count_students,
    joined,
    positions_by_column,
    standardised,
    students_behind,
)
from edufair_core.arrays import Floats, Ints
from edufair_core.cohort.design.clustering import Clustering
from edufair_core.errors import InputError, quoted
from edufair_core.lazy import lazy
from edufair_core.stats.uncertainty import rubin
from edufair_core.stats.uncertainty.estimate import ALPHA, Estimate

# A term of which others leave less than this share unexplained adds nothing to them.
EXACT = 1e-10
INTERCEPT = Term("Intercept", ())


@dataclass(frozen=True)
class Coefficient:
    """`students` is the smaller of the two sets that it compares."""

    term: Term
    estimate: Estimate
    se: float
    p_value: float
    vif: float
    students: int


@dataclass(frozen=True, eq=False)
class Fit:
    """`joint_p` tests whether any of the factor's levels differ. It is NaN for one term."""

    label: str
    n: int
    factor: tuple[Coefficient, ...]
    controls: tuple[Coefficient, ...]
    control_columns: tuple[str, ...]
    intercept: Coefficient | None
    adjusted_r2: float
    joint_p: float = np.nan

    @property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return (*self.factor, *self.controls)

    def of(self, term: Term) -> Coefficient | None:
        return next((found for found in self.coefficients if found.term == term), None)


@dataclass(frozen=True, eq=False)
class Specification:
    """This regression has full rank. `z` holds its standardised terms, the factor's first."""

    data: Observations
    clusters: Clustering | None
    design: TermMatrix
    factor_terms: int
    dropped: tuple[Term, ...]
    z: Floats
    centre: Floats
    spread: Floats

    @property
    def cluster(self) -> Ints | None:
        return self.clusters.codes if self.clusters else None

    @lazy
    def precision(self) -> Floats:
        """Invert the terms' correlation matrix. Its diagonal holds their VIFs."""
        return np.asarray(np.linalg.inv(correlation(self.z, self.data.weight)))

    @property
    def df(self) -> int:
        return len(self.data) - len(self.design) - 1

    @lazy
    def students(self) -> list[int]:
        x, student = self.design.x, self.data.student
        found = [students_behind(values, student) for values in x.T]
        for own in positions_by_column(self.design.terms).values():
            if len(levels := [at for at in own if self.design.terms[at].level is not None]) > 1:
                reference = count_students(student[~x[:, levels].any(axis=1)])
                for at in levels:
                    found[at] = min(found[at], reference)
        return found

    def draws(self) -> Iterator[tuple[Floats, Floats]]:
        """Yield the outcome and `z` under each plausible value. A blank keeps the first value."""
        data = self.data
        yield data.y, self.z
        if (plausible := data.plausible) is None:
            return
        names = data.outcome.name, *(term.name for term in self.design.terms)
        for draw in range(1, plausible.count):
            values = np.column_stack([data.y, self.design.x])
            for column, name in zip(values.T, names, strict=True):
                if (later := plausible.in_draw(name, draw)) is not None:
                    np.copyto(column, later[data.rows], where=np.isfinite(later[data.rows]))
            yield values[:, 0], (values[:, 1:] - self.centre) / self.spread

    def fit(self, label: str, slopes: Floats, covariance: Floats, df: float) -> Fit:
        """Turn the results for an intercept and `z` back into the columns' own units."""
        back = np.diag(np.append(1, 1 / self.spread))
        back[0, 1:] = -self.centre / self.spread
        values, errors = back @ slopes, np.sqrt(np.diag(back @ covariance @ back.T).clip(0))
        reach = scipy.stats.t.ppf(1 - ALPHA / 2, df) * errors
        with np.errstate(divide="ignore", invalid="ignore"):
            p_values = 2 * scipy.stats.t.sf(np.abs(values / errors), df)
        estimates = map(Estimate, *(e.tolist() for e in (values, values - reach, values + reach)))
        intercept, *others = map(
            Coefficient,
            (INTERCEPT, *self.design.terms),
            estimates,
            errors.tolist(),
            p_values.tolist(),
            [np.nan, *np.diag(self.precision).tolist()],
            (self.data.students, *self.students),
        )
        y, weight, own = self.data.y, self.data.weight, self.factor_terms
        left = weight @ (y - slopes[0] - self.z @ slopes[1:]) ** 2 / self.df
        whole = weight @ (y - np.average(y, weights=weight)) ** 2 / (len(y) - 1)
        tested = [at + 1 for at in range(own) if self.students[at] >= FEW]
        joint = _joint_p(slopes[tested], covariance[np.ix_(tested, tested)], df)
        factor, controls = tuple(others[:own]), tuple(others[own:])
        columns = tuple(positions_by_column(self.design.terms[own:]))
        explained = float(1 - left / whole)
        return Fit(label, len(y), factor, controls, columns, intercept, explained, joint)


def _joint_p(slopes: Floats, covariance: Floats, df: float) -> float:
    if not 1 < len(slopes) < df / 2 or np.linalg.matrix_rank(covariance) < len(slopes):
        return np.nan
    wald = slopes @ np.linalg.solve(covariance, slopes)
    return float(scipy.stats.f.sf(wald / len(slopes), len(slopes), df))


def correlation(z: Floats, weight: Floats) -> Floats:
    return np.asarray((z.T * weight) @ z / len(z))


def adding_rank(gram: Floats) -> list[int]:
    """Return the positions that those to their left do not already determine."""
    lower, kept = np.zeros_like(gram), list[int]()
    for at in range(len(gram)):
        size = len(kept)
        known = scipy.linalg.solve_triangular(lower[:size, :size], gram[kept, at], lower=True)
        if (left := gram[at, at] - known @ known) > EXACT:
            lower[size, : size + 1] = np.append(known, np.sqrt(left))
            kept.append(at)
    return kept


def determining(gram: Floats, terms: Sequence[Term], among: Sequence[int], at: int) -> list[str]:
    """Return the columns behind those of the terms `among` that add up to the term `at`."""
    slopes = np.linalg.solve(gram[np.ix_(among, among)], gram[among, at])
    needed = [terms[own] for own, slope in zip(among, slopes, strict=True) if abs(slope) > 1e-6]
    return [name for name in positions_by_column(needed) if name not in terms[at].columns]


def specify(
    data: Observations, clusters: Clustering | None, factor: TermMatrix, controls: TermMatrix
) -> Specification:
    """Controls that repeat earlier ones are dropped. Any that repeat the factor are refused."""
    design = joined([controls, factor, data.outcome_term], len(data))
    if len(design) + 2 > len(data):
        raise InputError(
            f"The regression has {len(design):,} columns for only {len(data):,} rows, and needs "
            "more rows than columns. Use fewer controls, or let EduFair choose them."
        )
    check_size(len(design), len(data))
    z, centre, spread = standardised(design.x, data.weight)
    gram = correlation(z, data.weight)
    kept = adding_rank(gram)
    for at in range(len(controls), len(design)):
        if at not in kept:
            culprits = determining(gram, design.terms, [own for own in kept if own < at], at)
            raise InputError(_collinear(design.terms[at], culprits, at == len(design) - 1))
    order = kept[-1 - len(factor) : -1] + kept[: -1 - len(factor)]
    dropped = tuple(
        term for at, term in enumerate(controls.terms) if at not in kept and not term.marks_blanks
    )
    own = (z[:, order], centre[order], spread[order])
    return Specification(data, clusters, design.only(order), len(factor), dropped, *own)


def _collinear(term: Term, culprits: list[str], is_outcome: bool) -> str:
    name = term.columns[0]
    if not culprits:
        return f'"{name}" is constant in the rows that are in use, so nothing can be compared.'
    if is_outcome:
        return (
            f'The outcome "{name}" can be worked out exactly from {quoted(culprits)}, so nothing '
            "is left to estimate. Leave out the columns that it is made from."
        )
    return (
        f'The factor "{name}" is collinear with {quoted(culprits)}: it can be worked out exactly '
        "from them, so their parts cannot be told apart. Bar or remove those controls."
    )


def least_squares(spec: Specification, label: str) -> Fit:
    """Fit the regression. Over plausible values, its slopes are pooled by Rubin's rules."""
    slopes, covariances, freedoms = zip(
        *(_fit_one(spec, *own) for own in spec.draws()), strict=True
    )
    covariance, freedom = rubin.pooled_covariance(np.array(slopes), np.mean(covariances, axis=0))
    df = min(*freedoms, *freedom[1 : 1 + spec.factor_terms])
    return spec.fit(label, np.mean(slopes, axis=0), covariance, float(df))


def _fit_one(spec: Specification, y: Floats, z: Floats) -> tuple[Floats, Floats, float]:
    """Return the intercept and slopes, their covariance, and its degrees of freedom."""
    # statsmodels takes a second to load, and the audit's report passes through this module.
    from statsmodels.regression.linear_model import WLS

    data = spec.data
    model = WLS(y, np.column_stack([np.ones(len(data)), z]), data.weight, hasconst=True)
    if data.students == len(data):
        result, df = model.fit(cov_type="HC1"), float(spec.df)
    else:
        result = model.fit(cov_type="cluster", cov_kwds={"groups": data.student})
        df = data.students - 1
    covariance = result.cov_params()
    if (found := spec.clusters) and (found.replicate_weights or found.codes is not data.student):
        clusters = found.of(np.arange(len(data)))
        spread = spread_of_slopes(model.exog, result.resid, data.weight, clusters)
        independent, covariance = covariance, spread.deviations.T @ spread.deviations
        df = spread.freedom
        if not found.replicate_weights:
            # Few clusters can agree by luck, and must not claim more than independent students.
            covariance += np.diag(np.diag(independent - covariance).clip(0))
    return result.params, covariance, df


def by_cluster(scores: Floats, cluster: Ints | None) -> Floats:
    """Sum the rows of each independent unit."""
    if cluster is None:
        return scores
    members: Any = sparse.csr_array((np.ones(len(cluster)), (cluster, np.arange(len(cluster)))))
    return np.asarray(members @ scores)


def residuals(v: Floats, x: Floats) -> Floats:
    return np.asarray(v - x @ np.linalg.lstsq(x, v)[0])
