"""The Explain page, a tab at a time."""

import streamlit as st

from edufair_core.errors import InputError
from edufair_core.ui.explain import gap, model, sources
from edufair_core.ui.explain.subject import Subject
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import view_choice

_OPEN_TAB = "explain tab"
_SOURCES = "Sources of bias"


def turn_to_sources(work: Workspace) -> None:
    work.view[_OPEN_TAB] = _SOURCES


def show(subject: Subject) -> None:
    views = {
        "Why the gap": gap.show,
        _SOURCES: sources.show,
        "What the model relies on": model.importance,
        "Words": model.words,
        "Average scores": model.average_scores,
        "One column": model.one_column,
        "One student": model.one_student,
    }
    cohort = subject.audit.cohort
    if not (cohort.texts and cohort.score_source.is_trained):
        del views["Words"]
    names = list(views)
    shown = st.tabs(names, **view_choice(subject.work, _OPEN_TAB, names, names[0]))
    for tab, view in zip(shown, views.values(), strict=True):
        if tab.open:
            with tab:
                try:
                    view(subject)
                except InputError as refusal:
                    text.info(str(refusal))
