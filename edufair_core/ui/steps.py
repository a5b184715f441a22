"""The steps of an audit for the pages, each redone only when a choice that it uses changes.

Each key leaves out the choices that its step ignores, so a new field of `Study` redoes them all.
"""

import streamlit as st

from edufair_core.auditing.change import BeforeAfter, before_and_after
from edufair_core.auditing.decisions import decide
from edufair_core.auditing.ranking import rank
from edufair_core.auditing.result import Audit
from edufair_core.cohort.build import Cohort, build_cohort
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.explain.attribution import Explanation, explain
from edufair_core.scoring.scores import Scores, baseline_scores, debiased_scores
from edufair_core.study import Study
from edufair_core.ui import navigation, session, text
from edufair_core.ui.session import Workspace

_CUTOFF = ("cutoff", "flag_share")
_JUDGING = ("use", "abroca_tolerance", "difference_tolerance", "ratio_tolerance", "min_group_size")
_DEBIAS = ("debias", "debias_for")
_GROUPING = ("names", "cut_points", "intersect", "references", "outcome_name")


def workspace() -> Workspace:
    """The visitor's workspace. A page that is opened too early ends here."""
    if (found := session.current()) is None:
        st.info("There is no data yet. Upload a table or open an example first.")
        navigation.link("data", "Go to the Data page")
        st.stop()
    return found


def cohort(work: Workspace) -> Cohort:
    table, study = work.table, work.study
    key = study.without(*_CUTOFF, *_JUDGING, *_DEBIAS, "model", "validation", "resamples", "seed")
    return work.job("cohort", key, lambda _: build_cohort(table, study)).result()


def _scores_key(study: Study) -> Study:
    return study.without(*_CUTOFF, *_JUDGING, *_DEBIAS, *_GROUPING, "resamples")


def scores(work: Workspace) -> Scores:
    built, study = cohort(work), work.study
    return work.result("scores", _scores_key(study), lambda p: baseline_scores(built, study, p))


def audit(work: Workspace) -> Audit:
    built, scored, study = cohort(work), scores(work), work.study
    key = study.without(*_CUTOFF, *_JUDGING, *_DEBIAS)
    ranking = work.result("ranking", key, lambda p: rank(built, scored, study, p))
    return work.job("audit", study, lambda _: decide(built, ranking, study)).result()


def explanation(work: Workspace) -> Explanation:
    built, scored, study = cohort(work), scores(work), work.study
    return work.result("shap", _scores_key(study), lambda p: explain(built, scored, study, p))


def debiased(work: Workspace) -> BeforeAfter | None:
    """The study's recipe against the model as it stands, if there is a recipe."""
    if not work.study.debias:
        return None
    before, study = audit(work), work.study
    built, ignored = before.cohort, [*_JUDGING]
    if not any(card.uses_cutoff for card in Recipe.of(study.debias).cards):
        ignored += _CUTOFF
    key = study.without(*ignored, "references", "outcome_name", "resamples")
    _stop_if_stale(work, key)
    try:
        scored = work.result(
            "debiased scores", key, lambda p: debiased_scores(built, study, before.scores, p)
        )
    except InputError as error:
        text.error(str(error))
        st.button("Continue without debiasing", on_click=lambda: work.change(debias=()))
        st.stop()
    ranking = work.result(
        "debiased ranking", study.without(*ignored), lambda p: rank(built, scored, study, p)
    )
    return work.result(
        "change", study, lambda p: before_and_after(before, decide(built, ranking, study), p)
    )


def _stop_if_stale(work: Workspace, key: Study) -> None:
    job = work.jobs.get("debiased scores")
    if job is None or not isinstance(job.key, Study) or job.key == key:
        return
    if job.key.without(*_CUTOFF) == key.without(*_CUTOFF):
        st.warning("The debiased model is stale: it was fitted for another cut-off.")
        st.button(
            "Refit for this cut-off", on_click=work.drop, args=["debiased scores"], type="primary"
        )
        st.stop()
