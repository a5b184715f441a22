"""What the model relies on: overall, by group and for one student."""

import streamlit as st

from edufair_core.analyses.explain.section import debiased_task, explanation_task
from edufair_core.ui.classes import views as classes
from edufair_core.ui.explain import tabs
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import steps
from edufair_core.ui.widgets import text

st.title("Explain")
work = steps.workspace()
if classes.in_use(work):
    classes.explain(work)
    navigation.link("drivers", "Next: see what goes with students' results")
    st.stop()
audit = steps.analysis(work).audit
before = explanation = work.run(explanation_task(audit))
if tabs.wants_debiased(work) and (debiased := steps.debiased(work)):
    audit, explanation = debiased.after, work.run(debiased_task(debiased))

if explanation.withheld:
    text.info(explanation.sentence)
else:
    st.text(explanation.sentence)
    st.caption(
        "A SHAP value is how far one column pushed one student's score up or down from the average."
    )
    for caveat in explanation.caveats:
        text.info(caveat)
    tabs.tabs(tabs.View(work, audit, explanation, before))
navigation.link("drivers", "Next: see what goes with students' results")
