"""The views of an explanation, a tab at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from edufair_core.analyses.departments.exports import HARD_MARKING, departments_table
from edufair_core.analyses.departments.importance import department_importance
from edufair_core.analyses.explain import charts
from edufair_core.analyses.explain.explanation import Explanation
from edufair_core.analyses.explain.groups import explained_groups, explained_pairs, score_gap
from edufair_core.analyses.explain.importance import Loss
from edufair_core.analyses.explain.student import find_row, student_story
from edufair_core.analyses.explain.student_export import student_pdf
from edufair_core.analyses.explain.words import telling_words
from edufair_core.analyses.first_phase.charts import pushes_chart, telling_chart
from edufair_core.auditing.charts.exact import MOST_LINES
from edufair_core.auditing.result import Audit
from edufair_core.errors import InputError
from edufair_core.ui.audit.details import choose_attribute, choose_group
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import bound, view_choice

_LEAST_FOR_A_MEAN = 5


@dataclass(frozen=True)
class View:
    """`before` is `explanation` itself unless the debiased model is shown."""

    work: Workspace
    audit: Audit
    explanation: Explanation
    before: Explanation


def wants_debiased(work: Workspace) -> bool:
    if not work.study.debias:
        return False
    chosen = st.radio(
        "Explain the model",
        [False, True],
        format_func={False: "Before debiasing", True: "After debiasing"}.get,
        horizontal=True,
        **view_choice(work, "explain debiased", [False, True], True),
    )
    return bool(chosen)


def tabs(view: View) -> None:
    views = ({"Words": _words} if view.explanation.words else {}) | _TABS
    if not view.explanation.plain_columns:
        del views["One column"]
    shown = st.tabs(list(views), key="explain tab", on_change="rerun")
    for tab, show in zip(shown, views.values(), strict=True):
        if tab.open:
            with tab:
                show(view)


def _words(view: View) -> None:
    audit, least = view.audit, view.audit.study.min_group_size
    assert view.explanation.words is not None
    st.text(view.explanation.words.sentence(least))
    display.charts("pushes", pushes_chart(view.explanation, least))
    left, right = st.columns(2)
    with left:
        attribute = choose_attribute(view.work, audit)
    with right:
        group = choose_group(view.work, attribute)
    if group.n and attribute.reference.n:
        telling = telling_words(audit, group, attribute.reference)
        st.text(telling.sentence)
        display.charts("telling", telling_chart(telling))


def _importance(view: View) -> None:
    explanation = view.explanation
    if explanation is not view.before and not view.before.withheld:
        display.charts("change", charts.before_after_chart(view.before, explanation))
    display.charts("importance", charts.importance_chart(explanation))
    display.charts("beeswarm", charts.beeswarm_chart(explanation))
    display.charts(
        "others",
        charts.permutation_chart(explanation.permutation, explanation.measure),
        charts.own_chart(explanation),
    )
    st.caption(charts.OWN_BIAS)
    departments(view.audit, explanation.permutation, explanation.measure, "one")


def departments(audit: Audit, lost: Mapping[str, Loss], measure: str, key: str = "all") -> None:
    if found := department_importance(audit.cohort, lost, _LEAST_FOR_A_MEAN):
        display.charts(f"departments {key}", charts.departments_chart(found, measure))
        st.caption(HARD_MARKING)
        display.table(departments_table(found, measure))


def _groups(view: View) -> None:
    left, right = st.columns(2)
    with left:
        attribute = choose_attribute(view.work, view.audit)
    with right:
        key = choose_group(view.work, attribute).key
    pairs = explained_pairs(view.explanation, view.audit, attribute, _LEAST_FOR_A_MEAN)
    if (pair := next((pair for pair in pairs if pair[0].audit.key == key), None)) is None:
        st.info("Too few students of this group or of the reference were explained to tell.")
        return
    gap = score_gap(view.explanation, *pair)
    st.text(gap.sentence)
    display.charts(
        "gap",
        charts.score_gap_chart(gap),
        charts.group_importance_chart(view.explanation, pair[::-1]),
    )
    st.caption(
        "A column adds to the difference when the groups differ in it and the model relies on it. "
        "Unequal mean scores may simply reflect unequal outcomes: the Audit page compares errors."
    )


def _column(view: View) -> None:
    names = view.explanation.plain_columns
    left, right = st.columns(2)
    name = left.selectbox("Column", names, **view_choice(view.work, "explained", names, names[0]))
    with right:
        attribute = choose_attribute(view.work, view.audit)
    groups = explained_groups(view.explanation, view.audit, attribute, 1)
    if len(groups) > MOST_LINES:
        st.caption(f"The {MOST_LINES} largest of {len(groups)} groups are drawn.")
        groups = sorted(groups, key=lambda group: -group.audit.n)[:MOST_LINES]
    if not display.charts("dependence", charts.dependence_chart(view.explanation, name, groups)):
        st.info("This column is blank for all explained students.")


def _student(view: View) -> None:
    work, cohort = view.work, view.audit.cohort

    def remembered(name: str, default: object) -> dict[str, Any]:
        def store(new: object) -> None:
            work.view.update({"student id": "", name: new})

        return bound(name, work.view.get(name, default), store)

    first = int(cohort.rows[view.explanation.explainer.scores.rows[0]]) + 1
    left, right = st.columns(2)
    row = left.number_input("Data row", 1, len(cohort.table), **remembered("student row", first))
    student = ""
    if cohort.identifier:
        label = text.literal(f'Or a student, by "{cohort.identifier.name}"')
        student = right.text_input(label, **remembered("student id", ""))
    try:
        found = find_row(view.audit, student.strip() or None, int(row))
        story = student_story(view.explanation, view.audit, found)
    except InputError as error:
        text.warning(str(error))
        return
    st.text(story.sentence)
    display.charts("waterfall", charts.waterfall_chart(story))
    display.download(
        "Download this page (personal)",
        lambda: student_pdf(story),
        "edufair-student-personal.pdf",
    )


_TABS = {
    "What matters": _importance,
    "Why the groups differ": _groups,
    "One column": _column,
    "One student": _student,
}
