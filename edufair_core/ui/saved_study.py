"""Loading a study file. It waits for its table, and for the new names of any renamed columns."""

from functools import partial

import streamlit as st

from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError, suggestion
from edufair_core.prepare.transcripts.prepared import is_prepared
from edufair_core.study import Study
from edufair_core.study.renaming import renamed
from edufair_core.tables.profile import absent_columns
from edufair_core.tables.table import Table
from edufair_core.ui import binding, session, text, uploads
from edufair_core.ui.session import Workspace, waiting_study
from edufair_core.ui.transcripts_desk import transcript_desk

_GONE = "(It is not in this table)"


def load_study() -> None:
    waiting = waiting_study()

    def receive(content: bytes, name: str) -> None:
        study = Study.from_toml(content)
        Recipe.of(study)
        waiting.study, waiting.name = study, name

    with st.expander("Load a saved study"):
        st.caption(
            "A study holds an earlier audit's choices. Use it with the same table, or a new one."
        )
        uploads.uploader("Study file", ["toml"], receive)
    if waiting.study is None:
        return
    try:
        if _applied(waiting.study):
            waiting.study = None
            st.toast(text.literal(f'The choices of "{waiting.name}" are in force.'))
            st.rerun()
    except InputError as error:
        text.warning(str(error))
    st.button("Do not use this study", on_click=setattr, args=(waiting, "study", None))


def _applied(study: Study) -> bool:
    work, desk = session.current(), transcript_desk()
    uploaded_prepared = work and not work.credit and is_prepared(work.table.columns)
    if study.transcripts and (desk.shown or not uploaded_prepared):
        if "records" not in desk.files:
            st.info("The study is loaded. Upload its course records, or the table made from them.")
            return False
        desk.change(**dict(study.transcripts))
        desk.study, desk.shown, desk.without_degrees = study, True, True
        return True
    if work is None:
        st.info("The study is loaded. Upload its table.")
        return False
    table = (
        work.table
        if study.reading == work.study.reading
        else uploads.read_again(work, study.reading)
    )
    if missing := absent_columns(table, study):
        _ask(work, table, study, missing[0])
        return False
    work.replace_table(table)
    if study.activity is None:
        work.attach("activity", None)
    work.study, work.awaits_scores = study, False
    work.view = {name: value for name, value in work.view.items() if name in ("logo", "earlier")}
    return True


def _ask(work: Workspace, table: Table, study: Study, name: str) -> None:
    def choose(key: str) -> None:
        new = st.session_state[key]
        waiting_study().study = renamed(study, name, None if new == _GONE else new)

    free = [column for column in table.columns if column not in study.columns]
    text.warning(
        f'The study uses the column "{name}", which "{work.source}" lacks. '
        f"{suggestion(name, free or table.columns)} Say what it is called, or upload another table."
    )
    key = f"renamed {name}"
    st.selectbox(
        text.literal(f'"{name}" is now'),
        [*free, _GONE],
        index=None,
        key=key,
        on_change=binding.guarded(partial(choose, key)),
    )
