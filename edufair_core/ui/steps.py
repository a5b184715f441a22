"""The steps of an audit for the pages, each redone only when a choice that it uses changes.

Each key leaves out the choices that its step ignores, so a new field of `Study` redoes them all.
"""

import os
from dataclasses import replace
from functools import partial
from typing import cast

import streamlit as st

from edufair_core.auditing.change import BeforeAfter, before_and_after
from edufair_core.auditing.disclosure import COMBINED, shareable_groupings
from edufair_core.auditing.pooling import decide_pooled
from edufair_core.auditing.ranking import Ranking, rank
from edufair_core.auditing.result import Audit
from edufair_core.cohort.build import build_draws
from edufair_core.cohort.cohort import Cohort
from edufair_core.comparing.comparison import compare_recipes
from edufair_core.comparing.leaderboard import Comparison
from edufair_core.comparing.models import ModelComparison, compare_models
from edufair_core.debias.recipe import Recipe
from edufair_core.diagnosis import first_phase as phase
from edufair_core.diagnosis.diagnose import diagnose
from edufair_core.diagnosis.finding import Diagnosis
from edufair_core.diagnosis.first_phase import FirstPhase, ProbeChange
from edufair_core.diagnosis.resilience import ResilienceSummary, summarise
from edufair_core.encoders import hub
from edufair_core.errors import InputError
from edufair_core.explain.explanation import Explanation, explain
from edufair_core.progress import Progress
from edufair_core.scoring.scores import Scores, baseline_scores, debiased_scores
from edufair_core.study import Study
from edufair_core.tables.profile import absent_columns
from edufair_core.terms import SCHEDULER_VARIABLE, TFIDF
from edufair_core.ui import navigation, session, text
from edufair_core.ui.jobs import Job, Preview, await_result
from edufair_core.ui.session import Workspace

_CUTOFF = ("cutoff", "flag_share")
_TOLERANCES = ("abroca_tolerance", "difference_tolerance", "ratio_tolerance")
_JUDGING = ("use", "min_group_size", "within", "confirm_direction", *_TOLERANCES)
_SEARCH = ("repeats", "learners", "combine", "slow_methods", "max_auc_loss")
_DEBIAS = ("debias", "debias_for", "debias_settings", "recalibrate", *_SEARCH)
_GROUPING = ("names", "cut_points", "intersect", "references", "outcome_name")


def workspace() -> Workspace:
    """The visitor's workspace. A page that is opened too early ends here."""
    if (found := session.current()) is None:
        st.info("There is no data yet. Upload a table or open an example first.")
        navigation.link("data", "Go to the Data page")
        st.stop()
    if found.earlier_join or absent_columns(found.table, found.study):
        text.warning(f'"{found.source}" lacks columns that you have been using.')
        navigation.link("data", "Say where they are, on the Data page")
        st.stop()
    return found


def audited(work: Workspace) -> Study:
    """The study less what only the report or the Drivers page uses."""
    return work.study.without("report", "drivers")


def _cohort_key(study: Study) -> Study:
    """The use stays in: it decides which group is the reference."""
    unused = ("model", "validation", "resamples", "seed", "confirm_direction")
    return study.without(*_CUTOFF, *_TOLERANCES, *_DEBIAS, *unused)


def _draws(work: Workspace) -> list[Cohort]:
    """One cohort, or one for each plausible value. The steps below keep one result for each."""
    if work.awaits_scores:
        raise InputError("Choose the column that holds the scores.")
    table, study = work.table, audited(work)
    if study.text and study.encoder != TFIDF and not hub.is_here(study.encoder):
        raise InputError(
            f'The encoder "{study.encoder}" must first be downloaded, on the Data page.'
        )
    return work.at_once("cohort", _cohort_key(study), lambda _: build_draws(table, study))


def cohort(work: Workspace) -> Cohort:
    return _draws(work)[0]


def resilience(work: Workspace, least: int = 1) -> ResilienceSummary | None:
    draws, study = _draws(work), audited(work)
    slot, key = f"resilience {least > 1}", (_cohort_key(study), least)
    return work.at_once(slot, key, lambda _: summarise(draws, least))


def scores_key(study: Study, built: Cohort) -> Study:
    """Groups matter to training only if some were set aside, which none is at a size of 1."""
    key = study.without(*_CUTOFF, *_JUDGING, *_DEBIAS, "resamples")
    if built.set_aside:
        return key.updated(min_group_size=study.min_group_size)
    return key.without(*_GROUPING).updated(min_group_size=1)


def ranking_key(study: Study) -> Study:
    return study.without(*_CUTOFF, *_TOLERANCES, *_DEBIAS, "confirm_direction")


def _scores(work: Workspace) -> list[Scores]:
    draws, study = _draws(work), audited(work)
    key = scores_key(study, draws[0])
    return work.result("scores", key, lambda p: [baseline_scores(d, study, p) for d in draws])


def has_audited(work: Workspace, score: str) -> bool:
    """Whether the last scores that any page has used were this column's."""
    jobs = (work.jobs.get(slot) for slot in ("scores", "class scores", "models"))
    return any(job and isinstance(job.key, Study) and job.key.score == score for job in jobs)


def _rank(draws: list[Cohort], scores: list[Scores], study: Study, p: Progress) -> list[Ranking]:
    return [rank(*pair, study, p) for pair in zip(draws, scores, strict=True)]


def audit(work: Workspace) -> Audit:
    draws, scored, study = _draws(work), _scores(work), audited(work)
    rankings = work.result("ranking", ranking_key(study), partial(_rank, draws, scored, study))
    return work.at_once("audit", study, lambda _: decide_pooled(draws, rankings, study))


def first_phase(work: Workspace, of: Audit) -> FirstPhase | None:
    """Of the groups that a report may show."""
    built, least = of.cohort, of.study.min_group_size
    if not built.sources:
        return None
    return work.result(
        "first phase",
        (built, of.scores, least),
        lambda _: phase.first_phase(built, shareable_groupings(built, least), of.scores, least),
    )


def probe_change(work: Workspace, result: BeforeAfter) -> ProbeChange | None:
    built, study = result.after.cohort, result.after.study
    if not built.sources:
        return None
    sides = result.before.scores, result.after.scores

    def probe(progress: Progress) -> ProbeChange | None:
        groupings = shareable_groupings(built, study.min_group_size)
        return phase.probe_change(built, groupings, *sides, study, progress)

    return work.result("probe", (built, sides, study.min_group_size), probe)


def explanation(work: Workspace, of: Audit, slot: str = "shap") -> Explanation:
    """Its sample of students depends on the groups, but not on the cut-off."""
    key = of.scores, of.study.without(*_CUTOFF, *_JUDGING, *_DEBIAS, "references", "resamples")
    return work.result(slot, key, partial(explain, of.cohort, of.scores, of.study))


def explanation_after(work: Workspace, result: BeforeAfter) -> Explanation:
    return explanation(work, result.after, "debiased shap")


def _models_key(work: Workspace) -> Study:
    """Adopting one of the models leaves their comparison as it is."""
    return audited(work).without("model", *_SEARCH)


def has_models(work: Workspace) -> bool:
    return work.has("models", _models_key(work))


def start_models(work: Workspace) -> Job[ModelComparison]:
    built, study = cohort(work), _models_key(work)
    work.extras.models_compared = True
    return work.job(
        "models", study, lambda p: compare_models(built, study, p, partial(setattr, p, "partial"))
    )


def models(work: Workspace, preview: Preview) -> ModelComparison:
    return await_result(start_models(work), partial(work.drop, "models"), preview)


def finished_models(work: Workspace) -> ModelComparison | None:
    return cast(ModelComparison | None, work.finished("models", _models_key(work)))


def diagnosis(work: Workspace, shareable: bool = False) -> Diagnosis:
    """Of every group for the page, or of those that a report may show."""
    built, scored, study = cohort(work), _scores(work)[0], audited(work)
    groupings = shareable_groupings(built, study.min_group_size) if shareable else built.groupings
    merged = any(not g.crossed and COMBINED in g.keys for g in groupings)
    key = study.without(*_CUTOFF, *_TOLERANCES, *_DEBIAS, "use", "references", "resamples")
    slot = "shareable diagnosis" if merged else "diagnosis"
    return work.result(slot, key, lambda p: diagnose(built, groupings, scored, study, p))


def _compared_study(work: Workspace, target: str | None) -> Study:
    """Applying one of its rows leaves a comparison as it is. Only a search uses the AUC limit."""
    limit = () if work.study.combine else ("max_auc_loss",)
    return audited(work).without("debias", *_TOLERANCES, *limit).updated(debias_for=target)


def has_comparison(work: Workspace, target: str) -> bool:
    return work.has("comparison", _compared_study(work, target))


def start_comparison(work: Workspace, target: str) -> Job[Comparison]:
    built, study = cohort(work), _compared_study(work, target)
    work.extras.compared_for = target

    def compare(progress: Progress) -> Comparison:
        show, cluster = partial(setattr, progress, "partial"), os.environ.get(SCHEDULER_VARIABLE)
        return compare_recipes(built, study, progress, on_row=show, scheduler=cluster)

    return work.job("comparison", study, compare)


def comparison(work: Workspace, target: str, preview: Preview) -> Comparison:
    found = await_result(start_comparison(work, target), partial(work.drop, "comparison"), preview)
    return replace(found, max_auc_loss=work.study.max_auc_loss)


def finished_comparison(work: Workspace) -> Comparison | None:
    """The last comparison, if it is complete and the settings are still its own."""
    job = work.jobs.get("comparison")
    if job and job.succeeded and has_comparison(work, (found := job.result()).attribute):
        return replace(cast(Comparison, found), max_auc_loss=work.study.max_auc_loss)
    return None


def debiased(work: Workspace) -> BeforeAfter | None:
    """The study's recipe against the model as it stands, if there is a recipe."""
    if not work.study.debias:
        return None
    before, study = audit(work), audited(work)
    draws, baselines, ignored = _draws(work), _scores(work), [*_TOLERANCES, *_SEARCH]
    if not any(card.uses_cutoff for card in Recipe.of(study).cards):
        ignored += [*_CUTOFF, "use"]
    unused = ("references", "outcome_name", "resamples", "within")
    key = study.without(*ignored, *unused, "confirm_direction")
    _stop_if_stale(work, key)

    def fit(progress: Progress) -> list[Scores]:
        pairs = zip(draws, baselines, strict=True)
        return [debiased_scores(draw, study, baseline, progress) for draw, baseline in pairs]

    try:
        scored = work.result("debiased scores", key, fit)
    except InputError as error:
        text.error(str(error))
        st.button("Continue without debiasing", on_click=lambda: work.change(debias=()))
        st.stop()
    rankings = work.result(
        "debiased ranking", (key, ranking_key(study)), partial(_rank, draws, scored, study)
    )
    return work.result(
        "change",
        study,
        lambda p: before_and_after(before, decide_pooled(draws, rankings, study), p),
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
