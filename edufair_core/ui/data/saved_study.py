"""Loading a study file. It waits for its table, and for the new names of any renamed columns."""

import streamlit as st

from edufair_core.data.profile import absent_columns
from edufair_core.data.table import Table
from edufair_core.debias.recipe import check_methods
from edufair_core.errors import InputError, quoted
from edufair_core.prepare.transcripts.prepared import is_prepared
from edufair_core.study import Study
from edufair_core.study.reading import Join, Reading
from edufair_core.ui.data import absent, uploads
from edufair_core.ui.data.transcripts.records import course_records
from edufair_core.ui.shell import arrival, saved_work, undo
from edufair_core.ui.state import project_file, session
from edufair_core.ui.state.session import Workspace, waiting_study
from edufair_core.ui.widgets import text


def upload() -> None:
    waiting = waiting_study()

    def receive(content: bytes, name: str) -> None:
        arrival.scroll_to_top()
        if name.lower().endswith(f".{project_file.EXTENSION}"):
            saved_work.reopen(content, name)
            return
        study = Study.from_toml(content)
        check_methods(study)
        waiting.study, waiting.name = study, name

    with st.expander("Load a saved study, or your saved work"):
        st.caption(
            "A study holds an earlier audit's choices. Use it with the same table, or a new one. "
            "A file from **Save my work** brings its own tables."
        )
        uploads.uploader("Study file", ["toml", project_file.EXTENSION], receive)


def apply_or_ask() -> None:
    waiting = waiting_study()
    # One container whatever it holds, or the forms below would fold up when it changes.
    with st.container():
        if waiting.study is None:
            return
        try:
            if _applied(waiting.study, waiting.name):
                waiting.study = None
                st.rerun()
        except InputError as error:
            text.warning(str(error))
        st.button("Do not use this study", on_click=setattr, args=(waiting, "study", None))


def _applied(study: Study, name: str) -> bool:
    work, records = session.current(), course_records()
    notice = f'The choices of "{name}" are in force.'
    uploaded_prepared = work and not work.credit and is_prepared(work.table.columns)
    if study.transcripts and (records.shown or not uploaded_prepared):
        if "records" not in records.files:
            st.info("The study is loaded. Upload its course records, or the table made from them.")
            return False
        undo.offer(notice)
        records.change(**dict(study.transcripts))
        records.study, records.shown, records.without_degrees = study, True, True
        return True
    if work is None:
        st.info("The study is loaded. Upload its table.")
        return False
    table, reading = _table_for(work, study)
    lacks_join = study.reading.join is not None and reading.join is None
    if missing := absent_columns(table, study):
        _ask(work, table, study, missing, lacks_join)
        return False
    if lacks_join:
        notice += f' It joined a second table, and "{work.source}" is taken to hold those columns.'
    undo.offer(notice)
    if table is not work.table:
        work.replace_table(table)
    if study.activity is None and work.table.activity is not None:
        work.attach("activity", None)
    work.study, work.awaits_scores = study.updated(reading=reading), False
    work.view, work.aside, work.earlier_join = {}, {}, None
    work.asked_rule, work.guessed = None, frozenset()
    return True


def _table_for(work: Workspace, study: Study) -> tuple[Table, Reading]:
    """Read the table as the study does, but join a second one only if the visitor has added it."""
    own, wanted = work.study.reading, study.reading
    join = (wanted.join or own.join or Join()) if "join" in work.files else None
    reading = wanted.model_copy(update={"join": join})
    if wanted.join and not join and not absent_columns(work.table, study):
        # A file that was merged elsewhere need not be laid out as the first of the two was.
        reading = own.model_copy(update={"missing": wanted.missing})
    return work.table if reading == own else uploads.read_again(work, reading), reading


def _ask(work: Workspace, table: Table, study: Study, missing: list[str], lacks_join: bool) -> None:
    waiting = waiting_study()

    def rename(name: str, new: str | None) -> None:
        waiting.study = (waiting.study or study).renamed(name, new)

    other_way = "add the study's second table below" if lacks_join else "upload another table"
    text.warning(
        f'The study uses {quoted(missing)}, which "{work.source}" lacks. Say what each is called, '
        f"or {other_way}."
    )
    absent.ask_for_names(table, study, rename, "study")
