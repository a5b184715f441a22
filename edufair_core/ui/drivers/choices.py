"""The Drivers page's choices, and its stages."""

from dataclasses import replace
from typing import Any

from edufair_core.analyses.drivers import stages
from edufair_core.analyses.drivers.observations import Observations
from edufair_core.study.drivers import Drivers
from edufair_core.ui.state.session import Workspace


def choices(work: Workspace) -> Drivers:
    return work.study.drivers or Drivers()


def change(work: Workspace, **changes: Any) -> None:
    work.change(drivers=dict(choices(work)) | changes)


def observations(work: Workspace) -> Observations:
    """Work out the observations as a job, whose progress the page can show."""
    return work.run(replace(stages.observing(work.analysis), quick=False))


def start_screening(work: Workspace) -> None:
    work.start(stages.screening(work.analysis))
    work.extras.screened = True


def was_listed(work: Workspace, column: str | None) -> bool:
    """Say whether the last screening showed this column, even if a setting has changed since."""
    job = work.jobs.get(stages.SCREENING)
    return bool(job and job.succeeded and column in job.result().union(choices(work).importance))
