"""The three stages of Drivers as tasks of an analysis."""

from collections.abc import Hashable
from functools import partial

from edufair_core.analyses.drivers.estimating.estimation import Estimation, estimate
from edufair_core.analyses.drivers.observations import Observations, observe
from edufair_core.analyses.drivers.protection import rows_to_screen
from edufair_core.analyses.drivers.result import DriversResult
from edufair_core.analyses.drivers.screening.screening import Screening, screen
from edufair_core.analysis import Analysis
from edufair_core.errors import InputError
from edufair_core.prepare.survey import columns_in_use
from edufair_core.runtime.tasks import Task
from edufair_core.study.drivers import Drivers
from edufair_core.study.steps import Step

SCREENING = "drivers screening"


def _key(analysis: Analysis, step: Step) -> Hashable:
    """Of a wide table, the study's other choices can decide which columns are in use."""
    columns = columns_in_use(analysis.study, list(analysis.table.columns))
    return analysis.study.read_by(step), tuple(columns)


def observing(analysis: Analysis) -> Task[Observations]:
    table, study, key = analysis.table, analysis.study, _key(analysis, Step.OBSERVATIONS)
    return Task("drivers rows", key, lambda _: observe(table, study), quick=True)


def screening(analysis: Analysis, data: Observations | None = None) -> Task[Screening]:
    data = data or analysis.run(observing(analysis))
    key = _key(analysis, Step.SCREENING)
    return Task(SCREENING, key, partial(screen, data, analysis.study))


def estimating(analysis: Analysis) -> Task[Estimation]:
    data, key = analysis.run(observing(analysis)), _key(analysis, Step.ESTIMATE)
    return Task("drivers estimate", key, partial(estimate, data, analysis.study))


def finished_stages(analysis: Analysis) -> DriversResult | None:
    """Return the stages that are complete for the choices in force. It starts nothing."""
    finished = analysis.keeper.finished
    if (data := finished(observing(analysis))) is None:
        return None
    screened, estimated = finished(screening(analysis)), finished(estimating(analysis))
    if screened is None and estimated is None:
        return None
    return DriversResult(analysis.study, data, screened, estimated)


def all_stages(analysis: Analysis) -> DriversResult:
    """Screen and, if the study has a factor, choose the controls and estimate."""
    study, data = analysis.study, analysis.run(observing(analysis))
    choices = study.drivers or Drivers()
    if choices.factor is None and choices.screen:
        if choices.instrument or choices.controls or choices.force:
            raise InputError("Controls and instruments belong to a factor. Name the factor too.")
        return DriversResult(study, data, analysis.run(screening(analysis)))
    # The estimate comes first, so that a mistake in its choices costs no waiting.
    found = analysis.run(estimating(analysis))
    data = rows_to_screen(data, found, study.min_group_size)
    try:
        screened = analysis.run(screening(analysis, data)) if choices.screen else None
    except InputError as error:
        return DriversResult(study, data, None, found, (f"There is no screening. {error}",))
    return DriversResult(study, data, screened, found)
