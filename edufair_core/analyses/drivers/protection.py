"""The results that may be passed on: those with no figure, and no name, of a small level."""

from dataclasses import replace

import numpy as np

from edufair_core.analyses.drivers.estimating.estimation import Estimation
from edufair_core.analyses.drivers.estimating.regression import Coefficient, Fit
from edufair_core.analyses.drivers.observations import Observations
from edufair_core.analyses.drivers.screening.distribution import Distribution
from edufair_core.analyses.drivers.screening.screening import Correlations, Screening
from edufair_core.analyses.drivers.terms import FEW, Term
from edufair_core.arrays import Bools
from edufair_core.auditing.disclosure.groupings import exposes


class _Levels:
    """It says which sets of rows, and so which levels, would tell of single students."""

    def __init__(self, data: Observations, least: int, factor: str | None = None) -> None:
        self._data, self._least, self._factor = data, least, factor
        self._outcome = np.unique(data.y, return_inverse=True)[1]
        self._hidden: dict[str, set[str]] = {}

    def expose(self, rows: Bools) -> bool:
        return exposes(rows, self._data.student, self._outcome, self._least)

    def hidden(self, column: str) -> set[str]:
        if column not in self._hidden:
            self._hidden[column] = self._hidden_in(column)
        return self._hidden[column]

    def shows(self, term: Term, students: int) -> bool:
        if students < self._least:
            return False
        return term.level is None or term.level not in self.hidden(term.columns[0])

    def _hidden_in(self, column: str) -> set[str]:
        variable = self._data.variable(column)
        if (names := variable.levels) is None:
            return set()
        members = {names[int(code)]: variable.values == code for code in variable.distinct}
        hidden = {level for level, rows in members.items() if self.expose(rows)}
        if len(members) == 2 and hidden:
            return set(members)
        if column == self._factor:
            # The raw gaps give each level's outcomes, and with the total, those of the rest.
            for level in sorted(members, key=lambda level: members[level].sum()):
                if hidden and self.expose(np.any([members[own] for own in hidden], axis=0)):
                    hidden.add(level)
        return hidden


def rows_to_screen(everyone: Observations, found: Estimation | None, least: int) -> Observations:
    """Return the estimate's rows if two totals would otherwise differ by just a few students."""
    if found and _Levels(everyone, least).expose(~np.isin(everyone.rows, found.data.rows)):
        return found.data
    return everyone


def protect_screening(screening: Screening, least: int) -> Screening:
    levels = _Levels(screening.data, least)
    rankings = tuple(
        replace(
            ranking, entries=tuple(e for e in ranking.entries if levels.shows(e.term, e.students))
        )
        for ranking in screening.rankings
    )
    entries, matrix = screening.correlations.entries, screening.correlations.matrix
    kept = [at for at, entry in enumerate(entries) if levels.shows(entry.term, entry.students)]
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
    levels = _Levels(found.data, least, found.question.factor)

    def shareable(fit: Fit) -> Fit:
        return _without_small_levels(fit, levels, found)

    ladder = tuple(map(shareable, found.ladder))
    plain = ladder[found.ladder.index(found.plain)]
    shown = {coefficient.term for coefficient in plain.factor}
    spike, instrument, selection = found.spike, found.instrument, found.selection
    if spike and spike.students < least:
        spike = None
    if spike and spike.fit:
        spike = replace(spike, fit=shareable(spike.fit))
    if instrument and shown:
        instrument = replace(instrument, fit=shareable(instrument.fit))
    if selection:
        chosen = tuple(own for own in selection.chosen if levels.shows(own.term, own.students))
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
            # Without controls, its residual variance would tell of the withheld levels.
            if own.term in shown
            and (plain.control_columns or len(shown) == len(found.plain.factor))
        ),
    )


def _without_small_levels(fit: Fit, levels: _Levels, found: Estimation) -> Fit:
    """With the intercept, the overall mean would give away a withheld level's."""

    def reference_is_hidden(column: str) -> bool:
        compared = {own.term.level for own in fit.coefficients if own.term.columns[0] == column}
        return column == found.question.factor and not levels.hidden(column) <= compared

    def large(coefficients: tuple[Coefficient, ...]) -> tuple[Coefficient, ...]:
        return tuple(
            own
            for own in coefficients
            if levels.shows(own.term, own.students) and not reference_is_hidden(own.term.columns[0])
        )

    if large(fit.coefficients) == fit.coefficients:
        return fit
    factor = large(fit.factor)
    tested_a_hidden_level = any(own.students >= FEW for own in fit.factor if own not in factor)
    return replace(
        fit,
        factor=factor,
        controls=large(fit.controls),
        intercept=None,
        adjusted_r2=np.nan,
        joint_p=fit.joint_p if len(factor) > 1 and not tested_a_hidden_level else np.nan,
    )
