"""The tabs on the model itself: what it relies on overall, by group and for one student."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from edufair_core.analyses.departments.importance import department_importance
from edufair_core.analyses.departments.section import (
    HARD_MARKING,
    departments_chart,
    departments_table,
)
from edufair_core.analyses.explain import charts
from edufair_core.analyses.explain.explanation import Explanation
from edufair_core.analyses.explain.groups import explained_groups, explained_pairs, score_gap
from edufair_core.analyses.explain.importance import Loss
from edufair_core.analyses.explain.section import second_opinions_task
from edufair_core.analyses.explain.student import find_row, student_story
from edufair_core.analyses.explain.student_export import student_pdf
from edufair_core.analyses.explain.telling_words import telling_words
from edufair_core.analyses.first_phase.charts import pushes_chart, telling_chart
from edufair_core.auditing.charts.exact import MOST_LINES
from edufair_core.auditing.result import Audit
from edufair_core.errors import InputError
from edufair_core.ui.audit.details import choose_group
from edufair_core.ui.explain.subject import Subject
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import bound, view_choice

_LEAST_FOR_A_MEAN = 5


def _explained(subject: Subject) -> Explanation:
    explanation = subject.explanation()
    if explanation.withheld:
        raise InputError(explanation.sentence)
    for caveat in explanation.caveats:
        text.info(caveat)
    return explanation


def words(subject: Subject) -> None:
    explanation, audit, attribute = _explained(subject), subject.audit, subject.attribute
    least = audit.study.min_group_size
    if explanation.words is None:
        st.info("No word is used by enough students to be shown.")
        return
    st.text(explanation.words.sentence(least))
    display.charts("pushes", pushes_chart(explanation, least))
    group = choose_group(subject.work, attribute)
    if group.n and attribute.reference.n:
        telling = telling_words(audit, group, attribute.reference)
        st.text(telling.sentence)
        display.charts("telling", telling_chart(telling))


def importance(subject: Subject) -> None:
    if subject.all_classes:
        subject.all_classes()
        st.subheader(text.literal(f'"{subject.class_name}" against the rest'))
    explanation = _explained(subject)
    st.text(explanation.sentence, help=explanation.unit_note)
    if subject.before and not (before := subject.before()).withheld:
        display.charts("change", charts.before_after_chart(before, explanation))
    display.charts("importance", charts.importance_chart(explanation))
    display.charts("beeswarm", charts.beeswarm_chart(explanation))
    debiased = subject.before is not None
    explanation = subject.work.run(second_opinions_task(explanation, subject.audit, debiased))
    if lost := explanation.permutation:
        own = charts.own_chart(explanation) if explanation.own else None
        display.charts("others", charts.permutation_chart(lost, explanation.measure), own)
    if explanation.own:
        st.caption(charts.OWN_BIAS)
    departments(subject.audit, explanation.permutation, explanation.measure, "one")


def departments(audit: Audit, lost: Mapping[str, Loss], measure: str, key: str = "all") -> None:
    if found := department_importance(audit.cohort, lost, _LEAST_FOR_A_MEAN):
        display.charts(f"departments {key}", departments_chart(found, measure))
        st.caption(HARD_MARKING)
        display.table(departments_table(found, measure))


def average_scores(subject: Subject) -> None:
    explanation = _explained(subject)
    key = choose_group(subject.work, subject.attribute).key
    pairs = explained_pairs(explanation, subject.audit, subject.attribute, _LEAST_FOR_A_MEAN)
    if (pair := next((pair for pair in pairs if pair[0].audit.key == key), None)) is None:
        st.info("Too few students of this group or of the reference were explained to tell.")
        return
    gap = score_gap(explanation, *pair)
    st.text(gap.sentence)
    display.charts(
        "gap",
        charts.score_gap_chart(gap) if gap.beyond_chance else None,
        charts.group_importance_chart(explanation, pair[::-1]),
    )
    st.caption(
        "A column adds to the difference when the groups differ in it and the model relies on it. "
        "Unequal scores may simply reflect unequal outcomes, so the audit compares errors."
    )


def one_column(subject: Subject) -> None:
    explanation = _explained(subject)
    if not (names := explanation.plain_columns):
        st.info("The model has no column with a value that could be drawn.")
        return
    name = st.selectbox(
        "Column",
        names,
        help=explanation.unit_note,
        **view_choice(subject.work, "explained", names, names[0]),
    )
    groups = explained_groups(explanation, subject.audit, subject.attribute, 1)
    if len(groups) > MOST_LINES:
        st.caption(f"The {MOST_LINES} largest of {len(groups)} groups are drawn.")
        groups = sorted(groups, key=lambda group: -group.audit.n)[:MOST_LINES]
    if not display.charts("dependence", charts.dependence_chart(explanation, name, groups)):
        st.info("This column is blank for all explained students.")


def one_student(subject: Subject) -> None:
    work, cohort, explanation = subject.work, subject.audit.cohort, _explained(subject)

    def remembered(name: str, default: object) -> dict[str, Any]:
        def store(new: object) -> None:
            work.view.update({"student id": "", name: new})

        return bound(name, work.view.get(name, default), store)

    first = int(cohort.rows[explanation.explainer.scores.rows[0]]) + 1
    left, right = st.columns(2)
    row = left.number_input("Data row", 1, len(cohort.table), **remembered("student row", first))
    student = ""
    if cohort.identifier:
        label = text.literal(f'Or a student, by "{cohort.identifier.name}"')
        student = right.text_input(label, **remembered("student id", ""))
    try:
        found = find_row(subject.audit, student.strip() or None, int(row))
        story = student_story(subject.audit, found, explanation.explainer)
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
