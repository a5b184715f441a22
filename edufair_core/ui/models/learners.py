"""The learners side by side on the same students, for each kind of outcome."""

from typing import Any

import streamlit as st

from edufair_core.analyses.classes import charts as class_charts
from edufair_core.analyses.classes.exports import models_table
from edufair_core.analyses.classes.section import models_task
from edufair_core.analyses.marks.models import MarkModels
from edufair_core.analyses.models import charts
from edufair_core.analyses.models.comparison import SUPPLIED, ModelComparison, ModelRow
from edufair_core.analyses.models.section import gaps_table, performance_table, verdicts_table
from edufair_core.auditing.sentences.notices import (
    defining_features_sentences,
    plausible_values_sentences,
)
from edufair_core.runtime.tasks import Task
from edufair_core.ui.audit.details import choose_attribute, choose_group
from edufair_core.ui.state import choosing, requested
from edufair_core.ui.state.jobs import Job
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import guarded


def of_yes_no(work: Workspace, has_other_offer: bool) -> None:
    if task := _once_asked_for(work, has_other_offer):
        _results(work, work.run(task, _rows_so_far))


def of_marks(work: Workspace, has_other_offer: bool) -> None:
    if not work.study.trains:
        st.write("Add another scorer's column or model, to compare them on the same students.")
    elif task := _once_asked_for(work, has_other_offer):
        found: MarkModels = work.run(task)
        display.headline(found.sentence, detail="The model is chosen on the Data page.")
        display.charts("learners", found.chart)
        display.table(found.table)


def of_classes(work: Workspace) -> None:
    work.extras.models_compared = True
    found = work.run(models_task(work.analysis))
    answer, *others = found.sentences
    display.headline(answer, detail=" ".join(others))
    display.charts("learners", class_charts.models_chart(found))
    display.table(models_table(found))
    st.caption(
        "The model is chosen on the Data page. Any other that you choose there joins this table."
    )


def _once_asked_for(work: Workspace, has_other_offer: bool) -> Task[Any] | None:
    """Return the comparison's task, or draw the button that asks for it."""
    task = requested.models(work.analysis)
    if requested.were_models_asked_for(work, task):
        return task
    st.write(
        "Would another kind of model predict better, or treat the groups more alike? This trains "
        "six on the same students, and audits each."
    )
    start = guarded(lambda: requested.start_models(work))
    st.button("Compare models", type="secondary" if has_other_offer else "primary", on_click=start)
    return None


def _rows_so_far(job: Job[ModelComparison]) -> None:
    if isinstance(so_far := job.progress.partial, ModelComparison):
        display.table(performance_table(so_far))


def _results(work: Workspace, found: ModelComparison) -> None:
    best = found.best.audit
    answer, *details = found.sentences
    display.headline(answer)
    pictures = st.container()
    with st.container(horizontal=True):
        for row in (row for row in found.rows if row.id != SUPPLIED):
            in_use = work.study.trains and row.id == work.study.learner
            label = f"{row.name} is in use" if in_use else f"Use {row.name}"
            st.button(label, disabled=in_use, on_click=_adopt, args=(work, row))
    for sentence in defining_features_sentences(best):
        text.info(sentence)

    st.subheader("How each model treats the groups")
    left, right = st.columns(2)
    with left:
        attribute = choose_attribute(work, best)
    with right:
        group = choose_group(work, attribute)
    with pictures:
        gaps = charts.gap_chart(found, attribute.name, group.key)
        display.charts("learners", charts.auc_chart(found), gaps)
    display.table(verdicts_table(found))
    display.table(gaps_table(found, attribute.name, group.key))

    st.subheader("How well each model predicts")
    display.table(performance_table(found))
    text.caption(" ".join([*details, *plausible_values_sentences(best.cohort)]))
    display.charts("curves", charts.roc_chart(found), charts.precision_recall_chart(found))


def _adopt(work: Workspace, row: ModelRow) -> None:
    choosing.adopt_learner(work, row.audit.study.learner, row.audit.study.flag_share)
