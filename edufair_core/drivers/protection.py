"""The results that may be passed on: those with no figure, and no name, of a small level."""

from dataclasses import replace

import numpy as np

from edufair_core.drivers.distribution import Distribution
from edufair_core.drivers.estimation import Estimation
from edufair_core.drivers.regression import Coefficient, Fit
from edufair_core.drivers.screening import Correlations, Screening


def protect_screening(screening: Screening, least: int) -> Screening:
    rankings = tuple(
        replace(ranking, entries=tuple(e for e in ranking.entries if e.students >= least))
        for ranking in screening.rankings
    )
    entries, matrix = screening.correlations.entries, screening.correlations.matrix
    kept = [at for at, entry in enumerate(entries) if entry.students >= least]
    lines = [0, *(at + 1 for at in kept)]
    return replace(
        screening,
        rankings=rankings,
        distribution=_without_small_bins(screening.distribution, least),
        correlations=Correlations(tuple(entries[at] for at in kept), matrix[np.ix_(lines, lines)]),
    )


def _without_small_bins(distribution: Distribution, least: int) -> Distribution:
    """The total gives away the sum of the withheld bins, so that must not be small either."""
    kept, hidden = sorted(distribution.bins, key=lambda own: -own.students), 0
    while kept and (kept[-1].students < least or 0 < hidden < least):
        hidden += kept.pop().students
    return replace(distribution, bins=tuple(sorted(kept, key=lambda b: b.at)), partial=hidden > 0)


def protect_estimation(found: Estimation, least: int) -> Estimation:
    ladder = tuple(_without_small_levels(fit, least) for fit in found.ladder)
    plain = ladder[found.ladder.index(found.plain)]
    shown = {coefficient.term for coefficient in plain.factor}
    spike, instrument, selection = found.spike, found.instrument, found.selection
    if spike and spike.students < least:
        spike = None
    if spike and spike.fit:
        spike = replace(spike, fit=_without_small_levels(spike.fit, least))
    if instrument and shown:
        instrument = replace(instrument, fit=_without_small_levels(instrument.fit, least))
    if selection:
        chosen = tuple(control for control in selection.chosen if control.students >= least)
        selection = replace(selection, chosen=chosen)
    return replace(
        found,
        ladder=ladder,
        plain=plain,
        spike=spike,
        instrument=instrument if shown else None,
        selection=selection,
        sensitivity=tuple(
            replace(own, benchmarks=tuple(b for b in own.benchmarks if b.students >= least))
            for own in found.sensitivity
            if own.term in shown
        ),
    )


def _without_small_levels(fit: Fit, least: int) -> Fit:
    """With the intercept, the overall mean would give away a withheld level's."""

    def large(coefficients: tuple[Coefficient, ...]) -> tuple[Coefficient, ...]:
        return tuple(own for own in coefficients if own.students >= least)

    if large(fit.coefficients) == fit.coefficients:
        return fit
    factor = large(fit.factor)
    return replace(
        fit,
        factor=factor,
        controls=large(fit.controls),
        intercept=None,
        adjusted_r2=np.nan,
        joint_p=fit.joint_p if len(factor) > 1 else np.nan,
    )
