"""The sidebar's account of the audit: what has been chosen, and which steps are done."""

from html import escape

import streamlit as st

from edufair_core.data.profile import absent_columns
from edufair_core.data.values.numbers import spell_number
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.study.steps import Step
from edufair_core.ui.data.transcripts.records import course_records
from edufair_core.ui.state.session import Question, Workspace
from edufair_core.vocabulary import LEARNERS, USES

_NOT_CHOSEN = "not chosen yet"
_AUDIT_JOBS = ("scores", "ranking", "audit")
# The last step of the analysis that each page shows.
_SHOWS = {
    "audit": Step.VERDICTS,
    "explain": Step.VERDICTS,
    "debias": Step.COMPARISON,
    "report": Step.COMPARISON,
}


def show(work: Workspace | None) -> None:
    found = {"Data": _awaited_data()} if work is None else _lines(work)
    rows = (f"<dt>{name}</dt><dd>{escape(value)}</dd>" for name, value in found.items())
    st.html(f'<dl class="summary">{"".join(rows)}</dl>')


def _awaited_data() -> str:
    file = course_records().files.get("records")
    return f"{file.name}, not prepared yet" if file else "none yet"


def _lines(work: Workspace) -> dict[str, str]:
    study = work.study

    def marked(question: Question, answer: str) -> str:
        return f"{answer} (guess)" if question in work.guessed else answer

    part = (f"{name} is {' or '.join(values)}" for name, values in study.where.items())
    found = {
        "Data": f"{work.source}, {len(work.table):,} rows",
        "Only": "; ".join(part),
        "Missing": ", ".join(absent_columns(work.table, study)),
        "Outcome": marked("outcome", _outcome(work)),
        "Groups": marked("groups", ", ".join(study.groups) or _NOT_CHOSEN),
        "Model": marked("scores", _model(work)),
        "Use": USES[study.use],
        "Remedy": " + ".join(CATALOGUE[method].card.name for method in study.debias),
    }
    return {name: value for name, value in found.items() if value}


def _outcome(work: Workspace) -> str:
    study = work.study
    if study.resilience:
        return "Academic resilience"
    if study.outcome is None:
        return "not known yet" if work.has_supplied_scores else _NOT_CHOSEN
    if work.awaits_rule:
        awaited = "values" if work.rule == "positive" else "pass mark"
        return f"{study.outcome}, {awaited} {_NOT_CHOSEN}"
    if work.rule is None:
        return f"{study.outcome}, in several classes"
    if study.outcome_name:
        return f"Students who {study.outcome_name}"
    if study.below is not None:
        return f"{study.outcome} below {spell_number(study.below)}"
    if study.at_least is not None:
        return f"{study.outcome} at least {spell_number(study.at_least)}"
    return f"{study.outcome} is {' or '.join(study.positive)}"


def _model(work: Workspace) -> str:
    study = work.study
    if work.has_supplied_scores:
        return f'From the column "{study.score}"' if study.score else f"score column {_NOT_CHOSEN}"
    sources = [name for name in (study.text, study.embedding) if name]
    if study.activity:
        sources.append("an activity log")
    learner = LEARNERS[study.learner]
    return f"{learner}, from {' and '.join(sources)}" if sources else learner


def steps_done(work: Workspace | None) -> set[str]:
    """Return the steps whose page has shown its result for the choices now in force."""
    if work is None or not _is_answered(work):
        return set()
    succeeded = {name for name, job in work.jobs.items() if job.succeeded}
    if not succeeded.issuperset(_AUDIT_JOBS):
        return {"data"}
    done = {
        page
        for page, step in _SHOWS.items()
        if page in work.visited and work.visited[page].read_by(step) == work.study.read_by(step)
    }
    if not ("comparison" in succeeded or (work.study.debias and "change" in succeeded)):
        done.discard("debias")
    if "report" not in succeeded:
        done.discard("report")
    return {"data", *done}


def _is_answered(work: Workspace) -> bool:
    study = work.study
    if work.awaits_scores or work.awaits_rule or work.earlier_join:
        return False
    cohort = work.jobs.get("cohort")
    if cohort and cohort.key == study.read_by(Step.COHORT):
        return cohort.succeeded
    has_roles = bool(study.groups and (study.outcome or study.resilience or study.score))
    return has_roles and not absent_columns(work.table, study)
