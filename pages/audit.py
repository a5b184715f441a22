"""The verdicts, then the evidence for them."""

import streamlit as st

from edufair_core.auditing.sentences import notices
from edufair_core.auditing.sentences.findings import findings
from edufair_core.ui.audit.cutoff_control import cutoff_control
from edufair_core.ui.audit.details import details
from edufair_core.ui.audit.questions import questions
from edufair_core.ui.audit.within import within_strata
from edufair_core.ui.classes import views as classes
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import steps
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets import encoding as first_phase

st.title("Audit")
work = steps.workspace()
if classes.in_use(work):
    classes.audit(work)
    navigation.link("models", "Next: compare models")
    st.stop()
audit = steps.analysis(work).audit

with st.container():
    if work.study.debias:
        st.caption("This is the model before debiasing. The Debias page shows it after.")
    questions(work, [audit])
    display.giveaways(work, audit.cohort.giveaways)
    for finding in findings(audit):
        display.finding(finding)
    for sentence in (*notices.defining_features_sentences(audit), *notices.limits(audit)):
        text.info(sentence)
    setting = notices.source_sentence(audit), notices.left_out_sentence(audit.cohort)
    assumed = *audit.cohort.design.notices, *notices.plausible_values_sentences(audit.cohort)
    text.caption(" ".join([*setting, *assumed]))

with st.container():
    within_strata(audit)

st.subheader("Who is flagged")
with st.container():
    cutoff_control(work, audit)
st.subheader("Look closer")
details(work, audit)
first_phase.what_it_did(work, audit)
navigation.link("sources", "Next: see where a gap comes from")
