"""The first tab: why one group is served worse, and the sources that bear on it."""

import streamlit as st

from edufair_core.analyses.explain.charts import importance_chart
from edufair_core.analyses.explain.explanation import Pushes
from edufair_core.analyses.explain.lead_gap.answer import (
    METHOD,
    NOT_A_CAUSE,
    GapAnswer,
    answer_for,
    answer_for_further_gap,
    gap_between,
    has_gap_to_explain,
)
from edufair_core.analyses.explain.lead_gap.charts import groups_chart, split_chart
from edufair_core.analyses.explain.lead_gap.differences import differences_heading
from edufair_core.auditing.charts.overview import verdict_label
from edufair_core.auditing.charts.within import forest_chart
from edufair_core.auditing.sentences.headline import caveats, leading_attribute
from edufair_core.errors import InputError
from edufair_core.runtime.progress import Progress
from edufair_core.runtime.tasks import Task
from edufair_core.ui.explain import sources
from edufair_core.ui.explain.subject import Subject
from edufair_core.ui.widgets import display, text

_BARS_ON_FIRST_SCREEN = 7


def show(subject: Subject) -> None:
    audit, attribute, further = subject.audit, subject.attribute, subject.further
    try:
        pushes, refusal = subject.pushes(), ""
    except InputError as error:
        pushes, refusal = None, str(error)

    def find_answer(_: Progress) -> GapAnswer:
        if further:
            return answer_for_further_gap(pushes, audit, further)
        return answer_for(pushes, audit, attribute)

    key = pushes, audit, attribute.name, further is None
    answer = subject.work.run(Task("lead gap", key, find_answer, quick=True))

    label = further.label if further else verdict_label(audit, attribute)
    if subject.class_name:
        label += f' for "{subject.class_name}"'
    by_stand_in = pushes and answer.split and pushes.explainer.fidelity is not None
    cautions = ["From a stand-in for the real model"] if by_stand_in else []
    if attribute is leading_attribute(audit):
        cautions += caveats(audit)
    verdict = "gap" if further else attribute.verdict
    display.headline(answer.headline, verdict, cautions, answer.detail, label)
    if pushes and answer.split:
        _split(answer, pushes)
    elif between := gap_between(attribute, answer.pair):
        display.charts("unsplit", groups_chart(answer), forest_chart(audit, *between))
    else:
        usable = pushes if pushes and not pushes.withheld else None
        relied_on = importance_chart(usable, _BARS_ON_FIRST_SCREEN) if usable else None
        display.charts("unsplit", further.people if further else groups_chart(answer), relied_on)
    if refusal:
        text.info(refusal)
    if not further and has_gap_to_explain(audit, attribute):
        sources.bearing_on_the_gap(subject)


def _split(answer: GapAnswer, pushes: Pushes) -> None:
    picture, words = st.columns([5, 3], gap="medium")
    with picture:
        display.charts("lead gap", split_chart(answer))
    with words:
        if answer.differences:
            st.markdown(f"**{text.literal(differences_heading(answer.audit, answer.pair))}**")
            st.markdown("\n".join(f"- {text.literal(own)}" for own in answer.differences))
        if pushes.explainer.fidelity is not None:
            text.caption(pushes.explainer.imitation)
        st.caption(NOT_A_CAUSE, help=METHOD)
