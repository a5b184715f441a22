"""What the Explain page is about: one audit, one attribute, and the model behind them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from edufair_core.analyses.explain.explanation import Explanation, Pushes
from edufair_core.analyses.explain.section import debiased_task, explanation_task
from edufair_core.analyses.section import FurtherGap
from edufair_core.auditing.result import AttributeAudit, Audit
from edufair_core.auditing.sentences.headline import leading_attribute
from edufair_core.ui.state import steps, subgroup_gap
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets.binding import view_choice

CHOICE_WIDTH = 250


@dataclass(frozen=True)
class Subject:
    """Its functions start slow work, so only the open tab calls them."""

    work: Workspace
    audit: Audit
    attribute: AttributeAudit
    pushes: Callable[[], Pushes]
    explanation: Callable[[], Explanation]
    before: Callable[[], Explanation] | None = None
    """For a debiased model, this explains the model as it was."""
    class_name: str = ""
    all_classes: Callable[[], None] | None = None
    """For one class among many, this shows what the model of all of them relies on."""
    offer_one_class: Callable[[str], None] | None = None
    """For one class among many, this ends a tab whose task needs just two."""
    further: FurtherGap | None = None
    """If it is chosen, the first tab explains this gap in place of the attribute's."""


def choose_attribute(work: Workspace, audit: Audit, further: FurtherGap | None = None) -> str:
    """Offer the attributes and any further gap's label, opening on what the headline is about."""
    names = [attribute.name for attribute in audit.attributes]
    first = leading_attribute(audit).name
    if further:
        names, first = [further.label, *names], further.label
    if len(names) == 1:
        return names[0]
    choice = view_choice(work, "explained attribute", names, first)
    return str(
        st.selectbox("Attribute", names, label_visibility="collapsed", width=CHOICE_WIDTH, **choice)
    )


def of_yes_no(work: Workspace) -> Subject:
    audit = steps.analysis(work).audit
    before = partial(work.run, explanation_task(audit))
    if _wants_debiased(work) and (debiased := steps.debiased(work)):
        after = partial(work.run, debiased_task(debiased))
        attribute, further = _choose_gap(work, debiased.after)
        return Subject(work, debiased.after, attribute, after, after, before, further=further)
    attribute, further = _choose_gap(work, audit)
    return Subject(work, audit, attribute, before, before, further=further)


def _choose_gap(work: Workspace, audit: Audit) -> tuple[AttributeAudit, FurtherGap | None]:
    further = subgroup_gap.further_gap(work, audit)
    name = choose_attribute(work, audit, further)
    if further and name == further.label:
        return leading_attribute(audit), further
    return audit.attribute(name), None


def _wants_debiased(work: Workspace) -> bool:
    if not work.study.debias:
        return False
    chosen = st.radio(
        "Explain the model",
        [False, True],
        format_func={False: "Before debiasing", True: "After debiasing"}.get,
        horizontal=True,
        label_visibility="collapsed",
        **view_choice(work, "explain debiased", [False, True], False),
    )
    return bool(chosen)
