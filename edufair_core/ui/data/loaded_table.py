"""The table in use: a line about it above the questions, and the rest folded below them."""

import streamlit as st

from edufair_core.data.profile import profile
from edufair_core.ui.data import more_options, reading_form, uploads
from edufair_core.ui.data.transcripts import form as transcripts
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text


def heading(work: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="table line"):
        st.title("Data", width="content")
        size = f"{len(work.table):,} rows, {len(work.table.columns):,} columns"
        st.markdown(f"**{text.literal(work.source)}** &ensp; :gray[{size}]", width="stretch")
        with st.container(width="content"):
            uploads.table_upload("Use another file")
    # One container whatever it holds, or the forms below would fold up when it changes.
    with st.container():
        if work.credit:
            text.caption(work.credit)
        reading_form.refused_upload()
        reading_form.notices(work)
        transcripts.offer(work)


def details(work: Workspace) -> None:
    with st.expander("Preview the table and its column types"):
        preview, columns = st.tabs(["Preview", "Columns"])
        preview.dataframe(work.table.preview, hide_index=True, height=215)
        with columns:
            st.dataframe(profile(work.table, work.study), hide_index=True, height=280)
            more_options.column_types(work)
    reading_form.corrections(work)
