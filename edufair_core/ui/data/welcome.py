"""The first screen: what EduFair is for, the upload and the examples."""

import streamlit as st

from edufair_core.ui.data import reading_form, uploads
from edufair_core.ui.data.transcripts import form as transcripts
from edufair_core.ui.shell import navigation


def welcome() -> None:
    with st.container(key="welcome", gap="xsmall"):
        st.title("Does a prediction treat your students fairly?")
        st.write(
            "See who a model misses or wrongly flags, find out why, try remedies, and take a "
            "report to your committee."
        )
    with st.container(key="first upload", gap="xsmall"):
        uploads.table_upload("Upload a table with one row per student")
        st.caption(
            "It needs a column of groups, such as gender, and the students' results or a model's "
            "scores. It is kept in memory for this browser tab only, and never saved or sent on."
        )
    with st.container():
        reading_form.refused_upload()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Or try an example", anchor=False)
        navigation.link("learn", "New to this? Take five short lessons")
    examples()


def examples() -> None:
    with uploads.examples():
        transcripts.example()
