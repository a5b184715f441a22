"""Load a table and answer three questions about it."""

import streamlit as st

from edufair_core.ui.data import (
    absent,
    design_form,
    first_phase_form,
    loaded_table,
    more_options,
    resilience,
    saved_study,
    welcome,
)
from edufair_core.ui.data.questions.cards import questions
from edufair_core.ui.data.questions.outcome import outcome
from edufair_core.ui.data.questions.start import start
from edufair_core.ui.data.transcripts import form as transcripts
from edufair_core.ui.data.transcripts.records import course_records
from edufair_core.ui.state import session
from edufair_core.ui.widgets.planting import planting

# The page may end at an open question, so the means to answer it are drawn first, further down.
top, asking, starting = st.container(), st.container(), st.container()
folded = st.container(key="folded", gap=None)
about_table, about_audit, other_starts = (folded.container(gap=None) for _ in range(3))
work, from_records = session.current(), course_records().shown

with top:
    if from_records:
        st.title("Data")
        transcripts.choice()
    elif work is None:
        welcome.welcome()
    else:
        loaded_table.heading(work)
with other_starts:
    if not from_records:
        with st.expander("Course records, or academic resilience" if work else "Course records"):
            transcripts.choice()
            if work:
                resilience.choice(work)
    if work and not from_records:
        with st.expander("Open an example instead"):
            welcome.examples()
    saved_study.upload()
with top:
    saved_study.apply_or_ask()
    if from_records:
        work = transcripts.prepared()
if work is None:
    st.stop()
if not from_records:
    with about_table:
        planting(work)
        loaded_table.details(work)

with asking:
    absent.settle(work)
    questions(work, transcripts.outcome if from_records else outcome)
with about_audit:
    design_form.schools_and_modules(work)
    with st.container():
        first_phase_form.writing_or_log(work)
    with st.expander("More options"):
        more_options.more_options(work)
with starting:
    is_ready = start(work)
if is_ready:
    resilience.who_is_resilient(work)
