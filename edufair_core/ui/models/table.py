"""The comparison of learners on the page: while it runs, and when it is done."""

import streamlit as st

from edufair_core.analyses.models import charts
from edufair_core.analyses.models.comparison import SUPPLIED, ModelComparison, ModelRow
from edufair_core.analyses.models.section import gaps_table, performance_table, verdicts_table
from edufair_core.auditing.sentences.notices import (
    defining_features_sentences,
    plausible_values_sentences,
)
from edufair_core.ui.audit.details import choose_attribute, choose_group
from edufair_core.ui.state import choosing
from edufair_core.ui.state.jobs import Job
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text


def rows_so_far(job: Job[ModelComparison]) -> None:
    if isinstance(so_far := job.progress.partial, ModelComparison):
        display.table(performance_table(so_far))


def results(work: Workspace, found: ModelComparison) -> None:
    best = found.best.audit
    with st.container(border=True):
        answer, *details = found.sentences
        st.markdown(f"**{text.literal(answer)}**")
        for sentence in (*details, *plausible_values_sentences(best.cohort)):
            text.caption(sentence)
    for sentence in defining_features_sentences(best):
        text.info(sentence)
    display.table(performance_table(found))
    with st.container(horizontal=True):
        for row in (row for row in found.rows if row.id != SUPPLIED):
            in_use = work.study.trains and row.id == work.study.learner
            label = f"{row.name} is in use" if in_use else f"Use {row.name}"
            st.button(label, disabled=in_use, on_click=_adopt, args=(work, row))
    display.charts("curves", charts.roc_chart(found), charts.precision_recall_chart(found))

    st.subheader("How each model treats the groups")
    display.table(verdicts_table(found))
    left, right = st.columns(2)
    with left:
        attribute = choose_attribute(work, best)
    with right:
        group = choose_group(work, attribute)
    display.charts("gaps", charts.gap_chart(found, attribute.name, group.key))
    display.table(gaps_table(found, attribute.name, group.key))


def _adopt(work: Workspace, row: ModelRow) -> None:
    choosing.adopt_learner(work, row.audit.study.learner, row.audit.study.flag_share)
