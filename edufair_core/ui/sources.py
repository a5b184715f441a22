"""Where the table comes from: an upload or an example."""

import streamlit as st

from edufair_core.tables.columns import Table
from edufair_core.tables.examples import EXAMPLES
from edufair_core.tables.reading import FILE_TYPES, parse_table
from edufair_core.tables.roles import suggest_study
from edufair_core.ui import navigation, session, text
from edufair_core.ui.session import Workspace


def upload() -> None:
    key = f"upload {st.session_state.setdefault('uploads', 0)}"

    def load() -> None:
        if (file := st.session_state[key]) is None:
            return
        # A fresh widget lets go of the file's bytes, and never shows a file that is not in use.
        st.session_state["uploads"] += 1
        table, old = Table(parse_table(file.getvalue(), file.name)), session.current()
        same_shape = old is not None and old.table.columns.keys() == table.columns.keys()
        study = old.study if old and same_shape else suggest_study(table)
        session.open_workspace(Workspace(file.name, table, study))

    st.file_uploader(
        "Upload a table with one row per student: CSV, TSV, Excel or Parquet",
        type=list(FILE_TYPES),
        key=key,
        on_change=session.guarded(load),
        help="The file is kept in memory for this browser tab only. It is never saved or sent on.",
    )


def examples() -> None:
    for column, (name, example) in zip(st.columns(len(EXAMPLES)), EXAMPLES.items(), strict=True):
        with column.container(border=True, height="stretch"):
            if st.button(example.title, key=f"example {name}", width="stretch"):
                table = Table(example.load())
                session.open_workspace(
                    Workspace(example.title, table, example.study, example.credit)
                )
                navigation.go_to("audit")
            text.caption(example.description)
