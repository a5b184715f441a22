"""The analyses that the visitor has run on their own pages, to be had for the choices in force."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from edufair_core.errors import InputError
from edufair_core.terms import SECTIONS, Section
from edufair_core.ui import class_steps, drivers_steps, steps, text
from edufair_core.ui.jobs import Job, await_result
from edufair_core.ui.session import Workspace


@dataclass(frozen=True)
class Analysis:
    section: Section
    start: Callable[[], Job[Any]]
    """Gives the job that is there already, if its choices are still in force."""
    part: str = ""


def wanted(work: Workspace) -> list[Analysis]:
    found = []
    if work.extras.compared_for is not None:
        compare = partial(_start_comparison, work, work.extras.compared_for)
        found.append(Analysis("comparison", compare))
    if work.extras.models_compared:
        found.append(Analysis("models", partial(_start_models, work)))
    if work.extras.screened:
        screen = partial(drivers_steps.start_screening, work)
        found.append(Analysis("drivers", screen, "the screening of "))
    if drivers_steps.choices(work).factor is not None:
        estimate = partial(drivers_steps.start_estimation, work)
        found.append(Analysis("drivers", estimate, "the estimate of "))
    return found


def _start_comparison(work: Workspace, target: str) -> Job[Any]:
    cohort = steps.cohort(work)
    cohort.need_two_classes("Every debiaser")
    if target not in (grouping.name for grouping in cohort.groupings):
        target = cohort.grouping(work.study.debias_for).name
    work.view.setdefault("target", target)
    return steps.start_comparison(work, target)


def _start_models(work: Workspace) -> Job[Any]:
    if steps.cohort(work).classes:
        return class_steps.start_models(work)
    return steps.start_models(work)


def restart(work: Workspace) -> None:
    """In the background. The page of one that cannot start says why."""
    for analysis in wanted(work):
        with suppress(InputError):
            # With many classes, the Models page starts its own once the audit is there.
            if analysis.section != "models" or not steps.cohort(work).classes:
                analysis.start()


def bring_up_to_date(work: Workspace) -> None:
    """Each that the report is to hold is worked out again, or the page says that it is missing."""
    for analysis in wanted(work):
        if analysis.section not in work.study.report.omit:
            _await(work, analysis)


def _await(work: Workspace, analysis: Analysis) -> None:
    title = f'{analysis.part}"{SECTIONS[analysis.section]}"'

    def explain(_: object) -> None:
        text.caption(f"Working out {title} for your present choices. Cancel to go on without it.")

    try:
        job = analysis.start()
        if not job.progress.cancelled.is_set():
            await_result(job, work.drop_cancelled, explain)
            return
    except InputError as error:
        text.warning(f"The report lacks {title}. {error}")
        return
    text.warning(f"The report lacks {title}, which was stopped before it had finished.")
    st.button("Work it out", key=f"work out {title}", on_click=work.drop_cancelled)
