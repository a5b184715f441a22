"""Load a table and say what each column is."""

import streamlit as st

from edufair_core.analyses.resilience.section import resilience_task
from edufair_core.auditing.sentences.notices import cohort_sentences
from edufair_core.data.profile import profile
from edufair_core.errors import InputError
from edufair_core.ui.data import (
    absent,
    design_form,
    more_options,
    reading_form,
    resilience,
    role_form,
    saved_study,
    uploads,
)
from edufair_core.ui.data.transcripts import form as transcripts
from edufair_core.ui.shell import navigation
from edufair_core.ui.state import session, steps
from edufair_core.ui.widgets import display, text
from edufair_core.ui.widgets.planting import planting


def examples() -> None:
    with uploads.examples():
        transcripts.example()


def uploaded() -> session.Workspace:
    uploads.table_upload()
    with st.container():
        reading_form.refused_upload()
    if (work := session.current()) is None:
        examples()
        st.stop()
    with st.expander("Open an example instead"):
        examples()

    st.subheader(text.literal(work.source))
    text.caption(f"{len(work.table):,} rows and {len(work.table.columns):,} columns. {work.credit}")
    questions = st.container()
    reading_form.corrections(work)
    transcripts.offer(work)
    planting(work)
    preview, columns = st.tabs(["Preview", "Columns"])
    preview.dataframe(work.table.preview, hide_index=True, height=215)
    with columns:
        st.dataframe(profile(work.table, work.study), hide_index=True, height=280)
        more_options.column_types(work)
    with questions:
        absent.settle(work)
    return work


st.title("Data")
st.write("Does a prediction treat your students fairly? Upload a table, or open an example.")
from_records = transcripts.choice()
saved_study.load_study()
work = transcripts.prepared() if from_records else uploaded()
if from_records:
    absent.settle(work)

st.subheader("1. What should the model flag?")
(transcripts.outcome if from_records else role_form.outcome)(work)
st.subheader("2. Which groups should be compared?")
role_form.groups(work)
st.subheader("3. Which model, and what for?")
role_form.scores(work)
role_form.use(work)
design_form.schools_and_modules(work)
with st.expander("More options"):
    more_options.more_options(work)

try:
    cohort = steps.analysis(work).cohort
except InputError as error:
    text.warning(str(error))
    role_form.references(work)
    st.stop()
for sentence in cohort_sentences(cohort):
    text.caption(sentence)
display.giveaways(work, cohort.giveaways)
if st.button("Run the audit", type="primary"):
    navigation.go_to("audit")
if summary := work.run(resilience_task(work.analysis, shareable=False)):
    resilience.who_is_resilient(summary)
