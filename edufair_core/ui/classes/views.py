"""The pages' parts for an outcome with many classes."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from edufair_core.analyses.classes import charts, exports, sentences
from edufair_core.analyses.classes.audit import ClassAudit
from edufair_core.analyses.classes.explanation import need_trained_model
from edufair_core.analyses.classes.section import CLASS_EXPLANATION, class_audit
from edufair_core.analyses.explain.charts import permutation_chart
from edufair_core.analyses.explain.explanation import Explanation
from edufair_core.analyses.explain.section import explanation_task
from edufair_core.auditing.result import Audit
from edufair_core.auditing.sentences.headline import leading_audit, urgency
from edufair_core.cohort.outcomes.classes import Classes
from edufair_core.ui.audit import details, first_screen
from edufair_core.ui.audit.within import within_strata
from edufair_core.ui.explain import model, subject
from edufair_core.ui.explain.subject import Subject
from edufair_core.ui.state import steps
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.binding import view_choice


def in_use(work: Workspace) -> bool:
    return isinstance(steps.analysis(work).cohort.outcome, Classes)


def _offer_one_class(work: Workspace, task: str, classes: Classes, index: int) -> None:
    """End a tab whose task needs two classes, with an offer of one against the rest."""
    text.info(
        f'{task} needs two classes, and "{classes.column}" has {len(classes.names)}. You can go on '
        "with one class against the rest."
    )
    use_one_class(work, classes, index)
    st.stop()


def use_one_class(work: Workspace, classes: Classes, index: int) -> None:
    values = classes.values(index)
    st.button(
        "Use this class against the rest",
        type="primary",
        disabled=not values or classes.predicted is not None,
        on_click=lambda: work.change(positive=values),
    )
    if classes.predicted is None:
        st.caption("The Data page changes it back.")
    else:
        st.caption("Predicted classes cannot be adjusted. Have a model trained on the Data page.")


def choose_class(work: Workspace, names: tuple[str, ...], first: int) -> int:
    return names.index(
        st.selectbox("Class", names, **view_choice(work, "class", [*names], names[first]))
    )


def audit(work: Workspace, top: DeltaGenerator) -> None:
    """Show the Audit page. `top` is the row of its title."""
    found = class_audit(work.analysis)

    def one_class() -> Audit:
        first = found.audits.index(leading_audit(found.audits))
        return found.audits[choose_class(work, found.classes.names, first)]

    with top:
        first_screen.names_on_offer(work, found.audits)
    first_screen.answer(work, found.audits, sentences.headline(found))
    display.big_figures(*sentences.key_figures(found))
    own = first_screen.pictures(one_class)
    text.caption(sentences.accuracy_sentence(found))
    for notice in found.classes.notices:
        text.info(notice)
    st.subheader("One group against another")
    with st.container():
        attribute, group = details.choose_pair(work, own)
        details.curves_and_ratios(own, attribute, group)
    st.subheader("Every verdict")
    with st.container():
        for finding in sorted(sentences.findings(found), key=lambda told: told.verdict != "gap"):
            display.finding(finding, "The other classes")
        within_strata(own)
    st.subheader("Look closer")
    together, each = st.tabs(
        ["All classes", "One class against the rest"], key="classes tab", on_change="rerun"
    )
    if together.open:
        with together:
            _all_classes(work, found, attribute.name)
    if each.open:
        with each:
            details.tabs(work, own, attribute, group)
    text.caption(" ".join(sentences.setting(found)))


def _all_classes(work: Workspace, found: ClassAudit, attribute: str) -> None:
    display.table(exports.verdicts_table(found, attribute))
    display.charts("accuracy", *charts.accuracy_charts(found, attribute))
    display.charts("steering", charts.steering_chart(found, attribute))
    display.table(exports.shares_table(found, list(found.tallies[attribute])))
    tallies = {own.group.label: own for own in (found.overall, *found.tallies[attribute])}
    labels = list(tallies)
    label = st.selectbox(
        "Confusion matrix of", labels, **view_choice(work, "confused", labels, labels[0])
    )
    display.charts("confusion", charts.confusion_chart(found, tallies[label]))


def explain(work: Workspace) -> Subject:
    """Offer the attributes and the classes, starting with the gap that matters most."""
    found = class_audit(work.analysis)
    names = list(found.classes.names)
    leading = leading_audit(found.audits)
    attribute = subject.choose_attribute(work, leading)
    first = min(found.audits, key=lambda own: urgency(own, own.attribute(attribute)))
    name = st.selectbox(
        "Class",
        names,
        format_func=lambda own: f"Class: {own}",
        label_visibility="collapsed",
        width=subject.CHOICE_WIDTH,
        **view_choice(work, "class", names, names[found.audits.index(first)]),
    )
    index = names.index(name)
    own = found.audits[index]
    of_all = partial(work.run, CLASS_EXPLANATION.task_for(work.analysis))

    def of_one() -> Explanation:
        need_trained_model(found)
        return work.run(explanation_task(own))

    def all_classes() -> None:
        explanation = of_all()
        st.text(explanation.sentence)
        display.charts("lost", permutation_chart(explanation.permutation, "Accuracy"))
        model.departments(own, explanation.permutation, "Accuracy")
        display.charts("by class", charts.class_importance_chart(explanation))

    return Subject(
        work,
        own,
        own.attribute(attribute),
        pushes=lambda: of_all().pushes[index],
        explanation=of_one,
        class_name=name,
        all_classes=all_classes,
        offer_one_class=partial(_offer_one_class, work, classes=found.classes, index=index),
    )
