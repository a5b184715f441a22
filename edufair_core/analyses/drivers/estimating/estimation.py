"""Stages 2 and 3: from a factor to its controls, its estimates and their checks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from edufair_core.analyses.drivers.estimating.instrument import Instrumented, two_stage
from edufair_core.analyses.drivers.estimating.question import Question, ask, usable_rows
from edufair_core.analyses.drivers.estimating.regression import (
    Coefficient,
    Fit,
    least_squares,
    specify,
)
from edufair_core.analyses.drivers.estimating.selection import (
    Selection,
    double_select,
    plug_in_penalty,
)
from edufair_core.analyses.drivers.estimating.sensitivity import Sensitivity, sensitivities
from edufair_core.analyses.drivers.observations import Observations
from edufair_core.analyses.drivers.screening.distribution import floor_spike
from edufair_core.analyses.drivers.terms import (
    FEW,
    Term,
    TermMatrix,
    check_size,
    count_students,
    joined,
)
from edufair_core.cohort.design.clustering import Clustering
from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress
from edufair_core.study import Study
from edufair_core.study.drivers import Drivers, Penalty

MOST_STEPS = 7
_MOST_LOST = 0.25
PENALTIES: dict[Penalty, str] = {"plug-in": "Plug-in", "cross-validated": "Cross-validated"}


@dataclass(frozen=True, eq=False)
class Spike:
    """`fit` leaves out the rows at the outcome's floor. It is None if too little remains."""

    floor: float
    rows: int
    students: int
    fit: Fit | None


@dataclass(frozen=True, eq=False)
class Estimation:
    """`plain` is the fit of the `ladder` with the controls in force; the first has none."""

    data: Observations
    question: Question
    key: Term
    """This is the factor's term that the answer is about."""
    reference: str | None
    clustering: Clustering | None
    selection: Selection | None
    ladder: tuple[Fit, ...]
    plain: Fit
    dropped: tuple[str, ...]
    """These columns have a term that the other controls determine."""
    filled: dict[str, int]
    spike: Spike | None
    instrument: Instrumented | None
    sensitivity: tuple[Sensitivity, ...]
    notices: tuple[str, ...] = ()

    @property
    def main(self) -> Fit:
        return self.instrument.fit if self.instrument else self.plain

    @property
    def answer(self) -> Coefficient | None:
        """This is the factor's coefficient, or None if it is withheld."""
        return self.main.of(self.key)

    @property
    def fits(self) -> list[Fit]:
        others = (self.spike and self.spike.fit, self.instrument and self.instrument.fit)
        return [*self.ladder, *(fit for fit in others if fit)]

    @property
    def key_sensitivity(self) -> Sensitivity | None:
        return next((own for own in self.sensitivity if own.term == self.key), None)


def estimate(everyone: Observations, study: Study, progress: Progress) -> Estimation:
    choices = study.drivers or Drivers()
    question = ask(everyone, choices)
    data, selection = usable_rows(everyone, question, choices), None
    named = choices.level, question.references.get(question.factor)
    data = data.without_tiny_levels(question.factor, study.min_group_size, filter(None, named))
    if question.steps is None:
        data, selection, rungs = _chosen_rungs(data, question, study, progress)
        lead = PENALTIES[choices.penalty]
    else:
        rungs = _given_rungs(data, question, question.steps)
        lead = list(rungs)[-1]
    factor, cluster = question.factor_terms(data), question.clusters(data)
    main = specify(data, cluster, factor, rungs[lead])
    _check_sides_vary(data, question, factor)

    ladder, notices = dict[str, Fit](), []
    for label, controls in rungs.items():
        progress.report("Fitting the regressions", len(ladder), len(rungs))
        try:
            spec = main if label == lead else specify(data, cluster, factor, controls)
            ladder[label] = least_squares(spec, label)
        except InputError as error:
            notices.append(f'The table lacks the fit "{label}". {error}')
    plain, instrument = ladder[lead], None
    if question.instrument:
        instrument = two_stage(main, question.instrument_terms(data), question.instrument)
    key, reference = _comparison(data, question, plain, choices.level)
    _check_spread(data, question, factor, key, cluster)
    blanks = {name: int(data.variable(name).blank.sum()) for name in plain.control_columns}
    return Estimation(
        data=data,
        question=question,
        key=key,
        reference=reference,
        clustering=cluster,
        selection=selection,
        ladder=tuple(ladder.values()),
        plain=plain,
        dropped=tuple(dict.fromkeys(term.columns[0] for term in main.dropped)),
        filled={name: count for name, count in blanks.items() if count},
        spike=_spike(data, question, factor, rungs[lead]),
        instrument=instrument,
        sensitivity=() if instrument else sensitivities(main, plain),
        notices=tuple(notices),
    )


def _named(data: Observations, question: Question, names: Sequence[str]) -> TermMatrix:
    check_size(sum(data.variable(name).width for name in names), len(data))
    return joined((question.terms(data, name) for name in names), len(data))


def _given_rungs(
    data: Observations, question: Question, steps: list[list[str]]
) -> dict[str, TermMatrix]:
    """Each rung adds a step's controls. Many steps are merged, so that the table stays legible."""
    every = _named(data, question, question.named_controls)
    rungs, so_far = {"No controls": every.only([])}, set[str]()
    for merged in np.array_split(np.arange(len(steps)), MOST_STEPS):
        if names := [name for at in merged for name in steps[at]]:
            so_far.update(names)
            more = f" and {len(names) - 3} more" if len(names) > 3 else ""
            own = (at for at, term in enumerate(every.terms) if term.columns[0] in so_far)
            rungs[f"Adding {', '.join(names[:3])}{more}"] = every.only(own)
    return rungs


def _chosen_rungs(
    data: Observations, question: Question, study: Study, progress: Progress
) -> tuple[Observations, Selection, dict[str, TermMatrix]]:
    choices = study.drivers or Drivers()
    variables = [data.variable(name) for name in question.pool]
    check_size(sum(variable.width for variable in variables), len(data))
    pool = joined((variable.in_full() for variable in variables), len(data))
    pool = pool.only(np.flatnonzero(np.ptp(pool.x, axis=0) > 0))
    instruments = question.instrument_terms(data)
    targets = joined([data.outcome_term, question.factor_terms(data), instruments], len(data))
    if (students := data.students) < FEW:
        raise InputError(f"Choosing controls needs {FEW} students, and there are {students}.")
    clusters = question.clusters(data)
    codes = clusters.codes if clusters else None
    selection = Selection(
        tuple(question.pool),
        question.kept_out,
        tuple(question.forced),
        len(pool),
        plug_in_penalty(len(data), len(pool)),
        double_select(data, codes, pool, targets, study.seed, progress),
    )

    complete = data if choices.fill_blanks else _complete(data, selection.under(choices.penalty))
    pool = pool.take(np.isin(data.rows, complete.rows))
    forced = _named(complete, question, question.forced)
    rungs = {"No controls": pool.only([])} | ({"Forced in": forced} if len(forced) else {})
    for penalty, label in PENALTIES.items():
        terms = set(selection.under(penalty))
        # A filled blank needs its marker, or it would count as a real value.
        columns = {term.columns for term in terms}
        own = (
            at
            for at, term in enumerate(pool.terms)
            if term in terms or (term.marks_blanks and term.columns in columns)
        )
        rungs[label] = joined([forced, pool.only(own)], len(complete))
    return complete, selection, rungs


def _complete(data: Observations, chosen: list[Term]) -> Observations:
    """Drop the rows that lack a chosen control, unless that leaves another kind of cohort."""
    names = list(dict.fromkeys(term.columns[0] for term in chosen if not term.marks_blanks))
    if np.any([data.variable(name).blank for name in names], axis=0).mean() > _MOST_LOST:
        return data
    return reduce(Observations.having, names, data)


def _comparison(
    data: Observations, question: Question, fit: Fit, level: str | None
) -> tuple[Term, str | None]:
    """Return the level asked for, or else the last that is not rare, and then the reference."""
    factor = data.variable(question.factor)
    if factor.levels is None:
        if level is not None:
            raise InputError(f'"{factor.name}" is read as a number. Make it categorical first.')
        return fit.factor[0].term, None
    reference = factor.levels[factor.reference(question.references.get(factor.name), data.student)]
    if level is None:
        return max(reversed(fit.factor), key=lambda own: min(own.students, FEW)).term, reference
    if (wanted := factor.levels[factor.code_of(level)]) == reference:
        raise InputError(
            f'"{wanted}" is the reference level of "{factor.name}", so it cannot be compared with '
            "itself. Choose another level or another reference."
        )
    return next(own.term for own in fit.factor if own.term.level == wanted), reference


def _check_sides_vary(data: Observations, question: Question, factor: TermMatrix) -> None:
    """Two levels without any spread would get a robust interval of no width."""
    if data.variable(question.factor).levels is None or np.ptp(data.y[~factor.x.any(axis=1)]):
        return
    if any(own.sum() >= FEW and not np.ptp(data.y[own]) for own in factor.x.T == 1):
        raise InputError(
            f'"{data.outcome.name}" does not vary in the reference level of "{question.factor}", '
            "nor in a level that is compared with it, so their gap has no interval. Choose "
            "another reference level, or merge levels."
        )


def _check_spread(
    data: Observations,
    question: Question,
    factor: TermMatrix,
    key: Term,
    cluster: Clustering | None,
) -> None:
    """Within one cluster the errors cancel out, and the interval would come out far too narrow."""
    if cluster is None or cluster.codes is data.student:
        return
    values = factor.x[:, factor.terms.index(key)]
    sides = (values == values.max(), (factor.x == factor.x.min(axis=0)).all(axis=1))
    if (
        len(np.unique(values)) == 2
        and min(len(np.unique(cluster.codes[side])) for side in sides) < 2
    ):
        raise InputError(
            f'One side of the comparison in "{question.factor}" lies within a single '
            f'"{cluster.column}", so clustered errors cannot be estimated.'
        )


def _spike(
    data: Observations, question: Question, factor: TermMatrix, controls: TermMatrix
) -> Spike | None:
    if (floor := floor_spike(data)) is None:
        return None
    above = data.y > floor
    spike = Spike(floor, int((~above).sum()), count_students(data.student[~above]), None)
    rest = data.without("the lowest outcome", ~above)
    with suppress(InputError):
        spec = specify(rest, question.clusters(rest), factor.take(above), controls.take(above))
        return replace(spike, fit=least_squares(spec, f"Without {data.outcome.name} = {floor:g}"))
    return spike
