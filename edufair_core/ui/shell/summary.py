"""The sidebar's account of the audit: what has been chosen, and which steps are done."""

from html import escape

import streamlit as st

from edufair_core.data.profile import absent_columns
from edufair_core.data.values.numbers import spell_number
from edufair_core.debias.catalogue import CATALOGUE
from edufair_core.study import Study
from edufair_core.ui.state.session import Workspace
from edufair_core.vocabulary import LEARNERS, USES

_NOT_CHOSEN = "not chosen yet"


def show(work: Workspace | None) -> None:
    found = {"Data": "none yet"} if work is None else lines(work)
    rows = (f"<dt>{name}</dt><dd>{escape(value)}</dd>" for name, value in found.items())
    st.html(f'<dl class="summary">{"".join(rows)}</dl>')


def lines(work: Workspace) -> dict[str, str]:
    study = work.study
    found = {
        "Data": f"{work.source}, {len(work.table):,} rows",
        "Outcome": _outcome(study),
        "Groups": ", ".join(study.groups) or _NOT_CHOSEN,
        "Scores": _NOT_CHOSEN if work.awaits_scores else study.score or LEARNERS[study.learner],
        "Use": USES[study.use],
        "Debiasing": " + ".join(CATALOGUE[method].card.name for method in study.debias),
    }
    return {name: value for name, value in found.items() if value}


def _outcome(study: Study) -> str:
    if study.resilience:
        return "Academic resilience"
    if study.outcome is None:
        return _NOT_CHOSEN
    if study.below is not None:
        return f"{study.outcome} below {spell_number(study.below)}"
    if study.at_least is not None:
        return f"{study.outcome} at least {spell_number(study.at_least)}"
    return f"{study.outcome} is {' or '.join(study.positive)}" if study.positive else study.outcome


def steps_done(work: Workspace | None) -> set[str]:
    if work is None or absent_columns(work.table, work.study):
        return set()
    return {"data"} if work.study.groups else set()
