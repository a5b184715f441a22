"""The three stages for the page, each redone only when a choice that it uses changes.

Each step is given its own key as the study, so it cannot use a choice that the key leaves out.
"""

from functools import partial
from typing import Any

from edufair_core.drivers.estimation import Estimation, estimate
from edufair_core.drivers.observations import Observations, observe
from edufair_core.drivers.screening import Screening, screen
from edufair_core.report.drivers_result import DriversResult
from edufair_core.study import Study
from edufair_core.study.drivers import Drivers
from edufair_core.ui.jobs import Job, await_result
from edufair_core.ui.session import Workspace

_OF_THE_STUDY = (
    *("outcome", "positive", "at_least", "below", "outcome_name", "resilience", "plausible_values"),
    *("groups", "score", "exclude", "types", "id", "weight", "seed"),
    *("cluster", "where", "all_columns", "min_group_size", "names", "cut_points", "intersect"),
)
_OBSERVING = {"outcome", "positive", "categorical"}
_SCREENING = {"pass_mark", "bands", "interactions", "subsamples"}
_SHOWING = {"screen", "importance", "exploratory"}
_ESTIMATING = Drivers.model_fields.keys() - _SCREENING - _SHOWING

_ROWS, _SCREEN, _ESTIMATE = "drivers rows", "drivers screening", "drivers estimate"


def choices(work: Workspace) -> Drivers:
    return work.study.drivers or Drivers()


def change(work: Workspace, **changes: Any) -> None:
    work.change(drivers=dict(choices(work)) | changes)


def _key(work: Workspace, used: set[str]) -> Study:
    own = {name: value for name, value in choices(work) if name in used}
    return Study(drivers=own, **{name: getattr(work.study, name) for name in _OF_THE_STUDY})


def observations(work: Workspace) -> Observations:
    table, key = work.table, _key(work, _OBSERVING)
    return work.result(_ROWS, key, lambda _: observe(table, key))


def has_screening(work: Workspace) -> bool:
    return work.has(_SCREEN, _key(work, _OBSERVING | _SCREENING))


def _rows(work: Workspace) -> Observations:
    table, key = work.table, _key(work, _OBSERVING)
    return work.at_once(_ROWS, key, lambda _: observe(table, key))


def start_screening(work: Workspace) -> Job[Screening]:
    key = _key(work, _OBSERVING | _SCREENING)
    work.extras.screened = True
    return work.job(_SCREEN, key, partial(screen, _rows(work), key))


def screening(work: Workspace) -> Screening:
    return await_result(start_screening(work), partial(work.drop, _SCREEN))


def start_estimation(work: Workspace) -> Job[Estimation]:
    key = _key(work, _ESTIMATING)
    return work.job(_ESTIMATE, key, partial(estimate, _rows(work), key))


def estimation(work: Workspace) -> Estimation:
    return await_result(start_estimation(work), partial(work.drop, _ESTIMATE))


def _finished(work: Workspace, slot: str, used: set[str]) -> Any:
    return work.finished(slot, _key(work, used))


def was_listed(work: Workspace, column: str | None) -> bool:
    """Whether the last screening showed this column, even if a setting has changed since."""
    job = work.jobs.get(_SCREEN)
    return bool(job and job.succeeded and column in job.result().union(choices(work).importance))


def finished_drivers(work: Workspace) -> DriversResult | None:
    """The stages that are complete and whose settings are still in force. It starts nothing."""
    data = _finished(work, _ROWS, _OBSERVING)
    screened = _finished(work, _SCREEN, _OBSERVING | _SCREENING)
    estimated = _finished(work, _ESTIMATE, _ESTIMATING)
    if data is None or not (screened or estimated):
        return None
    return DriversResult(work.study, data, screened, estimated)
