"""Getting an analysis for a page, and telling the visitor what is missing or has failed."""

from contextlib import suppress
from functools import partial
from typing import Any, cast

import streamlit as st

from edufair_core.analysis import Analysis, DebiasingKey
from edufair_core.auditing.change import BeforeAfter
from edufair_core.cohort.outcomes.marks import Marks
from edufair_core.data.profile import absent_columns
from edufair_core.errors import InputError
from edufair_core.modelling.encoders import hub
from edufair_core.modelling.fitted.contract import Signature
from edufair_core.runtime.tasks import Task
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import session
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.vocabulary import TFIDF, Chapter

_PAGES_WITHOUT_AUDIT = ("", "data", "drivers", "predict", "learn")


def workspace() -> Workspace:
    """Return the visitor's workspace. A page that is opened too early ends here."""
    if (found := session.current()) is None:
        st.info("There is no data yet. Upload a table or open an example first.")
        navigation.link("data", "Go to the Data page")
        st.stop()
    if found.earlier_join or absent_columns(found.table, found.study):
        text.warning(f'"{found.source}" lacks columns that you have been using.')
        navigation.link("data", "Say where they are, on the Data page")
        st.stop()
    return found


def analysis(work: Workspace) -> Analysis:
    """Return the visitor's analysis, once the Data page has all that an audit needs."""
    if work.awaits_scores:
        raise InputError("Choose the column that holds the scores.")
    study = work.study
    if work.awaits_model:
        raise InputError("Upload the fitted model's file.")
    if work.awaits_rule and work.rule == "positive":
        raise InputError(f'Choose the values of "{study.outcome}" that the model should flag.')
    if work.awaits_rule:
        raise InputError(
            f'Give the pass mark for "{study.outcome}". To audit the mark itself, choose "A mark".'
        )
    if study.text and study.encoder != TFIDF and not hub.is_here(study.encoder):
        raise InputError(f'The encoder "{study.encoder}" must first be downloaded.')
    for name, _ in filter(None, (own.pretrained for own in signatures(work))):
        if not hub.is_here(name):
            raise InputError(
                f'The model needs the encoder "{name}", which must first be downloaded. Opening '
                "the model on the Predict page offers that."
            )
    return work.analysis


def signatures(work: Workspace) -> list[Signature]:
    """Return what the fitted models in use say of themselves, as far as they can be opened."""
    own, found = work.analysis, []
    with suppress(InputError):
        if work.study.fitted is not None:
            found.append(own.supplied_models.signature)
        found += map(own.supplied_models.rival_signature, range(len(own.rival_models)))
    return found


def await_example(work: Workspace, *chapters: Chapter) -> None:
    """On an untouched example, wait until the audit and these chapters are there for everybody."""
    shared = work.shared
    if shared and work.is_untouched_example and not shared.has(chapters):
        work.run(Task("example", chapters, partial(shared.work_out, chapters)))


def predicts_marks(work: Workspace) -> bool:
    return isinstance(analysis(work).cohort.outcome, Marks)


def has_audited(work: Workspace, score: str) -> bool:
    """Say whether a page that audits was last opened with this column as the scores."""
    studies = (study for page, study in work.visited.items() if page not in _PAGES_WITHOUT_AUDIT)
    return any(study.score == score for study in studies)


def debiased(work: Workspace) -> BeforeAfter | None:
    """Return the audits before and after debiasing, or None if no debiaser is chosen.

    If debiasing fails, the page ends here with an offer to go on without it.
    """
    if not work.study.debias:
        return None
    own = analysis(work)
    own.run(own.scoring)
    try:
        fitting = own.debias_fitting
        _stop_if_stale(work, fitting)
        work.run(fitting)
        own.run(own.debiasing)
    except InputError as error:
        text.error(str(error))
        st.button("Continue without debiasing", on_click=lambda: work.change(debias=()))
        st.stop()
    return own.debiased


def _stop_if_stale(work: Workspace, fitting: Task[Any]) -> None:
    if (job := work.jobs.get(fitting.name)) is None:
        return
    then, now = cast(DebiasingKey, job.key), cast(DebiasingKey, fitting.key)
    if then.fit == now.fit and then.cutoff != now.cutoff:
        st.warning("The debiased model is stale: it was fitted for another cut-off.")
        st.button("Refit for this cut-off", on_click=work.drop, args=[fitting.name], type="primary")
        st.stop()
