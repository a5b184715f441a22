"""The comparison of learners on the page: while it runs, and when it is done."""

import streamlit as st

from edufair_core.auditing.notices import defining_features_sentences, plausible_values_sentences
from edufair_core.charts import model_charts
from edufair_core.comparing.models import SUPPLIED, ModelComparison, ModelRow
from edufair_core.report.model_parts import gaps_table, performance_table, verdicts_table
from edufair_core.ui import choosing, display, text
from edufair_core.ui.audit_details import choose_attribute, choose_group
from edufair_core.ui.jobs import Job
from edufair_core.ui.session import Workspace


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
            in_use = work.study.score is None and row.id == work.study.learner
            label = f"{row.name} is in use" if in_use else f"Use {row.name}"
            st.button(label, disabled=in_use, on_click=_adopt, args=(work, row))
    display.charts(
        "curves", model_charts.roc_chart(found), model_charts.precision_recall_chart(found)
    )

    st.subheader("How each model treats the groups")
    display.table(verdicts_table(found))
    left, right = st.columns(2)
    with left:
        attribute = choose_attribute(work, best)
    with right:
        group = choose_group(work, attribute)
    display.charts("gaps", model_charts.gap_chart(found, attribute.name, group.key))
    display.table(gaps_table(found, attribute.name, group.key))


def _adopt(work: Workspace, row: ModelRow) -> None:
    choosing.adopt_learner(work, row.audit.study.learner, row.audit.study.flag_share)
