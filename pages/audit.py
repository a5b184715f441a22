"""The verdicts, then the evidence for them."""

import streamlit as st

from edufair_core.auditing import notices
from edufair_core.auditing.sentences import findings
from edufair_core.ui import classes, display, first_phase, navigation, steps, text
from edufair_core.ui.audit_details import details
from edufair_core.ui.audit_questions import questions
from edufair_core.ui.cutoff_control import cutoff_control
from edufair_core.ui.within_view import within_strata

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
